"""Pays ahead for what a process's first search would have to import, measure and plan."""

from contextlib import suppress
from uuid import UUID

from django.db import DatabaseError, connection
from django.utils import timezone

from memories.language.secrets import redact
from memories.models import Message
from memories.providers.embedder import EmbedderUnavailable
from memories.ranking import Candidates, Entry, Index, analyse, rank
from memories.retrieval.eligibility import find_reach
from memories.retrieval.loading import load_changes
from memories.retrieval.masking import masks_of
from memories.retrieval.quotes import evidence_of
from memories.retrieval.recall import NO_SPACE
from memories.retrieval.request import SearchRequest
from memories.retrieval.results import Match, read_results
from memories.retrieval.vector_space import vector_space
from tenants.actors import system_actor
from tenants.scope import tenant_scope
from tenants.services.keys import authenticate

NOBODY = UUID(int=0)


def warm_up_recall() -> None:
    text, now = redact("Warm up. 预热。"), timezone.now()
    index = Index([Entry(id=1, is_memory=True, analysis=analyse(text), time=now)])
    rank([Candidates(index)], query=text, vector=None, now=now, limit=1)  # numpy imports parts of itself on first use
    with suppress(EmbedderUnavailable):
        vector_space()
    with suppress(DatabaseError):
        _prepare_statements(text)
    connection.close()  # back into the pool, for the first request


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
        masks_of([Message(user_id=NOBODY, content=text)])
