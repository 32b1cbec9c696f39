"""Holds an archive's store items to the rules of a write. One is copied exactly, or not at all."""

from compliance.archive.lineage import lineage
from compliance.archive.reading import parse_object
from compliance.archive.run import LeftOut, Run
from memories.models import MemoryRecord, MemoryScope, Status
from memories.retrieval.store.items import OWNER, seat_of
from memories.services.changes import Changes
from memories.services.store.admission import LONGEST_TTL_SECONDS, admit, require_no_approval
from memories.services.transitions import expire_overdue
from tenants.errors import Invalid

KEPT = (Status.ACTIVE, Status.SUPERSEDED, Status.EXPIRED)


def prepare_item(run: Run, changes: Changes, record: MemoryRecord) -> None:
    if lineage(record.id) in run.removed:
        raise LeftOut("Left out, because they were deleted or erased here")
    require_no_approval(run.actor, record.namespace)
    text, ttl = record.metadata.get("search_text"), record.metadata.get("ttl_seconds")
    sound_ttl = ttl is None or (isinstance(ttl, int | float) and 0 < ttl <= LONGEST_TTL_SECONDS)
    sound_labels = record.tags and all(record.tags) and (OWNER in record.tags) == (record.user_id is not None)
    if not (record.status in KEPT and isinstance(text, str) and sound_ttl and sound_labels):
        raise Invalid("This is not a store item as it was exported.", field="kind")
    value = parse_object(f'{{"value": {record.content}}}'.encode())["value"]
    record.content, text = admit(labels=record.tags, key=record.key, value=value, search_text=text)
    record.metadata = {"search_text": text, "ttl_seconds": ttl}
    record.slot = record.seat = seat_of(record.tags, record.key)
    record.entity, record.value, record.scope = "", None, MemoryScope.USER
    record.compared, record.summarises_session = True, False
    rivals = MemoryRecord.objects.filter(
        user=record.user_id, namespace=record.namespace, slot=record.slot, status=Status.ACTIVE
    )
    if record.status == Status.ACTIVE and expire_overdue(changes, list(rivals)):
        raise LeftOut("Store items left out, because their key holds another value here")
