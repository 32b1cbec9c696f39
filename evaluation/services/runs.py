"""A stored run is an Operation: a worker sees it through, and starts it afresh after a crash."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from importlib.metadata import version
from typing import Any
from uuid import UUID

from django.conf import settings as django_settings
from django.db import connection
from django.utils import timezone

from evaluation.conversations import BUNDLED_SUITE, Conversation
from evaluation.datasets import from_item, read_data_set
from evaluation.fields import BadDataSet
from evaluation.measuring.checks import Check, Findings, RunFailed, RunSettings
from evaluation.measuring.running import measure
from evaluation.measuring.scratch import CopyErased, of_person, of_tenant, scratch_tenant
from evaluation.metrics import failures
from evaluation.models import Case, Origin, Result, Run
from evaluation.services.access import require
from evaluation.services.cases import conversation_of
from evaluation.services.data_sets import data_set_named
from memories.language.cleaning import clean_text
from memories.models import JobStatus
from memories.retrieval.privacy import owner_opted_out
from memories.services.learning import get_extractor
from memories.services.operations import begin
from tenants.actors import Actor, system_actor
from tenants.errors import OwnerGone, WrongState
from tenants.models import Tenant
from tenants.rights import Scope
from tenants.scope import tenant_scope
from tenants.services.audit import audit
from tenants.services.owners import lock_owner
from tenants.services.policy import PERSONAL_DATA_FIELDS

MOST_AT_ONCE = 2  # Each holds a thread for long, and other tenants' runs wait for one.
RUNS_KEPT = 100  # of each data set
LONGEST_QUOTE, LONGEST_CONTEXT = 500, 8000
LEFT_OUT = "Some cases were left out: their answer is gone, or their person is erased or not remembered."


def start_run(*, actor: Actor, data_set: str, settings: RunSettings, wake_worker: bool = True) -> Run:
    require(actor, Scope.REVIEW)
    with tenant_scope(actor.tenant_id):
        if wake_worker:
            _require_room(actor.tenant_id)
        chosen = data_set_named(data_set)
        Run.objects.filter(id__in=chosen.runs.order_by("-id").values("id")[RUNS_KEPT - 1 :]).delete()
        run = Run(data_set=chosen, settings=asdict(settings))
        begin(actor=actor, operation=run, perform=perform_run, wake_worker=wake_worker)
        audit(actor=actor, action="evaluation.started", target=run)
    return run


def _require_room(tenant_id: UUID) -> None:
    with connection.cursor() as cursor:  # Starts that count side by side would all find room.
        cursor.execute("SELECT pg_advisory_xact_lock(hashtextextended(%s, 0))", [f"evaluation {tenant_id}"])
    if Run.objects.filter(finished_at=None, job__status=JobStatus.PENDING).count() >= MOST_AT_ONCE:
        raise WrongState(f"{MOST_AT_ONCE} runs are under way. Wait for one to finish.")


def perform_run(run: Run) -> None:
    with tenant_scope(run.tenant_id):
        run.results.all().delete()
        policy: dict[str, Any] = dict(Tenant.objects.values(*PERSONAL_DATA_FIELDS).get(id=run.tenant_id))
        measure_all = _measure_cases if run.data_set.origin == Origin.SAVED else _measure_file
    try:
        _note(run, done=0, environment=_environment() | policy)
        findings = measure_all(run, RunSettings(**run.settings), policy)
        if not findings.checks:
            raise RunFailed("There was nothing to check.")
        outcome: dict[str, Any] = {"report": findings.report()}
    except (RunFailed, BadDataSet) as error:
        outcome = {"problem": str(error)}
    with tenant_scope(run.tenant_id):
        Run.objects.filter(id=run.id).update(finished_at=timezone.now(), **outcome)


def _environment() -> dict[str, str]:
    return {
        "version": version("memplatform"),
        "embedding_model": django_settings.MEMPLATFORM_EMBEDDING_MODEL,
        "reranker_model": django_settings.MEMPLATFORM_RERANKER_MODEL,
        "llm_model": django_settings.MEMPLATFORM_LLM_MODEL,
        "extractor": get_extractor().name,
    }


def _note(run: Run, **fields: Any) -> None:
    with tenant_scope(run.tenant_id):
        if not Run.objects.filter(id=run.id).update(**fields):
            raise RunFailed("The run was deleted.")


def _measure_file(run: Run, settings: RunSettings, policy: Mapping[str, str]) -> Findings:
    with scratch_tenant(policy, source=of_tenant(run.tenant_id)) as actor:
        _wait_for_erasures(run, None)
        conversations = _conversations(run, settings.limit)
        _note(run, total=len(conversations))
        findings = measure(
            actor=actor, conversations=conversations, settings=settings, on_progress=lambda done: _note(run, done=done)
        )
    with tenant_scope(run.tenant_id):
        _note(run, done=len(conversations))
        Result.objects.bulk_create((_result(run, check) for check in findings.checks), batch_size=500)
    return findings


def _conversations(run: Run, limit: int | None) -> list[Conversation]:
    if run.data_set.origin == Origin.BUNDLED:
        return read_data_set(BUNDLED_SUITE)[:limit]
    with tenant_scope(run.tenant_id):
        return [from_item(sample.line, sample.content) for sample in run.data_set.samples.order_by("line")[:limit]]


def _wait_for_erasures(run: Run, *owner_ids: UUID | None) -> None:
    """Between making a scratch tenant and reading for it: an erasure then either finds it, or precedes the read."""
    for owner_id in owner_ids:
        with tenant_scope(run.tenant_id):
            lock_owner(owner_id)


def _measure_cases(run: Run, settings: RunSettings, policy: Mapping[str, str]) -> Findings:
    whole, living = Findings(), Case.objects.filter(user__erased_at=None)
    with tenant_scope(run.tenant_id):
        owners = list(living.order_by("user").values_list("user", flat=True).distinct()[: settings.limit])
    _note(run, total=len(owners))
    for done, owner_id in enumerate(owners, start=1):
        try:
            found = _measure_person(run, owner_id, settings, policy)
        except (CopyErased, OwnerGone):
            found = Findings(warnings={LEFT_OUT})
        whole.users, whole.messages = whole.users + found.users, whole.messages + found.messages
        whole.checks += found.checks
        whole.warnings |= found.warnings
        _note(run, done=done)
    return whole


def _measure_person(run: Run, owner_id: UUID, settings: RunSettings, policy: Mapping[str, str]) -> Findings:
    """Each has a scratch tenant of their own, so that the copy of their words lasts only for their questions."""
    with scratch_tenant(policy, source=of_person(run.tenant_id, owner_id)) as actor:
        _wait_for_erasures(run, owner_id, None)
        with tenant_scope(run.tenant_id):
            cases = [] if owner_opted_out(owner_id) else list(Case.objects.filter(user=owner_id).order_by("id"))
            conversation = conversation_of(system_actor(run.tenant_id), cases) if cases else None
        if conversation is None or not conversation.questions:
            return Findings(warnings={LEFT_OUT})
        found = measure(actor=actor, conversations=[conversation], settings=settings, on_progress=lambda _: None)
    found.checks = _keep_results(run, cases, found.checks)
    if len(found.checks) < len(cases):
        found.warnings.add(LEFT_OUT)
    return found


def _keep_results(run: Run, cases: Sequence[Case], checks: Sequence[Check]) -> list[Check]:
    """Of the cases that are still there. If words were removed meanwhile, no words are kept."""
    before = {case.id: case for case in cases}
    with tenant_scope(run.tenant_id):
        try:
            lock_owner(cases[0].user_id)
        except OwnerGone:
            return []
        removals = dict(Case.objects.filter(id__in=before).select_for_update().values_list("id", "removals"))
        kept = [check for check in checks if UUID(check.label) in removals]
        for check in kept:
            case, result = before[UUID(check.label)], _result(run, check)
            result.case, result.user_id = case, case.user_id
            if removals[case.id] != case.removals:
                result.details = {}
            result.save()
    return kept


def _result(run: Run, check: Check) -> Result:
    failed = failures(check.scores)
    details: dict[str, Any] = {}
    if failed:
        details = {name: _quoted(getattr(check, name)) for name in ("kind", "user", "subject", "category", "reply")}
        details |= {name: [*map(_quoted, getattr(check, name))] for name in ("expected", "unwanted", "found")}
        details["context"] = clean_text(check.context[:LONGEST_CONTEXT])
    return Result(run=run, key=check.key, scores=check.scores, failed=failed, details=details)


def _quoted(text: str) -> str:
    return clean_text(text[:LONGEST_QUOTE])
