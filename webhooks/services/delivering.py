"""Sends what is due, on threads of its own: a slow endpoint never holds one of those that run jobs."""

import logging
import random
import threading
import time
from datetime import datetime, timedelta
from uuid import UUID

from django.db import connection
from django.utils import timezone

from tenants.models import Tenant, first_id_at
from tenants.scope import tenant_scope
from webhooks.models import TEST_EVENT, Delivery, DeliveryStatus, Endpoint, OwedDelivery
from webhooks.posting import DEADLINE_SECONDS, Outcome, post
from webhooks.services.outbox import cancel_owed
from webhooks.signing import signed_message

logger = logging.getLogger(__name__)

PAUSES = [timedelta(seconds=seconds) for seconds in (5, 30, 120, 600, 1800, 7200, 21_600, 57_600)]
SENDERS = 16  # in each worker process
TURN_SECONDS = 20
LEASE = timedelta(seconds=TURN_SECONDS + 2 * DEADLINE_SECONDS)
KEPT_FOR = timedelta(days=7)
PURGE_BATCH = 1000

_free_senders = threading.BoundedSemaphore(SENDERS)


def start_senders() -> list[threading.Thread]:
    """Give each endpoint that has something due a turn, and return without waiting."""
    owed = OwedDelivery.objects.filter(due_at__lte=timezone.now(), tenant__erased_at=None)
    waiting = list(owed.values_list("tenant", "endpoint_id").distinct())
    random.shuffle(waiting)  # When senders are short, it is not always the same endpoints that get them.
    started = []
    for tenant_id, endpoint_id in waiting:
        if not _free_senders.acquire(blocking=False):
            break
        started.append(threading.Thread(target=_run_sender, args=(tenant_id, endpoint_id), daemon=True))
        started[-1].start()
    return started


def _run_sender(tenant_id: UUID, endpoint_id: UUID) -> None:
    try:
        _take_turn(tenant_id, endpoint_id)
    except Exception:  # The deliveries stay owed, and the lease runs out.
        logger.exception("The sender of webhook %s stopped.", endpoint_id)
    finally:
        _free_senders.release()
        connection.close()


def _take_turn(tenant_id: UUID, endpoint_id: UUID) -> None:
    """A failure ends the turn, so an endpoint that is down gets one request a sweep and not its whole backlog."""
    now, turn_ends = timezone.now(), time.monotonic() + TURN_SECONDS
    with tenant_scope(tenant_id):
        if not Endpoint.objects.filter(id=endpoint_id, leased_until__lte=now).update(leased_until=now + LEASE):
            return
    while time.monotonic() < turn_ends and (delivery := _next_due(tenant_id, endpoint_id)):
        connection.close()  # The wait should not keep a pooled connection.
        outcome = post(delivery.endpoint.url, *signed_message(delivery))
        _record(delivery, outcome)
        if outcome.error:
            break
    with tenant_scope(tenant_id):
        Endpoint.objects.filter(id=endpoint_id, leased_until=now + LEASE).update(leased_until=now)


def _next_due(tenant_id: UUID, endpoint_id: UUID) -> Delivery | None:
    with tenant_scope(tenant_id):
        due = OwedDelivery.objects.filter(endpoint_id=endpoint_id, due_at__lte=timezone.now(), tenant__erased_at=None)
        owed = due.select_related("delivery__endpoint").order_by("due_at").first()
        if owed and not owed.delivery.endpoint.enabled:  # A write committed just as it was switched off.
            cancel_owed(endpoint_id=endpoint_id)
            return None
        return owed.delivery if owed else None


def _record(delivery: Delivery, outcome: Outcome) -> None:
    now = timezone.now()
    retry_at = _retry_at(delivery, now) if outcome.error else None
    settled = DeliveryStatus.FAILED if outcome.error else DeliveryStatus.DELIVERED
    with tenant_scope(delivery.tenant_id):
        # The endpoint first, as in changing and deleting it.
        list(Endpoint.objects.filter(id=delivery.endpoint_id).select_for_update(no_key=True).values("id"))
        Delivery.objects.filter(id=delivery.id, status=DeliveryStatus.PENDING).update(
            status=DeliveryStatus.PENDING if retry_at else settled,
            attempts=delivery.attempts + 1,
            attempted_at=now,
            **outcome._asdict(),
        )
        owed = OwedDelivery.objects.filter(delivery=delivery.id)
        if retry_at:
            owed.update(due_at=retry_at)
        else:
            owed.delete()


def _retry_at(delivery: Delivery, now: datetime) -> datetime | None:
    if delivery.event == TEST_EVENT or delivery.attempts >= len(PAUSES):
        return None
    return now + PAUSES[delivery.attempts] * random.uniform(1, 1.2)


def purge_old_deliveries() -> None:
    """Those that still wait go too, which bounds the backlog of an endpoint that is down for good."""
    first_kept = first_id_at(timezone.now() - KEPT_FOR)
    for tenant_id in Tenant.in_service().values_list("id", flat=True):
        while _purge_batch(tenant_id, first_kept):
            pass


def _purge_batch(tenant_id: UUID, first_kept: UUID) -> bool:
    with tenant_scope(tenant_id):
        old = Delivery.objects.filter(endpoint__in=Endpoint.objects.all(), id__lt=first_kept)
        ids = list(old.values_list("id", flat=True)[:PURGE_BATCH])
        Delivery.objects.filter(id__in=ids).delete()
    return len(ids) == PURGE_BATCH
