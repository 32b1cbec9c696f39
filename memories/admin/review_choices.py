"""What a reviewer may decide about an item, in words that fit its type."""

from dataclasses import dataclass

from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from memories.admin.labels import resolution_label
from memories.admin.statements import status_of
from memories.models import Conflict, Status
from memories.services.queue import DOUBTS
from memories.services.review import Action, actions_for
from tenants.actors import Actor
from tenants.rights import Scope


@dataclass(frozen=True)
class Choice:
    action: Action
    key: str
    label: StrOrPromise
    effect: StrOrPromise


CHOICES = {
    choice.action: choice
    for choice in (
        Choice(Action.KEEP_EXISTING, "k", _("Keep existing"), _("The new statement is rejected.")),
        Choice(Action.ACCEPT_NEW, "a", _("Accept new"), _("The new statement is served from now on.")),
        Choice(Action.KEEP_BOTH, "b", _("Keep both"), _("Both statements are served.")),
        Choice(Action.CORRECT, "c", _("Correct"), _("Your wording is served from now on.")),
        Choice(Action.DELETE, "d", _("Delete"), _("The text under review is deleted for good.")),
    )
}
STILL_TRUE = Choice(Action.KEEP_EXISTING, "k", _("Still true"), _("The memory is confirmed."))
REJECT = Choice(Action.KEEP_EXISTING, "k", _("Reject"), _("The new statement is rejected."))


def choices_for(actor: Actor, item: Conflict) -> list[Choice]:
    """Decides both which buttons show and which decisions are taken."""
    if why_settled(item) or not actor.can(Scope.REVIEW, shared=item.user_id is None, source=item.memory.source):
        return []
    keep = STILL_TRUE if item.type in DOUBTS else CHOICES[Action.KEEP_EXISTING] if item.existing_id else REJECT
    return [keep if action == Action.KEEP_EXISTING else CHOICES[action] for action in actions_for(item)]


def why_settled(item: Conflict) -> str:
    if item.resolved_at:
        outcome = {"name": item.resolved_by, "resolution": resolution_label(item.action)}
        return _("Already resolved by %(name)s: %(resolution)s.") % outcome
    if status_of(item.memory) == Status.EXPIRED:
        return str(_("The memory has expired, so there is nothing left to decide."))
    return ""
