"""Personal data that came in under the policy `review`. It is not served until a standing memory vouches for it."""

from collections.abc import Iterator, Sequence
from uuid import UUID

from django.utils import timezone

from memories.language.personal.policy import Finding, category_of_value, find
from memories.language.values import value_text
from memories.models import STANDING, Evidence, Kind, MemoryRecord, Message, Relation
from memories.retrieval.privacy import current_policy
from tenants.statements import select_values


def withheld_spans(messages: Sequence[Message]) -> Iterator[tuple[UUID, int, int]]:
    """Of one user's messages. It costs nothing unless one of them was held."""
    found = [(m, each) for m in messages if m.held for each in find(m.content, current_policy().restricted)]
    if not found:
        return
    approved = _approved_words(messages[0].user_id, {m.content[f.start : f.end].lower() for m, f in found})
    supports = Evidence.objects.filter(
        message__in={message.id for message, _ in found}, relation=Relation.SUPPORTS, memory__status__in=STANDING
    )
    spans = list(supports.select_related("memory"))
    for message, finding in found:
        known = (message.namespace_id, message.content[finding.start : finding.end].lower()) in approved
        if not known and not any(_vouches(span, finding) for span in spans if span.message_id == message.id):
            yield message.id, finding.start, finding.end


def _approved_words(owner_id: UUID, words: set[str]) -> set[tuple[UUID, str]]:
    rows = select_values(
        f"""SELECT DISTINCT namespace_id, word FROM {MemoryRecord._meta.db_table}, unnest(%(words)s::text[]) word
        WHERE tenant_id = %(tenant)s AND user_id = %(owner)s AND status = ANY(%(standing)s) AND NOT summarises_session
            AND kind <> '{Kind.ITEM}' AND (expires_at IS NULL OR expires_at > %(now)s)
            AND strpos(lower(content), word) > 0""",
        words=list(words),
        owner=owner_id,
        standing=list(STANDING),
        now=timezone.now(),
    )
    return set(rows)


def _vouches(span: Evidence, finding: Finding) -> bool:
    """A memory may word it otherwise. But "Lives in Porto" does not vouch for "I moved to Porto for my chemo"."""
    record, category = span.memory, [finding.category]
    overlaps = span.start < finding.end and finding.start < span.end
    return overlaps and bool(
        find(record.content, category) or category_of_value(record.key, value_text(record.value), category)
    )
