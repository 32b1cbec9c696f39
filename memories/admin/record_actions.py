"""What an operator may do to a memory, and the service that does it."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial

from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from memories.admin.statements import status_of
from memories.models import EXPIRABLE, STANDING, Kind, MemoryRecord, Status
from memories.services.correction import correct_memory
from memories.services.curation import archive_memory, pin_memory, restore_memory
from memories.services.removal import delete_memory
from memories.services.review import confirm_memory
from tenants.actors import Actor
from tenants.rights import Scope


@dataclass(frozen=True)
class RecordAction:
    label: StrOrPromise
    done: StrOrPromise
    icon: str
    service: Callable[..., object]
    statuses: Collection[str]
    scope: Scope = Scope.WRITE
    pinned: bool | None = None  # what the record must be, where that matters


_CORRECTABLE = (*EXPIRABLE, Status.SUPERSEDED)
ACTIONS = {
    "confirm": RecordAction(_("Confirm"), _("Confirmed"), "verified", confirm_memory, EXPIRABLE, Scope.REVIEW),
    "correct": RecordAction(_("Correct"), _("Corrected"), "edit", correct_memory, _CORRECTABLE),
    "pin": RecordAction(_("Pin"), _("Pinned"), "keep", partial(pin_memory, pinned=True), STANDING, pinned=False),
    "unpin": RecordAction(
        _("Unpin"), _("Unpinned"), "keep_off", partial(pin_memory, pinned=False), STANDING, pinned=True
    ),
    "archive": RecordAction(_("Archive"), _("Archived"), "archive", archive_memory, [Status.ACTIVE]),
    "restore": RecordAction(_("Restore"), _("Restored"), "unarchive", restore_memory, [Status.ARCHIVED]),
    "delete": RecordAction(_("Delete"), _("Deleted"), "delete", delete_memory, set(Status) - {Status.DELETED}),
}


def why_not(actor: Actor, record: MemoryRecord, name: str) -> str:
    """Empty if the action is allowed. Decides both whether its button shows and whether it runs."""
    action, status = ACTIONS.get(name), status_of(record)
    if action is None:
        return str(_("Choose an action."))
    if not actor.can(action.scope, shared=record.user_id is None, source=record.source):
        return str(_("Your role does not allow this."))
    if record.kind == Kind.ITEM and name != "delete":
        return str(_("A store item stays as its agent wrote it. It can only be deleted."))
    if status not in action.statuses:
        return _("This cannot be done to a memory whose status is “%(status)s”.") % {"status": status.label}
    if action.pinned not in (None, record.pinned):
        return str(_("It is already pinned.") if record.pinned else _("It is not pinned."))
    return ""


def actions_on(actor: Actor, record: MemoryRecord) -> dict[str, RecordAction]:
    return {name: action for name, action in ACTIONS.items() if not why_not(actor, record, name)}
