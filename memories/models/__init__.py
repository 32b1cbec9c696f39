from memories.models.activity import IdempotencyRecord, Job, JobKind, JobStatus, OwedJob, Trace, TraceKind
from memories.models.conflict import Conflict, ConflictType
from memories.models.conversation import Message, Role, Session
from memories.models.index import AWAITS_VECTOR, IndexState, SearchEntry, index_key
from memories.models.operation import Operation
from memories.models.record import (
    EXPIRABLE,
    MAY_BE_STALE,
    STANDING,
    Derivation,
    Evidence,
    Fingerprint,
    KeyRule,
    Kind,
    MemoryRecord,
    MemoryScope,
    Relation,
    Revision,
    Status,
    has_status,
)
from memories.models.short_term import StateEntry, SummaryLine

__all__ = [
    "AWAITS_VECTOR",
    "EXPIRABLE",
    "MAY_BE_STALE",
    "STANDING",
    "Conflict",
    "ConflictType",
    "Derivation",
    "Evidence",
    "Fingerprint",
    "IdempotencyRecord",
    "IndexState",
    "Job",
    "JobKind",
    "JobStatus",
    "KeyRule",
    "Kind",
    "MemoryRecord",
    "MemoryScope",
    "Message",
    "Operation",
    "OwedJob",
    "Relation",
    "Revision",
    "Role",
    "SearchEntry",
    "Session",
    "StateEntry",
    "Status",
    "SummaryLine",
    "Trace",
    "TraceKind",
    "has_status",
    "index_key",
]
