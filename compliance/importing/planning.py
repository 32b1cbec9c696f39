"""What an import would write, and which rows it would refuse. It only reads."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import cache

from django.db.models import Max
from django.utils import timezone

from compliance.erasure.targets import subject_of
from compliance.importing.readers.shapes import Problem
from compliance.importing.validating import Item
from compliance.models import Erasure, ErasureScope, ImportMark
from memories.retrieval.privacy import is_opted_out
from tenants.actors import Actor
from tenants.errors import Forbidden, NotFound, Refusal, WrongState
from tenants.models import DEFAULT_NAMESPACE, EndUser
from tenants.rights import Scope
from tenants.services.namespaces import visible_namespaces


@dataclass(frozen=True)
class Plan:
    new: list[Item]
    known: int
    refused: list[Problem]  # one for each item


def plan(actor: Actor, items: list[Item]) -> Plan:
    check = _checker(actor)
    seen = set(ImportMark.objects.filter(digest__in=[item.mark for item in items]).values_list("digest", flat=True))
    new, refused = [], []
    for item in items:
        try:
            check(item)
        except Refusal as refusal:
            refused.append(Problem(item.number, refusal.field, refusal.detail))
            continue
        if item.mark not in seen:
            seen.add(item.mark)
            new.append(item)
    return Plan(new, len(items) - len(new) - len(refused), refused)


def _checker(actor: Actor) -> Callable[[Item], None]:
    """The write services have the last word. This keeps what they are sure to refuse from waiting at all."""
    own_user = EndUser.objects.get(id=actor.bound_user_id).external_id if actor.bound_user_id else None
    namespaces = set(visible_namespaces(actor).values_list("name", flat=True))
    erasures = Erasure.objects.filter(scope=ErasureScope.USER).values_list("subject").annotate(Max("created_at"))
    erased: dict[str, datetime] = dict(erasures)
    subject, opted_out = cache(subject_of), cache(is_opted_out)

    def check(item: Item) -> None:
        if reason := _beyond_rights(actor, item):
            raise reason
        if actor.bound_user_id and item.user_id != own_user:
            raise Forbidden("This key is bound to another user.", field="user_id")
        if actor.namespace_ids is not None and item.fields.get("namespace", DEFAULT_NAMESPACE) not in namespaces:
            raise NotFound("There is no such namespace that this key may use.", field="namespace")
        if item.user_id and opted_out(item.user_id):
            raise WrongState("This person asked not to be remembered.", field="user_id")
        erased_at = erased.get(subject(item.user_id)) if item.user_id else None
        if erased_at and not (item.said_at and erased_at < item.said_at <= timezone.now()):
            raise WrongState("This person was erased, and the row is not dated after that.", field="user_id")

    return check


def _beyond_rights(actor: Actor, item: Item) -> Forbidden | None:
    if reason := actor.refusal(Scope.WRITE, shared=item.user_id is None):
        return Forbidden(reason, field="shared")
    if reason := actor.refusal(Scope.WRITE, source=item.fields.get("source")):
        return Forbidden(reason, field="source")
    return None
