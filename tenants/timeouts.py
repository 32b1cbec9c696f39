"""How long this process lets the database take. A command, such as `migrate` or `backup`, has no limit."""

from typing import NamedTuple


class Timeouts(NamedTuple):
    """In milliseconds, as `set_config` takes them. 0 means none."""

    statement: str = "0"
    lock: str = "0"
    idle_transaction: str = "0"


_timeouts = Timeouts()


def limit_statements(*, seconds: int) -> None:
    """Holds for every thread, from its next transaction on."""
    global _timeouts
    _timeouts = Timeouts(statement=str(seconds * 1000), lock=str(seconds * 500), idle_transaction=str(seconds * 4000))


def current_timeouts() -> Timeouts:
    return _timeouts
