"""Puts every line of the table in `routes.py` through the same checks."""

import re

import pytest
from django.urls import path

from compliance.api.urls import urlpatterns as compliance_routes
from evaluation.api.urls import urlpatterns as evaluation_routes
from memories.api.memories import MemoryList
from memories.api.urls import urlpatterns as memory_routes
from tenants.actors import Actor
from tenants.rights import Scope
from tests.guards.routes import PUBLIC, ROUTES, Route
from tests.guards.world import PLACE, USER, build_world
from tests.support import Api, new_tenant
from webhooks.api.urls import urlpatterns as webhook_routes

urlpatterns = [*evaluation_routes, *webhook_routes, *compliance_routes, *memory_routes]


def each(routes):
    return pytest.mark.parametrize("route", routes, ids=str)


def served(patterns):
    return {
        f"{method.upper()} {re.sub('<.*?>', '{}', str(pattern.pattern))}"
        for pattern in patterns
        if str(pattern.pattern) not in PUBLIC
        for method in ("get", "post", "put", "patch", "delete")
        if hasattr(pattern.callback.view_class, method)
    }


def listed():
    return {re.sub("{.*?}", "{}", route.name) for route in ROUTES}


def assert_problem(reply, status, field=None):
    assert (reply.status_code, reply["Content-Type"]) == (status, "application/problem+json"), reply.content
    assert reply.json()["status"] == status
    assert field is None or field in [error["field"] for error in reply.json()["errors"]]


def assert_kept_out(route, outsider, world, *, may_be_forbidden=False):
    writes = world.writes()

    reply = route.send(outsider, world)

    assert world.traces_in(reply) == []
    assert world.writes() == writes
    if may_be_forbidden and reply.status_code == 403:
        return
    if "{" in route.path:
        assert_problem(reply, 404)
    else:
        assert reply.status_code < 300 or reply.status_code == 404, reply.content


@pytest.fixture(scope="module")
def other_tenant(worker):
    api = Api.root_of(new_tenant())
    api.remember("The gateway is a.", entity="gateway", key="host", value="a", **PLACE)
    return api


def test_the_table_lists_every_route_and_method():
    assert served(urlpatterns) == listed()


@each(ROUTES)
@pytest.mark.parametrize("authorization", ["", "Bearer mp_unknown"])
def test_a_request_without_a_live_key_is_401(world, route, authorization):
    reply = route.send(world.api, world, headers={"Authorization": authorization})

    assert_problem(reply, 401)
    assert reply["WWW-Authenticate"] == "Bearer"


@each(ROUTES)
def test_all_the_other_scopes_together_are_refused(world, route):
    api = world.api.with_key(*set(Scope.values) - set(route.scopes.split()))
    writes = world.writes()

    assert_problem(route.send(api, world), 403)
    assert world.writes() == writes


@each([route for route in ROUTES if not route.writes])
def test_a_read_needs_only_its_scope_and_shows_what_outsiders_must_not_see(world, route):
    for scope in route.scopes.split():
        reply = route.send(world.api.with_key(scope, *route.also.split()), world)

        assert reply.status_code == 200, reply.content
        assert world.traces_in(reply) or route.only_counts


@each([route for route in ROUTES if route.writes])
def test_a_write_needs_only_its_scope_is_audited_and_as_a_post_is_idempotent(db, worker, route):
    for scope in route.scopes.split():
        world = build_world()
        api, before, headers = (
            world.api.with_key(scope, *route.also.split()),
            world.writes(),
            {"Idempotency-Key": "once"},
        )

        first = route.send(api, world, headers=headers)

        after = world.writes()
        assert first.status_code < 300, first.content
        assert after > before
        if route.method == "POST":
            again = route.send(api, world, headers=headers)
            assert (again.status_code, again.json().get("id")) == (first.status_code, first.json().get("id"))
            assert world.writes() == after


@each(ROUTES)
def test_another_tenant_with_the_same_user_id_is_kept_out(world, other_tenant, route):
    assert_kept_out(route, other_tenant, world)


@each(ROUTES)
def test_a_key_limited_to_another_namespace_is_kept_out(world, route):
    outsider = world.api.with_key(namespaces=["default"])

    assert_kept_out(route, outsider, world, may_be_forbidden=route.about == "tenant")


@each([route for route in ROUTES if route.about != "namespace" or route.writes])
def test_a_key_bound_to_another_user_is_kept_out(world, route):
    outsider = world.api.with_key(user_id="someone else")
    names_the_user = USER in str(route.data)

    assert_kept_out(route, outsider, world, may_be_forbidden=names_the_user or route.about != "user")


@each(ROUTES)
def test_an_unknown_filter_is_400(world, route):
    assert_problem(route.send(world.api, world, query={"userid": "x"}), 400, "userid")


@each([route for route in ROUTES if route.method not in ("GET", "DELETE")])
def test_an_unknown_field_is_400(world, route):
    assert_problem(route.send(world.api, world, body={"userid": "x"}), 400, "userid")


def test_the_guards_catch_an_unlisted_route_and_a_forgotten_filter(world, monkeypatch):
    assert served([path("diaries/<uuid:id>/", MemoryList.as_view())]) - listed() == {
        "GET diaries/{}/",
        "POST diaries/{}/",
    }

    monkeypatch.setattr(Actor, "visible", lambda self, rows, **options: rows)
    with pytest.raises(AssertionError, match="zanzibar"):
        assert_kept_out(Route("GET memories/{memory}/", "read"), world.api.with_key(namespaces=["default"]), world)
