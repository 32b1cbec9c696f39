"""A memory in mem0's shape."""

from datetime import UTC, timedelta
from typing import Any

from memories.models import MemoryRecord

FIELDS = (
    "id",
    "memory",
    "user_id",
    "agent_id",
    "run_id",
    "metadata",
    "categories",
    "expiration_date",
    "created_at",
    "updated_at",
)


def present(record: MemoryRecord, user_id: str | None) -> dict[str, Any]:
    last_moment = record.expires_at - timedelta(microseconds=1) if record.expires_at else None
    return {
        "id": record.id,
        "memory": record.content,
        "user_id": user_id if record.user_id else None,
        "agent_id": record.agent_id or None,
        "run_id": record.run_id or None,
        "metadata": record.metadata,
        "categories": [record.kind, *record.tags],
        "expiration_date": last_moment.astimezone(UTC).date() if last_moment else None,
        "created_at": record.stated_at,  # which an add's `timestamp` sets
        "updated_at": record.updated_at,
    }


def owner_of(record: MemoryRecord) -> str | None:
    return record.user.external_id if record.user else None
