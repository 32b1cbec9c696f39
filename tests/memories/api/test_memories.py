import time

import pytest

from tests.support import at_once


def port(api, value, **fields):
    return api.remember(f"The gateway listens on {value}.", entity="gateway", key="port", value=value, **fields)


def test_a_written_memory_reads_back_with_every_field(api):
    fields = {
        "namespace": "learning",
        "kind": "note",
        "entity": "course",
        "key": "day",
        "value": 8,
        "source": "system",
        "confidence": 0.6,
        "importance": 0.3,
        "session_id": "s9",
        "agent_id": "coach",
        "run_id": "r1",
        "tags": ["study"],
        "metadata": {"level": 2},
        "stated_at": "2026-01-02T03:04:05Z",
    }
    reply = api.remember("Has reached day 8.", **fields)

    memory = api.get(f"memories/{reply['memory']['id']}/")
    assert (reply["outcome"], reply["conflict_id"]) == ("created", None)
    assert {name: memory[name] for name in fields} == fields
    assert (memory["status"], memory["disputed"], memory["needs_review"]) == ("active", False, False)


def test_a_later_value_supersedes_and_the_old_one_stays_in_history(api):
    old, new = port(api, 8080), port(api, 9090)

    history = api.get(f"memories/{new['memory']['id']}/history/")
    assert new["outcome"] == "replaced"
    assert api.known() == ["The gateway listens on 9090."]
    assert [(m["id"], m["superseded_by"]) for m in history["predecessors"]] == [
        (old["memory"]["id"], new["memory"]["id"])
    ]
    assert history["predecessors"][0]["valid_to"] == new["memory"]["valid_from"]


def test_the_same_value_corroborates_however_it_is_spelled(api):
    first, again = port(api, 8080), port(api, "8080")

    assert (again["outcome"], again["memory"]["id"]) == ("corroborated", first["memory"]["id"])
    assert again["memory"]["confidence"] > first["memory"]["confidence"]


def test_a_replay_raises_no_confidence(api):
    first, replay = (port(api, 8080, stated_at="2026-01-01T00:00:00Z") for _ in range(2))

    assert (replay["reason"], replay["memory"]["confidence"]) == ("replay", first["memory"]["confidence"])


def test_a_late_arrival_is_filed_between_its_neighbours(api):
    port(api, 1111, stated_at="2020-01-01T00:00:00Z")
    port(api, 3333, stated_at="2024-01-01T00:00:00Z")

    late = port(api, 2222, stated_at="2022-01-01T00:00:00Z")

    periods = {m["value"]: (m["valid_from"][:4], m["valid_to"][:4]) for m in api.memories(status="superseded")}
    assert late["outcome"] == "historical"
    assert periods == {1111: ("2020", "2022"), 2222: ("2022", "2024")}


def test_a_keys_first_write_settles_whether_it_is_many_valued(api):
    api.remember("Plays chess.", key="game", value="chess", multi=True)
    api.remember("Plays go.", key="game", value="go")

    refusal = api.post("memories/", {"user_id": "u2", "content": "x", "key": "game", "multi": False}, status=400)
    assert sorted(api.known()) == ["Plays chess.", "Plays go."]
    assert refusal["errors"][0]["field"] == "multi"


def test_free_text_gets_its_slot_from_the_extractor(api):
    api.remember("Lives in Porto.")

    assert api.remember("Lives in Graz.")["outcome"] == "replaced"


def test_parallel_writers_leave_one_chain_with_one_active_value(api):
    at_once([lambda day=day: port(api, 8000 + day, stated_at=f"2026-01-0{day}T00:00:00Z") for day in range(1, 9)])

    by_id = {m["id"]: m for m in [*api.memories(), *api.memories(status="superseded")]}
    successors = {m["value"]: m["superseded_by"] and by_id[m["superseded_by"]]["value"] for m in by_id.values()}
    assert successors == {8000 + day: 8001 + day for day in range(1, 8)} | {8008: None}


def test_a_correction_keeps_the_id_and_adds_a_revision(api):
    memory_id = port(api, 8080)["memory"]["id"]

    corrected = api.patch(f"memories/{memory_id}/", {"value": 8081})

    history = api.get(f"memories/{memory_id}/history/")
    assert (corrected["id"], corrected["revision"]) == (memory_id, 2)
    assert corrected["content"] == "The gateway listens on 8081."
    assert [revision["value"] for revision in history["revisions"]] == [8080]
    assert [event["action"] for event in history["events"]] == ["memory.created", "memory.corrected"]


def test_correcting_the_sentence_corrects_its_value(api):
    memory_id = api.remember("Lives in Porto.")["memory"]["id"]

    assert api.patch(f"memories/{memory_id}/", {"content": "Lives in Braga."})["value"] == "Braga"


def test_deleting_leaves_no_text_in_the_record_or_its_history(api):
    memory_id = port(api, 8080, tags=["8080"], metadata={"was": 8080})["memory"]["id"]
    api.patch(f"memories/{memory_id}/", {"value": 8081})

    api.delete(f"memories/{memory_id}/", status=204)

    history = api.get(f"memories/{memory_id}/history/")
    blank = {"content": "", "entity": None, "key": None, "value": None, "tags": [], "metadata": {}, "evidence": []}
    api.get(f"memories/{memory_id}/", expect=404)
    assert {name: history["memory"][name] for name in blank} == blank
    assert history["revisions"] == []


def test_deleting_the_current_value_does_not_let_an_older_one_back(api):
    api.delete(f"memories/{port(api, 9090)['memory']['id']}/")

    assert port(api, 8080, stated_at="2020-01-01T00:00:00Z")["outcome"] == "historical"
    assert api.known() == []


def test_expiry_holds_at_read_time_and_restating_stores_a_live_fact(api):
    memory_id = port(api, 8080, ttl_seconds=0.01)["memory"]["id"]
    time.sleep(0.02)

    api.get(f"memories/{memory_id}/", expect=404)
    assert (api.known(), len(api.known(status="expired"))) == ([], 1)
    assert port(api, 8080)["outcome"] == "created"


def test_a_list_is_paged_without_gaps_or_repeats(api):
    written = {api.remember(f"Note number {number}.")["memory"]["id"] for number in range(5)}

    pages = [api.get("memories/", user_id="u1", limit=2)]
    while pages[-1]["next"]:
        pages.append(api.get(pages[-1]["next"]))

    assert sorted(memory["id"] for page in pages for memory in page["results"]) == sorted(written)
    assert len(pages) == 3


@pytest.mark.parametrize(
    "fields",
    [
        {"content": "The wifi password is Tulip-Harbour-93."},
        {"content": "The door opens with Tulip-Harbour-93.", "key": "password", "value": "Tulip-Harbour-93"},
        {"content": "Their password is Tulip-Harbour-93.", "key": "login", "value": "Tulip-Harbour-93"},
        {"content": "Has an account.", "metadata": {"password": "Tulip-Harbour-93"}},
    ],
)
def test_a_secret_is_redacted_wherever_the_statement_holds_it(api, fields):
    reply = api.remember(**fields)

    assert "Tulip" not in str(reply)
    assert "[redacted]" in str(reply)


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({"content": "x"}, "user_id"),
        ({"content": "x", "user_id": ""}, "user_id"),
        ({"content": "x", "user_id": "a\0b"}, "user_id"),
        ({"content": "x", "user_id": "u1", "shared": True}, "user_id"),
        ({"content": " \0 ", "user_id": "u1"}, "content"),
        ({"content": "x", "user_id": "u1", "confidense": 1}, "confidense"),
        ({"content": "x", "user_id": "u1", "confidence": 2}, "confidence"),
        ({"content": "x", "user_id": "u1", "stated_at": "01/02/2024"}, "stated_at"),
        ({"content": "x", "user_id": "u1", "scope": "session"}, "session_id"),
        ({"content": "x", "user_id": "u1", "tags": ["ok", {}]}, "tags[1]"),
        ({"content": "x", "user_id": "u1", "derived_from": ["0" * 32]}, "derived_from"),
    ],
)
def test_a_bad_statement_is_refused_by_the_name_of_its_field(api, body, field):
    reply = api.request("POST", "memories/", body)

    assert (reply.status_code, reply["Content-Type"]) == (400, "application/problem+json")
    assert [error["field"] for error in reply.json()["errors"]] == [field]


@pytest.mark.parametrize("query", [{}, {"user_id": ""}, {"userid": "u1"}, {"user_id": "u1", "status": "all"}])
def test_an_absent_empty_or_misspelled_filter_never_means_everyone(api, query):
    api.get("memories/", expect=400, **query)


def test_user_ids_are_opaque_and_exact(api):
    users = ["kim_li", "kim-li", "kim", "KIM", "kim ", "%", "042", "42", "0", "a/b", "张三"]
    for user in users:
        api.remember(f"Note of [{user}].", user_id=int(user) if user in ("42", "0") else user)

    assert [api.known(user) for user in users] == [[f"Note of [{user}]."] for user in users]


@pytest.mark.parametrize("slot", [{"key": "password"}, {"entity": "wifi password", "value": "Tr0ub4dor"}])
def test_a_secret_that_only_its_slot_names_is_redacted(api, slot):
    assert "Tr0ub4dor" not in str(api.remember("Tr0ub4dor", **slot))


@pytest.mark.parametrize("offset", ["+23:59", "-16:00", "+01:00:00.5"])
def test_an_offset_that_no_zone_has_is_refused(api, offset):
    body = {"user_id": "u1", "content": "Keeps bees.", "stated_at": f"2024-01-01T00:00:00{offset}"}

    assert api.post("memories/", body, status=400)["errors"][0]["field"] == "stated_at"


def test_a_corrected_slot_never_keeps_a_sentence_that_says_otherwise(api):
    path = f"memories/{api.remember('Prefers a dark screen.', key='dark_mode', value=True)['memory']['id']}/"

    assert api.patch(path, {"negated": True}, status=400)["errors"][0]["field"] == "content"
    assert api.patch(path, {"value": False})["content"] == "dark mode = false"


def test_restating_a_safety_fact_does_not_make_it_expire(api):
    api.remember("I am allergic to sesame.")

    again = api.remember("I am allergic to sesame.", ttl_seconds=60)

    assert (again["outcome"], again["memory"]["expires_at"]) == ("corroborated", None)


def test_correcting_when_a_value_began_leaves_one_value_for_each_time(api):
    api.remember("Lives in Porto.", key="home", value="Porto", stated_at="2020-01-01T00:00:00Z")
    graz = api.remember("Lives in Graz.", key="home", value="Graz", stated_at="2024-01-01T00:00:00Z")["memory"]

    api.patch(f"memories/{graz['id']}/", {"valid_from": "2022-01-01T00:00:00Z"})

    assert api.found("lives", as_of="2023-01-01T00:00:00Z") == "Lives in Graz."
    assert api.found("lives", as_of="2021-01-01T00:00:00Z") == "Lives in Porto."
