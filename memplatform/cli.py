"""The `memplatform` command: Django's management commands, with the data directory and servers that they need."""

import os
import sys
import warnings
from contextlib import ExitStack
from importlib.util import find_spec
from pathlib import Path

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line, find_commands

from memplatform import environment
from memplatform.database import database_for_command, disconnect
from memplatform.datadir import SECRET_NAMES, DataDir
from memplatform.embedded.servers import database_is_embedded
from memplatform.errors import StartupError
from memplatform.signals import Interrupted, raise_on_stop_signals

PACKAGES = ("memplatform", "evaluation", "webhooks", "compliance", "memories", "tenants")
# These must see the schema as it is; every other command finds the embedded database migrated.
SCHEMA_COMMANDS = {"backup", "dbshell", "inspectdb", "migrate", "restore", "showmigrations", "sqlmigrate"}
DJANGO_DATA_COMMANDS = {"changepassword", "clearsessions", "createsuperuser", "dumpdata", "loaddata", "shell"}
# These create no data directory and start no server.
OFFLINE_COMMANDS = {"doctor", "fetch_model"}


def main() -> None:
    raise_on_stop_signals()
    arguments = sys.argv[1:]
    try:
        arguments = take_data_dir(arguments)
        _run(arguments)
    except (StartupError, ImproperlyConfigured) as error:
        sys.exit(f"memplatform: {error}")
    except Interrupted as interruption:
        # Being stopped is how `up` is meant to end.
        sys.exit(0 if arguments[:1] == ["up"] else interruption.exit_status)


def take_data_dir(arguments: list[str]) -> list[str]:
    """Move `--data-dir` into the environment, where the settings and child processes find it."""
    kept: list[str] = []
    rest = iter(arguments)
    for argument in rest:
        option, equals, value = argument.partition("=")
        if argument == "--":
            kept += [argument, *rest]
        elif option == "--data-dir":
            value = value if equals else next(rest, "")
            if not value or value.startswith("--"):
                raise StartupError("--data-dir needs a directory.")
            os.environ["MEMPLATFORM_DATA_DIR"] = value
        else:
            kept.append(argument)
    return kept


def _run(arguments: list[str]) -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "memplatform.settings"
    command = arguments[0] if arguments else "help"
    with ExitStack() as stack:
        if _uses_data(command) and not {"-h", "--help"} & set(arguments):
            data_dir = DataDir(environment.data_dir())
            if command == "up" or database_is_embedded() or not all(map(data_dir.secret, SECRET_NAMES)):
                data_dir.create()
            django.setup()
            if command != "up":
                stack.enter_context(database_for_command(data_dir, migrated=command not in SCHEMA_COMMANDS))
            if command not in {"up", *SCHEMA_COMMANDS}:
                _require_own_key()
        else:
            # makemigrations looks at the database if there is one; a pool would wait for it.
            os.environ["MEMPLATFORM_DATABASE_POOL"] = "0"
            warnings.filterwarnings("ignore", "Got an error checking a consistent migration history")
        execute_from_command_line(["memplatform", *arguments])


def _require_own_key() -> None:
    from memplatform.fingerprint_key import require_own_key  # It needs the models, which `django.setup` loads.

    require_own_key()
    disconnect()  # `beat` needs no connection, and `serve` forks.


def _uses_data(command: str) -> bool:
    return command in (SCHEMA_COMMANDS | DJANGO_DATA_COMMANDS | _own_commands()) - OFFLINE_COMMANDS


def _own_commands() -> set[str]:
    """Found without loading the settings, which must wait until the secrets exist."""
    packages = (Path(spec.origin).parent for spec in map(find_spec, PACKAGES) if spec and spec.origin)
    return {name for package in packages for name in find_commands(str(package / "management"))}
