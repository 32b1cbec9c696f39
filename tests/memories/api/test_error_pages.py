"""Errors that arise outside a view's own checks are problem documents too."""

import pytest
from django.test import Client

PROBLEM = "application/problem+json"


@pytest.mark.parametrize("path", ["/api/", "/api/v2/memories/", "/api/v1/memories", "/api/v1/memories/7/"])
def test_an_unknown_address_is_a_problem_document(db, path):
    reply = Client().post(path)

    assert (reply.status_code, reply["Content-Type"], reply.json()["code"]) == (404, PROBLEM, "not_found")


def test_an_unknown_host_is_told_which_setting_admits_it(db):
    reply = Client().get("/api/v1/memories/", headers={"Host": "memory.invalid"})

    assert (reply.status_code, reply["Content-Type"]) == (400, PROBLEM)
    assert "MEMPLATFORM_ALLOWED_HOSTS" in reply.json()["detail"]


def test_too_many_filters_are_a_problem_document(api):
    reply = api.request("GET", "memories/?" + "a=1&" * 2000)

    assert (reply.status_code, reply["Content-Type"]) == (400, PROBLEM)


def test_a_crash_is_a_problem_document_that_gives_nothing_away(db, monkeypatch):
    def crash(secret):
        raise RuntimeError("internals")

    monkeypatch.setattr("memories.api.authentication.authenticate", crash)

    reply = Client(raise_request_exception=False).get("/api/v1/memories/", headers={"Authorization": "Bearer x"})

    assert (reply.status_code, reply["Content-Type"]) == (500, PROBLEM)
    assert b"internals" not in reply.content


def test_a_browser_outside_the_api_still_gets_a_page(db):
    reply = Client().get("/nowhere/")

    assert (reply.status_code, reply["Content-Type"].split(";")[0]) == (404, "text/html")
