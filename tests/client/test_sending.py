"""Retries, pages and errors, against a transport that plays back replies. Each test runs on both clients."""

import asyncio
import json
import pickle
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from pathlib import Path
from types import SimpleNamespace

import httpx
import memplatform_client as mp
import pytest
from memplatform_client import senders

URL = "http://127.0.0.1:1/memory"
FACT = {"user_id": "u", "content": "Likes tea."}


def ok(body=None):
    return httpx.Response(200, json=body or {"novel_field": 1})


def refusal(status, retry_after=None, **problem):
    headers = {"Content-Type": "application/problem+json", **({"Retry-After": retry_after} if retry_after else {})}
    return httpx.Response(status, headers=headers, json=problem)


class Playback:
    def __init__(self, kind):
        self.requests, self.pauses, self.replies = [], [], []
        self.client = kind(URL, "secret", transport=httpx.MockTransport(self.answer))

    def answer(self, request):
        self.requests.append(request)
        if isinstance(reply := self.replies.pop(0), Exception):
            raise reply
        return reply

    def run(self, use, *replies):
        self.replies += replies
        result = use(self.client)
        return asyncio.run(result) if asyncio.iscoroutine(result) else result

    def take(self, results):
        async def following():
            return await anext(results, None)

        return self.loop.run(following()) if hasattr(results, "__anext__") else next(results, None)


@pytest.fixture(params=[mp.Client, mp.AsyncClient])
def server(request, monkeypatch):
    playback = Playback(request.param)

    async def pause(seconds):
        playback.pauses.append(seconds)

    monkeypatch.setattr(senders, "time", SimpleNamespace(sleep=playback.pauses.append))
    monkeypatch.setattr(senders, "asyncio", SimpleNamespace(sleep=pause))
    with asyncio.Runner() as playback.loop:
        yield playback


def add(client):
    return client.memories.add(**FACT)


def test_a_write_keeps_one_key_across_its_retries_and_the_next_write_has_another(server):
    assert server.run(add, httpx.ReadTimeout(""), httpx.Response(502), ok()) == {"novel_field": 1}
    server.run(add, ok())
    first, second, third, other = (request.headers["Idempotency-Key"] for request in server.requests)
    assert first == second == third != other
    assert 0.25 <= server.pauses[0] <= 0.5 <= server.pauses[1] <= 1


def test_a_write_that_got_no_reply_can_be_repeated_later_under_its_key(server):
    with pytest.raises(mp.TimedOutError) as raised:
        server.run(add, *[httpx.ReadTimeout("")] * 3)
    server.run(lambda client: add(client.with_options(idempotency_key=raised.value.idempotency_key)), ok())
    assert len(server.requests) == 4
    assert len({request.headers["Idempotency-Key"] for request in server.requests}) == 1


@pytest.mark.parametrize("status", [429, 503])
def test_retry_after_is_honoured_in_seconds_and_as_a_date(server, status):
    date = format_datetime(datetime.now(UTC) + timedelta(seconds=25), usegmt=True)
    server.run(add, refusal(status, "7"), refusal(status, date), ok())
    assert server.pauses[0] == 7
    assert 8 < server.pauses[1] <= 25


def test_a_long_retry_after_is_left_to_the_caller(server):
    with pytest.raises(mp.RateLimitError) as raised:
        server.run(add, refusal(429, "3600"))
    assert (raised.value.retry_after, server.pauses) == (3600, [])


@pytest.mark.parametrize(
    "write",
    [
        lambda client: client.memories.correct("m", value=2),
        lambda client: client.state.put(user_id="u", session_id="s", key="k", value=1, if_version=0),
    ],
)
def test_a_write_without_a_key_is_repeated_only_if_it_cannot_have_been_applied(server, write):
    with pytest.raises(mp.ConnectionFailedError):
        server.run(write, httpx.ConnectError(""), httpx.ReadError(""))
    assert len(server.requests) == 2


def test_a_delete_whose_reply_was_lost_succeeds_but_one_of_nothing_does_not(server):
    assert server.run(lambda client: client.memories.delete("m"), httpx.ReadError(""), refusal(404)) is None
    with pytest.raises(mp.NotFoundError):
        server.run(lambda client: client.memories.delete("m"), httpx.ConnectError(""), refusal(404))


@pytest.mark.parametrize(
    ("status", "kind"),
    [
        (400, mp.InvalidRequestError),
        (401, mp.AuthenticationError),
        (403, mp.PermissionDeniedError),
        (409, mp.ConflictError),
        (422, mp.InvalidRequestError),
    ],
)
def test_a_refusal_is_raised_at_once_with_its_cause(server, status, kind):
    with pytest.raises(kind) as raised:
        server.run(add, refusal(status, code="c", detail="top_k: Big.", errors=[{"field": "top_k", "detail": "Big."}]))
    assert str(pickle.loads(pickle.dumps(raised.value))) == f"{status} c: top_k: Big."
    assert raised.value.errors[0]["field"] == "top_k"


def test_a_page_that_is_not_the_apis_is_an_error_of_the_client(server):
    with pytest.raises(mp.ServerError, match="not JSON"):
        server.run(add, httpx.Response(200, text="<html>"))
    with pytest.raises(mp.ServerError, match="502: Bad Gateway"):
        server.run(add, *[httpx.Response(502, text="<html>")] * 3)


def test_waiting_gets_the_longer_time_out(server):
    for wait in (False, True):
        server.run(lambda client, wait=wait: client.messages.add(user_id="u", messages=[], wait=wait), ok())
    assert [request.extensions["timeout"]["read"] for request in server.requests] == [30, 120]


def test_pages_are_fetched_when_reached_and_only_from_the_clients_own_url(server):
    elsewhere = "http://127.0.0.1:2/other/?cursor=a%2Bb&user_id=u"
    server.replies += [ok({"results": [1, 2], "next": elsewhere}), ok({"results": [3], "next": None})]
    results = server.client.memories.list(user_id="u")
    taken = [(server.take(results), len(server.requests)) for _ in range(4)]
    assert taken == [(1, 1), (2, 1), (3, 2), (None, 2)]
    assert server.requests[1].url == f"{URL}/api/v1/memories/?cursor=a%2Bb&user_id=u"


def test_the_key_follows_no_redirect_and_no_foreign_path(server):
    with pytest.raises(mp.APIError, match="Redirects"):
        server.run(add, httpx.Response(307, headers={"Location": "http://127.0.0.1:2/"}))
    for path in ("http://127.0.0.1:2/api/v1/", "../../admin/"):
        with pytest.raises(ValueError, match="only to paths under"):
            server.run(lambda client, path=path: client.request("GET", path))
    assert len(server.requests) == 1


def test_a_path_keeps_its_query(server):
    server.run(lambda client: client.request("GET", "memories/?user_id=u", params={"limit": 1, "kind": None}), ok())
    assert server.requests[0].url.query == b"user_id=u&limit=1"


def test_an_id_cannot_name_another_route(server):
    server.run(lambda client: client.memories.get("../keys/1?x"), ok())
    assert server.requests[0].url.raw_path == b"/memory/api/v1/memories/..%2Fkeys%2F1%3Fx/"
    with pytest.raises(ValueError, match="An id cannot"):
        server.run(lambda client: client.memories.delete(".."))


def test_times_and_any_text_can_be_sent(server):
    server.run(lambda client: client.memories.add(content="茶\ud83d", stated_at=datetime(2026, 1, 2, tzinfo=UTC)), ok())
    assert json.loads(server.requests[0].content) == {"content": "茶\ud83d", "stated_at": "2026-01-02T00:00:00+00:00"}


class CutShort(httpx.SyncByteStream, httpx.AsyncByteStream):
    def __iter__(self):
        yield b"the first half"
        raise httpx.ReadError("")

    async def __aiter__(self):
        for chunk in self:
            yield chunk


def test_a_download_that_breaks_starts_again_and_leaves_no_part_behind(server, tmp_path):
    replies = httpx.Response(200, stream=CutShort()), httpx.Response(200, content=b"whole")
    server.run(lambda client: client.exports.download("e", to=tmp_path / "export.zip"), *replies)
    assert {file.name: file.read_bytes() for file in tmp_path.iterdir()} == {"export.zip": b"whole"}


def test_the_url_and_key_come_from_the_environment_or_are_asked_for(monkeypatch):
    monkeypatch.setenv("MEMPLATFORM_URL", f"{URL}/api/v1/")
    monkeypatch.setenv("MEMPLATFORM_API_KEY", "secret\n")
    echo = httpx.MockTransport(lambda request: ok([str(request.url), request.headers["Authorization"]]))
    assert mp.Client(transport=echo).tenant.get() == [f"{URL}/api/v1/tenant/", "Bearer secret"]
    for arguments, cause in ((("127.0.0.1:1", None), "MEMPLATFORM_URL"), ((URL, ""), "MEMPLATFORM_API_KEY")):
        with pytest.raises(mp.ConfigurationError, match=cause):
            mp.Client(*arguments)


@pytest.mark.parametrize("path", ["memories.csv", Path("memories.csv")], ids=["str", "Path"])
def test_a_path_is_not_uploaded_as_if_it_were_the_file(path):
    playback = Playback(mp.Client)
    with pytest.raises(TypeError, match="not its path"):
        playback.client.imports.create(path)
    assert playback.requests == []
