"""Stores what hangs on an archive's memories: revisions, evidence, links, fingerprints and review items."""

import copy
from typing import Any

from compliance.archive.conversations import span_in
from compliance.archive.format import digest_check
from compliance.archive.records import REMOVED
from compliance.archive.rows import read_value
from compliance.archive.run import AlreadyThere, LeftOut, Run
from memories.models import EXPIRABLE, Conflict, Derivation, Evidence, Fingerprint, MemoryRecord, Revision, Status
from memories.services.changes import Changes
from memories.services.correction import MEANING, REVISED
from memories.services.queue import OBSOLETE
from memories.services.removal import draft_fingerprint
from memories.services.screening import screen_json, screen_statement, screen_text
from memories.services.slots import assign_seat
from tenants.errors import Invalid

NOT_THIS_VERSION = "Left out, because the memory is deleted here, or is at an earlier revision"


def add_revision(run: Run, changes: Changes, revision: Revision) -> None:
    memory = _changeable(run, revision.memory)
    if memory.status == Status.DELETED or revision.number >= memory.revision:
        raise LeftOut(NOT_THIS_VERSION)
    if not isinstance(revision.fields, dict) or revision.fields.keys() != set(REVISED):
        raise Invalid(f"A revision holds exactly: {', '.join(REVISED)}.", field="fields")
    said = {name: read_value(MemoryRecord._meta.get_field(name), revision.fields[name], "fields") for name in REVISED}
    content, value = screen_statement(said["content"], said["key"], said["value"])
    revision.fields = {name: screen_json(each) for name, each in said.items()} | {"content": content, "value": value}
    _add_once(revision, "memory", "number")


def add_evidence(run: Run, changes: Changes, span: Evidence) -> None:
    span.memory = _speaker(_changeable(run, span.memory))
    span.start, span.end = span_in(run, span.message, span.start, span.end)
    _add_once(span, "memory", "message", "start", "end")


def add_derivation(run: Run, changes: Changes, link: Derivation) -> None:
    link.child, link.parent = _speaker(_changeable(run, link.child)), _speaker(link.parent)
    if link.child_id == link.parent_id:
        raise AlreadyThere
    _add_once(link, "child", "parent")


def add_fingerprint(run: Run, changes: Changes, trace: Fingerprint) -> None:
    """Digests are keyed by tenant, so they are made again wherever the text is still at hand."""
    memory = _changeable(run, trace.memory)
    removed = _removed_statement(memory, trace)
    trace.removed_at = min(trace.removed_at, changes.now)
    if removed:
        fresh = draft_fingerprint(removed, trace.removed_at)
        trace.digest, trace.value_digest, trace.value_length = fresh.digest, fresh.value_digest, fresh.value_length
        trace.wording = fresh.wording
    elif memory.status not in REMOVED:
        raise LeftOut(NOT_THIS_VERSION)
    elif run.archive.digest_check != digest_check():
        raise LeftOut("Fingerprints of deleted memories left out, because they are keyed to another tenant")
    trace.save(force_insert=True)


def add_conflict(run: Run, changes: Changes, conflict: Conflict) -> None:
    memory = _changeable(run, conflict.memory)
    conflict.namespace_id = memory.namespace_id
    is_deleted = any(each and each.status == Status.DELETED for each in (memory, conflict.existing))
    conflict.comment = "" if is_deleted else screen_text(conflict.comment)
    if conflict.resolved_at is None and memory.status not in EXPIRABLE:
        conflict.resolved_at, conflict.resolved_by, conflict.action = changes.now, run.actor.name, OBSOLETE
    _add_once(conflict, "memory", "type", "resolved_at")


def _changeable(run: Run, memory: MemoryRecord) -> MemoryRecord:
    run.actor.require_write(shared=memory.user_id is None, source=memory.source)
    return memory


def _speaker(memory: MemoryRecord) -> MemoryRecord:
    """A duplicate's evidence and links belong to the record that it was merged into."""
    return memory.superseded_by if memory.merged and memory.superseded_by else memory


def _removed_statement(memory: MemoryRecord, trace: Fingerprint) -> MemoryRecord | None:
    if revision := memory.revisions.filter(replaced_at=trace.removed_at).first():
        before = copy.copy(memory)
        for name in MEANING:
            setattr(before, name, revision.fields[name])
        assign_seat(before)
        return before
    return memory if memory.status == Status.REJECTED else None


def _add_once(row: Any, *unique: str) -> None:
    if type(row).objects.filter(**{name: getattr(row, name) for name in unique}).exists():
        raise AlreadyThere
    row.save(force_insert=True)
