import json
import threading
from pathlib import Path
from typing import IO, Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.core.serializers.json import DjangoJSONEncoder
from django.db import connection

from compliance.importing.readers.shapes import DATE_ORDERS, FORMATS, Options
from compliance.importing.reports import describe, get_import, problems_of
from compliance.importing.requesting import preview_import, start_import
from compliance.models import Import
from compliance.running import command_line_actor, run_here
from tenants.actors import Actor
from tenants.errors import Refusal
from tenants.scope import tenant_scope

SECONDS_BETWEEN_REPORTS = 2


class Command(BaseCommand):
    help = "Import memories, transcripts, a mem0 dump or an exported archive. It is safe to run twice."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("tenant", help="the tenant's slug")
        parser.add_argument("file", type=Path)
        parser.add_argument("--preview", action="store_true", help="show how it would be read, and write nothing")
        parser.add_argument("--format", choices=FORMATS, help="detected unless it is named")
        parser.add_argument("--encoding", help="detected unless it is named")
        parser.add_argument("--date-order", choices=DATE_ORDERS, help="settles dates such as 01/02/2024")
        parser.add_argument("--user", dest="user_id", help="the user_id of the rows that name none")
        parser.add_argument("--namespace", help="for the rows that name none")

    def handle(self, *args: Any, tenant: str, file: Path, preview: bool, **given: Any) -> None:
        actor = command_line_actor(tenant)
        options = Options(**{name: given[name] for name in vars(Options())})
        try:
            with file.open("rb") as opened:
                report = (preview_import if preview else self._import)(actor=actor, file=opened, options=options)
        except OSError as error:
            raise CommandError(f"{file} cannot be read: {error.strerror}.") from None
        except Refusal as refusal:
            raise CommandError(f"{file}: {refusal.detail}") from None
        only_ascii = (getattr(self.stdout, "encoding", None) or "utf-8").lower() != "utf-8"
        self.stdout.write(json.dumps(report, indent=2, ensure_ascii=only_ascii, cls=DjangoJSONEncoder))
        if failed := report["counts"].get("failed"):
            raise CommandError(f"{failed} of {report['total']} could not be imported. See the problems above.")

    def _import(self, *, actor: Actor, file: IO[bytes], options: Options) -> dict[str, Any]:
        batch = start_import(actor=actor, file=file, options=options, wake_worker=False)
        finished = threading.Event()
        threading.Thread(target=self._show_progress, args=(actor, batch, finished), daemon=True).start()
        try:
            run_here(batch)
        finally:
            finished.set()
        with tenant_scope(actor.tenant_id):
            return describe(batch) | {"problems": list(problems_of(batch).values("row", "field", "cause"))}

    def _show_progress(self, actor: Actor, batch: Import, finished: threading.Event) -> None:
        while not finished.wait(SECONDS_BETWEEN_REPORTS):
            with tenant_scope(actor.tenant_id):
                self.stderr.write("{done} of {total}".format(**describe(get_import(actor, batch.id))), str)
            connection.close()
