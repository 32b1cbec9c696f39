"""Selectors for jobs and traces, and the trace that a plain read leaves."""

from collections.abc import Iterable
from uuid import UUID

from django.db.models import Case, Q, QuerySet, TextField, Value, When

from memories.language.personal.policy import conceal, conceal_json
from memories.models import Job, MemoryRecord, Session, Trace, TraceKind
from memories.monitoring.reporting import count_search, linked_trace
from memories.monitoring.spans import span
from memories.retrieval.privacy import current_policy, owner_opted_out
from tenants.actors import Actor
from tenants.errors import NotFound
from tenants.models import EndUser
from tenants.rows import insert_rows
from tenants.statements import select_values

PLAYGROUND = "playground"
WORDED_OPTIONS = ("session_id", "namespaces", "filters")

# FOR KEY SHARE keeps a row from being erased until the trace that names it commits. It holds up no other write.
_HOLD_USER = f"SELECT id FROM {EndUser._meta.db_table} WHERE id = %(user)s AND erased_at IS NULL"
_HOLD_SESSION = f"SELECT FROM {Session._meta.db_table} WHERE id = %(session)s FOR KEY SHARE"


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


def prepare_trace_commit(user_id: UUID | None, session_id: UUID | None = None) -> UUID | None:
    """Spare the search a wait for the disk, and return the user unless they or the session have been erased."""
    held = f"{_HOLD_USER} AND EXISTS ({_HOLD_SESSION})" if session_id else _HOLD_USER
    [(_, owner_id)] = select_values(
        f"SELECT set_config('synchronous_commit', 'off', true), ({held} FOR KEY SHARE)",
        user=user_id,
        session=session_id,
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
    insert_rows([linked_trace(trace)])
    return trace


def blank_traces(traces: QuerySet[Trace]) -> None:
    # In a session, the query is by default a copy of the user's latest message.
    worded = ~Q(prompt="") | (Q(session__isnull=False) & ~Q(query=""))
    query = Case(When(session=None, then="query"), default=Value(""), output_field=TextField())
    # An erased person's traces are out of every read, and the purge is deleting them in an order of its own.
    locked_in_order(traces.filter(worded, user__erased_at=None)).update(prompt="", query=query)


def locked_in_order(traces: QuerySet[Trace]) -> QuerySet[Trace]:
    """For an update. A trace is changed under its owner's lock or that of shared knowledge, so two can meet on it."""
    ids = list(traces.order_by("id").select_for_update(of=["self"]).values_list("id", flat=True))
    return Trace.objects.filter(id__in=ids)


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
    records, user_id = list(records), owner_id or actor.bound_user_id
    if records and (user_id is None or select_values(f"{_HOLD_USER} FOR KEY SHARE", user=user_id)):
        trace = Trace(
            user_id=user_id,
            kind=TraceKind.READ,
            counted=True,  # Being listed is no sign of being useful.
            actor_name=actor.name,
            namespace_ids=list({record.namespace_id for record in records}),
            memory_ids=[record.id for record in records],
        )
        insert_rows([linked_trace(trace)])
