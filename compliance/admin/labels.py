"""The names of stores and of an import's outcomes, as words for people."""

from collections.abc import Mapping

from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _

from memories.admin.labels import OUTCOMES, Labels

STORES: Labels = {
    "audit_log": _("audit log"),
    "conflicts": _("Review items"),
    "derivations": _("Links between memories"),
    "evaluation_cases": _("Evaluation cases"),
    "evaluation_data_sets": _("Evaluation data sets"),
    "evaluation_results": _("Evaluation results"),
    "evaluation_runs": _("Evaluation runs"),
    "evaluation_samples": _("Evaluation samples"),
    "evidence": _("Evidence"),
    "export_chunks": _("Parts of exported files"),
    "exports": _("exports"),
    "fingerprints": _("Fingerprints"),
    "idempotency_replies": _("Idempotency replies"),
    "import_marks": _("Marks of imported rows"),
    "import_problems": _("Problems of imports"),
    "imports": _("imports"),
    "index_versions": _("Index versions"),
    "jobs": _("Jobs"),
    "jobs_owed": _("Waiting jobs"),
    "key_rules": _("Key rules"),
    "keys": _("API keys"),
    "members": _("members"),
    "memories": _("memories"),
    "messages": _("Messages"),
    "namespaces": _("namespaces"),
    "opt_outs": _("Requests not to be remembered"),
    "people": _("people"),
    "revisions": _("Earlier versions"),
    "rows_waiting_for_import": _("Rows waiting for import"),
    "sessions": _("Sessions"),
    "state": _("Working state"),
    "summary_lines": _("Summary lines"),
    "traces": _("Traces"),
    "vectors_and_keywords": _("Vectors and keywords"),
    "webhook_deliveries": _("Webhook deliveries"),
    "webhook_deliveries_owed": _("Waiting webhook deliveries"),
    "webhooks": _("webhooks"),
}

IMPORT_OUTCOMES: Labels = {
    **OUTCOMES,
    "new": _("To be imported"),
    "known": _("Already imported"),
    "failed": _("Failed"),
    "erased": _("Erased"),
    "read": _("Read so far"),
}


def count_label(code: str) -> str:
    return capfirst(str(STORES.get(code) or IMPORT_OUTCOMES.get(code) or code.replace("_", " ")))


def labelled(counts: Mapping[str, int]) -> list[tuple[str, int]]:
    return sorted((count_label(code), count) for code, count in counts.items() if count)
