import os
from argparse import ArgumentParser
from contextlib import ExitStack
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand
from django.db import connection

from memplatform.address import Address, add_address_arguments
from memplatform.database import disconnect, migrate, require_reachable_database
from memplatform.datadir import DataDir
from memplatform.embedded.ownership import Ownership
from memplatform.embedded.servers import embedded_servers
from memplatform.errors import StartupError
from memplatform.fingerprint_key import record_key
from memplatform.locks import FileLock
from memplatform.preflight import require_usable_settings
from memplatform.supervisor import command_process, keep_alive, running, wait_until_ready
from memplatform.welcome import Credentials, create_first_tenant, credentials_notice, ready_notice
from tenants.isolation import require_row_security


class Command(BaseCommand):
    help = (
        "Start the database, the broker, the web server, a worker and beat, until Ctrl-C. "
        "Like every command it takes --data-dir DIRECTORY (default: ~/.local/share/memplatform)."
    )
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_address_arguments(parser)
        parser.add_argument("--demo", action="store_true", help="first fill a tenant with invented conversations")

    def handle(self, *, host: str, port: int, demo: bool, **options: Any) -> None:
        require_usable_settings()  # A wrong setting is reported before any server starts.
        data_dir, address = DataDir(settings.MEMPLATFORM_DATA_DIR), Address(host, port)
        ownership = Ownership(data_dir)
        with ExitStack() as stack:
            stack.enter_context(_only_instance(data_dir, address))
            reservation = stack.enter_context(address.reserve())
            if not ownership.claim():
                self._say("Waiting for another memplatform command to finish with this data directory")
                ownership.claim(wait=True)
            stack.callback(ownership.release)

            self._say(f"Starting, with data in {data_dir.path}")
            servers = stack.enter_context(embedded_servers(data_dir))
            with running(command_process("fetch_model", data_dir=data_dir)) as (model_download,):
                credentials = self._prepare_database()
                stack.enter_context(ownership.admitting_guests())
                self._say(f"Preparing the embedding model {settings.MEMPLATFORM_EMBEDDING_MODEL} (fetched once)")
                # If it fails it says why, and search goes on with keywords.
                model_download.wait()
            if demo:
                self._fill_demo(data_dir)

            reservation.close()
            commands = [["serve", "--host", host, "--port", str(port)], ["worker"], ["beat"]]
            children = stack.enter_context(running(*(command_process(*each, data_dir=data_dir) for each in commands)))
            wait_until_ready(address=address, children=[*servers, *children])
            self._say(ready_notice(url=address.url, credentials=credentials))
            keep_alive([*servers, *children])

    def _prepare_database(self) -> Credentials | None:
        require_reachable_database()
        try:
            if not connection.introspection.table_names():
                require_row_security()  # before an unfit role comes to own the tables
                self._say("Creating the tables")
            migrate()
            require_row_security()
            record_key()
            # Printed at once: a start that is interrupted later must not lose them.
            if credentials := create_first_tenant():
                self._say(credentials_notice(credentials))
            return credentials
        finally:
            disconnect()

    def _fill_demo(self, data_dir: DataDir) -> None:
        self._say("Preparing the demo")
        # In a process of its own, so that this one never holds the model. If it fails it says why.
        with running(command_process("demo", data_dir=data_dir)) as (filling,):
            filling.wait()

    def _say(self, text: str) -> None:
        self.stdout.write(f"{text}\n")
        self.stdout.flush()


def _only_instance(data_dir: DataDir, address: Address) -> FileLock:
    lock = FileLock(data_dir.run / "up.lock")
    if not lock.acquire(wait=False):
        raise StartupError(
            f"Already running on {data_dir.path} ({lock.path.read_text()}). Stop it, or choose another --data-dir."
        )
    lock.path.write_text(f"process {os.getpid()}, {address.url}")
    return lock
