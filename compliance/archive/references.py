"""Points a batch of rows at this tenant's copies of what they refer to."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any
from uuid import UUID

from compliance.archive.lineage import descends_from, lineage
from compliance.archive.run import LeftOut, Run
from memories.models import MemoryRecord
from tenants.errors import Invalid

# The only references that may cross from one owner to another.
MAY_CROSS = ("parent", "existing")
SET_ELSEWHERE = ("tenant", "user", "namespace", "superseded_by")


class References:
    def __init__(self, run: Run, rows: Sequence[Any], owner_id: UUID | None) -> None:
        self.run, self.owner_id = run, owner_id
        self.fields = [f for f in rows[0]._meta.fields if f.is_relation and f.name not in SET_ELSEWHERE]
        self.copies: dict[tuple[str, int], list[Any]] = defaultdict(list)
        for field in self.fields:
            wanted = descends_from(getattr(row, field.attname) for row in rows)
            for copy in run.actor.visible(field.related_model.objects.filter(wanted)):
                self.copies[field.name, lineage(copy.id)].append(copy)

    def resolve(self, row: Any) -> None:
        if hasattr(row, "namespace_id"):
            if row.namespace_id not in self.run.namespaces:
                raise Invalid("Its namespace was not imported.", field="namespace")
            row.namespace = self.run.namespaces[row.namespace_id]
        for field in self.fields:
            if source_id := getattr(row, field.attname):
                if (copy := self._copy(field.name, source_id)) is None:
                    self._require_optional(row, field, source_id)
                setattr(row, field.name, copy)

    def _copy(self, name: str, source_id: UUID) -> Any:
        copies = self.copies[name, lineage(source_id)]
        allowed = [copy for copy in copies if copy.user_id == self.owner_id]
        if name in MAY_CROSS:
            allowed += [copy for copy in copies if copy.user_id is None or self.owner_id is None]
        return next(iter(allowed), None)

    def _require_optional(self, row: Any, field: Any, source_id: UUID) -> None:
        if field.null and (isinstance(row, MemoryRecord) or field.name in MAY_CROSS):
            return
        if lineage(source_id) in self.run.removed:
            raise LeftOut("Left out, because they belong to something that was deleted or erased here")
        if field.name in MAY_CROSS and lineage(source_id) not in self.run.memories:
            raise LeftOut("Links left out, because they lead to a memory outside the archive")
        raise Invalid("What it refers to was not imported.", field=field.name)
