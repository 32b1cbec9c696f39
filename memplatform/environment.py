"""Typed reads of environment variables. An empty variable counts as unset."""

import json
import os
from ipaddress import IPv4Network, IPv6Network, ip_network
from pathlib import Path
from typing import Any

from memplatform.errors import StartupError


def text(name: str, default: str = "") -> str:
    return os.environ.get(name, "").strip() or default


def words(name: str) -> list[str]:
    return text(name).replace(",", " ").split()


def networks(name: str) -> list[IPv4Network | IPv6Network]:
    try:
        return [ip_network(word) for word in words(name)]
    except ValueError as error:
        raise StartupError(f"{name} must list addresses or networks, such as 10.1.0.0/16: {error}.") from None


def optional_number(name: str, *, minimum: int = 1) -> int | None:
    value = text(name)
    if not value:
        return None
    if not value.isdecimal() or int(value) < minimum:
        raise StartupError(f"{name} must be a whole number of at least {minimum}, not {value!r}.")
    return int(value)


def number(name: str, default: int, *, minimum: int = 1) -> int:
    value = optional_number(name, minimum=minimum)
    return default if value is None else value


def flag(name: str) -> bool:
    value = text(name, "false").lower()
    if value not in {"1", "true", "yes", "0", "false", "no"}:
        raise StartupError(f"{name} must be true or false, not {value!r}.")
    return value in {"1", "true", "yes"}


def json_object(name: str) -> dict[str, Any]:
    try:
        value = json.loads(text(name, "{}"))
    except ValueError:
        value = None
    if not isinstance(value, dict):
        raise StartupError(f"{name} must be a JSON object.")
    return value


def data_dir() -> Path:
    return _directory("MEMPLATFORM_DATA_DIR", base=text("XDG_DATA_HOME", "~/.local/share"))


def cache_dir() -> Path:
    return _directory("MEMPLATFORM_CACHE_DIR", base=text("XDG_CACHE_HOME", "~/.cache"))


def _directory(name: str, *, base: str) -> Path:
    return Path(text(name, f"{base}/memplatform")).expanduser().resolve()
