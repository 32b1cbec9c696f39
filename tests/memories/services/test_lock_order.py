"""Transactions that take two locks take them in the same order as every other."""

from concurrent.futures import ThreadPoolExecutor

from django.db import connection

from memories.models import Trace
from memories.services.upkeep.reinforcement import count_uses
from tenants.scope import tenant_scope
from tenants.services.owners import lock_owner, lock_user
from tests.support import at_once

BLOCKED_BY_ME = (
    "SELECT EXISTS (SELECT FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY(pg_blocking_pids(pid)))"
)


def interleave(tenant, *, first, rival, second):
    """Take `first`, let `rival` run until it waits for that, then take `second`. A deadlock raises on either side."""
    with ThreadPoolExecutor(1) as pool:
        with tenant_scope(tenant.id), connection.cursor() as cursor:
            first()
            running = pool.submit(at_once, [rival])
            while not cursor.execute(BLOCKED_BY_ME).fetchone()[0]:
                assert not running.done(), running.result()
                cursor.execute("SELECT pg_sleep(0.02)")
            second()
        return running.result()[0]


def test_counting_uses_waits_for_shared_knowledge_before_it_touches_a_trace(api, actor):
    api.remember("The office closes at six.", shared=True)
    api.remember("Likes tea.")
    assert "six" in api.found("When does the office close?")
    counted = interleave(
        api.tenant,
        first=lambda: lock_owner(None),
        rival=lambda: count_uses(actor),
        second=lambda: list(Trace.objects.select_for_update(nowait=True)),
    )
    assert counted == 1


def test_a_write_of_several_users_items_locks_them_by_id(api, actor):
    with tenant_scope(api.tenant.id):
        earlier, later = (lock_user(actor=actor, user_id=name) for name in ("zoe", "ada"))
    assert earlier.id < later.id
    writes = [{"labels": ["memories", name], "key": "plan", "value": {}} for name in ("ada", "zoe")]
    interleave(
        api.tenant,
        first=lambda: lock_owner(earlier.id),
        rival=lambda: api.post("store/write/", {"writes": writes}),
        second=lambda: lock_owner(later.id),
    )
