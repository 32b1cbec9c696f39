"""An export's job: write the zip from one snapshot, then move it into the database."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryFile
from typing import IO
from uuid import UUID

from django.db import connection, transaction
from django.utils import timezone

from compliance.export.expiry import next_expiry
from compliance.export.selection import select_rows
from compliance.export.writing import write_archive
from compliance.models import Export, ExportChunk
from tenants.scope import tenant_scope

CHUNK_BYTES = 1024 * 1024


def build(export: Export) -> None:
    # The file has no name, so not even a killed worker leaves it behind.
    with TemporaryFile() as file:
        with _snapshot(export.tenant_id):
            counts = write_archive(file, select_rows(export), whole_tenant=export.whole_tenant)
        file.seek(0)
        with tenant_scope(export.tenant_id):
            if wanted := Export.objects.filter(id=export.id, finished_at=None).select_for_update().first():
                _land(wanted, file, counts)


@contextmanager
def _snapshot(tenant_id: UUID) -> Iterator[None]:
    with transaction.atomic(durable=True):
        with connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        with tenant_scope(tenant_id):
            yield


def _land(export: Export, file: IO[bytes], counts: dict[str, int]) -> None:
    checksum = hashlib.sha256()
    while data := file.read(CHUNK_BYTES):
        ExportChunk.objects.create(user_id=export.user_id, export=export, offset=export.size, data=data)
        checksum.update(data)
        export.size += len(data)
    export.counts, export.sha256 = counts, checksum.hexdigest()
    export.finished_at, export.expires_at = timezone.now(), next_expiry()
    export.save()
