"""Every route and method of the API, with a request that succeeds in the world of `world.py`. A new one adds a line."""

from dataclasses import dataclass
from io import BytesIO
from urllib.parse import urlencode

from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart

from tests.evaluation.samples import data_set_file
from tests.guards.world import ITEM, MARKER, NAMESPACE, PLACE, USER
from tests.stubs.webhooks import PUBLIC_URL


@dataclass(frozen=True)
class Route:
    name: str  # the method and the path; {memory} stands for the id of that name in the world
    scopes: str  # any one of these suffices
    data: dict | None = None  # the query of a GET, or else the body
    about: str = "user"  # or "namespace", or "tenant": who owns what it serves
    only_reads: bool = False  # though it is a POST
    only_counts: bool = False  # its reply holds no text and no ids
    also: str = ""  # scopes that it needs besides
    file: bytes = b""  # sent with the data as a form

    def __str__(self):
        return self.name

    @property
    def method(self):
        return self.name.split()[0]

    @property
    def path(self):
        return self.name.split()[1]

    @property
    def writes(self):
        return self.method != "GET" and not self.only_reads

    def send(self, api, world, *, query=None, body=None, headers=None):
        data = {name: v.format(**world.ids) if isinstance(v, str) else v for name, v in (self.data or {}).items()}
        query = {**(data if self.method == "GET" else {}), **(query or {})}
        body = {**data, **(body or {})} if self.method in ("POST", "PUT", "PATCH") else None
        if self.file:
            body = encode_multipart(BOUNDARY, {**body, "file": BytesIO(self.file)})
            headers = {"Content-Type": MULTIPART_CONTENT, **(headers or {})}
        return api.request(self.method, f"{self.path.format(**world.ids)}?{urlencode(query)}", body, headers)


OF_USER = {"user_id": USER}
NEW_ITEM = {"labels": ["memories", USER], "key": "new", "value": {"text": "Hello."}}

ROUTES = [
    Route("GET messages/", "read", OF_USER),
    Route("POST messages/", "write", {**PLACE, "messages": [{"role": "user", "content": "Hello."}]}),
    Route("GET memories/", "read", OF_USER),
    Route(
        "POST memories/", "write", {**PLACE, "content": "It is b.", "entity": "gateway", "key": "host", "value": "b"}
    ),
    Route("GET memories/{memory}/", "read"),
    Route("PATCH memories/{memory}/", "write", {"importance": 0.9}),
    Route("DELETE memories/{memory}/", "write"),
    Route("POST memories/{memory}/confirm/", "review"),
    Route("POST memories/{memory}/feedback/", "write", {"verdict": "wrong"}),
    Route("POST memories/{memory}/archive/", "write"),
    Route("POST memories/{archived}/restore/", "write"),
    Route("GET memories/{memory}/history/", "read"),
    Route("GET memories/{memory}/traces/", "read"),
    Route("POST search/", "read", {**OF_USER, "query": "Where do I live? Which gateway?"}, only_reads=True),
    Route("POST context/", "read", {**OF_USER, "session_id": f"chat-{MARKER}", "query": "Gateway?"}, only_reads=True),
    Route("GET sessions/", "read", OF_USER),
    Route("GET sessions/{session}/", "read"),
    Route("POST sessions/{session}/close/", "write"),
    Route("DELETE sessions/{session}/", "write"),
    Route("GET state/", "read", {**OF_USER, "session_id": f"chat-{MARKER}"}),
    Route("PUT state/", "write", {**PLACE, "session_id": "new", "key": "step", "value": 1}),
    Route("GET state/{state}/", "read"),
    Route("DELETE state/{state}/", "write"),
    Route("POST store/write/", "write", {"namespace": NAMESPACE, "writes": [NEW_ITEM]}),
    Route("POST store/get/", "read", {"namespace": NAMESPACE, **ITEM}, only_reads=True),
    Route("POST store/search/", "read", {"namespace": NAMESPACE, "query": "Where?"}, only_reads=True),
    Route("POST store/labels/", "read", {"namespace": NAMESPACE}, only_reads=True),
    Route("GET conflicts/", "read review", OF_USER),
    Route("GET conflicts/", "review"),
    Route("GET conflicts/{conflict}/", "read review"),
    Route("POST conflicts/{conflict}/resolve/", "review", {"action": "accept_new"}),
    Route("GET jobs/{job}/", "read write"),
    Route("POST jobs/{job}/retry/", "write"),
    Route("GET traces/", "read", OF_USER),
    Route("GET traces/{trace}/", "read"),
    Route("GET namespaces/", "read manage", about="namespace"),
    Route("POST namespaces/", "manage", {"name": PLACE["namespace"], "ttl_seconds": 60}, about="namespace"),
    Route("GET namespaces/{namespace}/", "read manage", about="namespace"),
    Route("PATCH namespaces/{namespace}/", "manage", {"ttl_seconds": 60}, about="namespace"),
    Route("GET tenant/", "manage", about="tenant"),
    Route("PATCH tenant/", "manage", {"session_idle_minutes": 5}, about="tenant"),
    Route("GET erasures/", "erase", about="tenant"),
    Route("POST erasures/", "erase", OF_USER, about="tenant"),
    Route("POST erasures/preview/", "erase", OF_USER, about="tenant", only_reads=True, only_counts=True),
    Route("GET erasures/{erasure}/", "erase", about="tenant"),
    Route("GET erasures/{erasure}/scan/", "erase", about="tenant", only_counts=True),
    Route("GET exports/", "export", about="tenant"),
    Route("POST exports/", "export", OF_USER, about="tenant"),
    Route("GET exports/{export}/", "export", about="tenant"),
    Route("GET exports/{export}/download/", "export", about="tenant"),
    Route("GET imports/", "manage", about="tenant"),
    Route("POST imports/", "manage", PLACE, about="tenant", also="write", file=b"content\nHello."),
    Route("POST imports/preview/", "manage", PLACE, also="write", file=b"text\nHi.", only_reads=True, only_counts=True),
    Route("GET imports/{import}/", "manage", about="tenant"),
    Route("GET imports/{import}/problems/", "manage", about="tenant", only_counts=True),
    Route("GET people/opt-out/", "read write erase", OF_USER, only_counts=True),
    Route("PUT people/opt-out/", "write erase", {**OF_USER, "opted_out": True}, about="tenant"),
    Route("GET people/legal-hold/", "erase", OF_USER, about="tenant", only_counts=True),
    Route("PUT people/legal-hold/", "erase", {**OF_USER, "held": True}, about="tenant"),
    Route("GET tenant/legal-hold/", "erase", about="tenant", only_counts=True),
    Route("PUT tenant/legal-hold/", "erase", {"held": True}, about="tenant"),
    Route("GET evaluation/data-sets/", "read", about="tenant"),
    Route("POST evaluation/data-sets/", "review", {"name": "new"}, about="tenant", file=data_set_file("Hello.")),
    Route("DELETE evaluation/data-sets/{data_set}/", "review", about="tenant"),
    Route("PUT evaluation/schedule/", "review", {"every_hours": None}, about="tenant"),
    Route("GET evaluation/cases/", "read", about="tenant"),
    Route("POST evaluation/cases/", "review", {"trace_id": "{search}"}, about="tenant", also="read"),
    Route("DELETE evaluation/cases/{case}/", "review", about="tenant"),
    Route("GET evaluation/runs/", "read", about="tenant"),
    Route("POST evaluation/runs/", "review", {"data_set": "sample", "context_tokens": None}, about="tenant"),
    Route("GET evaluation/runs/{run}/", "read", about="tenant"),
    Route("GET evaluation/runs/{run}/failures/", "read", about="tenant"),
    Route("GET evaluation/runs/{run}/compare/{run}/", "read", about="tenant"),
    Route("GET webhooks/", "manage", about="tenant"),
    Route("POST webhooks/", "manage", {"name": "new", "url": PUBLIC_URL}, about="tenant"),
    Route("GET webhooks/{webhook}/", "manage", about="tenant"),
    Route("PATCH webhooks/{webhook}/", "manage", {"enabled": False}, about="tenant"),
    Route("DELETE webhooks/{webhook}/", "manage", about="tenant"),
    Route("GET webhooks/{webhook}/deliveries/", "manage", about="tenant"),
    Route("POST webhooks/{webhook}/test/", "manage", about="tenant"),
    Route("GET keys/", "manage", {"limit": 500}, about="tenant"),
    Route("POST keys/", "manage", {"name": "new", "scopes": ["manage"]}, about="tenant"),
    Route("DELETE keys/{key}/", "manage", about="tenant"),
]

# They need no key and serve no tenant's data. The empty path answers 404 to whatever is left.
PUBLIC = {"schema/", "docs/", ""}
