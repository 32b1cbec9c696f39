"""The words behind the ids in a job or a trace. They are read from today's rows, so removed text stays removed."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from memories.models import MemoryRecord, Message
from memories.retrieval.masking import masked_text, masks_of
from memories.retrieval.records import visible_memories
from tenants.actors import Actor


@dataclass(frozen=True)
class Replayed:
    """With neither a memory nor a message, the row is gone or hidden."""

    entry: Mapping[str, Any]
    memory: MemoryRecord | None = None
    message: Message | None = None
    text: str = ""

    @property
    def corrected_since(self) -> bool:
        then = self.entry.get("revision")
        return self.memory is not None and then is not None and then != self.memory.revision


def replay(actor: Actor, entries: Iterable[Mapping[str, Any]]) -> list[Replayed]:
    """Each entry has a `type` and an `id`, and for part of a message a `start` and an `end`. All are one owner's."""
    entries = list(entries)

    def ids(*types: str) -> list[str]:
        return [entry["id"] for entry in entries if entry["type"] in types and entry.get("id")]

    records = {str(record.id): record for record in visible_memories(actor).filter(id__in=ids("memory"))}
    said = actor.visible(Message.objects.filter(id__in=ids("message", "turn"))).select_related("session")
    messages = {str(message.id): message for message in said}
    masks = masks_of(list(messages.values()))

    def read(entry: Mapping[str, Any]) -> Replayed:
        if record := records.get(entry.get("id", "")):
            return Replayed(entry, memory=record, text=record.content)
        if message := messages.get(entry.get("id", "")):
            shown = masked_text(message.content, masks.get(message.id, []), entry.get("start", 0), entry.get("end"))
            return Replayed(entry, message=message, text=shown.text)
        return Replayed(entry)

    return [read(entry) for entry in entries]
