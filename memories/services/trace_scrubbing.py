"""A context's trace keeps its exact text for replay, until something in that text is removed."""

from collections.abc import Collection
from datetime import timedelta
from functools import partial
from uuid import UUID

from django.db import transaction
from django.db.models import Q
from django.dispatch import Signal
from django.utils import timezone

from memories.models import Message, Trace
from memories.retrieval.activity import blank_traces
from tenants.models.base import first_id_at
from tenants.scope import current_tenant_id, tenant_scope
from tenants.services.owners import exclude_personal_changes

LONGEST_TRACE_COMMIT = timedelta(minutes=1)

# Sent with the arguments of `scrub_prompts`, for other apps that keep copies of what was served.
words_removed = Signal()


def scrub_prompts(*, owner_id: UUID | None, message_ids: Collection[UUID] = (), memory_id: UUID | None = None) -> None:
    """Blank the text of the traces that drew on this memory or these messages. Their ids and reasons stay.

    Call it before deleting the messages.
    """
    drew_on = Q(message_ids__overlap=list(message_ids))
    # A summary written by a model names no message, so every prompt of those sessions may repeat them.
    drew_on |= Q(session__in=set(Message.objects.filter(id__in=message_ids).values_list("session", flat=True)))
    if memory_id:
        drew_on |= Q(memory_ids__contains=[memory_id])
    if owner_id:
        drew_on &= Q(user=owner_id)
    else:
        exclude_personal_changes()
    _blank(current_tenant_id(), drew_on)
    # A context that read before this commit may have written its trace meanwhile. After it, the context sees to that.
    just_written = drew_on & Q(id__gte=first_id_at(timezone.now() - LONGEST_TRACE_COMMIT))
    transaction.on_commit(partial(_blank, current_tenant_id(), just_written))
    words_removed.send(Trace, owner_id=owner_id, message_ids=message_ids, memory_id=memory_id)


def _blank(tenant_id: UUID, which: Q) -> None:
    with tenant_scope(tenant_id):
        blank_traces(Trace.objects.filter(which))
