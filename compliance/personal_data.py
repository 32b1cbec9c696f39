from compliance.inventory import declare, declare_impersonal
from compliance.models import Erasure, Export, ExportChunk, Import, ImportMark, ImportProblem, WaitingRow
from memories import models as memories
from tenants import models as tenants

declare(
    tenants.Namespace,
    "namespaces",
    owner=None,
    plain="""name requires_approval unique_keys ttl_seconds half_life_days reconfirm_after_days max_memories_per_user
    message_retention_days created_at""",
)
declare(memories.KeyRule, "key_rules", owner=None, exported=False, plain="namespace digest multi")
declare(tenants.EndUser, "people", owner="id", personal="external_id", plain="created_at erased_at legal_hold")
declare(
    tenants.ApiKey,
    "keys",
    exported=False,
    personal="name",
    plain="user account prefix digest source_ceiling created_at expires_at revoked_at"
    " requests_per_minute writes_per_day",
)
declare(tenants.OptOut, "opt_outs", owner=None, exported=False, plain="digest created_at")
declare(tenants.Membership, "members", owner=None, exported=False, plain="account role")
declare(
    memories.Session,
    "sessions",
    personal="external_id agent_id",
    plain="""user namespace next_position created_at last_active_at closed_at state_version summarised narrated
    summary_from summary_due""",
)
declare(
    memories.Message,
    "messages",
    personal="external_id name content tool_calls tool_call_id run_id metadata utc_offset_minutes",
    plain="user namespace session position role held created_at received_at",
)
declare(memories.StateEntry, "state", personal="key value", plain="user session version updated_at expires_at")
declare(
    memories.SummaryLine,
    "summary_lines",
    personal="text",
    plain="user session first last weight said_at message start end expires_at",
)
declare(
    memories.MemoryRecord,
    "memories",
    personal="content tags metadata entity key value agent_id run_id slot seat",
    plain="""user namespace scope session kind negated multi hedged source confidence importance safety pinned status
    revision superseded_by compared merged summarises_session put_forward corroborations stated_at valid_from valid_to
    created_at updated_at last_confirmed_at overruled_at expires_at decayed_at access_count last_accessed_at""",
)
declare(memories.Revision, "revisions", personal="fields", plain="user memory number replaced_at")
declare(memories.Evidence, "evidence", plain="user memory message start end relation")
declare(memories.Derivation, "derivations", plain="user child parent")
declare(
    memories.Fingerprint,
    "fingerprints",
    personal="digest value_digest wording",
    plain="user memory value_length removed_at",
)
declare(
    memories.Conflict,
    "conflicts",
    personal="comment",
    plain="user namespace type reason memory existing created_at resolved_at resolved_by action",
)
declare(memories.IndexState, "index_versions", exported=False, plain="user version epoch")
declare(
    memories.SearchEntry,
    "vectors_and_keywords",
    exported=False,
    personal="analysis digest vector utc_offset_minutes",
    plain="""user namespace memory message start end version model voice said_at session_key position evidence_key
    status confidence importance valid_from valid_to expires_at""",
)
declare(
    memories.Job,
    "jobs",
    plain="""user namespace kind status actor_name ceiling payload decisions warnings timings attempts error created_at
    finished_at""",
)
declare(
    memories.OwedJob,
    "jobs_owed",
    owner="job__user",
    exported=False,
    plain="job wake_at leased_until lease line published",
)
declare(
    memories.Trace,
    "traces",
    personal="query options prompt",
    plain="""user kind actor_name namespace_ids served memory_ids session message_ids left_out shares top_score warnings
    timings counted duration_ms created_at""",
)
declare(
    memories.IdempotencyRecord,
    "idempotency_replies",
    exported=False,
    personal="digest request_digest",
    plain="user receipt created_at",
)
declare(
    Export,
    "exports",
    exported=False,
    plain="user job requested_by created_at finished_at whole_tenant expires_at counts size sha256",
)
declare(ExportChunk, "export_chunks", exported=False, personal="data", plain="user export offset")
declare(
    Import,
    "imports",
    owner=None,
    exported=False,
    plain="""job requested_by created_at finished_at format encoding numbered_by unknown_columns ignored_columns total
    counts warnings actor_kind account_id alive_at""",
)
declare(ImportProblem, "import_problems", owner=None, exported=False, plain="batch row field cause")
declare(WaitingRow, "rows_waiting_for_import", exported=False, personal="fields", plain="batch user position number")
declare(ImportMark, "import_marks", exported=False, personal="digest", plain="user")

# What is left as proof: codes, counts, internal ids and keyed digests.
declare(
    tenants.AuditEvent,
    "audit_log",
    owner=None,
    outlives_tenant=True,
    plain="action actor_kind actor_name account_id target_type target_id namespace_id details created_at",
)
declare(
    Erasure,
    "erasures",
    owner=None,
    exported=False,
    outlives_tenant=True,
    plain="job requested_by created_at finished_at scope subject target_id doomed counts remaining",
)

for label, reason in {
    "tenants.Tenant": "a customer's slug and policy",
    "tenants.Account": "operators and service accounts",
    "tenants.Account_groups": "part of an account",
    "tenants.Account_user_permissions": "part of an account",
    "tenants.SignInCount": "keyed digests that throttle operators' sign-ins",
    "tenants.TenantGrant": "ids; it goes with its account or membership",
    "tenants.NamespaceGrant": "ids; it goes with its account or namespace",
    "admin.LogEntry": "never written: the admin records its changes in the audit log",
    "sessions.Session": "an operator's sign-in and chosen tenant",
    "auth.Group": "unused",
    "auth.Group_permissions": "unused",
    "auth.Permission": "the names of permissions",
    "contenttypes.ContentType": "the names of models",
    "guardian.UserObjectPermission": "unused",
    "guardian.GroupObjectPermission": "unused",
}.items():
    declare_impersonal(label, reason)
