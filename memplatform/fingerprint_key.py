"""Ties a database to the key of its digests. Under another, no slot, opt-out or fingerprint would match.

The check value is the comment on the table of tenants. It belongs to no tenant, and goes wherever the schema goes.
"""

import hmac

from django.conf import settings
from django.db import connection

from memplatform.errors import StartupError
from tenants.models import Tenant

TABLE = Tenant._meta.db_table
WRONG_KEY = "The database was written with another fingerprint key, so its slots and opt-outs would match nothing."
REMEDY = "Set MEMPLATFORM_FINGERPRINT_KEY to that key, or put back the secrets.json that holds it."


def key_check() -> str:
    """Recognises the key without giving it away."""
    return hmac.new(settings.MEMPLATFORM_FINGERPRINT_KEY.encode(), b"backup", "sha256").hexdigest()


def has_another_key() -> bool:
    return _recorded() not in (None, key_check())


def require_own_key() -> None:
    if has_another_key():
        raise StartupError(f"{WRONG_KEY} {REMEDY}")


def record_key() -> None:
    """The first server to start on a migrated database settles its key."""
    if _recorded() is None:
        with connection.cursor() as cursor:
            cursor.execute(f"COMMENT ON TABLE {TABLE} IS %s", [key_check()])
    require_own_key()


def _recorded() -> str | None:
    with connection.cursor() as cursor:
        cursor.execute("SELECT obj_description(to_regclass(%s), 'pg_class')", [TABLE])
        return cursor.fetchone()[0]
