"""Two web servers, two workers and a beat, which share only PostgreSQL behind PgBouncer, a broker and the ledger."""

import io
import json
import os
import re
import secrets
import shutil
import subprocess
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import quote

import pytest
from django.db import OperationalError, connection

from compliance import ledger
from memplatform.datadir import SECRET_NAMES, DataDir
from memplatform.embedded.account import hand_over, service_account
from memplatform.embedded.postgres import SUPERUSER, postgres_answers, postgres_server
from memplatform.embedded.process import Process
from memplatform.embedded.programs import installed_programs
from memplatform.embedded.valkey import valkey_answers, valkey_server
from tenants import timeouts
from tests.product import COMMAND, PATIENCE_SECONDS, Product
from tests.services import THROWAWAY

PGBOUNCER = shutil.which("pgbouncer", path=os.pathsep.join([*os.get_exec_path(), "/usr/sbin"]))
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not PGBOUNCER and not os.environ.get("CI"), reason="PgBouncer is not installed"),
]

INIT_SCRIPT = Path(__file__).parents[2] / "deploy" / "init-database.sql"
CITIES = {"north": "Oslo", "south": "Lisbon"}
USERS = ["ada", "bo", "cy"]
POOLER_PORT = 6432


def start(stack, process):
    stack.callback(process.stop)
    process.start()
    return process


def start_engines(stack, home):
    """The server's time zone is not Django's, which Django mends with a setting for the session."""
    programs = installed_programs()
    home.create()
    home.sockets.mkdir()
    stack.callback(shutil.rmtree, home.sockets)
    hand_over(home.sockets)
    postgres = postgres_server(data_dir=home, programs=programs, overrides=THROWAWAY | {"timezone": "Asia/Shanghai"})
    start(stack, postgres).wait_until(lambda: postgres_answers(home), seconds=60)
    start(stack, valkey_server(data_dir=home, programs=programs)).wait_until(lambda: valkey_answers(home), seconds=60)
    psql = [programs / "psql", "-h", home.sockets, "-p", "5432", "-U", SUPERUSER, "-f", INIT_SCRIPT]
    subprocess.run(psql, env={"DATABASE_PASSWORD": "it's unused"}, check=True)


def start_pooler(stack, home):
    """Returns whether it is new enough to track prepared statements."""
    version = re.search(r"(\d+)\.(\d+)", subprocess.check_output([PGBOUNCER, "--version"], text=True))
    tracks = tuple(map(int, version.groups())) >= (1, 22)
    (home.sockets / "users.txt").write_text('"memplatform" ""\n')
    (home.sockets / "pgbouncer.ini").write_text(
        f"[databases]\nmemplatform = host={home.sockets} port=5432\n"
        f"[pgbouncer]\nunix_socket_dir = {home.sockets}\nlisten_port = {POOLER_PORT}\n"
        "auth_type = trust\nauth_file = users.txt\npool_mode = transaction\n"
        # Few connections, taken in turn, so that a client seldom gets the same one twice.
        "default_pool_size = 3\nserver_round_robin = 1\nmax_client_conn = 500\n"
        + ("max_prepared_statements = 200\n" if tracks else "")
    )
    hand_over(home.sockets)
    for name in ("users.txt", "pgbouncer.ini"):
        (home.sockets / name).chmod(0o644)
    pooler = Process(
        name="pgbouncer",
        command=[PGBOUNCER, "pgbouncer.ini"],
        cwd=home.sockets,
        account=service_account(),
        log=home.logs / "pgbouncer.log",
    )
    start(stack, pooler).wait_until((home.sockets / f".s.PGSQL.{POOLER_PORT}").exists, seconds=60)
    return tracks


@pytest.fixture(scope="module")
def servers(tmp_path_factory):
    root = tmp_path_factory.mktemp("scale-out")
    home = DataDir(root / "engines")
    with ExitStack() as stack:
        start_engines(stack, home)
        env = {name: secrets.token_urlsafe(48) for name in SECRET_NAMES} | {
            "MEMPLATFORM_DATABASE_UNPREPARED": str(not start_pooler(stack, home)),
            "DATABASE_URL": f"postgres://memplatform@{quote(str(home.sockets), safe='')}:{POOLER_PORT}/memplatform",
            "BROKER_URL": f"redis+socket://{home.broker_socket}",
            "MEMPLATFORM_ERASURE_LEDGER": str(root / "erasures.jsonl"),
        }
        web = [Product(root / f"host-web-{number}", env=env) for number in (1, 2)]
        migrated = web[0].run("migrate")
        assert migrated.returncode == 0, migrated.stderr
        parts = {server.data_dir.name: ["serve", "--port", str(server.port)] for server in web}
        parts |= {"host-worker-1": ["worker"], "host-worker-2": ["worker"], "host-beat": ["beat"]}
        running = []
        for name, arguments in parts.items():
            command = [*COMMAND, "--data-dir", root / name, *arguments]
            process = Process(name=name, command=command, env=os.environ | env, log=home.logs / f"{name}.log")
            running.append(start(stack, process))
        for process, server in zip(running, web, strict=False):
            process.wait_until(server.is_ready, seconds=PATIENCE_SECONDS)
        yield web
        assert [process.name for process in running if process.exit_status is not None] == []
        assert not [process.log.read_text() for process in running if "Traceback" in process.log.read_text()]


def post(client, path, **body):
    reply = client.post(f"/api/v1/{path}/", json=body)
    assert reply.is_success, reply.text
    return reply.json()


def cities_in(text):
    return {city for city in CITIES.values() if city in text}


def recalled(client, user):
    return cities_in(json.dumps(post(client, "search", user_id=user, query="Where do I live?")["results"]))


def exported(*, asking, fetching, user):
    export = post(asking, "exports", user_id=user, wait=True)
    download = fetching.get(f"/api/v1/exports/{export['id']}/download/").raise_for_status()
    return cities_in(zipfile.ZipFile(io.BytesIO(download.content)).read("data/memories.jsonl").decode())


def test_what_one_server_is_told_the_other_recalls_exports_and_erases_for_that_tenant_alone(servers):
    keys = {tenant: servers[0].create_tenant(tenant) for tenant in CITIES}

    def converse(tenant, user):
        said = [{"role": "user", "content": f"I live in {CITIES[tenant]}."}]
        with servers[0].client(keys[tenant]) as first, servers[1].client(keys[tenant]) as second:
            job = post(first, "messages", user_id=user, session_id="chat", messages=said, wait=True)
            assert job["status"] == "completed"
            for client in (second, first) * 4:
                assert recalled(client, user) == {CITIES[tenant]}
            assert exported(asking=second, fetching=first, user=user) == {CITIES[tenant]}

    with ThreadPoolExecutor(6) as pool:
        for conversation in [pool.submit(converse, tenant, user) for tenant in CITIES for user in USERS]:
            conversation.result()

    with servers[1].client(keys["north"]) as north:
        erasure = post(north, "erasures", user_id="ada", wait=True)
    assert erasure["status"] == "completed"
    for server in servers:
        with server.client(keys["north"]) as north, server.client(keys["south"]) as south:
            assert (recalled(north, "ada"), recalled(north, "bo")) == (set(), {"Oslo"})
            assert recalled(south, "ada") == {"Lisbon"}
    root = servers[0].data_dir.parent
    assert [entry.id for entry in ledger.entries(root / "erasures.jsonl")] == [erasure["id"]]
    assert not list(root.glob("host-*")), "a process wrote to its data directory"


def test_the_doctor_finds_the_pooler_and_knows_whether_it_tracks_prepared_statements(servers):
    env = servers[0].env
    tracks = env["MEMPLATFORM_DATABASE_UNPREPARED"] == "False"
    ran = Product(servers[0].data_dir, env=env | {"MEMPLATFORM_DATABASE_UNPREPARED": "false"}).run("doctor")
    assert ran.returncode == 0, ran.stdout
    assert re.search(rf"^{'ok' if tracks else 'warning'} +pooler", ran.stdout, re.MULTILINE), ran.stdout


def test_a_slow_statement_outside_a_tenants_scope_is_cancelled_through_the_pooler(db, tmp_path, monkeypatch):
    home = DataDir(tmp_path / "engines")
    with ExitStack() as stack:
        start_engines(stack, home)
        start_pooler(stack, home)
        pooled = connection.copy()
        pooled.settings_dict.update(NAME="memplatform", HOST=str(home.sockets), PORT=POOLER_PORT, OPTIONS={})
        stack.callback(pooled.close)
        monkeypatch.setattr(timeouts, "_timeouts", timeouts.Timeouts(statement="200"))

        with pooled.cursor() as cursor:
            with pytest.raises(OperationalError, match="canceling statement"):
                cursor.execute("SELECT pg_sleep(60)")
            cursor.execute("SHOW statement_timeout")
            assert cursor.fetchone() == ("0",)
