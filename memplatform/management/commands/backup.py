from pathlib import Path
from typing import Any

import psycopg
from django.core.management import BaseCommand, CommandError, CommandParser
from django.db import DatabaseError

from compliance.ledger import ledger_path
from memplatform.backup.writing import write_backup
from tenants.models import Tenant


class Command(BaseCommand):
    help = "Write all tenants to one file, from one snapshot. The servers can go on running."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        if file.exists() and not file.is_file():
            raise CommandError(f"{file} is not a regular file.")
        try:
            manifest = write_backup(file)
        except OSError as error:
            raise CommandError(f"Cannot write {error.filename or file}: {error.strerror}.") from error
        except (DatabaseError, psycopg.Error) as error:
            raise CommandError(f"No backup was written. The database said: {error}") from error
        self.stdout.write(
            f"Wrote {file}. Tenants: {manifest.rows[Tenant._meta.db_table]}, rows: {sum(manifest.rows.values())}.\n"
            f"To restore it you also need the fingerprint key and the latest erasure ledger, {ledger_path()}."
        )
