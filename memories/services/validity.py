"""A memory says what holds or has held. Nothing starts one later, so a future start would be served too early."""

from datetime import datetime, timedelta

from tenants.errors import Invalid

CLOCK_SKEW = timedelta(minutes=5)


def begun_by(valid_from: datetime, *, now: datetime) -> datetime:
    """The start to store. A caller whose clock runs a little ahead means now."""
    if valid_from > now + CLOCK_SKEW:
        raise Invalid(
            "This is in the future, and a memory holds from the moment that it is written. "
            "Write it when it begins to hold, or state the plan in its content under another key.",
            field="valid_from",
        )
    return min(valid_from, now)
