import json
from io import StringIO
from uuid import uuid4

import pytest
from django.contrib.auth import authenticate
from django.core.management import CommandError, call_command

from tenants.models import Membership
from tenants.rights import Scope
from tests.support import Api, new_tenant


def tenant_command(*arguments):
    output = StringIO()
    call_command("tenant", *arguments, "--json", stdout=output)
    return json.loads(output.getvalue())


def test_create_prints_the_tenant_and_a_key_with_every_right(db):
    slug = uuid4().hex

    printed = tenant_command("create", slug)

    [key] = Api(None, printed["api_key"]).get("keys/")["results"]
    assert printed == {"tenant": slug, "api_key": printed["api_key"]}
    assert (set(key["scopes"]), key["source_ceiling"], key["namespaces"]) == (set(Scope.values), "system", None)


def test_a_taken_slug_is_refused_and_gets_no_key(tenant):
    with pytest.raises(CommandError, match="exists already"):
        tenant_command("create", tenant.slug)

    assert len(Api(tenant, tenant_command("key", tenant.slug)["api_key"]).get("keys/")["results"]) == 1


@pytest.mark.parametrize("slug", ["", "two words", "a" * 64, "租户"])
def test_a_bad_slug_is_told_what_a_slug_is(db, slug):
    with pytest.raises(CommandError, match="A slug is"):
        tenant_command("create", slug)


def test_a_key_for_an_unknown_tenant_is_refused(db):
    with pytest.raises(CommandError, match="no tenant 'nowhere'"):
        tenant_command("key", "nowhere")


def test_an_operator_gets_a_password_once_and_can_join_a_second_tenant(tenant):
    username = uuid4().hex

    first = tenant_command("operator", tenant.slug, username)
    second = tenant_command("operator", new_tenant().slug, username, "--role", "viewer")

    account = authenticate(username=username, password=first["password"])
    assert "password" not in second
    assert sorted(Membership.objects.filter(account=account).values_list("role", flat=True)) == ["owner", "viewer"]


@pytest.mark.parametrize("username", ["", "two words", "a" * 151])
def test_a_bad_username_is_told_what_a_username_is(tenant, username):
    with pytest.raises(CommandError, match="A username is"):
        tenant_command("operator", tenant.slug, username)
