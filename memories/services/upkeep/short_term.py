"""Closing idle sessions, dropping expired state, and the summaries that are still owed."""

import time
from datetime import timedelta

from django.utils import timezone

from memories.models import MemoryRecord, Session, StateEntry, SummaryLine
from memories.services.changes import Changes
from memories.services.session_ending import close
from memories.services.summaries.background import summarise_session
from memories.services.summaries.cascade import summary_memories, withhold_lines, withhold_memories
from memories.services.upkeep.batches import BATCH, by_owner
from tenants.actors import Actor
from tenants.models import Tenant
from tenants.scope import tenant_scope

SUMMARY_SECONDS = 5


def close_idle_sessions(actor: Actor) -> int:
    def close_all(changes: Changes, sessions: list[Session]) -> None:
        for session in sessions:
            close(changes, session, "idle")

    idle_since = timezone.now() - timedelta(minutes=Tenant.objects.get(id=actor.tenant_id).session_idle_minutes)
    return by_owner(actor, Session.objects.filter(closed_at=None, last_active_at__lte=idle_since), close_all)


def drop_expired_state(actor: Actor) -> int:
    def drop(changes: Changes, entries: list[StateEntry]) -> None:
        StateEntry.objects.filter(id__in=[entry.id for entry in entries]).delete()

    return by_owner(actor, StateEntry.objects.filter(expires_at__lte=timezone.now()), drop)


def withhold_expired_summaries(actor: Actor) -> int:
    """They stopped being served when a fact in them expired. This has them written again without it."""

    def of_lines(changes: Changes, lines: list[SummaryLine]) -> None:
        withhold_memories(withhold_lines(lines))

    def of_memories(changes: Changes, records: list[MemoryRecord]) -> None:
        withhold_memories([record.session_id for record in records if record.session_id])

    now = timezone.now()
    lines = by_owner(actor, SummaryLine.objects.filter(expires_at__lte=now), of_lines)
    return lines + by_owner(actor, summary_memories().filter(expires_at__lte=now), of_memories)


def summarise_due(actor: Actor) -> int:
    with tenant_scope(actor.tenant_id):
        # In random order, so that those which wait for a job or the LLM cannot hold up the rest.
        due = Session.objects.filter(summary_due=True, user__erased_at=None).order_by("?")
        session_ids = list(due.values_list("id", flat=True)[:BATCH])
    deadline = time.monotonic() + SUMMARY_SECONDS
    return sum(
        summarise_session(tenant_id=actor.tenant_id, session_id=session_id)
        for session_id in session_ids
        if time.monotonic() < deadline
    )
