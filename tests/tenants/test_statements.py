"""Written-out SQL must show exactly what the querysets that it stands in for would show."""

from dataclasses import replace
from datetime import timedelta

import pytest
from django.utils import timezone

from memories.models import MemoryRecord
from memories.retrieval.records import review_flags_sql, with_review_flags
from tenants.models import EndUser, Namespace
from tenants.scope import NoTenantScope, tenant_scope
from tenants.statements import limits_of, select_values, visible_sql

TABLE = MemoryRecord._meta.db_table


def test_a_statement_outside_a_scope_raises(db):
    with pytest.raises(NoTenantScope):
        select_values("SELECT 1")


def test_the_sql_for_visibility_agrees_with_the_actor(api, other_api, actor):
    other_api.remember("Plays the oboe.")
    for namespace in ("work", "home"):
        for owner in ({"user_id": "ada"}, {"user_id": "bo"}, {"user_id": "gone"}, {"shared": True}):
            api.remember("Plays the oboe.", namespace=namespace, **owner)

    with tenant_scope(actor.tenant_id):
        EndUser.objects.filter(external_id="gone").update(erased_at=timezone.now())
        ada, work = EndUser.objects.get(external_id="ada").id, frozenset([Namespace.objects.get(name="work").id])
        counts = []
        for user in (None, ada):
            for namespaces in (None, work, frozenset()):
                limited = replace(actor, bound_user_id=user, namespace_ids=namespaces)
                seen = select_values(f"SELECT id FROM {TABLE} m WHERE {visible_sql('m')}", **limits_of(limited))
                assert set(seen) == set(limited.visible(MemoryRecord.objects.all()).values_list("id"))
                counts.append(len(seen))

    assert counts == [6, 3, 0, 4, 2, 0]


@pytest.mark.parametrize("challenger_expired", [False, True])
def test_the_sql_for_review_flags_agrees_with_the_queryset(api, actor, challenger_expired):
    api.remember("Lives in Porto.", entity="user", key="city", value="Porto", source="system")
    api.remember("Lives in Oslo.", entity="user", key="city", value="Oslo", source="tool")

    with tenant_scope(actor.tenant_id):
        if challenger_expired:
            MemoryRecord.objects.filter(status="pending").update(expires_at=timezone.now() - timedelta(days=1))
        flags = set(select_values(f"SELECT status, {review_flags_sql('m')} FROM {TABLE} m", now=timezone.now()))
        expected = with_review_flags(MemoryRecord.objects.all()).values_list("status", "disputed", "needs_review")

        assert flags == set(expected) == {("active", not challenger_expired, False), ("pending", False, True)}
