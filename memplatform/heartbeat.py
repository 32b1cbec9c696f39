"""A key in the broker that lives for as long as some worker does."""

import threading
import time
from contextlib import suppress

import redis

from tenants.broker import broker

KEY = "memplatform:worker-heartbeat"
INTERVAL_SECONDS = 1
LIFETIME_SECONDS = 5


def start_heartbeat() -> None:
    threading.Thread(target=_beat, name="heartbeat", daemon=True).start()


def worker_is_alive() -> bool:
    try:
        return bool(broker().exists(KEY))
    except redis.RedisError:
        return False


def _beat() -> None:
    while True:
        # Celery itself reports a lost broker.
        with suppress(redis.RedisError):
            broker().set(KEY, 1, ex=LIFETIME_SECONDS)
        time.sleep(INTERVAL_SECONDS)
