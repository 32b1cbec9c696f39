import json
import os
from pathlib import Path
from typing import IO, Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from compliance.export.downloads import open_download
from compliance.export.requesting import request_export
from compliance.models import Export
from compliance.running import command_line_actor, run_here
from tenants.actors import Actor
from tenants.errors import Refusal


class Command(BaseCommand):
    help = "Write all that is held about a person, or a whole tenant, to a zip."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("tenant", help="the tenant's slug")
        what = parser.add_mutually_exclusive_group(required=True)
        what.add_argument("--user", help="a user_id")
        what.add_argument("--whole-tenant", action="store_true")
        parser.add_argument("--output", "-o", type=Path, required=True, help="the zip to write; it must not exist")

    def handle(self, *args: Any, tenant: str, user: str | None, output: Path, **options: Any) -> None:
        actor = command_line_actor(tenant)
        try:
            descriptor = os.open(output, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
        except OSError as error:
            raise CommandError(f"Cannot write {output}: {error.strerror}.") from None
        try:
            with os.fdopen(descriptor, "wb") as file:
                export = _export(actor, file, user_id=user, tenant=tenant if user is None else None)
        except BaseException:
            output.unlink()
            raise
        self.stdout.write(json.dumps({"file": str(output), "sha256": export.sha256, "counts": export.counts}, indent=2))


def _export(actor: Actor, file: IO[bytes], *, user_id: str | None, tenant: str | None) -> Export:
    try:
        export = request_export(actor=actor, user_id=user_id, tenant=tenant, wake_worker=False)
        run_here(export)
        file.writelines(open_download(actor=actor, export_id=export.id)[1])
    except Refusal as refusal:
        raise CommandError(refusal.detail) from None
    except Export.DoesNotExist:
        raise CommandError("An erasure removed the export while it was being made. Run this again.") from None
    return export
