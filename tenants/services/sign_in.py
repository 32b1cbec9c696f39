"""Throttles guesses at passwords. The counts are in the database, so they hold across processes."""

from dataclasses import dataclass
from datetime import timedelta

from django.db import connection
from django.db.models import F
from django.utils import timezone
from django.utils.crypto import salted_hmac

from tenants.models import SignInCount

WINDOW = timedelta(minutes=5)
PER_NAME_AND_PLACE = 5
PER_ADDRESS = 50
PER_NAME = 25

_COUNT = f"""
    INSERT INTO {SignInCount._meta.db_table} AS counted (digest, attempts, expires_at) VALUES (%s, 1, %s)
    ON CONFLICT (digest) DO UPDATE SET attempts = counted.attempts + 1 RETURNING attempts"""


@dataclass(frozen=True, kw_only=True)
class Attempt:
    username: str
    address: str
    known_browser: bool
    """It has signed in under this name before. Strangers cannot use up its tries."""


def name_digest(username: str) -> str:
    return _digest("name", username)


def admit(attempt: Attempt) -> bool:
    """Count it before the password is checked, so that parallel guesses count too. A refusal prolongs nothing."""
    now = timezone.now()
    SignInCount.objects.filter(expires_at__lte=now).delete()
    with connection.cursor() as cursor:
        for digest, limit in _limits(attempt):
            cursor.execute(_COUNT, [digest, now + WINDOW])
            if cursor.fetchone()[0] > limit:
                return False
    return True


def forgive(attempt: Attempt) -> None:
    """The password was right. The wider counts keep others' failures."""
    own, *wider = (digest for digest, _ in _limits(attempt))
    SignInCount.objects.filter(digest=own).delete()
    SignInCount.objects.filter(digest__in=wider).update(attempts=F("attempts") - 1)


def _limits(attempt: Attempt) -> list[tuple[str, int]]:
    """The narrowest first, so that one address alone never uses up a name's tries."""
    if attempt.known_browser:
        return [(_digest("known", attempt.username), PER_NAME_AND_PLACE)]
    return [
        (_digest("name at address", attempt.username, attempt.address), PER_NAME_AND_PLACE),
        (_digest("address", attempt.address), PER_ADDRESS),
        (name_digest(attempt.username), PER_NAME),
    ]


def _digest(*parts: str) -> str:
    # Keyed, because people type their password into the wrong box.
    return salted_hmac("sign-in", "\0".join(parts), algorithm="sha256").hexdigest()
