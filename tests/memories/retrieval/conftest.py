from contextlib import ExitStack
from dataclasses import replace

import pytest

from memories.models import MemoryRecord
from memories.retrieval.request import SearchRequest
from memories.retrieval.results import MemoryResult
from memories.retrieval.search import search
from memories.services.indexing import refresh_messages
from memories.services.jobs import run_job
from memories.services.messages import IncomingMessage, add_messages
from memories.services.remembering import Statement, remember
from tenants.actors import system_actor
from tenants.scope import tenant_scope
from tests.stubs.embeddings import EmbeddingServer
from tests.support import new_tenant


class Store:
    """One tenant, driven through the services. The user is `ada` unless a call says otherwise."""

    def __init__(self):
        self.tenant = new_tenant()
        self.actor = system_actor(self.tenant.id)
        self.tenant_id = self.actor.tenant_id

    def scope(self):
        return tenant_scope(self.tenant_id)

    def remember(self, content, **fields):
        owner = {} if fields.get("shared") else {"user_id": "ada"}
        remember(actor=self.actor, statement=Statement(content=content, **owner | fields))
        with self.scope():
            return MemoryRecord.objects.latest("updated_at", "id")

    def _add(self, messages, where):
        incoming = [
            IncomingMessage(**{"role": "user"} | ({"content": m} if isinstance(m, str) else m)) for m in messages
        ]
        return add_messages(actor=self.actor, messages=incoming, wake_worker=False, **{"user_id": "ada"} | where)

    def say(self, *messages, **where):
        """Store and index messages, learning nothing from them. Returns the warnings."""
        job = self._add(messages, where)
        ids = job.payload["message_ids"]
        return refresh_messages(tenant_id=self.tenant_id, owner_id=job.user_id, message_ids=ids).warnings

    def converse(self, *messages, **where):
        job = self._add(messages, where)
        run_job(tenant_id=self.tenant_id, job_id=job.id)

    def search(self, query, *, limits=None, **options):
        owner = {} if options.get("shared") else {"user_id": "ada"}
        return search(actor=replace(self.actor, **limits or {}), request=SearchRequest(query=query, **owner | options))

    def find(self, query, **options):
        results = self.search(query, **options).results
        return [result.record.content if isinstance(result, MemoryResult) else result.content for result in results]


@pytest.fixture
def new_store(db):
    return Store


@pytest.fixture
def store(new_store):
    return new_store()


@pytest.fixture
def use_endpoint(settings, monkeypatch):
    """Switch to a new stub embedding endpoint."""
    monkeypatch.setattr("memories.providers.remote.PAUSE_SECONDS", 0)
    with ExitStack() as stack:

        def use(**options):
            server = stack.enter_context(EmbeddingServer(**options))
            for name, value in server.settings.items():
                setattr(settings, name, value)
            return server

        yield use


@pytest.fixture(params=["hybrid", "keywords"])
def each_arm(request, use_endpoint):
    if request.param == "keywords":
        use_endpoint().status = 503
