"""A context's trace keeps its exact text for replay, until something in that text is removed."""

from collections.abc import Collection
from uuid import UUID

from django.db.models import Q
from django.dispatch import Signal

from memories.models import Message, Trace

# Sent with the arguments of `scrub_prompts`, for other apps that keep copies of what was served.
words_removed = Signal()


def scrub_prompts(*, owner_id: UUID | None, message_ids: Collection[UUID] = (), memory_id: UUID | None = None) -> None:
    """Blank the text of the traces that drew on this memory or these messages. Their ids and reasons stay.

    Call it before deleting the messages.
    """
    drew_on = Q(message_ids__overlap=list(message_ids))
    # A summary written by a model names no message, so every prompt of those sessions may repeat them.
    drew_on |= Q(session__in=Message.objects.filter(id__in=message_ids).values("session"))
    if memory_id:
        drew_on |= Q(memory_ids__contains=[memory_id])
    traces = Trace.objects.filter(user=owner_id) if owner_id else Trace.objects.all()
    traces.filter(drew_on).exclude(prompt="").update(prompt="")
    # In a session, the query is by default a copy of the user's latest message.
    traces.filter(drew_on).exclude(session=None).exclude(query="").update(query="")
    words_removed.send(Trace, owner_id=owner_id, message_ids=message_ids, memory_id=memory_id)
