"""The codes that the services store, as words for people. A code with no label is shown without its underscores."""

from collections.abc import Mapping

from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

Labels = Mapping[str, StrOrPromise]

OUTCOMES: Labels = {
    "created": _("Remembered"),
    "corroborated": _("Corroborated"),
    "replaced": _("Replaced an older value"),
    "historical": _("Kept as history"),
    "pending": _("Held for review"),
    "rejected": _("Rejected"),
    "forgotten": _("Forgotten"),
    "skipped": _("Skipped"),
}

REASONS: Labels = {
    # What was decided about a statement.
    "new": _("Nothing was known about this."),
    "said_again": _("It was said again."),
    "replay": _("The same statement had already arrived."),
    "later_value": _("It is later than the value on record, and at least as trusted."),
    "outranks_later_value": _("It is more trusted than a later value."),
    "newer_value_stands": _("A newer value is on record."),
    "other_value_stands": _("It denies a value other than the one on record."),
    "overruled": _("A reviewer has decided otherwise since it was said."),
    "removed": _("It was deleted, rejected or corrected after it was said."),
    "already_waiting": _("The same statement is already waiting for review."),
    "less_trusted": _("Its source is less trusted than that of the memory on record."),
    "safety_fact": _("It denies a safety fact."),
    "needs_approval": _("Every write to this namespace needs approval."),
    "holds_email": _("It holds an e-mail address, which this tenant reviews."),
    "holds_phone": _("It holds a phone number, which this tenant reviews."),
    "holds_health": _("It holds health data, which this tenant reviews."),
    "personal_data": _("It is personal data that this tenant redacts."),
    "not_unique": _("Something else already has this value, which must be unique."),
    "asked_to_forget": _("The person asked for it to be forgotten."),
    "words_masked": _("No memory matched, so only the words were masked."),
    "nothing_to_forget": _("Nothing matched the request to forget."),
    # Why a standing memory is in doubt.
    "parent_corrected": _("A memory that it was built on has been corrected."),
    "parent_superseded": _("A memory that it was built on has been replaced."),
    "parent_deleted": _("A memory that it was built on has been deleted."),
    "parent_rejected": _("A memory that it was built on has been rejected."),
    "long_unmentioned": _("It has not been mentioned for a long time."),
    "reported_wrong": _("Someone reported it as wrong."),
    # Why it was archived.
    "requested": _("Someone asked for it."),
    "faded": _("It faded from lack of use."),
    "over_cap": _("The person has more memories than the namespace allows."),
    # Why words did not become a statement.
    "ungrounded": _("The messages do not say this."),
    "sarcasm": _("It reads as sarcasm."),
    "fiction": _("It is fiction or role-play."),
    "hypothetical": _("It is only supposed."),
    "question": _("It is a question."),
    "not_own_words": _("These are someone else's words."),
    "secret": _("It holds a secret."),
    "too_long": _("The sentence is too long to read for facts."),
    "not_read": _("The message is too long to read for facts."),
    "not_understood": _("No fact was recognised in it."),
    "joke": _("It reads as a joke."),
    "reported": _("It is hearsay."),
    "wish": _("It is only a wish."),
    "past": _("It is over."),
    "past_state": _("It is over."),
    "passing": _("It will soon pass."),
    "passing_state": _("It will soon pass."),
    "incomplete": _("Part of the statement is missing."),
    # Why something was left out of a context.
    "irrelevant": _("Its score is too low."),
    "no_room": _("The budget had no room for it."),
    "already_in_prompt": _("The context already says this."),
    "before_the_recent_turns": _("It comes before the recent turns."),
}

RESOLUTIONS: Labels = {
    "keep_existing": _("Kept what was on record"),
    "accept_new": _("Accepted the new statement"),
    "keep_both": _("Kept both"),
    "correct": _("Corrected"),
    "delete": _("Deleted"),
    "confirmed": _("Confirmed"),
    "said_again": _("Closed, because it was said again"),
    "obsolete": _("Closed, because nothing was left to decide"),
}


def outcome_label(code: str) -> str:
    return _label(OUTCOMES, code)


def reason_label(code: str) -> str:
    return _label(REASONS, code)


def resolution_label(code: str) -> str:
    return _label(RESOLUTIONS, code)


def _label(labels: Labels, code: str) -> str:
    return str(labels.get(code) or capfirst(code.replace("_", " ").replace(".", " ")))
