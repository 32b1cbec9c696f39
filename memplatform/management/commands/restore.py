import zlib
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import psycopg
from django.core.management import BaseCommand, CommandError, CommandParser
from django.db import DatabaseError

from memplatform.backup.restoring import finish_erasures, load_backup


class Command(BaseCommand):
    help = "Load a backup, migrate it, and apply again the erasures that were made since."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--replace", action="store_true", help="discard all that the database holds")
        parser.add_argument("--without-ledger", action="store_true", help="go on though erased people may return")

    def handle(self, *args: Any, file: Path, replace: bool, without_ledger: bool, **options: Any) -> None:
        try:
            manifest, erasures = load_backup(file, replace=replace, without_ledger=without_ledger)
        except OSError as error:
            raise CommandError(f"Cannot read {error.filename or file}: {error.strerror}.") from error
        except (BadZipFile, zlib.error, EOFError) as error:
            raise CommandError(f"{file} is damaged, or is no backup ({error}). Nothing was changed.") from error
        except (DatabaseError, psycopg.Error) as error:
            # The lines after the first can quote a row.
            cause = str(error).partition("\n")[0]
            raise CommandError(f"Nothing was changed. The database said: {cause}") from None
        finish_erasures(erasures)
        self.stdout.write(f"Restored the backup of {manifest.taken_at}. Erasures applied again: {len(erasures)}.")
