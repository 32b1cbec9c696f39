"""The audit log's codes, as words for people. The log outlives versions, so an unknown code is shown as it is."""

from django.apps import apps
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _

ACTOR_KINDS = {"key": _("API key"), "operator": _("Operator"), "system": _("System")}
UNNAMED_TARGETS = {"case": _("Evaluation cases"), "optout": _("Requests not to be remembered")}
ACTIONS = {
    "memory.created": _("Remembered"),
    "memory.corroborated": _("Heard again"),
    "memory.held": _("Held for review"),
    "memory.backfilled": _("Added to history"),
    "memory.accepted": _("Accepted"),
    "memory.confirmed": _("Confirmed"),
    "memory.corrected": _("Corrected"),
    "memory.superseded": _("Replaced by a later value"),
    "memory.period_shortened": _("Found to have ended earlier"),
    "memory.merged": _("Merged into a duplicate"),
    "memory.absorbed": _("Took in a duplicate"),
    "memory.pinned": _("Pinned"),
    "memory.unpinned": _("Unpinned"),
    "memory.archived": _("Archived"),
    "memory.restored": _("Restored"),
    "memory.expired": _("Expired"),
    "memory.rejected": _("Rejected"),
    "memory.deleted": _("Deleted"),
    "memory.forgotten": _("Forgotten on request"),
    "memory.dropped": _("Dropped"),
    "memory.found_helpful": _("Reported as helpful"),
    "memory.found_wrong": _("Reported as wrong"),
    "memory.put_forward": _("Put forward for long-term memory"),
    "memory.summarised": _("Summary written"),
    "conflict.opened": _("Sent to review"),
    "conflict.resolved": _("Review item resolved"),
    "messages.added": _("Messages added"),
    "messages.dropped": _("Old messages dropped"),
    "session.closed": _("Session closed"),
    "session.deleted": _("Session deleted"),
    "state.put": _("Working state set"),
    "state.deleted": _("Working state deleted"),
    "job.retried": _("Job retried"),
    "key.issued": _("Key issued"),
    "key.revoked": _("Key revoked"),
    "webhook.created": _("Webhook added"),
    "webhook.changed": _("Webhook changed"),
    "webhook.deleted": _("Webhook deleted"),
    "webhook.tested": _("Webhook tested"),
    "member.set": _("Member's access set"),
    "member.removed": _("Member removed"),
    "namespace.policy_set": _("Namespace policy changed"),
    "tenant.created": _("Tenant created"),
    "tenant.policy_set": _("Tenant policy changed"),
    "erasure.requested": _("Erasure requested"),
    "erasure.completed": _("Erasure completed"),
    "export.requested": _("Export requested"),
    "export.downloaded": _("Export downloaded"),
    "import.requested": _("Import requested"),
    "import.completed": _("Import completed"),
    "memory.imported": _("Imported"),
    "person.imported": _("Person imported"),
    "session.imported": _("Session imported"),
    "legal_hold.placed": _("Legal hold placed"),
    "legal_hold.lifted": _("Legal hold lifted"),
    "opt_out.set": _("“Do not remember” switched on"),
    "opt_out.lifted": _("“Do not remember” switched off"),
    "member.password_reset": _("Member's password reset"),
    "case.saved": _("Case saved"),
    "case.deleted": _("Case deleted"),
    "data_set.uploaded": _("Data set uploaded"),
    "data_set.scheduled": _("Evaluation schedule changed"),
    "data_set.deleted": _("Data set deleted"),
    "evaluation.started": _("Evaluation started"),
    "demo.started": _("Demo started"),
    "demo.filled": _("Demo filled"),
}


def action_label(code: str) -> str:
    return str(ACTIONS.get(code, code))


def actions_called(label: str) -> list[str]:
    return [code for code, words in ACTIONS.items() if str(words).casefold() == label.strip().casefold()]


def target_label(model_name: str) -> str:
    names = (model._meta.verbose_name for model in apps.get_models() if model._meta.model_name == model_name)
    return capfirst(str(UNNAMED_TARGETS.get(model_name) or next(names, model_name)))
