"""Reads the members of one object of a data set. Every complaint names the member's place."""

import math
from collections.abc import Collection, Iterator
from datetime import UTC, datetime, timedelta
from typing import Any

from memories.language.cleaning import clean_text

# The API's bounds, since a run goes past its serializers.
LONGEST_ID = 255
YEARS = range(1900, 3000)
WIDEST_OFFSET = timedelta(hours=15, minutes=59)


class BadDataSet(Exception):
    pass


class Fields:
    def __init__(self, item: dict[str, Any], where: str = "") -> None:
        self.item, self.where = item, where

    def fault(self, name: str, cause: str) -> BadDataSet:
        return BadDataSet(f"{self.where}{name} {cause}.")

    def objects(self, name: str, *, required: bool = False) -> Iterator["Fields"]:
        for place, member in enumerate(self._list(name, required)):
            if not isinstance(member, dict):
                raise self.fault(f"{name}[{place}]", "must be an object")
            yield Fields(member, f"{self.where}{name}[{place}].")

    def identifier(self, name: str, *, default: str | None = None) -> str:
        value = self.item.get(name)
        return default if value in (None, "") and default is not None else self._identifier(value, name)

    def identifiers(self, name: str) -> tuple[str, ...]:
        return tuple(self._identifier(each, f"{name}[{at}]") for at, each in enumerate(self._list(name)))

    def references(self, name: str, known: Collection[str], what: str) -> tuple[str, ...]:
        listed = self.identifiers(name)
        if unknown := [each for each in listed if each not in known]:
            raise self.fault(name, f"names '{unknown[0]}', which is no {what} of this user")
        return listed

    def choice(self, name: str, choices: Collection[str]) -> str:
        value = self.item.get(name) or ""
        if value and not (isinstance(value, str) and value in choices):
            raise self.fault(name, f"must be one of: {', '.join(choices)}")
        return value

    def text(self, name: str) -> str:
        value = self.item.get(name)
        if isinstance(value, bool | list) or not (text := self._worded(value, name)):
            raise self.fault(name, "must be a string that is not blank")
        return text

    def loose_text(self, name: str) -> str:
        """Public data sets give answers as strings, numbers and lists."""
        value = self.item.get(name)
        parts = value if isinstance(value, list) else [value]
        return ", ".join(filter(None, (self._worded(part, name) for part in parts)))

    def phrases(self, name: str) -> tuple[str, ...]:
        places = {f"{name}[{at}]": each for at, each in enumerate(self._list(name))}
        return tuple(map(Fields(places, self.where).text, places))

    def flag(self, name: str) -> bool | None:
        value = self.item.get(name)
        if value is not None and not isinstance(value, bool):
            raise self.fault(name, "must be true or false")
        return value

    def time(self, name: str) -> datetime | None:
        value: Any = self.item.get(name)
        if value in (None, ""):
            return None
        try:
            time = datetime.fromisoformat(value.strip().upper())
        except (AttributeError, ValueError):
            raise self.fault(name, f"is {value!r:.60}; write it in ISO 8601, such as 2026-03-02T10:00:00Z") from None
        if time.year not in YEARS or abs(time.utcoffset() or timedelta()) > WIDEST_OFFSET:
            raise self.fault(name, f"must lie in the years {YEARS[0]} to {YEARS[-1]}, with an offset under 16 hours")
        return time if time.tzinfo else time.replace(tzinfo=UTC)

    def _worded(self, value: Any, name: str) -> str:
        """Data frames write 12 as 12.0, which no message says."""
        if isinstance(value, dict | list) or (isinstance(value, float) and not math.isfinite(value)):
            raise self.fault(name, "must be a string or a finite number")
        if isinstance(value, float) and value.is_integer():
            value = int(value)
        return "" if value is None else clean_text(str(value)).strip()

    def _list(self, name: str, required: bool = False) -> list[Any]:
        value = self.item.get(name)
        if value is None and not required:
            return []
        if not isinstance(value, list):
            raise self.fault(name, "must be a list")
        return value

    def _identifier(self, value: Any, name: str) -> str:
        if isinstance(value, float) and value.is_integer():
            value = int(value)
        if isinstance(value, bool) or not isinstance(value, str | int) or not 0 < len(str(value)) <= LONGEST_ID:
            raise self.fault(name, f"must be a string of 1 to {LONGEST_ID} characters, or a whole number")
        return clean_text(str(value))
