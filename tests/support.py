"""A caller of the REST API, through the whole of Django."""

import json
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlencode
from uuid import uuid4

from django.db import connection
from django.test import Client

from tenants.actors import system_actor
from tenants.rights import Scope
from tenants.services.keys import issue_key, issue_root_key
from tenants.services.provisioning import create_tenant


def new_tenant():
    return create_tenant(slug=f"test-{uuid4().hex}")


def at_once(calls):
    """Run the calls in parallel, each on its own connection."""

    def run(call):
        try:
            return call()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(run, calls))


class Api:
    def __init__(self, tenant, key):
        self.tenant, self.key = tenant, key

    @classmethod
    def root_of(cls, tenant):
        return cls(tenant, issue_root_key(tenant=tenant))

    def with_key(self, *scopes, **limits):
        """The same tenant through another key, with every scope unless some are named."""
        scopes = [Scope(scope) for scope in scopes] or list(Scope)
        return Api(self.tenant, issue_key(actor=system_actor(self.tenant.id), name="test", scopes=scopes, **limits)[1])

    def request(self, method, path, body=None, headers=None):
        path = path if path.startswith(("/", "http")) else f"/api/v1/{path}"
        data = body if isinstance(body, bytes) else b"" if body is None else json.dumps(body).encode()
        headers = {"Authorization": f"Bearer {self.key}", **(headers or {})}
        return Client().generic(method, path, data, content_type="application/json", headers=headers)

    def call(self, method, path, body=None, *, status=None, headers=None):
        """The reply's JSON. It must have this status, or else any successful one."""
        reply = self.request(method, path, body, headers)
        assert reply.status_code == status if status else reply.status_code < 300, (reply.status_code, reply.content)
        return reply.json() if reply.content else None

    def get(self, path, *, expect=None, **query):
        return self.call("GET", f"{path}?{urlencode(query)}" if query else path, status=expect)

    def post(self, path, body=None, **options):
        return self.call("POST", path, body, **options)

    def patch(self, path, body, **options):
        return self.call("PATCH", path, body, **options)

    def delete(self, path, **options):
        return self.call("DELETE", path, **options)

    def say(self, *messages, user_id="u1", session_id="s1", **options):
        """Send messages and wait for them. A plain string is the user's."""
        messages = [{"role": "user", "content": m} if isinstance(m, str) else m for m in messages]
        body = {"user_id": user_id, "session_id": session_id, "messages": messages, "wait": True, **options}
        return self.post("messages/", body, status=200)

    def remember(self, content, **fields):
        owner = {} if fields.get("shared") else {"user_id": "u1"}
        return self.post("memories/", {"content": content, **owner, **fields})

    def memories(self, user_id="u1", **query):
        return self.get("memories/", user_id=user_id, limit=500, **query)["results"]

    def known(self, user_id="u1", **query):
        return [memory["content"] for memory in self.memories(user_id, **query)]

    def conflicts(self, user_id="u1", **query):
        return self.get("conflicts/", user_id=user_id, **query)["results"]

    def resolve(self, conflict_id, action, *, status=None, **fields):
        return self.post(f"conflicts/{conflict_id}/resolve/", {"action": action, **fields}, status=status)

    def search(self, query, user_id="u1", **options):
        return self.post("search/", {"user_id": user_id, "query": query, **options})["results"]

    def context(self, query=None, user_id="u1", **options):
        return self.post("context/", {"user_id": user_id, "query": query, **options})

    def found(self, query, **options):
        """All the text that a search serves."""
        return "\n".join(result["content"] for result in self.search(query, **options))
