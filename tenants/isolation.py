"""Row-level security, derived from the models after every `migrate`, so that no migration can forget it."""

from collections.abc import Iterator
from typing import Any

from django.apps import apps
from django.core.exceptions import ImproperlyConfigured
from django.db import connection, models, transaction
from django.db.backends.utils import CursorWrapper, truncate_name

from tenants.models import AuditEvent, Tenant, TenantRow
from tenants.scope import TENANT_SETTING

_FUNCTIONS = f"""
CREATE OR REPLACE FUNCTION current_tenant_id() RETURNS uuid LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
DECLARE tenant text := NULLIF(current_setting('{TENANT_SETTING}', true), '');
BEGIN
    IF tenant IS NULL THEN RAISE EXCEPTION 'no tenant is set for this transaction'; END IF;
    RETURN tenant::uuid;
END $$;

CREATE OR REPLACE FUNCTION keep_audit_events() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_OP = 'DELETE' AND EXISTS (
        SELECT FROM {Tenant._meta.db_table} WHERE id = OLD.tenant_id AND erased_at IS NOT NULL
    ) THEN RETURN OLD; END IF;
    RAISE EXCEPTION 'the audit log is append-only';
END $$;

CREATE OR REPLACE TRIGGER append_only BEFORE UPDATE OR DELETE ON {AuditEvent._meta.db_table}
    FOR EACH ROW EXECUTE FUNCTION keep_audit_events();

CREATE OR REPLACE TRIGGER never_truncated BEFORE TRUNCATE ON {AuditEvent._meta.db_table}
    FOR EACH STATEMENT EXECUTE FUNCTION keep_audit_events();
"""


def tenant_models() -> list[type[TenantRow]]:
    return [model for model in apps.get_models() if issubclass(model, TenantRow) and not model._meta.proxy]


def install_isolation(**_signal: Any) -> None:
    tables = set(connection.introspection.table_names())
    if AuditEvent._meta.db_table not in tables:
        return
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute(_FUNCTIONS)
        migrated = [model for model in tenant_models() if model._meta.db_table in tables]
        _tie_references_to_the_tenant(cursor, migrated)
        for table in unprotected_tables():
            cursor.execute(
                f"""ALTER TABLE {table} ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
                DROP POLICY IF EXISTS tenant_only ON {table};
                CREATE POLICY tenant_only ON {table} USING (tenant_id = (SELECT current_tenant_id()))"""
            )


def _tie_references_to_the_tenant(cursor: CursorWrapper, migrated: list[type[TenantRow]]) -> None:
    """Foreign key checks ignore row-level security, so each reference gets a second key that includes the tenant."""
    cursor.execute("SELECT conname FROM pg_constraint WHERE contype = 'f'")
    present = {name for (name,) in cursor.fetchall()}
    for table, column, target in _references(migrated):
        name = truncate_name(f"{table}_{column}_same_tenant", 63)
        if name in present or not _has_column(cursor, table, column):
            continue
        # Checking the existing rows must see them all. Security is forced again in this same transaction.
        cursor.execute(
            f"""ALTER TABLE {table} NO FORCE ROW LEVEL SECURITY;
            ALTER TABLE {target} NO FORCE ROW LEVEL SECURITY;
            CREATE UNIQUE INDEX IF NOT EXISTS {target}_id_tenant ON {target} (id, tenant_id);
            ALTER TABLE {table} ADD CONSTRAINT {name} FOREIGN KEY ({column}, tenant_id)
                REFERENCES {target} (id, tenant_id) DEFERRABLE INITIALLY DEFERRED"""
        )


def _references(migrated: list[type[TenantRow]]) -> Iterator[tuple[str, str, str]]:
    for model in migrated:
        for field in model._meta.fields:
            if isinstance(field, models.ForeignKey) and field.related_model in migrated:
                yield model._meta.db_table, str(field.column), field.target_field.model._meta.db_table


def _has_column(cursor: CursorWrapper, table: str, column: str) -> bool:
    cursor.execute("SELECT 1 FROM pg_attribute WHERE attrelid = %s::regclass AND attname = %s", [table, column])
    return cursor.fetchone() is not None


def unprotected_tables() -> list[str]:
    with connection.cursor() as cursor:
        cursor.execute(
            """SELECT relname FROM pg_class c WHERE relname = ANY(%s) AND pg_table_is_visible(oid) AND NOT (
                relrowsecurity AND relforcerowsecurity
                AND EXISTS (SELECT FROM pg_policy WHERE polrelid = c.oid AND polname = 'tenant_only'))""",
            [[model._meta.db_table for model in tenant_models()]],
        )
        return sorted(name for (name,) in cursor.fetchall())


def require_row_security() -> None:
    """Refuse to serve where one tenant could see another."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT rolname, rolsuper OR rolbypassrls FROM pg_roles WHERE rolname = current_user")
        role, bypasses = cursor.fetchone()
    if bypasses:
        raise ImproperlyConfigured(
            f"The database role {role!r} bypasses row-level security. "
            "Connect as a role that is neither SUPERUSER nor BYPASSRLS."
        )
    if tables := unprotected_tables():
        raise ImproperlyConfigured(f"Row-level security is off for {', '.join(tables)}. Run `memplatform migrate`.")
