"""Selectors for jobs and traces, and the trace that a plain read leaves."""

from collections.abc import Iterable
from uuid import UUID

from django.db.models import QuerySet

from memories.language.personal.policy import conceal, conceal_json
from memories.models import Job, MemoryRecord, Trace, TraceKind
from memories.monitoring.reporting import count_search, linked_trace
from memories.monitoring.spans import span
from memories.retrieval.privacy import current_policy, owner_opted_out
from tenants.actors import Actor
from tenants.errors import NotFound
from tenants.models import EndUser
from tenants.statements import insert_row, select_values

PLAYGROUND = "playground"
WORDED_OPTIONS = ("session_id", "namespaces", "filters")


def visible_jobs(actor: Actor) -> QuerySet[Job]:
    jobs = actor.visible(Job.objects.all())
    return jobs.filter(user=actor.bound_user_id) if actor.bound_user_id else jobs


def get_job(actor: Actor, job_id: UUID) -> Job:
    job = visible_jobs(actor).filter(id=job_id).first()
    if job is None:
        raise NotFound("There is no such job.")
    return job


def visible_traces(actor: Actor) -> QuerySet[Trace]:
    """A trace may have drawn on several namespaces, and is seen only by those who may use them all."""
    traces = actor.visible(Trace.objects.all(), namespace=None)
    if actor.bound_user_id:
        traces = traces.filter(user=actor.bound_user_id)
    if actor.namespace_ids is not None:
        traces = traces.filter(namespace_ids__contained_by=list(actor.namespace_ids), namespace_ids__len__gt=0)
    return traces


def prepare_trace_commit(user_id: UUID | None) -> UUID | None:
    """Spare the search a wait for the disk, and return the user unless erased. This lock holds up no other write."""
    [(_, owner_id)] = select_values(
        f"""SELECT set_config('synchronous_commit', 'off', true),
        (SELECT id FROM {EndUser._meta.db_table} WHERE id = %(user)s AND erased_at IS NULL FOR KEY SHARE)""",
        user=user_id,
    )
    return owner_id


def save_trace(actor: Actor, trace: Trace) -> Trace:
    """An operator who tries a question is not using the answer, so it reinforces nothing and is no traffic."""
    if actor.kind == "operator":
        trace.counted, trace.options[PLAYGROUND] = True, True
    else:
        scores = [item["score"] for item in trace.served if "score" in item]
        count_search(actor.tenant_id, trace.kind, scores=scores, timings=trace.timings)
    _screen(trace)
    insert_row(linked_trace(trace))
    return trace


def _screen(trace: Trace) -> None:
    """For a person who opted out, a trace keeps only which ids were served, and to whom."""
    if owner_opted_out(trace.user_id):
        trace.query = trace.prompt = ""
        trace.options = {name: value for name, value in trace.options.items() if name not in WORDED_OPTIONS}
        return
    policy = current_policy()
    trace.query, trace.prompt = conceal(trace.query, policy.restricted), conceal(trace.prompt, policy.redacted)
    if "filters" in trace.options:
        trace.options["filters"] = conceal_json(trace.options["filters"], policy.restricted)


@span("read")
def trace_read(actor: Actor, owner_id: UUID | None, records: Iterable[MemoryRecord]) -> None:
    """Memories that were listed or fetched were served too, and decisions may be built on them."""
    records = list(records)
    if records:
        trace = Trace(
            user_id=owner_id or actor.bound_user_id,
            kind=TraceKind.READ,
            counted=True,  # Being listed is no sign of being useful.
            actor_name=actor.name,
            namespace_ids=list({record.namespace_id for record in records}),
            memory_ids=[record.id for record in records],
        )
        insert_row(linked_trace(trace))
