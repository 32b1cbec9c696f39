"""Starts and stops the embedded servers that DATABASE_URL and BROKER_URL do not replace."""

import os
import shutil
import stat
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager

from memplatform import environment
from memplatform.datadir import DataDir
from memplatform.embedded.account import hand_over, service_account
from memplatform.embedded.postgres import postgres_answers, postgres_server, provision
from memplatform.embedded.process import Process, end_leftovers
from memplatform.embedded.programs import installed_programs
from memplatform.embedded.valkey import valkey_answers, valkey_server
from memplatform.errors import StartupError

RECOVERY_SECONDS = 600


def database_is_embedded() -> bool:
    return not environment.text("DATABASE_URL")


def broker_is_embedded() -> bool:
    return not environment.text("BROKER_URL")


@contextmanager
def embedded_servers(
    data_dir: DataDir, *, postgres_settings: Mapping[str, str] | None = None
) -> Iterator[list[Process]]:
    """The caller must be the data directory's only owner."""
    end_leftovers(data_dir.run)
    servers: list[Process] = []
    with ExitStack() as stack:
        if database_is_embedded() or broker_is_embedded():
            programs = installed_programs()
            stack.enter_context(_socket_directory(data_dir))
        if broker_is_embedded():
            servers.append(valkey := valkey_server(data_dir=data_dir, programs=programs))
            stack.callback(valkey.stop)
            valkey.start()
            valkey.wait_until(lambda: valkey_answers(data_dir), seconds=30)
        if database_is_embedded():
            postgres = postgres_server(data_dir=data_dir, programs=programs, overrides=postgres_settings or {})
            servers.append(postgres)
            stack.callback(postgres.stop)
            postgres.start()
            postgres.wait_until(lambda: postgres_answers(data_dir), seconds=RECOVERY_SECONDS)
            provision(data_dir)
        yield servers


@contextmanager
def _socket_directory(data_dir: DataDir) -> Iterator[None]:
    """Whoever can enter this directory is trusted by both servers."""
    directory, account = data_dir.sockets, service_account()
    directory.mkdir(mode=0o700, exist_ok=True)
    found = directory.lstat()
    if not stat.S_ISDIR(found.st_mode) or found.st_uid not in (os.geteuid(), account and account.pw_uid):
        raise StartupError(f"{directory} belongs to another user. Remove it and start again.")
    try:
        hand_over(directory)
        yield
    finally:
        shutil.rmtree(directory, ignore_errors=True)
