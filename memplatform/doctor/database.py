"""Checks of PostgreSQL. All but `check_connection` take it that the database answers."""

from typing import Any
from uuid import uuid4

from django.conf import settings
from django.db import Error, connection, transaction

from memplatform.doctor.findings import Finding, Status
from memplatform.embedded.servers import database_is_embedded
from memplatform.fingerprint_key import REMEDY, WRONG_KEY, has_another_key
from memplatform.preflight import pending_migrations
from tenants.isolation import unprotected_tables

OLDEST_PGVECTOR = (0, 7)  # for halfvec
MIGRATE = "Run `memplatform migrate`."


def check_connection() -> Finding:
    try:
        (version,) = _row("SHOW server_version")
    except Error as error:
        if database_is_embedded():
            remedy = "Run `memplatform up` on this data directory, or set DATABASE_URL."
            return Finding(Status.FAILED, "The embedded PostgreSQL does not answer.", remedy)
        return Finding(Status.FAILED, str(error), "Start PostgreSQL, or correct DATABASE_URL.")
    return Finding(Status.OK, f"PostgreSQL {version} answers.")


def check_role() -> Finding:
    role, bypasses, creates = _row(
        """SELECT quote_ident(rolname), rolsuper OR rolbypassrls, has_schema_privilege('public', 'CREATE')
        FROM pg_roles WHERE rolname = current_user"""
    )
    if bypasses:
        remedy = "Put a role that is neither SUPERUSER nor BYPASSRLS in DATABASE_URL, and make it the database's owner."
        return Finding(Status.FAILED, f"{role} bypasses row-level security.", remedy)
    if not creates:
        remedy = f"As a superuser, in this database: GRANT CREATE ON SCHEMA public TO {role};"
        return Finding(Status.FAILED, f"{role} may not create tables, so it cannot migrate.", remedy)
    return Finding(Status.OK, f"Row-level security binds {role}.")


def check_extension() -> Finding:
    found = _row("SELECT installed_version FROM pg_available_extensions WHERE name = 'vector'")
    create = "As a superuser, in this database: CREATE EXTENSION vector;"
    if not found:
        return Finding(Status.FAILED, "The server has no pgvector.", f"Install pgvector on the server. {create}")
    if not (version := found[0]):
        return Finding(Status.FAILED, "pgvector is not enabled in this database.", create)
    if tuple(map(int, version.split(".")[:2])) < OLDEST_PGVECTOR:
        remedy = "Install pgvector 0.7 or later. As a superuser, in this database: ALTER EXTENSION vector UPDATE;"
        return Finding(Status.FAILED, f"pgvector {version} is too old.", remedy)
    return Finding(Status.OK, f"pgvector {version} is enabled.")


def check_migrations() -> Finding:
    if pending := pending_migrations():
        return Finding(Status.FAILED, f"Not applied: {len(pending)}, starting with {pending[0]}.", MIGRATE)
    if tables := unprotected_tables():
        return Finding(Status.FAILED, f"Row-level security is off for {', '.join(tables)}.", MIGRATE)
    return Finding(Status.OK, "All are applied, and row-level security is forced.")


def check_key() -> Finding:
    if settings.MEMPLATFORM_MISSING_SECRETS:
        return Finding(Status.SKIPPED, "It needs the secrets.")
    if has_another_key():
        return Finding(Status.FAILED, WRONG_KEY, REMEDY)
    return Finding(Status.OK, "The database knows no other fingerprint key.")


def check_pooler() -> Finding:
    # A pooler makes up the process id that it announces.
    if _row("SELECT pg_backend_pid()") == (connection.connection.info.backend_pid,):
        return Finding(Status.SKIPPED, "The connection is direct.")
    if connection.settings_dict["OPTIONS"]["prepare_threshold"] is None:
        return Finding(Status.OK, "There is one, and no statement is prepared.")
    if _pooler_tracks_statements():
        return Finding(Status.OK, "There is one, and it tracks prepared statements.")
    return Finding(
        Status.WARNING,
        "It does not seem to track prepared statements. In transaction mode, requests will fail.",
        "Use PgBouncer 1.22 or later with max_prepared_statements = 200, or set MEMPLATFORM_DATABASE_UNPREPARED=1.",
    )


def _pooler_tracks_statements() -> bool:
    """One that does gives each statement a name of its own on the server."""
    name = f"doctor_{uuid4().hex}"
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SELECT 1")  # The transaction begins, and holds one of the server's connections.
        connection.connection.pgconn.prepare(name.encode(), b"SELECT 1")
        if passed_through := _row("SELECT 1 FROM pg_prepared_statements WHERE name = %s", name):
            cursor.execute(f"DEALLOCATE {name}")
    return not passed_through


def _row(sql: str, *values: str) -> tuple[Any, ...]:
    with connection.cursor() as cursor:
        cursor.execute(sql, values)
        return cursor.fetchone() or ()
