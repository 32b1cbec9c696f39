"""The key-value store through its routes."""

import json
from datetime import timedelta
from io import BytesIO

import pytest
from django.utils import timezone
from hypothesis import given, settings
from hypothesis import strategies as st

from compliance.archive.importing import import_archive
from compliance.inventory import STORES
from memories.models import Conflict, MemoryRecord
from memories.services.upkeep import sweep_tenant
from tenants.actors import system_actor
from tenants.scope import tenant_scope
from tests.compliance.archives import download, edited, rows_of
from tests.support import at_once

ADA = ["memories", "ada@example-mail"]
USER = ADA[1]


def put(api, key, value, labels=ADA, *, status=200, rule=None, **fields):
    write = {"labels": labels, "key": key, "value": value, **fields}
    return api.post("store/write/", {"writes": [write], **(rule or {})}, status=status)


def item(api, key, labels=ADA, **options):
    return api.post("store/get/", {"labels": labels, "key": key, **options})["item"]


def found(api, prefix=ADA, **options):
    return api.post("store/search/", {"prefix": prefix, **options})["items"]


def keys(api, prefix=ADA, **options):
    return [each["key"] for each in found(api, prefix, **options)]


def sweep(api):
    while sweep_tenant(tenant_id=api.tenant.id):
        pass


def alter(api, **fields):
    with tenant_scope(api.tenant.id):
        MemoryRecord.objects.update(**fields)


def contents(api):
    with tenant_scope(api.tenant.id):
        return set(MemoryRecord.objects.exclude(content="").values_list("content", flat=True))


def stores_holding(api, text):
    with tenant_scope(api.tenant.id):
        return {store.name for store in STORES if text in str(list(store.of_tenant().values()))}


TEXTS = st.text(st.characters(exclude_categories=["Cs", "Nd"], exclude_characters="\0"), max_size=12)
SCALARS = st.booleans() | st.integers(-(10**9), 10**9) | st.sampled_from([1e100, -0.0, 1.0, 5e-324, 2**100]) | TEXTS
VALUES = st.recursive(SCALARS, lambda inner: st.lists(inner | st.none()) | st.dictionaries(TEXTS, inner), max_leaves=8)


@settings(max_examples=30)
@given(key=TEXTS, value=VALUES)
def test_any_json_reads_back_exactly(api, key, value):
    put(api, key, value, search_text="")

    assert json.dumps(item(api, key)["value"]) == json.dumps(value)


@pytest.mark.parametrize(
    ("write", "code", "field"),
    [
        ({"value": {"note": "my password is hunter2!x"}}, "secret", "value"),
        ({"value": {"login": [{"api_key": "abc123"}]}}, "secret", "value"),
        ({"value": {"note": "我的密码是 Zx81!ka9"}}, "secret", "value"),
        ({"key": "password", "value": {"text": "tulips"}}, "secret", "value"),
        ({"key": "card 4111 1111 1111 1111"}, "secret", "key"),
        ({"value": {"note": "Write to bo@example.org"}}, "personal_data", "value"),
        ({"value": {"a\0b": 1}}, "invalid", "value"),
        ({"value": ["\ud800"]}, "invalid", "value"),
        ({"value": "x" * 2**20}, "item_too_large", "value"),
        ({"labels": ["memories", "{user_id}"]}, "invalid", "labels[1]"),
    ],
)
def test_what_would_be_altered_is_refused_with_the_rest_of_its_request(api, write, code, field):
    api.patch("tenant/", {"email_policy": "redact"})
    sound = {"labels": ["memories", "ada@example.org"], "key": "a", "value": {"n": 1}}

    problem = api.post("store/write/", {"writes": [sound, {**sound, "key": "b", **write}]}, status=400)

    assert (problem["code"], problem["errors"][0]["field"]) == (code, f"writes[1].{field}")
    assert contents(api) == set()
    assert api.post("store/write/", {"writes": [sound]}) == {"stored": True}


def test_no_sweep_or_conversation_touches_an_item(api):
    api.post("namespaces/", {"name": "default", "max_memories_per_user": 1, "half_life_days": 1})
    for key in ("home", "name", "again"):
        put(api, key, {"text": "Lives in Porto"})
    long_ago = timezone.now() - timedelta(days=3000)
    alter(api, decayed_at=long_ago, last_confirmed_at=long_ago, created_at=long_ago, stated_at=long_ago)
    before = found(api)

    api.remember("Lives in Porto", user_id=USER, kind="summary")
    api.say("I live in Lisbon.", "Forget everything about Porto.", user_id=USER)
    sweep(api)

    assert len(before) == 3
    assert found(api) == before
    assert {memory["confidence"] for memory in api.memories(USER, kind="item")} == {1}
    with tenant_scope(api.tenant.id):
        assert not Conflict.objects.filter(memory__kind="item").exists()


def test_items_stay_out_of_search_context_and_lists_and_mask_nothing(api):
    api.say({"role": "assistant", "content": "Quillfeather is a fine name."}, user_id=USER)
    for key in ("name", "deleted", "expired"):
        put(api, key, "Quillfeather", ttl_seconds=0.001 if key == "expired" else None)
    put(api, "deleted", None)

    for _ in range(2):
        assert api.found("Quillfeather", user_id=USER) == "Quillfeather is a fine name."
        assert '"Quillfeather"' not in json.dumps(api.context("Quillfeather", user_id=USER)).replace("\\", "")
        sweep(api)
    assert api.memories(USER) == []
    assert keys(api, query="Quillfeather") == ["name"]


def test_a_memory_route_can_delete_an_item_but_not_alter_it(api):
    put(api, "a", {"n": 1})
    path = f"memories/{item(api, 'a')['id']}/"

    assert "store" in api.patch(path, {"content": "Other."}, status=409)["detail"]
    api.post(f"{path}archive/", status=409)
    api.post(f"{path}feedback/", {"verdict": "wrong"}, status=409)
    api.post("memories/", {"user_id": USER, "content": "No JSON.", "kind": "item"}, status=400)
    api.delete(path)

    assert item(api, "a") is None
    put(api, "a", {"n": 1})
    assert item(api, "a")["value"] == {"n": 1}


def test_a_read_renews_a_ttl_unless_told_not_to_and_an_expired_value_is_dropped(api):
    put(api, "a", {"n": 1}, ttl_seconds=3600)
    for read in (lambda **options: item(api, "a", **options), lambda **options: found(api, **options)[0]):
        alter(api, expires_at=timezone.now() + timedelta(minutes=1))
        unrenewed = read(refresh_ttl=False)
        assert read(refresh_ttl=False) == unrenewed
        read()
        renewed = read(refresh_ttl=False)
        assert renewed["expires_at"] > (timezone.now() + timedelta(minutes=50)).isoformat()
        assert renewed["updated_at"] == unrenewed["updated_at"]

    alter(api, expires_at=timezone.now())
    assert (item(api, "a"), found(api), api.post("store/labels/")["paths"]) == (None, [], [])
    put(api, "a", {"n": 2})
    sweep(api)
    assert contents(api) == {'{"n": 2}'}
    assert item(api, "a")["expires_at"] is None


def test_pages_hold_still_while_items_are_replaced_and_added(api):
    writes = [{"labels": ADA, "key": f"k{n}", "value": {"text": f"Note {n} on tea"}} for n in range(12)]
    api.post("store/write/", {"writes": writes})
    ranked = [key for offset in (0, 5, 10) for key in keys(api, query="tea", limit=5, offset=offset)]
    assert ranked == keys(api, query="tea", limit=50)
    assert len(set(ranked)) == 12

    first = keys(api, limit=5)
    put(api, "k0", {"text": "Changed"})
    put(api, "k9", {"text": "Changed"})
    put(api, "a", {"text": "New"})

    assert first + keys(api, limit=50, offset=5) == [*(f"k{n}" for n in range(12)), "a"]


def test_filters_order_dates_and_skip_what_cannot_be_compared(api):
    for key, value in {"old": "2024-01-05", "new": "2026-03-01", "none": None, "list": []}.items():
        put(api, key, {"on": value})

    assert keys(api, filter={"on": {"$gt": "2025-01-01"}}) == ["new"]
    assert (
        api.post("store/search/", {"filter": {"a": {"b": {"$in": [1]}}}}, status=400)["errors"][0]["field"] == "filter"
    )


def test_a_bound_key_keeps_to_its_user_whatever_rule_it_claims(api):
    put(api, "a", {"n": 1})
    put(api, "rules", {"n": 2}, ["memories"])
    bo = api.with_key(user_id="bo")

    put(bo, "a", {"n": 3}, status=403)
    put(bo, "a", {"n": 3}, ["memories"], status=403)
    put(bo, "planted", {"n": 3}, [*ADA, "bo"], rule={"user_at": 2})

    assert keys(bo, ["memories"]) == ["rules"]
    assert keys(api) == keys(api, ["memories"])[:1] == ["a"]
    assert "planted" not in keys(api, [])
    assert keys(api, [*ADA, "bo"], user_at=2) == ["planted"]


def test_labels_that_name_no_user_are_shared(api):
    rule = {"shared_roots": ["docs"]}
    put(api.with_key("write"), "a", {}, ["docs", "returns"], rule=rule, status=403)
    put(api, "a", {}, ["docs", "returns"], rule=rule)

    assert keys(api.with_key(user_id="bo"), ["docs", "returns"], **rule) == ["a"]
    assert len(api.get("memories/", shared="true", kind="item")["results"]) == 1


def test_trust_approval_and_opting_out_hold(api):
    put(api, "a", {"n": 1})
    put(api.with_key(source_ceiling="tool"), "a", {"n": 2}, status=403)
    api.post("namespaces/", {"name": "vetted", "requires_approval": True})
    put(api.with_key("write"), "a", {"n": 2}, rule={"namespace": "vetted"}, status=409)
    api.call("PUT", "people/opt-out/", {"user_id": USER, "opted_out": True})

    assert put(api, "a", {"n": 2})["reason"] == "do_not_remember"
    assert contents(api) == {'{"n": 1}'}
    put(api, "a", None)
    assert contents(api) == set()


def test_a_legal_hold_keeps_what_is_replaced_deleted_or_expired(api):
    api.call("PUT", "people/legal-hold/", {"user_id": USER, "held": True})
    for value in (1, 2, None):
        put(api, "a", value)
    put(api, "b", 3, ttl_seconds=0.001)
    sweep(api)

    assert (found(api), contents(api)) == ([], {"1", "2", "3"})
    api.call("PUT", "people/legal-hold/", {"user_id": USER, "held": False})
    sweep(api)
    assert contents(api) == set()


def test_parallel_writes_across_users_leave_one_item_each(api):
    writes = [{"labels": ["memories", name], "key": "a", "value": 1, "search_text": ""} for name in "xyz"]

    at_once([lambda step=step: api.post("store/write/", {"writes": writes[::step]}) for step in (1, -1, 1, -1)])

    assert keys(api, []) == ["a"] * 3


def test_only_the_person_holds_their_id_and_erasure_takes_it_all(api):
    labels = [*ADA, "drafts", USER]
    write = {"labels": labels, "key": "a", "value": {"text": "Quillfeather"}}
    api.post("store/write/", {"writes": [write]}, headers={"Idempotency-Key": "once"})
    put(api, "kept", {"n": 1}, ["memories", "bo"])
    assert found(api, query="Quillfeather")[0]["labels"] == labels
    assert (stores_holding(api, USER), stores_holding(api, "Quillfeather")) == ({"people"}, {"memories"})

    api.post("erasures/", {"user_id": USER, "wait": True})

    assert stores_holding(api, USER) == stores_holding(api, "Quillfeather") == set()
    assert api.post("store/labels/")["paths"] == [["memories", "bo"]]


def restore(api, archive):
    return import_archive(actor=system_actor(api.tenant.id), file=BytesIO(archive))


def test_an_archive_carries_items_to_another_tenant(api, other_api):
    value = {"text": "Keeps bees", "big": 1e100, "nested": [{"空": None}]}
    put(api, "a", value, ttl_seconds=3600)
    put(api, "taken", {"n": 1})
    put(api, "deleted", {"n": 1})
    put(other_api, "taken", {"n": 2})
    archive = download(api, user_id=USER)
    put(api, "deleted", None)

    assert restore(other_api, archive).errors == restore(api, archive).errors == []

    copy, original = (item(each, "a", refresh_ttl=False) for each in (other_api, api))
    assert {**copy, "id": ""} == {**original, "id": ""}
    assert json.dumps(copy["value"]) == json.dumps(value)
    assert item(other_api, "taken")["value"] == {"n": 2}
    assert keys(other_api, query="honey insects")[0] == "a"
    assert keys(api) == ["a", "taken"]


@pytest.mark.parametrize(
    "change", [{"content": "{"}, {"content": '{"password": "x1"}'}, {"metadata": {}}, {"tags": []}]
)
def test_an_unsound_item_in_an_archive_is_reported(api, other_api, change):
    put(api, "a", {"n": 1})
    archive = download(api, user_id=USER)

    report = restore(other_api, edited(archive, memories=[row | change for row in rows_of(archive, "memories")]))

    assert (len(report.errors), contents(other_api)) == (1, set())


def test_erasing_one_item_leaves_the_messages_that_mention_it(api):
    api.say({"role": "assistant", "content": "Quillfeather is a fine name."}, user_id=USER)
    put(api, "a", "Quillfeather")

    api.post("erasures/", {"memory_id": item(api, "a")["id"], "wait": True})

    assert stores_holding(api, "Quillfeather") == {"messages"}
