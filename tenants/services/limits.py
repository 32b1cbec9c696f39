"""Rate limits and quotas. Both count in fixed periods of the clock: a minute, and a day in UTC."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from time import time
from uuid import UUID

from django.conf import settings
from django.db import transaction

from tenants import counters
from tenants.actors import Actor, Limit, system_actor
from tenants.errors import LimitReached, QuotaExceeded, RateLimited
from tenants.models import Tenant
from tenants.scope import after_scope, tenant_scope
from tenants.services.audit import audit

MINUTE, DAY = 60, 24 * 3600
LARGEST_LIMIT = 2**31 - 1


def tenant_limits(*, requests_per_minute: int | None, writes_per_day: int | None) -> tuple[int, int]:
    """What holds for a tenant with these values of its own. 0 means no limit."""
    return (
        settings.MEMPLATFORM_REQUESTS_PER_MINUTE if requests_per_minute is None else requests_per_minute,
        settings.MEMPLATFORM_WRITES_PER_DAY if writes_per_day is None else writes_per_day,
    )


def key_limits(*, requests_per_minute: int | None, writes_per_day: int | None) -> tuple[int, int]:
    """Likewise for a key."""
    return (
        requests_per_minute or settings.MEMPLATFORM_KEY_REQUESTS_PER_MINUTE,
        writes_per_day or settings.MEMPLATFORM_KEY_WRITES_PER_DAY,
    )


def under_tenant_quota(actor: Actor) -> Actor:
    """For bulk writes. An operator has no quota otherwise, a key has its own already, and the command line is free."""
    if actor.kind != "operator":
        return actor
    own = Tenant.objects.values("requests_per_minute", "writes_per_day").get(id=actor.tenant_id)
    _, most = tenant_limits(**own)
    return replace(actor, quotas=(Limit("tenant", actor.tenant_id, most),)) if most else actor


def set_tenant_limits(*, tenant_id: UUID, limits: dict[str, int | None]) -> None:
    """For whoever runs the deployment. It takes no actor, as no right within a tenant reaches it."""
    with tenant_scope(tenant_id):
        tenant = Tenant.objects.filter(id=tenant_id)
        tenant.update(**limits)
        audit(
            actor=system_actor(tenant_id),
            action="tenant.policy_set",
            target=tenant.get(),
            fields=",".join(sorted(limits)),
        )


def count_request(actor: Actor) -> None:
    if actor.rate_limits:
        _take(actor.rate_limits, 1, MINUTE, RateLimited, "requests a minute")


def spend_quota(actor: Actor, amount: int) -> None:
    """Call it in the transaction that writes. Unless that commits, the amount is given back."""
    if not (actor.quotas and amount):
        return
    give_back = _take(actor.quotas, amount, DAY, QuotaExceeded, f"writes a day, and this call needs {amount:,}")
    committed = []
    transaction.on_commit(lambda: committed.append(True))
    after_scope(lambda: None if committed else give_back())


def _take(
    limits: tuple[Limit, ...], amount: int, seconds: int, refusal: type[LimitReached], unit: str
) -> Callable[[], None]:
    period, elapsed = divmod(time(), seconds)
    names = [f"memplatform:used:{limit.holder_id}:{seconds}:{period:.0f}" for limit in limits]
    full = counters.take(names=names, ceilings=[limit.most for limit in limits], amount=amount, seconds=seconds)
    if full is not None:
        limit, left = limits[full], math.ceil(seconds - elapsed)
        remedy = "Send fewer at a time." if amount > limit.most else f"The count starts again in {left:,} s."
        detail = f"This {limit.holder} is limited to {limit.most:,} {unit}. {remedy}"
        raise refusal(detail, retry_after=left)
    return partial(counters.give_back, names=names, amount=amount)
