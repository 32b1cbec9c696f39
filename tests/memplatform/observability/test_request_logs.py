import json
import logging
import re

import pytest

from memories.api import search
from memories.services import jobs
from memplatform.logs import ContentFreeFormatter, JsonFormatter
from tests.product import eventually

MARKER = "zq-marker-77"
NAMED = {"X-Request-ID": "req-1"}


@pytest.fixture
def lines(caplog):
    caplog.handler.setFormatter(JsonFormatter())
    return lambda: [json.loads(line) for line in caplog.text.splitlines()]


def test_a_sane_request_id_is_returned(api):
    assert api.request("GET", "tenant/", headers=NAMED)["X-Request-ID"] == "req-1"


@pytest.mark.parametrize("offered", ["", "two words", "a" * 129, "a\n", "é", "ann@example.com"])
def test_any_other_is_replaced(api, offered):
    assert re.fullmatch("[0-9a-f]{32}", api.request("GET", "none/", headers={"X-Request-ID": offered})["X-Request-ID"])


def test_the_access_log_is_off_until_asked_for_and_names_routes(api, lines, settings):
    api.request("GET", "tenant/")
    settings.MEMPLATFORM_ACCESS_LOG = True

    reply = api.request("GET", f"/v1/memories/{MARKER}/?user_id={MARKER}", headers=NAMED)

    [line] = lines()
    assert (line["route"], line["status"], line["request_id"]) == ("/v1/memories/{id}/", reply.status_code, "req-1")
    assert MARKER not in str(line)


def test_djangos_own_lines_name_the_route_and_the_request(api, lines, caplog):
    caplog.set_level(logging.WARNING, "django.request")

    api.request("GET", f"/{MARKER}/张三/", headers=NAMED)

    assert [(line["message"], line["request_id"]) for line in lines()] == [("Not Found: unmatched", "req-1")]


@pytest.mark.parametrize("formatter", [JsonFormatter, ContentFreeFormatter])
def test_a_crash_is_logged_with_its_request_and_without_its_words(api, caplog, monkeypatch, formatter):
    caplog.handler.setFormatter(formatter())
    monkeypatch.setattr(search, "search", lambda **_: int(MARKER))

    with pytest.raises(ValueError, match=MARKER):
        api.post("search/", {"user_id": "u1", "query": "bees"}, headers=NAMED)

    assert all(part in caplog.text for part in ("req-1", "ValueError", "/api/v1/search/"))
    assert MARKER not in caplog.text


def test_a_jobs_lines_carry_the_id_of_its_request(api, lines, monkeypatch):
    monkeypatch.setattr(jobs, "MOST_ATTEMPTS", 1)
    monkeypatch.setattr(jobs, "extract", lambda _: int(MARKER))

    body = {"user_id": "u1", "messages": [{"role": "user", "content": "Hello."}], "wait": True}
    api.request("POST", "messages/", body, NAMED)

    [line] = eventually(lambda: [line for line in lines() if line["logger"] == jobs.__name__], seconds=20)
    assert line["request_id"] == "req-1"
    assert MARKER not in str(lines())
