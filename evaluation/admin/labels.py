from django.utils.translation import gettext_lazy as _

from memories.retrieval.request import FAST, THOROUGH

MODES = {FAST: _("Fast"), THOROUGH: _("Thorough")}
LEVELS = {"storage": _("Storage"), "retrieval": _("Retrieval"), "end_to_end": _("End to end")}
VERDICTS = {
    "better": (_("Better"), "success"),
    "worse": (_("Worse"), "danger"),
    "same": (_("Same"), ""),
    "unclear": (_("Unclear"), ""),
}
STATUS_COLOURS = {"pending": "warning", "completed": "success", "failed": "danger"}
# By a metric's name, or else by the part of it before any k.
MEANINGS = {
    "extraction_precision": _("Memories that state a labelled fact"),
    "extraction_recall": _("Labelled facts that became a memory"),
    "duplicates": _("Memories that repeat another; lower is better"),
    "hit": _("Questions with any evidence found"),
    "recall": _("Share of the evidence found"),
    "mrr": _("Reciprocal rank of the first evidence"),
    "ndcg": _("How high all the evidence ranks"),
    "freshness": _("The current value is served, and no stale one"),
    "consistency": _("Planted conflicts that were found"),
    "revocability": _("Dependants that were flagged"),
    "false_alarms": _("Needless review items; lower is better"),
    "leaks": _("Probes that crossed a user or namespace; lower is better"),
    "hit@context": _("Contexts that draw on any of the evidence"),
    "answer@context": _("Contexts that hold the answer word for word"),
    "context_tokens": _("Tokens in a context"),
    "transcript_tokens": _("Tokens in the full transcript"),
    "token_ratio": _("A context's cost against the transcript's"),
    "accuracy_with_memory": _("Right answers with memory"),
    "accuracy_without_memory": _("Right answers without memory"),
}
