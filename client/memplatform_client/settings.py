"""Where a client's calls go, and how patient it is."""

import os
from dataclasses import dataclass, field

import httpx

from memplatform_client.errors import ConfigurationError


@dataclass(frozen=True)
class Settings:
    root: httpx.URL
    api_key: str = field(repr=False)
    timeout: float
    wait_timeout: float
    max_retries: int
    idempotency_key: str | None = None


def api_root(base_url: str | None) -> httpx.URL:
    given = (base_url or os.environ.get("MEMPLATFORM_URL", "")).strip()
    try:
        root = httpx.URL(given.rstrip("/").removesuffix("/api/v1") + "/api/v1/")
    except httpx.InvalidURL as error:
        raise ConfigurationError(f"The URL is malformed: {error}") from None
    if root.scheme not in ("http", "https") or not root.host or root.query or root.fragment or root.userinfo:
        raise ConfigurationError("Give base_url, or set MEMPLATFORM_URL, in the form https://HOST[:PORT][/PATH].")
    return root


def checked_key(api_key: str | None) -> str:
    # An empty key must not fall back on the environment's, which may be another tenant's.
    key = (os.environ.get("MEMPLATFORM_API_KEY", "") if api_key is None else api_key).strip()
    if not key or not key.isascii() or not key.isprintable():
        raise ConfigurationError("Give api_key, or set MEMPLATFORM_API_KEY, as printable ASCII.")
    return key
