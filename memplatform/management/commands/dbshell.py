import os
import shutil
from typing import Any

from django.core.management import CommandError, CommandParser
from django.core.management.commands import dbshell
from django.db import connection

from memplatform.embedded.postgres import SUPERUSER
from memplatform.embedded.programs import installed_programs
from memplatform.embedded.servers import database_is_embedded


class Command(dbshell.Command):
    help = "Run psql on the database. Arguments after -- go to psql."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "--superuser",
            action="store_true",
            help="Connect to the embedded database as a role that sees every tenant.",
        )

    def handle(self, **options: Any) -> None:
        if options["superuser"]:
            if not database_is_embedded():
                raise CommandError("--superuser is for the embedded database, and DATABASE_URL is set.")
            connection.settings_dict["USER"] = SUPERUSER
        if database_is_embedded() or not shutil.which("psql"):
            os.environ["PATH"] = os.pathsep.join([str(installed_programs()), *os.get_exec_path()])
        super().handle(**options)
