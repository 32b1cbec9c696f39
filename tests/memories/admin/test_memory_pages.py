from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from memories.admin.diffs import diff, side_by_side
from memories.models import Conflict, MemoryRecord, Session
from memories.retrieval import scanning
from tenants.models import EndUser
from tenants.scope import tenant_scope
from tests.operators import new_operator, page_url, signed_in


@pytest.fixture
def client(api):
    return signed_in(new_operator(api.tenant, "operator"))


def remember(api, content, **fields):
    return api.remember(content, **fields)["memory"]["id"]


def listed(client, **query):
    return [row.content for row in client.get(page_url(MemoryRecord), query).context["cl"].result_list]


def shown(client, id, model=MemoryRecord):
    return client.get(page_url(model, "change", id)).text


def act(client, id, decision, **fields):
    return client.post(page_url(MemoryRecord, "decide", id), {"decision": decision, **fields}, follow=True).text


def only(api, model):
    with tenant_scope(api.tenant.id):
        return model.objects.get().id


def test_a_diff_is_by_word_in_english_and_by_character_in_chinese():
    def changed(old, new):
        return [piece.text for piece in diff(old, new) if piece.mark]

    assert changed("Lives in Porto now.", "Lives in Portland now.") == ["Porto", "Portland"]
    assert changed("住在南京市port80", "住在北京市port81") == ["南", "北", "port80", "port81"]


@given(*[st.text("ab 北京.\n<", max_size=30)] * 2)
def test_a_diff_loses_no_text(old, new):
    assert ["".join(piece.text for piece in side) for side in side_by_side(old, new)] == [old, new]


def test_search_finds_words_in_both_languages_and_ids(api, client):
    tea = remember(api, "Likes green tea, 100% organic.")
    remember(api, "喜欢喝绿茶。", user_id="li na")
    for query in ("TEA green", "%", tea):
        assert listed(client, q=query) == ["Likes green tea, 100% organic."]
    for query in ("绿茶", "喜欢　茶", "li na"):
        assert listed(client, q=query) == ["喜欢喝绿茶。"]
    assert listed(client, q="green coffee") == []


def test_a_bounded_search_says_so_and_can_go_on(api, client, monkeypatch):
    monkeypatch.setattr(scanning, "SCANNED_ROWS", 2)
    for content in ("Tea at dawn.", "Owns a bike.", "Tea at noon.", "Tea at dusk."):
        remember(api, content)
    first = client.get(page_url(MemoryRecord), {"q": "tea"})
    assert [row.content for row in first.context["cl"].result_list] == ["Tea at dusk.", "Tea at noon."]
    assert f"id__lt={first.wsgi_request.resume_below}" in first.text
    rest = client.get(page_url(MemoryRecord), {"q": "tea", "id__lt": first.wsgi_request.resume_below})
    assert [row.content for row in rest.context["cl"].result_list] == ["Tea at dawn."]
    assert "Search older" not in rest.text


def test_each_filter_narrows_the_list_and_expiry_needs_no_sweep(api, client):
    remember(api, "Guess.", source="inferred", confidence=0.3, user_id="u2")
    remember(api, "Soon.", ttl_seconds=3600)
    gone = remember(api, "Gone.")
    with tenant_scope(api.tenant.id):
        MemoryRecord.objects.filter(id=gone).update(expires_at=timezone.now() - timedelta(seconds=1))
    for query in ({"person": "u2"}, {"sureness": "low"}, {"source__exact": "inferred"}, {"expiry": "never"}):
        assert listed(client, **query) == ["Guess."]
    assert listed(client, expiry="week") == listed(client, status="active", person="u1") == ["Soon."]
    assert listed(client, expiry="past") == listed(client, status="expired") == ["Gone."]
    assert listed(client, person="\0") == listed(client, status="nonsense") == []


def test_buttons_follow_the_status_and_a_stale_one_is_refused(api, client):
    id = remember(api, "Likes tea.")
    assert 'value="unpin"' in act(client, id, "pin")
    assert 'value="restore"' in act(client, id, "archive")
    assert api.known() == []
    assert "whose status is “Archived”" in act(client, id, "archive")
    act(client, id, "restore")
    act(client, id, "confirm")
    [memory] = api.memories()
    assert memory["pinned"]
    assert memory["confidence"] > 0.9


def test_a_viewer_has_no_buttons_and_changes_nothing(api):
    id, viewer = remember(api, "Likes tea."), signed_in(new_operator(api.tenant, "viewer"))
    assert 'name="decision"' not in shown(viewer, id)
    act(viewer, id, "delete")
    assert api.known() == ["Likes tea."]


def test_a_correction_keeps_the_type_of_its_value_and_never_overwrites_one_unseen(api, client):
    id = remember(api, "The port is 80.", key="port", value=80)
    form = {"content": "The port is 80.", "kind": "fact", "revision": 1}
    assert "<del>80</del><ins>443</ins>" in act(client, id, "correct", value="443", **form)
    assert "corrected this memory meanwhile" in act(client, id, "correct", value="22", **form)
    assert [(m["content"], m["value"]) for m in api.memories()] == [("The port is 443.", 443)]


def test_a_bulk_action_goes_on_past_what_it_cannot_do(api, client):
    ids = [remember(api, content) for content in ("Likes tea.", "Owns a bike.")]
    act(client, ids[0], "pin")
    page = client.post(page_url(MemoryRecord), {"action": "pin", "_selected_action": ids}, follow=True).text
    assert "Skipped 1 item: “Likes tea.” It is already pinned." in page
    assert all(memory["pinned"] for memory in api.memories())


def test_a_memory_tells_its_whole_story(api, client):
    api.say("I live in Porto.")
    api.say({"role": "assistant", "content": "Any news?"}, "Yes. I live in Lisbon.")
    [home] = [memory["id"] for memory in api.memories()]
    child = remember(api, "Needs a tram pass.", derived_from=[home])
    api.search("Where do I live?")
    page = shown(client, home)
    for expected in ("Any news?", "<mark>I live in Lisbon", "<del>Porto</del>", "tram pass", "Where do I live?"):
        assert expected in page
    assert page_url(MemoryRecord, "change", home) in shown(client, child)
    believed, timeline = shown(client, only(api, EndUser), EndUser).split('id="timeline"')
    assert ("Lisbon" in believed, "Porto" in believed, "Porto" in timeline) == (True, False, True)


def test_a_deleted_fact_shows_nowhere(api, client):
    api.say("I live in Lisbon. I have a dog named Rex.", {"role": "assistant", "content": "Lisbon is lovely."})
    ids = {"Lisbon" in memory["content"]: memory["id"] for memory in api.memories()}
    remember(api, "Needs a tram pass.", derived_from=[ids[True]])
    act(client, ids[True], "delete")
    pages = [shown(client, id) for id in ids.values()]
    pages += [shown(client, only(api, model), model) for model in (EndUser, Session, Conflict)]
    assert [page for page in pages if "Lisbon" in page] == []
    assert "Rex" in pages[-2]
    assert listed(client, q="Lisbon") == []


def test_no_page_takes_more_queries_as_its_rows_grow(api, client):
    root = remember(api, "Lives in Porto.", key="home", value="Porto", source="system")
    api.say("I live in Lisbon.")
    [item], person, session = api.conflicts(), only(api, EndUser), only(api, Session)
    rows = {Conflict: item["id"], MemoryRecord: root, EndUser: person, Session: session}
    urls = [url for model, id in rows.items() for url in (page_url(model), page_url(model, "change", id))]

    def queries(url):
        statements = []  # Django's own log has no text for a prepared one.
        with connection.execute_wrapper(lambda run, sql, *rest: statements.append(sql) or run(sql, *rest)):
            assert client.get(url).status_code == 200
        return sum('"memories_' in sql or "tenants_enduser" in sql for sql in statements)

    counts, parent = [], root
    for names in (["ana"], ["bo", "cy", "di"]):
        for name in names:
            parent = remember(api, f"Knows {name}.", derived_from=[parent])
            api.patch(f"memories/{root}/", {"tags": [name]})
            api.say("I live in Lisbon.", f"I like {name}.")
            api.say("Hello.", session_id=name, user_id=name)
            api.post(f"memories/{parent}/feedback/", {"verdict": "wrong"})
            api.search("Where do I live?")
        counts.append([queries(url) for url in urls])
    assert counts[0] == counts[1] == [2, 14, 2, 11, 4, 8, 2, 5]
