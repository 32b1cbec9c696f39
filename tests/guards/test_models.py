"""Walks every installed model, so that a new one which lacks isolation or an owner fails."""

from contextlib import contextmanager

import pytest
from django.apps import apps
from django.contrib.postgres.fields import ArrayField
from django.db import DatabaseError, IntegrityError, connection, models, transaction
from django.test.utils import isolate_apps
from pgvector.django import HalfVectorField, VectorField

from tenants.models import EndUser, TenantRow
from tenants.scope import NoTenantScope, tenant_scope
from tests.guards.world import MARKER, USER, build_world

OUTSIDE_ROW_SECURITY = {
    "tenants.Tenant": "names the tenant",
    "tenants.Account": "an operator signs in before choosing a tenant",
    "tenants.Account_groups": "part of an account",
    "tenants.Account_user_permissions": "part of an account",
    "tenants.SignInCount": "keyed digests, counted before anyone is signed in",
    "tenants.Membership": "says which tenants an operator may choose",
    "tenants.ApiKey": "determines the tenant",
    "tenants.TenantGrant": "read while a key is authenticated",
    "tenants.NamespaceGrant": "read while a key is authenticated",
    "memories.OwedJob": "ids only; the sweep reads it for all tenants",
    "webhooks.OwedDelivery": "ids only; the sweep reads it for all tenants",
    "admin.LogEntry": "an operator's own trail, which names rows by __str__",
    "sessions.Session": "an operator's sign-in",
    "auth.Group": "no tenant's data",
    "auth.Group_permissions": "no tenant's data",
    "auth.Permission": "no tenant's data",
    "contenttypes.ContentType": "no tenant's data",
    "guardian.UserObjectPermission": "unused: grants have direct foreign keys",
    "guardian.GroupObjectPermission": "unused: grants have direct foreign keys",
}
CONTENT_FREE = {
    "tenants.OptOut": "a keyed digest; it outlives the owner",
    "compliance.Erasure": "ids, counts and a keyed digest; it outlives the owner",
    "compliance.Import": "counts, and the names of a file's columns",
    "compliance.ImportProblem": "a row's number, and a cause that quotes nothing",
    "evaluation.DataSet": "the tenant's own name for it, and a schedule",
    "evaluation.Run": "settings and figures",
    "webhooks.Endpoint": "the tenant's own name and URL for it",
    "webhooks.Delivery": "codes and internal ids",
    "tenants.EndUser": "is the owner",
    "tenants.Namespace": "the tenant's own names and policy",
    "tenants.AuditEvent": "codes, counts and internal ids",
    "memories.KeyRule": "a keyed digest and a flag",
}
CAN_HOLD_CONTENT = (
    *(models.CharField, models.TextField, models.JSONField, models.BinaryField, models.FileField),
    *(ArrayField, VectorField, HalfVectorField),
)

MODELS = [model for model in apps.get_models(include_auto_created=True) if not model._meta.proxy]
ISOLATED = [model for model in MODELS if model._meta.label not in OUTSIDE_ROW_SECURITY]
REFERENCES = [field for model in ISOLATED for field in model._meta.fields if field.related_model in ISOLATED]

each_isolated_model = pytest.mark.parametrize("model", ISOLATED, ids=lambda model: model._meta.label)


def sql(statement, *parameters):
    with connection.cursor() as cursor:
        cursor.execute(statement, parameters or None)
        return cursor.fetchall() if cursor.description else cursor.rowcount


@contextmanager
def rolled_back():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def has_forced_row_security(table):
    return sql("SELECT relrowsecurity AND relforcerowsecurity FROM pg_class WHERE oid = %s::regclass", table)[0][0]


def rows_seen(table, *, of, by):
    with tenant_scope(by.id):
        return sql(f"SELECT count(*) FROM {table} WHERE tenant_id = %s", of.id)[0][0]


def lacks_an_owner(model):
    fields = model._meta.fields
    holds_content = any(isinstance(field, CAN_HOLD_CONTENT) for field in fields)
    return holds_content and not any(field.related_model is EndUser for field in fields)


def unique_keys_without_tenant(table):
    rows = sql(
        """SELECT indexrelid::regclass::text FROM pg_index WHERE indrelid = %s::regclass AND indisunique
        AND NOT indisprimary AND NOT EXISTS (
            SELECT FROM pg_attribute WHERE attrelid = indrelid AND attname = 'tenant_id' AND attnum = ANY(indkey))""",
        table,
    )
    return [name for (name,) in rows]


def test_every_table_is_a_model_and_every_exemption_names_one(db):
    tables = set(connection.introspection.table_names()) - {"django_migrations"}

    assert tables == {model._meta.db_table for model in MODELS}
    assert {*OUTSIDE_ROW_SECURITY, *CONTENT_FREE} <= {model._meta.label for model in MODELS}


@each_isolated_model
def test_a_table_is_under_forced_row_security(db, model):
    assert issubclass(model, TenantRow), "Derive it from TenantRow, or give the reason in OUTSIDE_ROW_SECURITY."
    assert has_forced_row_security(model._meta.db_table)


@each_isolated_model
def test_raw_sql_of_another_tenant_reads_and_changes_nothing(world, tenant, model):
    table, owner = model._meta.db_table, world.api.tenant

    assert rows_seen(table, of=owner, by=owner), "Give this table a row in build_world()."
    assert rows_seen(table, of=owner, by=tenant) == 0
    with rolled_back(), tenant_scope(tenant.id):
        assert sql(f"UPDATE {table} SET id = id WHERE tenant_id = %s", owner.id) == 0
        assert sql(f"DELETE FROM {table} WHERE tenant_id = %s", owner.id) == 0


@each_isolated_model
def test_a_row_cannot_be_written_into_another_tenant(world, tenant, model):
    table = model._meta.db_table
    with tenant_scope(world.api.tenant.id):
        [(row,)] = sql(f"SELECT to_jsonb(t)::text FROM {table} t LIMIT 1")

    with pytest.raises(DatabaseError, match="row-level security"), tenant_scope(tenant.id):
        sql(f"INSERT INTO {table} SELECT * FROM jsonb_populate_record(NULL::{table}, %s::jsonb)", row)


@each_isolated_model
def test_a_query_with_no_tenant_raises(world, model):
    with pytest.raises(NoTenantScope):
        model.objects.count()
    with pytest.raises(DatabaseError, match="no tenant is set"):
        sql(f"SELECT count(*) FROM {model._meta.db_table}")


@each_isolated_model
def test_whatever_can_hold_content_points_to_its_owner(model):
    assert model._meta.label in CONTENT_FREE or not lacks_an_owner(model), "Erasure could not find these rows."


def test_tables_without_an_owner_hold_no_content_and_only_one_holds_the_user_id(world):
    def holding(text):
        with tenant_scope(world.api.tenant.id):
            query = "SELECT FROM {} t WHERE t::text ILIKE %s LIMIT 1"
            found = (m for m in MODELS if sql(f"SELECT EXISTS ({query.format(m._meta.db_table)})", f"%{text}%")[0][0])
            return {model._meta.label for model in found}

    assert "memories.Message" in holding(MARKER)
    assert not holding(MARKER) & {*OUTSIDE_ROW_SECURITY, *CONTENT_FREE}
    assert holding(USER) == {"tenants.EndUser"}


@each_isolated_model
def test_every_unique_key_includes_the_tenant(db, model):
    assert unique_keys_without_tenant(model._meta.db_table) == []


@pytest.fixture(scope="module")
def neighbour(worker):
    return build_world().api.tenant


@pytest.mark.parametrize("field", REFERENCES, ids=str)
def test_the_database_refuses_a_reference_to_another_tenant(world, neighbour, field):
    with tenant_scope(neighbour.id):
        foreign = field.related_model.objects.first()

    with rolled_back(), tenant_scope(world.api.tenant.id):
        rows = field.model.objects
        rows.filter(pk=rows.first().pk).update(**{field.name: foreign.pk})
        with pytest.raises(IntegrityError, match="foreign key"), transaction.atomic():
            sql("SET CONSTRAINTS ALL IMMEDIATE")


@each_isolated_model
def test_the_name_of_a_row_holds_no_content_or_user_id(world, model):
    with tenant_scope(world.api.tenant.id):
        names = " ".join(f"{row} {row!r}" for row in model.objects.all()).lower()

    assert names
    assert MARKER not in names
    assert USER not in names


def test_the_guards_catch_a_careless_model(tenant, world):
    with isolate_apps("tenants"):

        class Diary(models.Model):
            tenant_id = models.UUIDField()
            text = models.TextField(unique=True)

            class Meta:
                app_label = "tenants"

    table = Diary._meta.db_table
    with rolled_back():
        with connection.schema_editor() as editor:
            editor.create_model(Diary)
        Diary.objects.create(tenant_id=tenant.id, text="Dear diary")

        assert lacks_an_owner(Diary)
        assert not has_forced_row_security(table)
        assert rows_seen(table, of=tenant, by=world.api.tenant) == 1
        assert len(unique_keys_without_tenant(table)) == 1
