"""Keyed digests: they recognise a text that is seen again, and tell nothing to someone who has only the database."""

import hashlib
from functools import lru_cache

from django.conf import settings

from tenants.scope import current_tenant_id


@lru_cache(maxsize=1)
def _key(secret: str) -> bytes:
    return hashlib.sha256(secret.encode()).digest()


def digest(*parts: object) -> str:
    text = "\0".join(map(str, parts)).encode(errors="replace")
    key = _key(settings.MEMPLATFORM_FINGERPRINT_KEY)
    return hashlib.blake2b(text, digest_size=16, key=key, salt=current_tenant_id().bytes).hexdigest()
