"""The embedded PostgreSQL. It has no TCP port: only a socket in a private directory."""

import shutil
import signal
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import psutil
import psycopg

from memplatform.datadir import DataDir
from memplatform.embedded.account import hand_over, service_account
from memplatform.embedded.process import Process, wait_for_exit
from memplatform.embedded.programs import POSTGRES_MAJOR
from memplatform.errors import StartupError

SUPERUSER = "postgres"
ROLE = DATABASE = "memplatform"
PORT = 5432  # only names the socket

SETTINGS = {
    "listen_addresses": "",
    "port": str(PORT),
    "max_connections": "250",
    "shared_buffers": "128MB",
    "work_mem": "16MB",
    "random_page_cost": "1.1",
    "jit": "off",
    "timezone": "UTC",
    "log_timezone": "UTC",
    "log_checkpoints": "off",
    # Statements, errors and their details quote users' content. "log" ranks above "error" here.
    "log_min_messages": "log",
    "log_min_error_statement": "panic",
    "log_error_verbosity": "terse",
}
ENVIRONMENT = {"PATH": "/usr/bin:/bin", "LC_ALL": "C", "TZ": "UTC"}


def postgres_server(*, data_dir: DataDir, programs: Path, overrides: Mapping[str, str]) -> Process:
    """The server, not yet started, on a cluster that is created if need be."""
    version_file = data_dir.cluster / "PG_VERSION"
    if not version_file.exists():
        _create_cluster(data_dir=data_dir, programs=programs, durable=overrides.get("fsync") != "off")
    if (version := version_file.read_text().strip()) != POSTGRES_MAJOR:
        raise StartupError(f"{data_dir.cluster} belongs to PostgreSQL {version}; this release runs {POSTGRES_MAJOR}.")
    hand_over(data_dir.cluster)
    settings = {**SETTINGS, "unix_socket_directories": str(data_dir.sockets), **overrides}
    options = [f"--{name}={value}" for name, value in settings.items()]
    return Process(
        name="postgres",
        command=[programs / "postgres", "-D", _seen_from_inside(data_dir.cluster), *options],
        cwd=data_dir.cluster,
        env=ENVIRONMENT,
        account=service_account(),
        log=data_dir.logs / "postgres.log",
        records=data_dir.run,
        stop_signal=signal.SIGINT,  # fast shutdown
        orphan_signal=signal.SIGINT,
        grace_seconds=60,
        before_start=lambda: _clear_stale_locks(data_dir),
    )


def connect_as_superuser(data_dir: DataDir, *, database: str = "postgres") -> psycopg.Connection:
    return psycopg.connect(host=str(data_dir.sockets), port=PORT, user=SUPERUSER, dbname=database, autocommit=True)


def postgres_answers(data_dir: DataDir) -> bool:
    try:
        connect_as_superuser(data_dir).close()
    except psycopg.OperationalError:
        return False
    return True


def provision(data_dir: DataDir) -> None:
    """Create a role that row-level security binds, and its database. Safe to repeat after an interruption."""
    with connect_as_superuser(data_dir) as server:
        if server.execute("SELECT FROM pg_database WHERE datname = %s", [DATABASE]).rowcount:
            return
        if not server.execute("SELECT FROM pg_roles WHERE rolname = %s", [ROLE]).rowcount:
            server.execute(f"CREATE ROLE {ROLE} LOGIN NOSUPERUSER NOBYPASSRLS")
        # Only a superuser may create the extension; every new database inherits it from the template.
        with connect_as_superuser(data_dir, database="template1") as template:
            template.execute("CREATE EXTENSION IF NOT EXISTS vector")
        server.execute(f"CREATE DATABASE {DATABASE} OWNER {ROLE}")


def _create_cluster(*, data_dir: DataDir, programs: Path, durable: bool) -> None:
    if data_dir.cluster.exists() and any(data_dir.cluster.iterdir()):
        raise StartupError(f"{data_dir.cluster} is not a PostgreSQL cluster. Choose another --data-dir.")
    # Built aside and renamed, so that a cluster is either whole or absent.
    draft = data_dir.run / "new-cluster"
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir()
    hand_over(draft)
    options = ["--auth-local=trust", "--auth-host=reject", "--encoding=UTF8", "--locale=C"]
    options += ["--locale-provider=builtin", "--builtin-locale=C.UTF-8", *([] if durable else ["--no-sync"])]
    initdb = Process(
        name="initdb",
        command=[programs / "initdb", "-D", _seen_from_inside(draft), "-U", SUPERUSER, *options],
        cwd=draft,
        env=ENVIRONMENT,
        account=service_account(),
        log=data_dir.logs / "postgres.log",
        records=data_dir.run,
    )
    if initdb.run() != 0:
        raise initdb.failure()
    draft.rename(data_dir.cluster)


def _seen_from_inside(cluster: Path) -> Path:
    """The cluster's path for a process that starts in it.

    The service account may be barred from the directories above. Root enters the cluster before it gives up its
    rights, and this link leads there without passing through them.
    """
    link = Path("/proc/self/cwd")
    return link if service_account() and link.is_symlink() else cluster


def _clear_stale_locks(data_dir: DataDir) -> None:
    """After a crash the lock files may name a zombie or a stranger, and PostgreSQL would refuse to start."""
    pid_file = data_dir.cluster / "postmaster.pid"
    if not pid_file.exists():
        return
    survivors = [process for process in psutil.process_iter() if _works_in(process, data_dir.cluster)]
    if wait_for_exit(survivors, seconds=10):
        pid_file.unlink(missing_ok=True)
        (data_dir.sockets / f".s.PGSQL.{PORT}.lock").unlink(missing_ok=True)


def _works_in(process: psutil.Process, cluster: Path) -> bool:
    with suppress(psutil.Error):
        return process.name().startswith("postgres") and Path(process.cwd()) == cluster
    return False
