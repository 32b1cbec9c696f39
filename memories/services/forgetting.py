"""Carry out a user's own "forget that"."""

from typing import Any

from django.db.models import Q

from memories.language.echoes import Fact
from memories.language.extraction import Forget
from memories.language.terms import as_written, terms
from memories.language.values import normal_entity, normal_key
from memories.models import Kind, MemoryRecord, Message, Relation, Role, Status
from memories.services.changes import Changes
from memories.services.proposals import LIST_SUFFIX
from memories.services.reconciliation import MessageSpan, link_spans
from memories.services.removal import delete
from memories.services.trace_scrubbing import scrub_prompts
from tenants.rights import Source, trust


def forget(changes: Changes, request: Forget, message: Message) -> list[dict[str, Any]]:
    """Delete what the request names, its history too, and mask those words where they never became a memory."""
    said_before = MemoryRecord.objects.filter(
        user=message.user_id, namespace=message.namespace_id, stated_at__lte=message.created_at
    ).exclude(Q(status=Status.DELETED) | Q(summarises_session=True) | Q(kind=Kind.ITEM))
    if request.keys or request.topic or _names_someone_else(request, message):
        targets = [record for record in said_before if _is_meant(record, request)]
        words = _sentences_about(request.topic, message)
    else:
        words = _what_was_just_said(request, message)
        just_said = Q(spans__message__in=[span.message_id for span in words], spans__relation=Relation.SUPPORTS)
        targets = list(said_before.filter(just_said).distinct())
    decisions = []
    for record in targets:
        # A user's word does not outrank a system of record, even to delete.
        allowed = trust(record.source) <= trust(changes.actor.capped(Source.USER))
        if allowed and record.id not in {r.id for r in changes.saved.values() if r.status == Status.DELETED}:
            delete(changes, record, asked_at=message.created_at)
        outcome, reason = ("forgotten", "asked_to_forget") if allowed else ("rejected", "less_trusted")
        decisions.append({"outcome": outcome, "reason": reason, "memory_id": str(record.id)})
    # The words are the user's own, so a key whose ceiling is lower may not mask them.
    if words and changes.actor.capped(Source.USER) != Source.USER:
        return decisions or [{"outcome": "rejected", "reason": "less_trusted"}]
    if words:
        _mask(changes, message, words)
    return decisions or [{"outcome": "forgotten", "reason": "words_masked" if words else "nothing_to_forget"}]


def _names_someone_else(request: Forget, message: Message) -> bool:
    return normal_entity(request.entity) not in ("", normal_entity(message.name))


def _is_meant(record: MemoryRecord, request: Forget) -> bool:
    entity, wanted = normal_entity(record.entity), normal_entity(request.entity)
    if (request.keys or wanted) and entity != wanted and not (wanted and entity.startswith(f"{wanted}:")):
        return False
    if request.keys and normal_key(record.key).removesuffix(LIST_SUFFIX) not in map(normal_key, request.keys):
        return False
    topic = set(terms(request.topic))
    if request.topic and not topic:
        return False
    return topic <= set(terms(f"{record.content} {record.entity} {record.key.replace('_', ' ')}"))


def _what_was_just_said(request: Forget, message: Message) -> list[MessageSpan]:
    if len(terms(message.content[: request.evidence.start])) > 1:
        return [MessageSpan(message.id, 0, request.evidence.start)]
    earlier = Message.objects.filter(session=message.session_id, role=Role.USER, position__lt=message.position)
    last = earlier.order_by("position").last()
    return [MessageSpan(last.id, 0, len(last.content))] if last and last.content else []


def _sentences_about(topic: str, request: Message) -> list[MessageSpan]:
    words = terms(topic)
    if not words:
        return []
    longest = max(words, key=len)
    earlier = Message.objects.filter(
        user=request.user_id,
        namespace=request.namespace_id,
        created_at__lte=request.created_at,
        content__icontains=as_written(longest),
    )
    return [
        MessageSpan(message.id, start, end)
        for message in earlier
        for start, end in Fact(topic).echoes(message.content, needs_cue=False)
        if set(words) <= set(terms(message.content[start:end]))
    ]


def _mask(changes: Changes, message: Message, words: list[MessageSpan]) -> None:
    """Masks hang on a record, so the request leaves a blank, deleted one."""
    now = changes.now
    anchor = MemoryRecord(
        user_id=message.user_id,
        namespace_id=message.namespace_id,
        session_id=message.session_id,
        status=Status.DELETED,
        stated_at=now,
        valid_from=now,
        valid_to=now,
        last_confirmed_at=now,
    )
    changes.save(anchor, "forgotten")
    link_spans(anchor, words, Relation.MENTIONS)
    scrub_prompts(owner_id=message.user_id, message_ids=[span.message_id for span in words])
