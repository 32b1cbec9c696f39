"""Words and colours for the parts of a job or a trace."""

from collections.abc import Mapping

from django.utils.translation import gettext_lazy as _

from memories.admin.labels import Labels, outcome_label, reason_label

SECTIONS: Labels = {
    "profile": _("Profile"),
    "state": _("Working state"),
    "memories": _("Relevant memories"),
    "earlier": _("Earlier conversation"),
    "summary": _("Summary"),
    "doubts": _("In doubt"),
    "history": _("Recent turns"),
}

SIGNALS: Labels = {
    "keywords": _("Keywords"),
    "rare_keywords": _("Rare keywords"),
    "meaning": _("Meaning"),
    "speaker": _("Speaker is named"),
    "date": _("Date is named"),
    "window": _("Keywords around it"),
    "lead_up": _("Keywords leading up to it"),
    "session": _("Keywords in its session"),
    "nearby": _("Missing words are nearby"),
    "earlier": _("Missing words were said earlier"),
    "question_keywords": _("Answers a question with these words"),
    "question_meaning": _("Answers a similar question"),
    "session_meaning": _("Meaning of its session"),
    "second_hop": _("Linked to the best results"),
    "window_coverage": _("All the words are in or around it"),
    "reaction": _("Follows a better match"),
    "asks_back": _("Asks something back"),
    "reply_meaning": _("Meaning of the reply to it"),
    "all_keywords": _("Holds all the words"),
    "dated_event": _("Tells a time near the date"),
    "names_something": _("Names something"),
    "overlap": _("Keywords and meaning overlap"),
    "cross_encoder": _("Read by the reranking model"),
    "cross_encoder_session": _("Best reading in its session"),
    "answer_type": _("Right type of answer"),
    "length": _("Length"),
    "novelty": _("New words"),
    "first_person": _("First person"),
    "tells_time": _("Tells a time"),
    "opening": _("Opens a session"),
    "only_asks": _("Only asks"),
    "exact": _("Exact match"),
    "memory": _("Is a memory"),
    "trust": _("Trust"),
    "confidence": _("Confidence"),
    "importance": _("Importance"),
    "recency": _("Recency"),
    "decay": _("Decay"),
    "repeat": _("Repeats a better result"),
}

OUTCOME_COLOURS = {
    "created": "success",
    "corroborated": "info",
    "replaced": "primary",
    "pending": "warning",
    "rejected": "danger",
}


def verdict(outcome: str, reason: str) -> dict[str, str]:
    return {"label": outcome_label(outcome), "colour": OUTCOME_COLOURS.get(outcome, ""), "reason": reason_label(reason)}


def stages(timings: Mapping[str, float]) -> str:
    return " · ".join(f"{name} {milliseconds:,.0f} ms" for name, milliseconds in timings.items())
