"""What a write costs in queries, and what it does side by side."""

import threading
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from memories.language.builtin import BuiltinExtractor
from memories.models import Job, SearchEntry, Session
from memories.providers.local import LocalEmbedder
from memories.services.jobs import run_job
from memories.services.messages import IncomingMessage, add_messages
from memories.services.summaries.extracting import STRETCH
from tenants.models import EndUser
from tenants.scope import tenant_scope
from tests.product import eventually


def store(actor, *texts):
    messages = [IncomingMessage(role="user", content=text) for text in texts]
    return add_messages(actor=actor, user_id="u1", session_id="s1", messages=messages, wake_worker=False)


def run(job):
    run_job(tenant_id=job.tenant_id, job_id=job.id)
    with tenant_scope(job.tenant_id):
        return Job.objects.get(id=job.id)


def queries_of(work):
    with CaptureQueriesContext(connection) as queries:
        work()
    return [query["sql"] for query in queries if query["sql"] not in ("BEGIN", "COMMIT")]


@pytest.mark.parametrize(("count", "queries"), [(2, 11), (3, 12), (50, 12)])  # Three may begin with a resent window.
def test_storing_messages_takes_the_same_few_queries_however_many_they_are(actor, count, queries):
    store(actor, "Hello.")

    assert len(queries_of(lambda: store(actor, *["Hello again."] * count))) == queries


def test_replacing_a_fact_does_not_search_a_session_that_has_only_extracts(actor):
    run(store(actor, "I live in Graz.", *[f"Some idle talk, number {n}." for n in range(STRETCH)]))
    job = store(actor, "I live in Linz.")

    queries = queries_of(lambda: run_job(tenant_id=job.tenant_id, job_id=job.id))

    assert [decision["outcome"] for decision in run(job).decisions] == ["replaced"]
    with tenant_scope(actor.tenant_id):
        assert Session.objects.get().summarised
    assert len(queries) <= 61  # One of them asks whether a webhook listens.


def test_messages_are_embedded_and_become_searchable_while_the_extractor_reads(actor, monkeypatch):
    extract, embed, reading = BuiltinExtractor.extract, LocalEmbedder.embed_passages, threading.Event()

    def indexed():
        with tenant_scope(actor.tenant_id):
            return SearchEntry.objects.exclude(model="").exists()

    def slow_extract(self, batch):
        reading.set()
        eventually(indexed)
        return extract(self, batch)

    def embed_once_reading(self, texts):
        assert reading.wait(60)
        return embed(self, texts)

    monkeypatch.setattr(BuiltinExtractor, "extract", slow_extract)
    monkeypatch.setattr(LocalEmbedder, "embed_passages", embed_once_reading)

    job = run(store(actor, "I live in Graz."))

    assert (job.status, [decision["outcome"] for decision in job.decisions]) == ("completed", ["created"])


def test_the_extractor_never_sees_the_words_of_a_person_already_erased(actor, monkeypatch):
    seen = []
    monkeypatch.setattr(BuiltinExtractor, "extract", lambda self, batch: seen.append(batch))
    job = store(actor, "I live in Graz.")
    with tenant_scope(actor.tenant_id):
        EndUser.objects.update(external_id=None, erased_at=timezone.now() - timedelta(seconds=1))

    assert (run(job).error, seen) == ("", [])
