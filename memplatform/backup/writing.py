"""Copies every table, tenant by tenant, from one snapshot."""

import json
import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import IO
from uuid import UUID
from zipfile import ZIP_DEFLATED, ZipFile

from django.core.management import CommandError
from django.db import connection, transaction
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from compliance import ledger
from memplatform.backup.layout import FORMAT, MANIFEST, Manifest, entry_of, models_at, quoted
from memplatform.fingerprint_key import key_check, require_own_key
from tenants.models import Tenant
from tenants.scope import tenant_scope


def write_backup(path: Path) -> Manifest:
    require_own_key()  # A restore would ask for the key that is named here.
    # From now on, a missing ledger means a lost one rather than that nobody was erased.
    ledger.create()
    with _replacing(path) as file, ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive, transaction.atomic():
        with connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            cursor.execute("SET LOCAL statement_timeout = 0; SET LOCAL DateStyle = ISO")
        migrations = sorted(MigrationRecorder(connection).applied_migrations())
        if not migrations:
            raise CommandError("The database is empty, so there is nothing to back up.")
        manifest = Manifest(FORMAT, timezone.now().isoformat(), key_check(), migrations, {}, {})
        tenant_ids = list(Tenant.objects.values_list("id", flat=True))
        for model in models_at(migrations, holder="The database"):
            table = model._meta.db_table
            manifest.columns[table] = [str(field.column) for field in model._meta.local_concrete_fields]
            with archive.open(entry_of(table), "w", force_zip64=True) as entry:
                manifest.rows[table] = _copy_table(table, manifest.columns[table], tenant_ids, entry)
        archive.writestr(MANIFEST, json.dumps(asdict(manifest), indent=2))
    return manifest


def _copy_table(table: str, columns: list[str], tenant_ids: Sequence[UUID], entry: IO[bytes]) -> int:
    select = f"SELECT {quoted(columns)} FROM {quoted([table])}"
    with connection.cursor() as cursor:
        cursor.execute("SELECT row_security_active(%s)", [quoted([table])])
        (by_tenant,) = cursor.fetchone()
    if not by_tenant:
        return _copy(select, entry)
    rows = 0
    for tenant_id in tenant_ids:
        with tenant_scope(tenant_id):
            rows += _copy(select, entry)
    return rows


def _copy(select: str, entry: IO[bytes]) -> int:
    with connection.cursor() as cursor:
        with cursor.copy(f"COPY ({select}) TO STDOUT") as copy:
            for row in copy:
                entry.write(row)
        return int(cursor.rowcount)


@contextmanager
def _replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file that only its owner can read, and that takes the place of `path` once it is whole and on disk."""
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=".backup-")
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(descriptor)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)
    directory = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(directory)
    finally:
        os.close(directory)
