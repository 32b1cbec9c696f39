from contextlib import suppress

import pytest
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.db import DatabaseError, connection, transaction

from memplatform.datadir import DataDir
from memplatform.embedded.postgres import ROLE, connect_as_superuser
from tenants.isolation import install_isolation, require_row_security
from tenants.models import AuditEvent, Namespace
from tenants.scope import TENANT_SETTING, NoTenantScope, current_tenant_id, tenant_scope
from tests.support import new_tenant


def run(statement):
    with connection.cursor() as cursor:
        cursor.execute(statement)
        return cursor.fetchall() if cursor.description else None


def tenants_in_sight():
    return {tenant_id for (tenant_id,) in run("SELECT tenant_id FROM tenants_namespace")}


@pytest.mark.parametrize("fails", [False, True])
def test_the_outer_tenant_is_back_after_a_nested_scope(tenant, fails):
    inner = new_tenant()

    with tenant_scope(tenant.id):
        with suppress(DatabaseError), tenant_scope(inner.id):
            assert tenants_in_sight() == {inner.id}
            run("SELECT 1 / 0" if fails else "SELECT 1")

        assert tenants_in_sight() == {tenant.id}
        assert Namespace.objects.get().tenant_id == tenant.id


def test_a_scope_ends_with_its_block_inside_a_longer_transaction(tenant):
    with transaction.atomic():
        with tenant_scope(tenant.id):
            assert tenants_in_sight() == {tenant.id}

        with pytest.raises(NoTenantScope):
            current_tenant_id()
        with pytest.raises(DatabaseError, match="no tenant is set"), transaction.atomic():
            tenants_in_sight()


def test_the_tenant_does_not_follow_a_connection_into_the_pool(tenant):
    with tenant_scope(tenant.id):
        [(used,)] = run("SELECT pg_backend_pid()")

    left_behind = {}
    for _ in range(connection.pool.max_size):
        connection.close()
        left_behind.update(run(f"SELECT pg_backend_pid(), current_setting('{TENANT_SETTING}', true)"))

    assert left_behind[used] == ""


def test_a_commit_hook_runs_with_no_tenant_and_can_open_its_own_scope(tenant):
    seen = []

    def hook():
        with pytest.raises(NoTenantScope):
            current_tenant_id()
        with tenant_scope(tenant.id):
            seen.extend(tenants_in_sight())

    with tenant_scope(tenant.id):
        transaction.on_commit(hook)

    assert seen == [tenant.id]


@pytest.mark.parametrize("change", ["UPDATE {} SET action = 'other'", "DELETE FROM {}", "TRUNCATE {}"])
def test_the_audit_log_is_append_only(tenant, change):
    with pytest.raises(DatabaseError, match="append-only"), tenant_scope(tenant.id):
        run(change.format(AuditEvent._meta.db_table))


@pytest.mark.parametrize("power", ["BYPASSRLS", "SUPERUSER"])
def test_the_server_refuses_a_role_that_bypasses_row_security(db, power):
    require_row_security()
    with connect_as_superuser(DataDir(settings.MEMPLATFORM_DATA_DIR)) as server:
        server.execute(f"CREATE ROLE mighty {power} ROLE {ROLE}")
        try:
            with transaction.atomic():
                run("SET LOCAL ROLE mighty")
                with pytest.raises(ImproperlyConfigured, match="'mighty' bypasses"):
                    require_row_security()
        finally:
            server.execute("DROP ROLE mighty")


@pytest.mark.parametrize(
    "damage",
    [
        "ALTER TABLE {} NO FORCE ROW LEVEL SECURITY",
        "ALTER TABLE {} DISABLE ROW LEVEL SECURITY",
        "DROP POLICY tenant_only ON {}",
    ],
)
def test_the_server_refuses_an_unprotected_table_until_migrate_mends_it(db, damage):
    with transaction.atomic():
        run(damage.format("memories_keyrule"))

        with pytest.raises(ImproperlyConfigured, match="off for memories_keyrule"):
            require_row_security()
        install_isolation()
        require_row_security()
        transaction.set_rollback(True)
