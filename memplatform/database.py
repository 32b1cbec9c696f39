"""Makes the database available to a command."""

from collections.abc import Iterator
from contextlib import contextmanager

import psycopg
from django.core.management import call_command
from django.db import DatabaseError, connection

from memplatform.datadir import DataDir
from memplatform.embedded.ownership import Ownership
from memplatform.embedded.servers import database_is_embedded, embedded_servers
from memplatform.errors import StartupError


@contextmanager
def database_for_command(data_dir: DataDir, *, migrated: bool) -> Iterator[None]:
    """Use the servers that run already, or start the embedded ones for the length of the block."""
    if not database_is_embedded():
        require_reachable_database()
        yield
        return
    ownership = Ownership(data_dir)
    with ownership.own_or_join() as owner:
        if not owner:
            yield
            return
        with embedded_servers(data_dir):
            try:
                if migrated:
                    migrate()
                with ownership.admitting_guests():
                    yield
            finally:
                disconnect()
                ownership.wait_for_guests()


def require_reachable_database() -> None:
    # Past the pool, which would wait and then hide the cause.
    try:
        psycopg.connect(**connection.get_connection_params()).close()
    except psycopg.Error as error:
        raise StartupError(f"Cannot connect to the database. Check DATABASE_URL.\n{error}") from error


def migrate() -> None:
    try:
        call_command("migrate", interactive=False, verbosity=0, skip_checks=True)
    except DatabaseError as error:
        raise StartupError(f"Could not migrate the database: {error}") from error


def disconnect() -> None:
    """Close the pool too, whose threads would survive neither a fork nor the server's stop."""
    connection.close()
    connection.close_pool()  # type: ignore[attr-defined]
