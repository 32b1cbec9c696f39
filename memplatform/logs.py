"""An exception's message can quote a user's text, so logs show only its type and where it was raised."""

import copy
import logging
import traceback


class ContentFreeFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        error = record.exc_info[1] if record.exc_info else None
        if error is None:
            return super().format(record)
        record = copy.copy(record)
        # Celery, among others, repeats the exception in its own line.
        line = record.getMessage()
        if isinstance(record.args, dict) and "exc" in record.args:
            line = record.msg % {**record.args, "exc": type(error).__name__}
        record.msg, record.args = line.replace(repr(error), type(error).__name__), None
        record.exc_info, record.exc_text = None, _places(error)
        return super().format(record)


def _places(error: BaseException) -> str:
    chain = [error]
    while (cause := chain[-1].__cause__ or chain[-1].__context__) is not None and cause not in chain:
        chain.append(cause)
    return "\n".join(
        f"Traceback:\n{''.join(traceback.format_tb(each.__traceback__))}{type(each).__module__}.{type(each).__name__}"
        for each in reversed(chain)
    )
