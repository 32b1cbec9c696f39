"""Counters in the broker, so that all processes share them. While it is down, nothing is counted or refused."""

import logging
import time
from collections.abc import Sequence
from typing import Any

import redis

from tenants.broker import broker

logger = logging.getLogger(__name__)

PATIENCE_SECONDS = 0.25
REST_SECONDS = 5

# One script, so that what one counter refuses is charged to no other.
_TAKE = """
local amount = tonumber(ARGV[1])
for place, key in ipairs(KEYS) do
    if (tonumber(redis.call('GET', key)) or 0) + amount > tonumber(ARGV[place + 2]) then return place end
end
for _, key in ipairs(KEYS) do
    redis.call('INCRBY', key, amount)
    redis.call('EXPIRE', key, ARGV[2])
end
return 0"""
_GIVE_BACK = """
for _, key in ipairs(KEYS) do
    redis.call('DECRBY', key, math.min(tonumber(ARGV[1]), tonumber(redis.call('GET', key)) or 0))
    if redis.call('GET', key) == '0' then redis.call('DEL', key) end
end"""

_resting_until = 0.0


def take(*, names: Sequence[str], ceilings: Sequence[int], amount: int, seconds: int) -> int | None:
    """Add to all the counters or to none. Returns the place of the first that has no room."""
    full = _run(_TAKE, names, amount, seconds, *ceilings)
    return full - 1 if full else None


def give_back(*, names: Sequence[str], amount: int) -> None:
    _run(_GIVE_BACK, names, amount)


def _run(script: str, names: Sequence[str], *values: int) -> Any:
    global _resting_until
    if time.monotonic() < _resting_until:
        return None
    try:
        return broker(seconds=PATIENCE_SECONDS).eval(script, len(names), *names, *map(str, values))
    except redis.RedisError as error:
        # A broker that hangs would otherwise slow every request.
        _resting_until = time.monotonic() + REST_SECONDS
        logger.warning("Limits are not enforced for now: the broker failed with %s.", type(error).__name__)
        return None
