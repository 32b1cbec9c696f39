"""A search as callers know it: recall, and a trace of what was served."""

from dataclasses import dataclass
from typing import Any
from uuid import UUID

from memories.language.cleaning import clean_json
from memories.language.secrets import redact_json
from memories.models import Trace, TraceKind
from memories.monitoring.spans import span
from memories.retrieval.activity import prepare_trace_commit, save_trace
from memories.retrieval.followups import recalling_in_conversation
from memories.retrieval.recall import Recalled
from memories.retrieval.request import SearchRequest
from memories.retrieval.results import MemoryResult, Result
from memories.stopwatch import Stopwatch
from tenants.actors import Actor


@dataclass(frozen=True)
class SearchOutcome:
    trace_id: UUID
    results: list[Result]
    warnings: list[str]


@span("search")
def search(*, actor: Actor, request: SearchRequest) -> SearchOutcome:
    """Call it outside any transaction."""
    stopwatch = Stopwatch()
    with recalling_in_conversation(actor=actor, request=request, stopwatch=stopwatch) as recalled:
        trace = save_trace(actor, _trace(actor, request, recalled, stopwatch))
    return SearchOutcome(trace.id, recalled.results, recalled.warnings)


def _trace(actor: Actor, request: SearchRequest, recalled: Recalled, stopwatch: Stopwatch) -> Trace:
    owner_id = prepare_trace_commit(recalled.user_id or actor.bound_user_id)
    # Erasure finds words through their owner, so the question about a person who has no row is not kept.
    keeps_words = owner_id is not None or (request.shared and not actor.bound_user_id)
    served = recalled.results if keeps_words or not recalled.user_id else []
    return Trace(
        user_id=owner_id,
        kind=TraceKind.SEARCH,
        actor_name=actor.name,
        namespace_ids=None if recalled.namespace_ids is None else sorted(recalled.namespace_ids),
        query=recalled.query if keeps_words else "",
        options=_options(request) | (_worded_options(request) if keeps_words else {"unknown_user": True}),
        served=[served_item(result) for result in served],
        memory_ids=[result.match.id for result in served if result.match.is_memory],
        top_score=served[0].match.score if served else None,
        warnings=recalled.warnings,
        timings=stopwatch.timings,
        duration_ms=stopwatch.elapsed_ms,
    )


def served_item(result: Result) -> dict[str, Any]:
    """How a trace names a result: by id and offsets, so that deleting the text leaves no copy."""
    match = result.match
    item = {"type": result.type, "id": str(match.id), "score": match.score, "signals": match.signals}
    if isinstance(result, MemoryResult):
        return {**item, "revision": result.record.revision}
    return {**item, "start": match.start, "end": match.end, "masked": result.masked}


def _options(request: SearchRequest) -> dict[str, Any]:
    return {
        "shared": request.shared,
        "top_k": request.top_k,
        "include": list(request.include),
        "min_score": request.min_score,
        "as_of": request.as_of.isoformat() if request.as_of else None,
        "mode": request.mode,
    }


def _worded_options(request: SearchRequest) -> dict[str, Any]:
    return {
        "session_id": request.session_id,
        "namespaces": None if request.namespaces is None else list(request.namespaces),
        "filters": redact_json(clean_json(dict(request.filters))),
    }
