import pytest

from memories.models import Conflict, MemoryRecord
from tests.operators import new_operator, page_url, signed_in
from tests.support import at_once


def dispute(api, key="plan", **owner):
    api.remember(f"The {key} is gold.", key=key, value="gold", source="system", **owner)
    return api.remember(f"The {key} is silver.", key=key, value="silver", source="user", **owner)["conflict_id"]


def decide(client, item, decision, query="", **fields):
    return client.post(page_url(Conflict, "decide", item) + query, {"decision": decision, **fields}, follow=True)


def in_bulk(client, action, items, **fields):
    return client.post(page_url(Conflict), {"action": action, "_selected_action": items, **fields}, follow=True)


@pytest.fixture
def client(api):
    return signed_in(new_operator(api.tenant, "operator"))


def test_an_item_shows_both_statements_why_and_what_depends_on_them(api, client):
    old = api.remember("Lives in Porto.", key="home", value="Porto", source="system")["memory"]
    child = api.remember("Needs a Porto bus pass.", derived_from=[old["id"]])["memory"]
    api.remember("Pays for the pass monthly.", derived_from=[child["id"]])
    api.say("Hello. I live in Lisbon.")
    page = client.get(page_url(Conflict, "change", api.conflicts()[0]["id"])).text
    for expected in ("<del>Porto</del>", "Lisbon</ins>", "<mark>I live in Lisbon", "less trusted", "2 memories depend"):
        assert expected in page
    assert 'value="keep_both"' not in page


@pytest.mark.parametrize(
    ("decision", "fields", "believed"),
    [
        ("keep_existing", {}, "gold"),
        ("accept_new", {}, "silver"),
        ("delete", {}, "gold"),
        ("correct", {"content": "The plan is silver.", "value": "bronze", "kind": "fact", "revision": 1}, "bronze"),
    ],
)
def test_a_decision_reaches_the_api_and_keeps_its_comment(api, client, decision, fields, believed):
    item = dispute(api)
    reply = decide(client, item, decision, comment="Asked billing.", **fields)
    assert (api.known(), api.conflicts()) == ([f"The plan is {believed}."], [])
    assert reply.redirect_chain[-1][0] == page_url(Conflict)
    page = client.get(page_url(Conflict, "change", item)).text
    assert ("Asked billing." in page) == (decision != "delete")
    assert 'name="decision"' not in page


def test_the_next_item_comes_from_the_filtered_list_and_wraps_round(api, client):
    skipped, _other, last = dispute(api, "plan"), dispute(api, user_id="u2"), dispute(api, "tier")
    dispute(api, "tier", user_id="u2")
    query = "?_changelist_filters=person%3Du1"
    assert decide(client, last, "accept_new", query).redirect_chain == [
        (page_url(Conflict, "change", skipped) + query, 302)
    ]


def test_the_loser_of_a_race_is_told_and_moves_on(api, client):
    item, following = dispute(api), dispute(api, "tier")
    rival = signed_in(new_operator(api.tenant))
    replies = at_once([lambda: decide(client, item, "accept_new"), lambda: decide(rival, item, "keep_existing")])
    lost = ["Your decision was not applied. Already resolved by operator-" in reply.text for reply in replies]
    assert sorted(lost) == [False, True]
    assert {reply.redirect_chain[-1][0] for reply in replies} == {page_url(Conflict, "change", following)}
    assert ("The plan is gold." in api.known()) == lost[0]


def test_a_correction_that_changes_nothing_leaves_the_item_open_and_the_comment_typed(api, client):
    same = {"content": "The plan is silver.", "value": "silver", "kind": "fact", "revision": 1}
    page = decide(client, dispute(api), "correct", comment="Half done", **same).text
    assert "Nothing was changed." in page
    assert "Half done" in page
    assert len(api.conflicts()) == 1


@pytest.mark.parametrize("role", ["viewer", "compliance"])
def test_a_reader_has_no_buttons_and_decides_nothing(api, role):
    item, reader = dispute(api), signed_in(new_operator(api.tenant, role))
    assert 'name="decision"' not in reader.get(page_url(Conflict, "change", item)).text
    assert "_selected_action" not in reader.get(page_url(Conflict)).text
    decide(reader, item, "accept_new")
    in_bulk(reader, "accept_new", [item])
    assert len(api.conflicts()) == 1


def test_only_a_post_on_a_visible_item_decides(api, other_api, client):
    ours, theirs = dispute(api), dispute(other_api)
    assert client.get(page_url(Conflict, "decide", ours), {"decision": "delete"}).status_code == 405
    assert decide(client, theirs, "accept_new").status_code == 404
    assert "Skipped 1 item" in in_bulk(client, "accept_new", [theirs]).text
    assert len(api.conflicts()) == len(other_api.conflicts()) == 1


def test_a_bulk_decision_names_what_it_skipped(api, client):
    items = [dispute(api, key) for key in ("plan", "tier", "card")]
    api.resolve(items[1], "keep_existing")
    page = in_bulk(client, "accept_new", items).text
    assert "Done for 2 items." in page
    assert "Skipped 1 item: “The tier is silver.” Already resolved" in page
    assert sorted(api.known()) == ["The card is silver.", "The plan is silver.", "The tier is gold."]


def test_a_bulk_deletion_asks_first(api, client):
    item = dispute(api)
    assert "Delete 1 memory?" in in_bulk(client, "delete", [item], index=0).text
    assert len(api.conflicts()) == 1
    in_bulk(client, "delete", [item], confirmed="yes")
    assert api.conflicts() == []


def test_a_dependant_shows_what_changed_only_to_those_who_may_see_it(api, client):
    parent = api.remember("Earns ninety.", key="pay", value="ninety", namespace="payroll")["memory"]["id"]
    child = api.remember("Can afford the gold plan.", derived_from=[parent])["memory"]["id"]
    api.remember("Earns forty.", key="pay", value="forty", namespace="payroll")
    [item] = api.conflicts()
    url = page_url(Conflict, "change", item["id"])
    assert all(expected in client.get(url).text for expected in ("ninety", "Replaced by", "forty", "Still true"))

    limited = signed_in(new_operator(api.tenant, "operator", ["default"]))
    pages = limited.get(url).text + limited.get(page_url(MemoryRecord, "change", child)).text
    assert [word for word in ("ninety", "forty", "payroll", parent) if word in pages] == []
    decide(limited, item["id"], "keep_existing")
    assert api.conflicts() == []
