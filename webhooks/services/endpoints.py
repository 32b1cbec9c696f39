from collections.abc import Collection
from typing import Any
from uuid import UUID

from django.db.models import QuerySet

from tenants.actors import Actor
from tenants.errors import Forbidden, NotFound, WrongState
from tenants.rights import Scope
from tenants.scope import tenant_scope
from tenants.services.audit import audit
from tenants.services.owners import lock_owner
from webhooks.addresses import parse_url, permitted_addresses
from webhooks.models import TEST_EVENT, Delivery, Endpoint
from webhooks.services.outbox import cancel_owed, owe
from webhooks.signing import secret_of

MOST_ENDPOINTS = 10  # Each adds rows to every write.


def _require_manager(actor: Actor) -> None:
    actor.require(Scope.MANAGE)
    if not actor.sees_everything:
        raise Forbidden("A webhook hears of every user and namespace, so managing one needs access to them all.")


def visible_endpoints(actor: Actor) -> QuerySet[Endpoint]:
    _require_manager(actor)
    return Endpoint.objects.all()


def get_endpoint(actor: Actor, endpoint_id: UUID | str) -> Endpoint:
    return _found(visible_endpoints(actor).filter(id=endpoint_id))


def _locked(actor: Actor, endpoint_id: UUID, *, against_writers: bool = False) -> Endpoint:
    return _found(visible_endpoints(actor).filter(id=endpoint_id).select_for_update(no_key=not against_writers))


def _found(endpoints: QuerySet[Endpoint]) -> Endpoint:
    endpoint = endpoints.first()
    if endpoint is None:
        raise NotFound("There is no such webhook.")
    return endpoint


def create_endpoint(
    *, actor: Actor, name: str, url: str, events: Collection[str], enabled: bool = True
) -> tuple[Endpoint, str]:
    """A new endpoint and its secret, which nothing shows again."""
    _require_manager(actor)
    permitted_addresses(parse_url(url))
    with tenant_scope(actor.tenant_id):
        lock_owner(None)
        if Endpoint.objects.count() >= MOST_ENDPOINTS:
            raise WrongState(f"A tenant may have {MOST_ENDPOINTS} webhooks. Delete one first.")
        endpoint = Endpoint.objects.create(name=name, url=url, events=sorted(set(events)), enabled=enabled)
        audit(actor=actor, action="webhook.created", target=endpoint)
    return endpoint, secret_of(endpoint.id)


def change_endpoint(*, actor: Actor, endpoint_id: UUID, **fields: Any) -> Endpoint:
    """Takes any of `name`, `url`, `events` and `enabled`. Switching it off gives up the deliveries that wait."""
    _require_manager(actor)
    if "url" in fields:
        permitted_addresses(parse_url(fields["url"]))
    if "events" in fields:
        fields["events"] = sorted(set(fields["events"]))
    with tenant_scope(actor.tenant_id):
        endpoint = _locked(actor, endpoint_id)
        if fields:
            for name, value in fields.items():
                setattr(endpoint, name, value)
            endpoint.save(update_fields=list(fields))
            audit(actor=actor, action="webhook.changed", target=endpoint, fields=",".join(sorted(fields)))
        if not endpoint.enabled:
            cancel_owed(endpoint_id=endpoint.id)
    return endpoint


def delete_endpoint(*, actor: Actor, endpoint_id: UUID) -> None:
    with tenant_scope(actor.tenant_id):
        endpoint = _locked(actor, endpoint_id, against_writers=True)
        audit(actor=actor, action="webhook.deleted", target=endpoint)
        endpoint.delete()


def send_test(*, actor: Actor, endpoint_id: UUID) -> Delivery:
    with tenant_scope(actor.tenant_id):
        endpoint = _locked(actor, endpoint_id)
        if not endpoint.enabled:
            raise WrongState("This webhook is switched off.")
        audit(actor=actor, action="webhook.tested", target=endpoint)
        return owe(endpoint_id=endpoint.id, event=TEST_EVENT, data={"webhook_id": str(endpoint.id)})
