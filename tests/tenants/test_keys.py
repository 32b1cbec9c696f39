from datetime import timedelta

import pytest
from django.utils import timezone

from tenants.models import Account, ApiKey, Tenant
from tests.support import Api


def issue(api, *, status=201, headers=None, **fields):
    return api.post("keys/", {"name": "agent", "scopes": ["read"], **fields}, status=status, headers=headers)


def in_days(days):
    return timezone.now() + timedelta(days=days)


def test_a_secret_is_shown_once_and_never_stored(api):
    key, repeat = (issue(api, headers={"Idempotency-Key": "k"}) for _ in range(2))

    stored = [ApiKey.objects.filter(id=key["id"]).values().get(), Account.objects.filter(api_key=key["id"]).values()[0]]
    assert Api(api.tenant, key["api_key"]).memories() == []
    assert key["api_key"].removeprefix(key["prefix"]) not in f"{stored} {repeat} {api.get('keys/')}"
    Api(api.tenant, stored[0]["digest"]).get("namespaces/", expect=401)


def test_the_account_behind_a_key_cannot_sign_in(api):
    account = Account.objects.get(api_key=issue(api)["id"])

    assert (account.has_usable_password(), account.is_staff) == (False, False)


def test_a_key_reads_back_with_its_limits(api):
    limits = {"scopes": ["read", "write"], "source_ceiling": "tool", "namespaces": ["a", "b"], "user_id": "u1"}
    issue(api, **limits)

    newest = api.get("keys/")["results"][0]
    assert {name: newest[name] for name in limits} == limits


def test_a_key_works_until_it_expires(api):
    api.with_key(expires_at=in_days(1)).get("namespaces/", expect=200)
    api.with_key(expires_at=timezone.now()).get("namespaces/", expect=401)


def test_a_revoked_key_fails_from_the_next_request_on(api):
    key = issue(api)
    agent = Api(api.tenant, key["api_key"])
    agent.get("namespaces/", expect=200)

    for _ in range(2):
        api.delete(f"keys/{key['id']}/", status=204)

    agent.get("namespaces/", expect=401)


def test_the_keys_of_an_erased_tenant_fail(api):
    Tenant.objects.filter(id=api.tenant.id).update(erased_at=timezone.now())

    api.get("namespaces/", expect=401)


@pytest.mark.parametrize("more", [{"scopes": ["read", "erase"]}, {"source_ceiling": "system"}])
def test_a_key_cannot_issue_more_than_it_holds(api, more):
    manager = api.with_key("manage", "read")
    accounts = Account.objects.count()

    issue(manager, status=403, **more)

    assert Account.objects.count() == accounts


def test_a_key_cannot_issue_one_that_outlives_it(api):
    end = in_days(2)
    manager = api.with_key(expires_at=end)

    refusal = issue(manager, status=403, expires_at=in_days(3).isoformat())

    assert refusal["errors"][0]["field"] == "expires_at"
    assert ApiKey.objects.get(id=issue(manager)["id"]).expires_at == end
    assert ApiKey.objects.get(id=issue(manager, expires_at=in_days(1).isoformat())["id"]).expires_at < end


@pytest.mark.parametrize("limit", [{"namespaces": ["default"]}, {"user_id": "u1"}])
def test_a_limited_key_issues_no_keys(api, limit):
    issue(api.with_key(**limit), status=403, **limit)


def test_a_bound_key_serves_its_user_and_names_no_other(api):
    api.remember("Owns a kayak.", user_id="u2")
    bound = api.with_key(user_id="u1")

    bound.remember("Owns a canoe.")

    assert bound.known() == ["Owns a canoe."]
    known, unknown = (bound.get("memories/", user_id=user_id, expect=403) for user_id in ("u2", "nobody"))
    assert known == unknown


@pytest.mark.parametrize("limits", [{"user_id": "u1"}, {"scopes": ["read", "write", "review"]}])
def test_shared_knowledge_is_read_but_not_changed_when_bound_or_without_its_scope(api, limits):
    office = {"shared": True, "entity": "office", "key": "floor"}
    path = f"memories/{api.remember('It is on floor 3.', value=3, **office)['memory']['id']}/"
    conflict_id = api.remember("It is on floor 4.", value=4, source="tool", **office)["conflict_id"]
    agent = api.with_key(*limits.get("scopes", ()), user_id=limits.get("user_id"))

    agent.post("memories/", {"content": "It is on floor 5.", "value": 5, **office}, status=403)
    agent.patch(path, {"value": 5}, status=403)
    agent.delete(path, status=403)
    agent.post(f"{path}confirm/", status=403)
    agent.resolve(conflict_id, "accept_new", status=403)

    assert agent.get(path)["value"] == 3
