"""A correction keeps the id and adds a revision. It mends the record; it does not report a change in the world."""

import copy
import re
from collections.abc import Mapping
from typing import Any
from uuid import UUID

from django.db.models import Q

from memories.language.builtin import read_statement
from memories.language.echoes import Fact
from memories.language.values import normal_key, normal_value, value_text
from memories.models import STANDING, ConflictType, Kind, MemoryRecord, Relation, Revision, Status
from memories.services.changes import Changes, changing_memory
from memories.services.proposals import LIST_SUFFIX, adopt_slot
from memories.services.queue import DOUBTS, close_conflicts, flag_dependants, open_conflict
from memories.services.removal import leave_fingerprint
from memories.services.screening import held_for, is_redacted_away, screen_json, screen_reviewable, screen_statement
from memories.services.slots import (
    assign_seat,
    comparable_value,
    find_clash,
    fingerprint_of,
    fingerprints_matching,
    is_many_valued,
    slot_mates,
)
from memories.services.transitions import expire_overdue, make_room_in_history
from memories.services.validity import begun_by
from tenants.actors import Actor
from tenants.errors import Invalid, WrongState
from tenants.rights import Scope, Source

MEANING = ("content", "entity", "key", "value", "negated")
REVISED = (*MEANING, "kind", "source", "confidence", "importance", "tags", "metadata")
CORRECTABLE = (*REVISED, "safety", "pinned", "valid_from", "expires_at")


def correct_memory(*, actor: Actor, memory_id: UUID, fields: Mapping[str, Any]) -> MemoryRecord:
    with changing_memory(actor, memory_id) as (changes, record):
        actor.require_write(shared=record.user_id is None, source=record.source)
        correct(changes, record, fields)
    return record


def correct(changes: Changes, record: MemoryRecord, fields: Mapping[str, Any]) -> None:
    _check(changes, record, fields)
    before = copy.deepcopy(record)
    _apply(record, fields)
    if record.valid_from != before.valid_from:
        record.valid_from = begun_by(record.valid_from, now=changes.now)
    if all(getattr(record, name) == getattr(before, name) for name in CORRECTABLE):
        return
    means_otherwise = fingerprint_of(record) != fingerprint_of(before)
    reworded = means_otherwise or record.content != before.content
    if reworded or (before.safety and not record.safety):
        _require_reviewer_where_it_matters(changes.actor, before)
    if record.status != Status.PENDING and _adds_held_data(before, record):
        changes.actor.require(Scope.REVIEW)
    if means_otherwise:
        _withdraw_old_meaning(changes, before, record)
    Revision.objects.create(
        user_id=record.user_id,
        memory=record,
        number=record.revision,
        fields={name: getattr(before, name) for name in REVISED},
        replaced_at=changes.now,
    )
    record.revision += 1
    record.compared &= not reworded
    if before.pinned and not record.pinned:
        record.decayed_at = changes.now
    if reworded and record.status in (*STANDING, Status.PENDING):
        vouch_for(changes, record)
    changes.save(record, "corrected", revision=record.revision)
    if record.valid_from < before.valid_from and record.status in STANDING:
        make_room_in_history(changes, record)
    if reworded:
        close_conflicts(changes, record, "correct", DOUBTS)
        flag_dependants(changes, record, "parent_corrected")
    if means_otherwise and record.status in STANDING and (clash := find_clash(record, changes.now)):
        open_conflict(changes, record, ConflictType.UNIQUENESS, "not_unique", existing=clash)


def vouch_for(changes: Changes, record: MemoryRecord) -> None:
    """A reviewer's word beats all that was said before it. Against later statements the record ranks as it did."""
    record.last_confirmed_at = changes.now
    if changes.actor.can(Scope.REVIEW, source=Source.SYSTEM):
        record.overruled_at = changes.now


def _check(changes: Changes, record: MemoryRecord, fields: Mapping[str, Any]) -> None:
    if record.summarises_session:
        raise WrongState("A session's summary follows its messages. Correct the fact itself, or delete the summary.")
    if fields.get("kind") == Kind.ITEM:
        raise Invalid("Store items are written through the store.", field="kind")
    if unknown := fields.keys() - CORRECTABLE:
        raise Invalid("This field cannot be corrected.", field=min(unknown))
    if (status := record.status_at(changes.now)) in (Status.REJECTED, Status.EXPIRED):
        raise WrongState(f"This memory is {status}. Write a new one instead.")
    if "source" in fields:
        changes.actor.require_write(shared=record.user_id is None, source=fields["source"])


def _require_reviewer_where_it_matters(actor: Actor, record: MemoryRecord) -> None:
    """What would wait for a person as a new statement must not slip past them as a correction."""
    if record.status in STANDING and (record.safety or record.namespace.requires_approval):
        actor.require(Scope.REVIEW)


def _adds_held_data(before: MemoryRecord, record: MemoryRecord) -> bool:
    return any(getattr(record, name) != getattr(before, name) for name in MEANING) and held_for(record) is not None


def _apply(record: MemoryRecord, fields: Mapping[str, Any]) -> None:
    old_content, old_value, was_negated = record.content, value_text(record.value), record.negated
    for name, value in fields.items():
        screen = screen_reviewable if name in ("entity", "key") else screen_json
        setattr(record, name, value if name in ("content", "value") else screen(value))
    if fields.keys() & MEANING:  # Otherwise a policy that is newer than the record would reword it.
        if is_redacted_away(record.content, fields.get("key", record.key), record.value):
            raise Invalid("This is personal data that the tenant's policy redacts.", field="content")
        record.content, record.value = screen_statement(record.content, record.key or record.entity, record.value)
    if not record.content.strip():
        raise Invalid("There is no text to remember.", field="content")
    if "key" in fields:
        record.multi = bool(record.key) and is_many_valued(record.namespace, record.key, if_new=False)
    if record.negated != was_negated and "content" not in fields:
        raise Invalid("The sentence would say the opposite of its slot. Give the new sentence too.", field="content")
    if "content" not in fields and old_value and value_text(record.value) not in ("", old_value):
        record.content = _with_new_value(record, old_value)
    elif record.content != old_content and not fields.keys() & {"entity", "key", "value", "negated"}:
        _follow_content(record, old_content)
    assign_seat(record)


def _with_new_value(record: MemoryRecord, old: str) -> str:
    content, new = record.content, value_text(record.value)
    places = Fact(content, old).echoes(content, needs_cue=False)
    if not places and record.key and normal_value(old, multi=record.multi) != comparable_value(record):
        # The sentence says the old value in other words, which must not be served beside the new one.
        subject = f"{record.entity} {record.key.replace('_', ' ')}".strip()
        content = f"{subject} {'≠' if record.negated else '='} {new}"
    for start, end in reversed(places):
        content = content[:start] + new + content[end:]
    return screen_reviewable(content)


def _follow_content(record: MemoryRecord, old_content: str) -> None:
    """Only the sentence was corrected, so the slot must not keep a value that it no longer says."""
    was = read_statement(old_content, sent_at=record.stated_at)
    now = read_statement(record.content, sent_at=record.stated_at)
    key = normal_key(record.key).removesuffix(LIST_SUFFIX)
    if now and (not key or normal_key(now.key) == key or (was and normal_key(was.key) == key)):
        if was and was.entity != now.entity:
            record.entity = ""
        adopt_slot(record, now)
    elif not re.search(rf"(?<![a-z0-9]){re.escape(value_text(record.value))}(?![a-z0-9])", record.content, re.I):
        record.value = now.value if now and now.value else None


def _withdraw_old_meaning(changes: Changes, before: MemoryRecord, record: MemoryRecord) -> None:
    if record.status in STANDING:
        occupants = slot_mates(record).filter(Q(seat=record.seat), status__in=STANDING)
        for occupant in expire_overdue(changes, list(occupants)):
            raise WrongState(f"The memory {occupant.id} already holds this place. Correct or delete that one.")
    record.spans.update(relation=Relation.CORRECTED)
    leave_fingerprint(changes, before, Relation.CORRECTED)
    record.fingerprints.filter(digest__in=fingerprints_matching(record)).delete()
