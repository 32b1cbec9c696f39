from datetime import timedelta

import pytest
from django.utils import timezone

from memories.services import state
from tests.support import at_once

PLACE = {"user_id": "a/b?c", "session_id": "行程 #1"}


def put(api, key, value, status=200, **options):
    return api.call("PUT", "state/", {**PLACE, "key": key, "value": value, **options}, status=status)


def held(api, **query):
    return {entry["key"]: entry["value"] for entry in api.get("state/", **PLACE | query)["results"]}


def test_state_is_overwritten_deleted_and_kept_to_its_session(api):
    put(api, "cart", ["tea"])
    put(api, "coupon", None)
    entry = put(api, "cart", {"tea": 2})

    assert held(api) == {"cart": {"tea": 2}, "coupon": None}
    assert held(api, key="cart") == {"cart": {"tea": 2}}
    assert held(api, session_id="other") == held(api, user_id="other") == {}
    api.delete(f"state/{entry['id']}/")
    assert held(api) == {"coupon": None}


def test_an_expired_key_is_absent_before_any_sweep(api, monkeypatch):
    entry = put(api, "lock", "mine", ttl_seconds=60)
    later = timezone.now() + timedelta(seconds=61)
    monkeypatch.setattr(timezone, "now", lambda: later)

    assert held(api) == {}
    api.get(f"state/{entry['id']}/", expect=404)
    assert put(api, "lock", "yours", if_version=0)["expires_at"] is None


def test_of_racing_writers_one_wins_a_compare_and_set(api):
    for version in (0, 1):
        body = {**PLACE, "key": "step", "value": 1, "if_version": version}

        replies = at_once([lambda body=body: api.request("PUT", "state/", body)] * 3)

        assert sorted(reply.status_code for reply in replies) == [200, 409, 409]


def test_a_version_does_not_come_back_after_a_deletion(api):
    first = put(api, "step", 1)
    api.delete(f"state/{first['id']}/")
    put(api, "step", 2)

    assert put(api, "step", 3, status=409, if_version=first["version"])["code"] == "version_mismatch"
    assert held(api) == {"step": 2}


@pytest.mark.parametrize(("key", "value"), [("password", "hunter2x"), ("db", {"password": "hunter2x"})])
def test_secrets_are_not_stored(api, key, value):
    put(api, key, value)

    assert "[redacted]" in str(held(api))
    assert "hunter2x" not in str(held(api))


def test_size_and_number_are_limited(api, monkeypatch):
    monkeypatch.setattr(state, "MOST_KEYS", 1)

    assert put(api, "a", "字" * 6000, status=400)["errors"][0]["field"] == "value"
    put(api, "a", 1)
    put(api, "a", 2)
    assert put(api, "b", 1, status=400)["errors"][0]["field"] == "key"
