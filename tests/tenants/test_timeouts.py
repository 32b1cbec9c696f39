import pytest
from django.db import DataError, connection
from django.test import Client
from psycopg_pool import PoolTimeout

from tenants import timeouts
from tenants.scope import tenant_scope
from tests.operators import new_operator, signed_in
from tests.support import at_once

NAMES = ("statement_timeout", "lock_timeout", "idle_in_transaction_session_timeout")


@pytest.fixture(autouse=True)
def restored(monkeypatch):
    monkeypatch.setattr(timeouts, "_timeouts", timeouts.Timeouts())


def run(sql):
    with connection.cursor() as cursor:
        cursor.execute(sql)
        return cursor.fetchone()[0]


def assert_turned_away(reply):
    assert (reply.status_code, reply["Content-Type"]) == (503, "application/problem+json")
    assert (reply.json()["code"], reply["Retry-After"]) == ("unavailable", "2")


def test_time_outs_hold_for_one_transaction_and_a_command_has_none(tenant):
    with tenant_scope(tenant.id):
        assert [run(f"SHOW {name}") for name in NAMES] == ["0"] * 3

    timeouts.limit_statements(seconds=30)

    with tenant_scope(tenant.id):
        assert [run(f"SHOW {name}") for name in NAMES] == ["30s", "15s", "2min"]
    assert [run(f"SHOW {name}") for name in NAMES] == ["0"] * 3


@pytest.mark.parametrize("sql", ["SELECT pg_sleep(60)", "SELECT pg_terminate_backend(pg_backend_pid())"])
def test_a_slow_statement_or_a_lost_connection_is_a_503(api, monkeypatch, sql):
    with monkeypatch.context() as patch:
        patch.setattr("memories.api.keys.visible_keys", lambda actor: run(sql))
        patch.setattr(timeouts, "_timeouts", timeouts.Timeouts(statement="200"))

        assert_turned_away(at_once([lambda: api.request("GET", "keys/")])[0])

    api.get("keys/")


def test_a_write_that_cannot_get_its_lock_is_a_503_and_writes_nothing(api, monkeypatch):
    api.remember("Likes tea.")
    monkeypatch.setattr(timeouts, "_timeouts", timeouts.Timeouts(lock="50"))

    with tenant_scope(api.tenant.id):
        run("SELECT id FROM tenants_enduser FOR UPDATE")
        body = {"user_id": "u1", "content": "Likes jazz."}
        assert_turned_away(at_once([lambda: api.request("POST", "memories/", body)])[0])

    assert api.known() == ["Likes tea."]


def test_an_exhausted_pool_is_a_503(api):
    def exhausted(*args):
        raise PoolTimeout

    def ask():
        connection.get_new_connection = exhausted  # This thread's alone.
        return api.request("GET", "keys/")

    assert_turned_away(at_once([ask])[0])


def test_a_faulty_statement_is_not_passed_off_as_load(api, monkeypatch):
    monkeypatch.setattr("memories.api.keys.visible_keys", lambda actor: run("SELECT 1 / 0"))

    with pytest.raises(DataError):
        api.request("GET", "keys/")


def test_a_slow_look_up_of_a_key_is_a_503(api, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("tenants.services.keys._LIVE_KEY", "SELECT %s::text, %s::timestamptz, pg_sleep(60)")
        patch.setattr(timeouts, "_timeouts", timeouts.Timeouts(statement="200"))

        assert_turned_away(api.request("GET", "keys/"))

    api.get("keys/")


@pytest.mark.parametrize(
    ("step", "sql"),
    [
        ("tenants.admin.site.recent_actions", "SELECT pg_sleep(60)"),
        ("tenants.admin.access.memberships_of", "SELECT pg_terminate_backend(pg_backend_pid())"),
    ],
)
def test_the_admin_says_when_the_database_is_slow_or_gone(tenant, monkeypatch, step, sql):
    client = signed_in(new_operator(tenant))
    client.raise_request_exception = False
    monkeypatch.setattr(step, lambda *_: run(sql))
    monkeypatch.setattr(timeouts, "_timeouts", timeouts.Timeouts(statement="1000"))

    [reply] = at_once([lambda: client.get("/admin/", headers={"Accept-Language": "zh-hans"})])

    assert (reply.status_code, reply["Retry-After"]) == (503, "2")
    assert "数据库繁忙" in reply.text


def test_a_sign_in_that_hangs_is_a_503_and_one_that_is_faulty_a_500(db, monkeypatch):
    def sign_in(sql):
        monkeypatch.setattr("tenants.services.sign_in._limits", lambda attempt: run(sql))
        return Client(raise_request_exception=False).post("/admin/login/", {"username": "a", "password": "b"})

    assert sign_in("SELECT 1 / 0").status_code == 500
    monkeypatch.setattr(timeouts, "_timeouts", timeouts.Timeouts(statement="200"))
    assert sign_in("SELECT pg_sleep(60)").status_code == 503
