"""What time does to memory. Each sweep takes one bounded batch, and running one twice changes nothing."""

from collections import Counter
from uuid import UUID

from memories.services.upkeep import ageing, merging, reinforcement, retention
from tenants.actors import system_actor

SWEEPS = {
    "expired": ageing.expire_due,
    "traces_counted": reinforcement.count_uses,
    "decayed": ageing.decay,
    "compared": merging.merge_duplicates,
    "over_cap": ageing.enforce_caps,
    "to_reconfirm": ageing.request_reconfirmations,
    "messages_dropped": retention.drop_old_messages,
    "activity_dropped": retention.drop_old_activity,
}


def sweep_tenant(*, tenant_id: UUID) -> Counter[str]:
    """One batch of every sweep, and how many rows each dealt with. It is empty once nothing is left to do."""
    actor = system_actor(tenant_id, "sweep")
    return +Counter({name: sweep(actor) for name, sweep in SWEEPS.items()})
