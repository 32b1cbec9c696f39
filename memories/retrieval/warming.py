"""Pays ahead for what a process's first search would have to import, measure and plan."""

import time
from contextlib import suppress
from datetime import timedelta
from uuid import UUID

from django.db import DatabaseError, connection
from django.utils import timezone

from memories.language.secrets import redact
from memories.models import Message, Trace
from memories.providers.embedder import EmbedderUnavailable
from memories.ranking import Candidates, Entry, Index, analyse, rank
from memories.retrieval.eligibility import find_reach
from memories.retrieval.index_cache import IDLE_SECONDS
from memories.retrieval.loading import load_changes
from memories.retrieval.masking import masks_of
from memories.retrieval.quotes import evidence_of
from memories.retrieval.recall import NO_SPACE
from memories.retrieval.request import SearchRequest
from memories.retrieval.results import Match, read_results
from memories.retrieval.vector_space import vector_space
from tenants.actors import system_actor
from tenants.models import Tenant
from tenants.models.base import first_id_at
from tenants.scope import tenant_scope
from tenants.services.keys import authenticate

NOBODY = UUID(int=0)
MOST_SECONDS = 5
MOST_TRACES = 1000


def warm_up_recall() -> None:
    text, now = redact("Warm up. 预热。"), timezone.now()
    index = Index([Entry(id=1, is_memory=True, analysis=analyse(text), time=now)])
    rank([Candidates(index)], query=text, vector=None, now=now, limit=1)  # numpy imports parts of itself on first use
    with suppress(DatabaseError):
        _prepare_statements(text)
        load_recent_indexes()
    connection.close()  # back into the pool, for the first request


def load_recent_indexes() -> None:
    """Those that the process before this one would still have held, for as long as a start can wait."""
    deadline, now = time.monotonic() + MOST_SECONDS, timezone.now()
    since = first_id_at(now - timedelta(seconds=IDLE_SECONDS))
    try:
        space = vector_space().identity
    except EmbedderUnavailable:
        return
    for tenant_id in Tenant.in_service().values_list("id", flat=True):
        with tenant_scope(tenant_id):
            recent = Trace.objects.filter(id__gte=since, user__external_id__isnull=False).order_by("-id")
            for user_id in dict.fromkeys(recent.values_list("user__external_id", flat=True)[:MOST_TRACES]):
                request = SearchRequest(user_id=user_id, query="")
                find_reach(actor=system_actor(tenant_id), request=request, conditions=None, space=space, now=now)
                if time.monotonic() > deadline:
                    return
        if time.monotonic() > deadline:
            return


def _prepare_statements(text: str) -> None:
    """For a tenant that does not exist, so nothing is read or written."""
    actor, request, now = system_actor(NOBODY), SearchRequest(user_id=text, query=text), timezone.now()
    matches = [Match(id=NOBODY, is_memory=kind, start=0, end=0, score=0, signals={}) for kind in (True, False)]
    authenticate(text)
    with tenant_scope(NOBODY):
        find_reach(actor=actor, request=request, conditions=None, space=NO_SPACE, now=now)
        load_changes(owner_id=NOBODY, after=0, space=NO_SPACE, half_lives={})
        read_results(matches, actor=actor, request=request, namespaces={}, now=now)
        evidence_of([NOBODY], actor=actor)
        masks_of([Message(user_id=NOBODY, content=text, created_at=now)])
