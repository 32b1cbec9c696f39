"""A backup is a zip: a manifest, and each table's rows in the text format of COPY."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from zipfile import ZipFile

from django.core.management import CommandError
from django.db.migrations.loader import MigrationLoader
from django.db.models import Model

FORMAT = "memplatform-backup/1"
MANIFEST = "manifest.json"

Migration = tuple[str, str]


@dataclass(frozen=True)
class Manifest:
    format: str
    taken_at: str
    key_check: str
    migrations: list[Migration]
    columns: dict[str, list[str]]
    rows: dict[str, int]


def read_manifest(archive: ZipFile) -> Manifest:
    try:
        fields = json.loads(archive.read(MANIFEST))
        if fields["format"] == FORMAT:
            return Manifest(**fields | {"migrations": [tuple(each) for each in fields["migrations"]]})
    except (KeyError, TypeError, ValueError):
        pass
    raise CommandError("This is not a backup that this version of memplatform can read.")


def entry_of(table: str) -> str:
    return f"tables/{table}"


def models_at(migrations: Collection[Migration], *, holder: str) -> list[type[Model]]:
    """The models with a table once these migrations have run, which may be older than the code's."""
    loader = MigrationLoader(None)
    if unknown := set(migrations) - loader.graph.nodes.keys():
        raise CommandError(f"{holder} has the migration {'.'.join(min(unknown))}, from a newer memplatform. Upgrade.")
    models = loader.project_state(list(migrations)).apps.get_models(include_auto_created=True)
    return [model for model in models if model._meta.managed and not model._meta.proxy]


def quoted(names: Collection[str]) -> str:
    return ", ".join('"{}"'.format(name.replace('"', '""')) for name in names)
