"""What time does to memory. Each sweep takes one bounded batch, and running one twice changes nothing."""

from collections import Counter
from uuid import UUID

from memories.services.upkeep import ageing, merging, promotion, reinforcement, retention, short_term
from tenants.actors import system_actor

SWEEPS = {
    "summaries_expired": short_term.withhold_expired_summaries,
    "expired": ageing.expire_due,
    "traces_counted": reinforcement.count_uses,
    "promoted": promotion.promote_session_memories,
    "decayed": ageing.decay,
    "compared": merging.merge_duplicates,
    "over_cap": ageing.enforce_caps,
    "to_reconfirm": ageing.request_reconfirmations,
    "messages_dropped": retention.drop_old_messages,
    "items_dropped": retention.drop_ended_items,
    "activity_dropped": retention.drop_old_activity,
    "state_dropped": short_term.drop_expired_state,
    "sessions_closed": short_term.close_idle_sessions,
    "summarised": short_term.summarise_due,
}


def sweep_tenant(*, tenant_id: UUID) -> Counter[str]:
    """One batch of every sweep, and how many rows each dealt with. It is empty once nothing is left to do."""
    actor = system_actor(tenant_id, "sweep")
    return +Counter({name: sweep(actor) for name, sweep in SWEEPS.items()})
