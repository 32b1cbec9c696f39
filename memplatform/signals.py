"""Turns a request to stop into an exception, so that every `finally` block runs."""

import signal
import sys
from types import FrameType


class Interrupted(KeyboardInterrupt):
    def __init__(self, number: int) -> None:
        super().__init__()
        self.exit_status = 128 + number


def raise_on_stop_signals() -> None:
    signal.signal(signal.SIGINT, _interrupt)
    signal.signal(signal.SIGTERM, _interrupt)
    if signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:  # as under nohup
        signal.signal(signal.SIGHUP, _interrupt)


def _interrupt(number: int, _frame: FrameType | None) -> None:
    # One Ctrl-C can arrive twice, from the terminal and from a launcher; the second must not cut the clean-up short.
    handling = sys.exception()
    while handling and not isinstance(handling, Interrupted):
        handling = handling.__context__
    if handling is None:
        raise Interrupted(number)
