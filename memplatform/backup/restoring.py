"""Replaces the database with a backup. The erasures made since take effect in the same transaction."""

from pathlib import Path
from zipfile import ZipFile

from django.core.management import CommandError
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Model

from compliance import ledger
from compliance.erasure.reapplying import reapply
from compliance.models import Erasure
from compliance.running import run_here
from memories.models import IndexState
from memplatform.backup.layout import Manifest, entry_of, models_at, quoted, read_manifest
from memplatform.database import migrate
from memplatform.fingerprint_key import key_check, record_key
from tenants.isolation import install_isolation
from tenants.models import Tenant, new_id
from tenants.scope import tenant_scope

CHUNK_BYTES = 1 << 20


def load_backup(path: Path, *, replace: bool, without_ledger: bool) -> tuple[Manifest, list[Erasure]]:
    """All or nothing. Returns the erasures that have taken effect and still have rows to purge."""
    with ZipFile(path) as archive, transaction.atomic():
        manifest = read_manifest(archive)
        models = models_at(manifest.migrations, holder="The backup")
        _check(manifest, replace=replace)
        if not without_ledger:
            _require_whole_ledger()
        _rebuild_schema(manifest, models)
        _load_rows(archive, manifest, models)
        install_isolation()  # Data migrations count on it.
        migrate()
        record_key()
        if not without_ledger:
            _require_whole_ledger()  # Now against the backup's erasures.
        _defer_foreign_keys()
        # Read last: with the tables locked, no erasure can commit that it lacks.
        erasures = list(reapply(ledger.entries())) if ledger.ledger_path().exists() else []
        _outdate_search_caches()
    return manifest, erasures


def finish_erasures(erasures: list[Erasure]) -> None:
    """They are owed as jobs too, so a worker finishes them if this is interrupted."""
    for erasure in erasures:
        run_here(erasure)


def _check(manifest: Manifest, *, replace: bool) -> None:
    if manifest.key_check != key_check():
        raise CommandError(
            "The backup was made with another fingerprint key, without which its opt-outs, receipts and slots match "
            "nothing. Set MEMPLATFORM_FINGERPRINT_KEY to the value in the secrets.json of that installation."
        )
    if not replace and _has_table(Tenant) and Tenant.objects.exists():
        raise CommandError("The database is not empty. Add --replace to discard all that it holds.")


def _require_whole_ledger() -> None:
    """A backup or an erasure starts a new file where there is none, so a lost ledger may look like an empty one."""
    path = ledger.ledger_path()
    if not path.exists():
        fault = f"There is no erasure ledger at {path}"
    elif lacking := _erasure_ids() - {entry.id for entry in ledger.entries()}:
        fault = f"The erasure ledger at {path} lacks {len(lacking)} of the erasures that were made"
    else:
        return
    raise CommandError(
        f"{fault}, so people erased since the backup could return. "
        "Point MEMPLATFORM_ERASURE_LEDGER at the whole ledger, or add --without-ledger. Nothing was changed."
    )


def _erasure_ids() -> set[str]:
    found: set[str] = set()
    for tenant_id in Tenant.objects.values_list("id", flat=True) if _has_table(Erasure) else ():
        with tenant_scope(tenant_id):
            found.update(map(str, Erasure.objects.values_list("id", flat=True)))
    return found


def _has_table(model: type[Model]) -> bool:
    return model._meta.db_table in connection.introspection.table_names()


def _rebuild_schema(manifest: Manifest, models: list[type[Model]]) -> None:
    """As it was at the backup, but without row-level security, under which COPY cannot write."""
    present = models_at(MigrationRecorder(connection).applied_migrations(), holder="The database")
    tables = {"django_migrations", *(model._meta.db_table for model in (*present, *models))}
    with connection.cursor() as cursor:
        cursor.execute("SET LOCAL statement_timeout = 0")
        cursor.execute(f"DROP TABLE IF EXISTS {quoted(sorted(tables))} CASCADE")
    executor = MigrationExecutor(connection)
    # The latest alone: to the executor, a target that it has already passed means going back.
    passed = {parent.key for each in manifest.migrations for parent in executor.loader.graph.node_map[each].parents}
    executor.migrate([each for each in manifest.migrations if each not in passed])


def _load_rows(archive: ZipFile, manifest: Manifest, models: list[type[Model]]) -> None:
    tables = [model._meta.db_table for model in models]
    whole = set(map(entry_of, tables)) <= set(archive.namelist())
    if not (whole and set(tables) == manifest.columns.keys() == manifest.rows.keys()):
        raise CommandError("The backup's tables are not those of its migrations. Nothing was changed.")
    with connection.cursor() as cursor:
        cursor.execute(f"TRUNCATE {quoted(tables)}")
        _defer_foreign_keys()
        for table in tables:
            statement = f"COPY {quoted([table])} ({quoted(manifest.columns[table])}) FROM STDIN"
            with archive.open(entry_of(table)) as entry, cursor.copy(statement) as copy:
                while chunk := entry.read(CHUNK_BYTES):
                    copy.write(chunk)
            if cursor.rowcount != manifest.rows[table]:
                raise CommandError(f"The backup is damaged: {table} lacks rows. Nothing was changed.")
        for statement in connection.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)
        # A table cannot be altered while checks of its foreign keys are outstanding.
        connection.check_constraints()
        cursor.execute(f"ANALYZE {quoted(tables)}")


def _defer_foreign_keys() -> None:
    """A migration makes the keys that it adds immediate for the rest of its transaction."""
    with connection.cursor() as cursor:
        cursor.execute("SET CONSTRAINTS ALL DEFERRED")


def _outdate_search_caches() -> None:
    """Versions have gone back, so a running process could take its copy of an index for current."""
    for tenant_id in Tenant.objects.values_list("id", flat=True):
        with tenant_scope(tenant_id):
            IndexState.objects.update(epoch=new_id())
