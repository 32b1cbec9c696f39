import os

import pytest

from memplatform import environment
from memplatform.cli import take_data_dir
from memplatform.datadir import SECRET_NAMES, DataDir
from memplatform.errors import StartupError
from tests.product import Product


@pytest.mark.parametrize(
    ("given", "kept", "directory"),
    [
        (["up", "--data-dir", "a b", "--port", "1"], ["up", "--port", "1"], "a b"),
        (["--data-dir=a=b", "tenant", "create", "x"], ["tenant", "create", "x"], "a=b"),
        (["dbshell", "--", "--data-dir", "x"], ["dbshell", "--", "--data-dir", "x"], "unchanged"),
    ],
)
def test_every_command_takes_a_data_directory(monkeypatch, given, kept, directory):
    monkeypatch.setenv("MEMPLATFORM_DATA_DIR", "unchanged")
    assert take_data_dir(given) == kept
    assert os.environ["MEMPLATFORM_DATA_DIR"] == directory


@pytest.mark.parametrize("given", [["up", "--data-dir"], ["up", "--data-dir="], ["up", "--data-dir", "--port", "1"]])
def test_a_data_directory_without_a_value_is_refused(given):
    with pytest.raises(StartupError, match="needs a directory"):
        take_data_dir(given)


def test_help_creates_no_file(tmp_path):
    shown = Product(tmp_path / "data", env={"MEMPLATFORM_CACHE_DIR": str(tmp_path / "cache")}).run("up", "--help")
    assert "--port" in shown.stdout
    assert list(tmp_path.iterdir()) == []


def test_a_malformed_number_names_its_variable(monkeypatch):
    monkeypatch.setenv("MEMPLATFORM_WAIT_SECONDS", "soon")
    with pytest.raises(StartupError, match="MEMPLATFORM_WAIT_SECONDS must be a whole number"):
        environment.number("MEMPLATFORM_WAIT_SECONDS", 60)


def test_secrets_are_distinct_private_and_generated_once(tmp_path):
    data_dir = DataDir(tmp_path / "data")
    data_dir.create()
    first = [data_dir.secret(name) for name in SECRET_NAMES]
    data_dir.create()
    assert [data_dir.secret(name) for name in SECRET_NAMES] == first
    assert len(set(first)) == len(SECRET_NAMES)
    assert (data_dir.path / "secrets.json").stat().st_mode & 0o077 == 0
