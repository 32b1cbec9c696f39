"""Typed reads of environment variables. An empty variable counts as unset."""

import json
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from ipaddress import IPv4Network, IPv6Network, ip_network
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from memplatform.errors import StartupError


def text(name: str, default: str = "") -> str:
    return os.environ.get(name, "").strip() or default


def words(name: str) -> list[str]:
    return text(name).replace(",", " ").split()


def choice(name: str, choices: Sequence[str], default: str) -> str:
    """In any case."""
    value = text(name, default)
    for each in choices:
        if each.lower() == value.lower():
            return each
    raise StartupError(f"{name} must be {', '.join(choices[:-1])} or {choices[-1]}, not {value!r}.")


def host_names(name: str) -> list[str]:
    """A URL, a port or a wildcard in front would match no request, and nothing would say why."""
    for word in words(name):
        if not re.fullmatch(r"\*|[\w.-]+|\[[\da-fA-F:.]+\]", word, re.ASCII):
            raise StartupError(f"{name} takes names such as memory.example.com or .example.com, not {word!r}.")
    return words(name)


def url(name: str, *, schemes: Sequence[str], like: str) -> str:
    """The refusal never quotes it, since it holds a password."""
    if not (value := text(name)):
        return ""
    with suppress(ValueError):
        parts = urlsplit(value)
        if value.startswith(tuple(f"{scheme}://" for scheme in schemes)) and parts.port != 0 and not parts.fragment:
            return value
    raise StartupError(f"{name} must look like {like}, with the password percent-encoded.")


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
