from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any
from uuid import UUID

from django.conf import settings
from django.utils import timezone

from memories.language.scripts import is_chinese
from memories.models import Role, Session, Trace, TraceKind
from memories.monitoring.spans import span
from memories.prompt.budget import BudgetTooSmall, Prompt, fit
from memories.prompt.layout import Item
from memories.prompt.turns import Group
from memories.providers.token_counting import token_counter
from memories.retrieval.activity import blank_traces, prepare_trace_commit, save_trace
from memories.retrieval.context.history import SUMMARISING, recent_groups
from memories.retrieval.context.items import Items, state_items, summary_items
from memories.retrieval.context.relevant import Relevant, find_relevant, prepare_search
from memories.retrieval.context.request import ContextRequest
from memories.retrieval.context.standing import standing_memories
from memories.retrieval.mask_sources import count_removals
from memories.retrieval.quotes import evidence_of
from memories.retrieval.request import usable_query
from memories.retrieval.state import find_session, working_state
from memories.retrieval.summaries import summary_of
from memories.stopwatch import Stopwatch
from tenants.actors import Actor
from tenants.errors import Invalid
from tenants.models import HistoryStrategy, Tenant
from tenants.rights import Scope
from tenants.scope import tenant_scope
from tenants.services.namespaces import namespaces_for_read
from tenants.services.owners import find_user
from tenants.statements import select_values

LONGEST_IMPLIED_QUERY = 2000

_DEFAULT_STRATEGY = f"SELECT history_strategy FROM {Tenant._meta.db_table} WHERE id = %(tenant)s"


@dataclass(frozen=True)
class Context:
    text: str
    messages: list[dict[str, Any]]
    tokens: int
    trace_id: UUID
    sections: dict[str, int]
    warnings: list[str]


@dataclass
class _Setting:
    """Where in which conversation the call is made."""

    strategy: str
    user_id: UUID | None
    namespace_ids: frozenset[UUID] | None
    removals: int
    session: Session | None = None
    history: Sequence[Group] = ()
    warnings: list[str] = field(default_factory=list)

    def said_by_user(self) -> list[str]:
        """The latest first."""
        turns = (group.turns[0] for group in reversed(self.history))
        return [turn.content[-LONGEST_IMPLIED_QUERY:] for turn in turns if turn.role == Role.USER]


@span("context")
def build_context(*, actor: Actor, request: ContextRequest) -> Context:
    """Call it outside any transaction, since it calls the embedding model."""
    actor.require(Scope.READ)
    stopwatch = Stopwatch()
    asked = prepare_search(request)
    with stopwatch.stage("history"), tenant_scope(actor.tenant_id):
        setting = _find_setting(actor, request)
    said = setting.said_by_user()
    query = asked.query if request.query else usable_query(next(iter(said), ""))
    relevant = Relevant([], [], [])
    if query:
        recent = next((turn for turn in said if turn != query), "")
        in_session = setting.strategy == HistoryStrategy.RETRIEVAL and setting.session is not None
        asked = replace(asked, query=query)
        relevant = find_relevant(actor, request, asked, recent=recent, in_session=in_session, stopwatch=stopwatch)
    with tenant_scope(actor.tenant_id):
        with stopwatch.stage("compose"):
            items = _gather(actor, setting, relevant)
            language = request.language or ("zh" if is_chinese(query) else "en")
            prompt = _fit(request, setting, items.offered, language)
        trace = _trace(actor, request, setting, prompt, items.withheld)
        trace.options |= {"language": language, "widened": relevant.widened}
        trace.query = query if trace.user_id else ""
        trace.warnings = [*relevant.warnings, *setting.warnings]
        trace.timings, trace.duration_ms = stopwatch.timings, stopwatch.elapsed_ms
        save_trace(actor, trace)
    with tenant_scope(actor.tenant_id):
        # A removal that came between the reads and the trace could not blank it.
        if count_removals(setting.user_id) != setting.removals:
            blank_traces(Trace.objects.filter(id=trace.id))
    messages = [turn.as_openai() for turn in prompt.turns]
    return Context(prompt.text, messages, prompt.tokens, trace.id, prompt.shares, trace.warnings)


def _find_setting(actor: Actor, request: ContextRequest) -> _Setting:
    user = find_user(actor=actor, user_id=request.user_id)
    namespace_ids = actor.namespace_ids
    if request.namespaces is not None:
        namespace_ids = frozenset(named.id for named in namespaces_for_read(actor=actor, names=request.namespaces))
    strategy = request.strategy or select_values(_DEFAULT_STRATEGY)[0][0]
    user_id = user.id if user else None
    setting = _Setting(strategy, user_id, namespace_ids, count_removals(user_id))
    if user and request.session_id:
        setting.session = find_session(actor, user_id=user.id, name=request.session_id)
    if setting.session:
        count = token_counter(settings.MEMPLATFORM_TOKENIZER)
        setting.history = recent_groups(setting.session, strategy, request, count)
    return setting


def _gather(actor: Actor, setting: _Setting, relevant: Relevant) -> Items:
    standing = standing_memories(actor, setting.user_id, setting.session, setting.namespace_ids, timezone.now())
    items = Items(setting.session)
    items.add_standing(standing, evidence_of([record.id for record in standing], actor=actor, quoted=False))
    items.offered += state_items(working_state(setting.session)) if setting.session else []
    items.add_results(relevant.results)
    for result in relevant.irrelevant:
        if not any(record.id == result.match.id for record in standing):
            items.withhold(result, "irrelevant")
    return items


def _fit(request: ContextRequest, setting: _Setting, items: list[Item], language: str) -> Prompt:
    session = setting.session

    def summarise(before: int) -> list[Item]:
        assert session is not None
        summary = summary_of(session, before=before)
        if summary.unsummarised:
            setting.warnings.append(f"{summary.unsummarised} older messages are not in the summary yet.")
        return summary_items(summary)

    try:
        return fit(
            max_tokens=request.max_tokens,
            items=items,
            history=setting.history,
            summarise=summarise if session and setting.strategy in SUMMARISING else None,
            language=language,
            count=token_counter(settings.MEMPLATFORM_TOKENIZER),
        )
    except BudgetTooSmall as error:
        raise Invalid(f"{error} Allow at least that many.", field="max_tokens") from None


def _trace(
    actor: Actor, request: ContextRequest, setting: _Setting, prompt: Prompt, withheld: list[dict[str, Any]]
) -> Trace:
    # Erasure finds words through their owner, so nothing is kept about a person who has no row.
    owner_id = prepare_trace_commit(setting.user_id, setting.session.id if setting.session else None)
    options = {name: getattr(request, name) for name in ("max_tokens", "window", "history_tokens", "min_score", "mode")}
    trace = Trace(
        user_id=owner_id,
        kind=TraceKind.CONTEXT,
        actor_name=actor.name,
        namespace_ids=None if setting.namespace_ids is None else sorted(setting.namespace_ids),
        options={**options, "strategy": setting.strategy},
        shares=prompt.shares,
    )
    if setting.user_id and not owner_id:
        return trace
    served = [{**item.trace, "section": item.section.value} for item in prompt.items]
    trace.served = [*served, *({"type": "turn", "id": str(turn.id), "section": "history"} for turn in prompt.turns)]
    trace.left_out = [*({**item.trace, "reason": reason} for item, reason in prompt.left_out), *withheld]
    if prompt.turns and (earlier := prompt.turns[0].position):
        trace.left_out.append({"type": "turns", "count": earlier, "reason": "before_the_recent_turns"})
    trace.memory_ids = [UUID(item["id"]) for item in served if item["type"] == "memory"]
    trace.message_ids = list({message_id for item in prompt.items for message_id in item.said_in})
    trace.top_score = max((item["score"] for item in served if "score" in item), default=None)
    trace.session, trace.prompt = setting.session, prompt.text
    if setting.session and trace.namespace_ids is not None:
        trace.namespace_ids = sorted({*trace.namespace_ids, setting.session.namespace_id})
    return trace
