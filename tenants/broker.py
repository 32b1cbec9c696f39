"""The broker's Valkey or Redis, for the few keys that every process must see."""

from functools import cache

import redis
from django.conf import settings
from redis.backoff import NoBackoff
from redis.retry import Retry


def broker(*, seconds: float = 1) -> redis.Redis:
    """A client that tries each command once, and waits no longer than this."""
    return _client(settings.CELERY_BROKER_URL, seconds)


@cache
def _client(celery_url: str, seconds: float) -> redis.Redis:
    url = celery_url.replace("redis+socket://", "unix://").replace("virtual_host=", "db=")
    return redis.Redis.from_url(
        url, socket_timeout=seconds, socket_connect_timeout=seconds, retry=Retry(NoBackoff(), 0)
    )
