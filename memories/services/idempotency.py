"""Make a write safe to send twice. The key is claimed in the write's own transaction, so both commit or neither."""

import json
from collections.abc import Callable
from typing import Any, NamedTuple
from uuid import UUID

from memories.digests import digest
from memories.models import IdempotencyRecord
from tenants.actors import Actor
from tenants.errors import Refusal
from tenants.scope import tenant_scope


class KeyReused(Refusal):
    status = 422
    code = "idempotency_key_reused"


class Receipt(NamedTuple):
    owner_id: UUID | None
    ids: dict[str, Any]  # enough to build the reply again, and no text


def once(*, actor: Actor, key: str | None, request: Any, write: Callable[[], Receipt]) -> dict[str, Any]:
    if key is None:
        return write().ids
    with tenant_scope(actor.tenant_id):
        claim = IdempotencyRecord(
            digest=digest(actor.account_id, key), request_digest=digest(json.dumps(request, sort_keys=True))
        )
        # A concurrent twin waits here until the first has committed or rolled back.
        IdempotencyRecord.objects.bulk_create([claim], ignore_conflicts=True)
        stored = IdempotencyRecord.objects.get(digest=claim.digest)
        if stored.request_digest != claim.request_digest:
            raise KeyReused("This key was already used for a different request.", field="Idempotency-Key")
        if stored.receipt is None:
            stored.user_id, stored.receipt = write()
            stored.save(update_fields=["user", "receipt"])
        return dict(stored.receipt)
