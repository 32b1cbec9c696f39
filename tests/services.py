"""A pytest plugin: a private PostgreSQL and Valkey for this run, started when a test first needs the database."""

import os
import shutil
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest

from memplatform.datadir import DataDir
from memplatform.embedded.postgres import ROLE, connect_as_superuser
from memplatform.embedded.servers import embedded_servers

THROWAWAY = {"fsync": "off", "synchronous_commit": "off", "full_page_writes": "off", "shared_buffers": "64MB"}
DATA_DIR = pytest.StashKey[DataDir]()


@pytest.hookimpl(wrapper=True)
def pytest_load_initial_conftests(early_config):
    """Runs before Django reads its settings, so that tests never touch the developer's own data or servers."""
    for name in list(os.environ):
        product_setting = name.startswith("MEMPLATFORM_") or name in {"DATABASE_URL", "BROKER_URL"}
        if product_setting and name not in {"MEMPLATFORM_CACHE_DIR", "MEMPLATFORM_CONDA_CHANNEL"}:
            del os.environ[name]
    data_dir = early_config.stash[DATA_DIR] = DataDir(Path(tempfile.mkdtemp(prefix="memplatform-tests-")).resolve())
    early_config.add_cleanup(lambda: shutil.rmtree(data_dir.path, ignore_errors=True))
    data_dir.create()
    os.environ["MEMPLATFORM_DATA_DIR"] = str(data_dir.path)
    return (yield)


@pytest.hookimpl(tryfirst=True)
def pytest_fixture_setup(fixturedef, request):
    if fixturedef.argname == "django_db_setup":
        data_dir = request.config.stash[DATA_DIR]
        stack = ExitStack()
        request.config.add_cleanup(stack.close)
        stack.enter_context(embedded_servers(data_dir, postgres_settings=THROWAWAY))
        with connect_as_superuser(data_dir) as server:
            server.execute(f"ALTER ROLE {ROLE} CREATEDB")
