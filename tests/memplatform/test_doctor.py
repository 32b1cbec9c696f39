import json
import time
from io import StringIO
from urllib.parse import quote

import pytest
from django.core.management import call_command
from django.db import connection, transaction

from memplatform import heartbeat
from memplatform.doctor import database, examination, services
from memplatform.doctor.findings import Finding, Status
from memplatform.errors import StartupError
from memplatform.fingerprint_key import record_key
from memplatform.observability import backlogs
from tests.product import Product
from tests.stubs.chat import Answer, ChatServer

PASSWORD = "hunter2-of-the-database"


def statuses(output):
    return {line.split()[1]: line.split()[0] for line in output.splitlines() if not line.startswith(" ")}


def failures(output):
    return {check for check, status in statuses(output).items() if status == "FAILED"}


@pytest.fixture
def undone(db):
    with transaction.atomic(), connection.cursor() as cursor:
        yield cursor
        transaction.set_rollback(True)


def test_a_sound_deployment_fails_only_until_a_worker_is_heard_from(db, monkeypatch):
    monkeypatch.setattr(heartbeat, "KEY", "memplatform:doctor-test")
    with pytest.raises(SystemExit, match="1"):
        call_command("doctor", stdout=(output := StringIO()))
    assert failures(output.getvalue()) == {"worker"}
    assert "memplatform worker" in output.getvalue()

    heartbeat.broker().set(heartbeat.KEY, 1, ex=60)
    call_command("doctor", stdout=(output := StringIO()))
    unsure = {check for check, status in statuses(output.getvalue()).items() if status != "ok"}
    assert unsure - {"beat"} == {"pooler", "LLM"}


def test_beat_is_missed_once_its_sweeps_stop(db, monkeypatch):
    monkeypatch.setattr(backlogs, "REVIEW_COUNTS", "memplatform:doctor-test:counts")
    found = [services.check_beat().status]
    for age in (0, services.BEAT_SILENCE_SECONDS):
        heartbeat.broker().set(backlogs.REVIEW_COUNTS, json.dumps({"at": time.time() - age}), ex=600)
        found.append(services.check_beat().status)
    assert found == [Status.WARNING, Status.OK, Status.WARNING]


def test_a_database_keeps_to_the_fingerprint_key_of_its_first_server(undone, settings):
    record_key()
    record_key()
    assert database.check_key().status is Status.OK

    settings.MEMPLATFORM_FINGERPRINT_KEY = "another"

    assert database.check_key().status is Status.FAILED
    with pytest.raises(StartupError, match="another fingerprint key"):
        record_key()


def test_every_fault_is_reported_in_one_run_with_its_remedy(db, tmp_path):
    host = quote(connection.settings_dict["HOST"], safe="")
    with ChatServer(Answer(status=401)) as llm:
        env = llm.settings | {
            "DATABASE_URL": f"postgres://postgres:{PASSWORD}@{host}/postgres",
            "BROKER_URL": f"redis+socket://{tmp_path}/absent.sock",
            "MEMPLATFORM_CACHE_DIR": str(tmp_path / "cache"),
            "MEMPLATFORM_LLM_API_KEY": PASSWORD,
        }
        ran = Product(tmp_path / "data", env=env).run("doctor")
    expected = {"settings", "role", "extension", "migrations", "broker", "model", "LLM"}
    assert (ran.returncode, ran.stderr, failures(ran.stdout)) == (1, "", expected)
    assert ran.stdout.count("To mend:") == len(expected) + 1
    assert (statuses(ran.stdout)["ledger"], statuses(ran.stdout)["worker"]) == ("warning", "skipped")
    assert statuses(ran.stdout)["beat"] == "skipped"
    for words in ("BYPASSRLS", "CREATE EXTENSION vector", "memplatform migrate", "fetch_model", "HTTP 401"):
        assert words in ran.stdout
    assert PASSWORD not in ran.stdout
    assert not list(tmp_path.iterdir())


def test_embedded_servers_that_are_down_are_not_started(tmp_path):
    ran = Product(tmp_path / "data", env={"MEMPLATFORM_CACHE_DIR": str(tmp_path / "cache")}).run("doctor")
    assert (ran.returncode, ran.stderr) == (1, "")
    assert (statuses(ran.stdout)["database"], statuses(ran.stdout)["role"]) == ("FAILED", "skipped")
    assert "Run `memplatform up`" in ran.stdout
    assert not list(tmp_path.iterdir())


def test_a_malformed_database_url_is_named_but_not_quoted(tmp_path):
    ran = Product(tmp_path / "data", env={"DATABASE_URL": f"postgres://role:{PASSWORD}/#@/name"}).run("doctor")
    assert ran.returncode == 1
    assert ran.stderr.startswith("memplatform: DATABASE_URL must look like")
    assert PASSWORD not in ran.stdout + ran.stderr


def test_a_table_without_row_security_is_named(undone):
    undone.execute("ALTER TABLE memories_message NO FORCE ROW LEVEL SECURITY")
    found = database.check_migrations()
    assert (found.status, found.detail) == (Status.FAILED, "Row-level security is off for memories_message.")


def test_a_missing_migration_is_named(undone):
    undone.execute("DELETE FROM django_migrations WHERE app = 'webhooks'")
    found = database.check_migrations()
    assert found.status is Status.FAILED
    assert "webhooks.0001" in found.detail


def test_a_ledger_that_cannot_be_written_fails(settings, tmp_path):
    (tmp_path / "file").touch()
    settings.MEMPLATFORM_ERASURE_LEDGER = str(tmp_path / "file" / "erasures.jsonl")
    assert services.check_ledger().status is Status.FAILED


@pytest.mark.parametrize(("reply", "status"), [({"ok": True}, Status.OK), ("Hello!", Status.FAILED)])
def test_the_llm_must_answer_in_json(settings, reply, status):
    with ChatServer(reply) as llm:
        settings.MEMPLATFORM_LLM_URL, settings.MEMPLATFORM_LLM_MODEL = llm.url, llm.model
        assert services.check_llm().status is status


def test_a_check_that_breaks_is_a_finding_and_the_next_still_runs(monkeypatch):
    checks = [examination.Check("first", lambda: 1 / 0), examination.Check("second", lambda: Finding(Status.OK, ""))]
    monkeypatch.setattr(examination, "CHECKS", checks)
    assert [finding.status for _, finding in examination.examine()] == [Status.FAILED, Status.OK]


@pytest.mark.parametrize(
    ("variable", "value", "quoted"),
    [
        ("BROKER_URL", "redis://:open%20sesame@valkey/0", "open sesame"),
        ("BROKER_URL", "redis://:opensesame/now@valkey/0", "opensesame"),
        ("DATABASE_URL", "postgres://db/name?password=opensesame&sslmode=require", "opensesame"),
        ("MEMPLATFORM_EMBEDDING_API_KEY", "sk-opensesame", "sk-opensesame"),
    ],
)
def test_a_secret_that_an_error_quotes_is_not_printed(monkeypatch, variable, value, quoted):
    monkeypatch.setenv(variable, value)
    assert Finding(Status.FAILED, f"Could not use '{quoted}'.").describe("broker").endswith("Could not use '***'.")
