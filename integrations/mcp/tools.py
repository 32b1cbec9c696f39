"""The five tools: what a model is told about each, and the service that it calls."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any
from uuid import UUID

from rest_framework import serializers

from memories.api.context import ContextRequestSerializer
from memories.api.fields import StrictSerializer
from memories.api.memories import CorrectionSerializer, StatementSerializer
from memories.api.presenting import memories_by_id
from memories.api.search import RESULT_SERIALIZERS, SearchSerializer
from memories.retrieval.context.building import build_context
from memories.retrieval.context.request import ContextRequest
from memories.retrieval.filters import FIELD_NAMES, OPERATORS
from memories.retrieval.request import SearchRequest
from memories.retrieval.search import search
from memories.services.correction import correct_memory
from memories.services.remembering import Statement, remember
from memories.services.removal import delete_memory
from tenants.actors import Actor
from tenants.errors import Invalid
from tenants.scope import tenant_scope

Fields = dict[str, Any]

# A reply lands in a model's context, so it holds only what bears on an answer.
_SHOWN = {
    *("id", "type", "content", "score", "status", "kind", "source", "role", "name", "namespace", "shared", "tags"),
    *("entity", "key", "value", "hedged", "disputed", "masked", "metadata", "stated_at", "created_at", "expires_at"),
}
_USER = "The user whose memory this is."
_MEMORY = "The `id` of a result whose `type` is `memory`, or of what `remember` returned."
_NAMESPACES = "Look only in these partitions. By default, in all."


@dataclass(frozen=True, kw_only=True)
class Tool:
    run: Callable[[Actor, Fields], Fields]
    description: str
    serializer: type[StrictSerializer]
    arguments: dict[str, str]  # the serializer's fields that are offered, each with its description
    only_reads: bool = False
    destroys: bool = False


class TargetSerializer(StrictSerializer):
    memory_id = serializers.UUIDField()


class TargetedCorrectionSerializer(TargetSerializer, CorrectionSerializer):
    pass


def _remember(actor: Actor, fields: Fields) -> Fields:
    result = remember(actor=actor, statement=Statement(**fields))
    return {"outcome": result.outcome.value, "reason": result.reason.value, "memory": _memory(actor, result.memory.id)}


def _search(actor: Actor, fields: Fields) -> Fields:
    outcome = search(actor=actor, request=SearchRequest(**fields, quoted=False))
    presenters = {name: serializer() for name, serializer in RESULT_SERIALIZERS.items()}
    results = [_brief(presenters[result.type].to_representation(result)) for result in outcome.results]
    return {"results": results, "warnings": outcome.warnings, "trace_id": outcome.trace_id}


def _context(actor: Actor, fields: Fields) -> Fields:
    return asdict(build_context(actor=actor, request=ContextRequest(**fields)))


def _correct(actor: Actor, fields: Fields) -> Fields:
    memory_id = fields.pop("memory_id")
    if not fields:
        raise Invalid("Give what is to change, such as the right `content`.")
    correct_memory(actor=actor, memory_id=memory_id, fields=fields)
    return {"memory": _memory(actor, memory_id)}


def _forget(actor: Actor, fields: Fields) -> Fields:
    delete_memory(actor=actor, memory_id=fields["memory_id"])
    return {"forgotten": fields["memory_id"]}


def _memory(actor: Actor, memory_id: UUID) -> Fields:
    with tenant_scope(actor.tenant_id):
        return _brief(memories_by_id(actor, [memory_id]).get(str(memory_id), {}))


def _brief(item: Fields) -> Fields:
    """Leaves out what is empty or false, except a `value`, where that is the answer."""
    return {
        name: value
        for name, value in item.items()
        if name in _SHOWN and (value or (name in ("value", "score") and value is not None))
    }


TOOLS = {
    "remember": Tool(
        run=_remember,
        description="Store one lasting fact, preference or instruction about the user. Use it also when something has "
        "changed, such as a new address: the new value replaces the old, which is kept as history. Saying the same "
        "again makes no duplicate. `outcome` tells what happened; `pending` means that it waits for a person's "
        "approval and does not hold yet. Secrets are redacted.",
        serializer=StatementSerializer,
        arguments={
            "content": "One sentence that stands alone, in the user's language. Keep hedges such as 'usually'.",
            "user_id": _USER,
            "kind": "What sort of statement it is. By default, this is read from the sentence.",
            "source": "`user` (the default) if the user said it, `tool` for a tool's output, `inferred` for your own "
            "conclusion, `system` only for a system of record. A less trusted source never overwrites a fact.",
            "entity": "Whom or what `key` describes, if not the user.",
            "key": "The attribute, such as `home_city`. A later value under the same entity and key replaces this one.",
            "value": "The value of `key`, such as `Lisbon`.",
            "multi": "True if `key` holds many values at once, as allergies do.",
            "tags": "Labels to filter by later.",
            "metadata": "Anything else to keep with it.",
            "ttl_seconds": "Let it expire after this many seconds.",
            "namespace": "The partition to store it in. Leave it out unless you were given one.",
            "session_id": "The conversation that it comes from.",
        },
    ),
    "search": Tool(
        run=_search,
        description="Find what is known about the user: memories, passages of past conversations and shared knowledge, "
        "best first. Use it to answer a question about the past, and to find the id that `correct` or `forget` needs. "
        "A `disputed` memory is being challenged; a message whose `role` is `assistant` is not a fact.",
        serializer=SearchSerializer,
        arguments={
            "query": "A question or a few words, in any language.",
            "user_id": _USER,
            "top_k": "How many results to return at most.",
            "include": "Search only memories, or only messages. By default, both.",
            "filters": f"Maps a field ({', '.join(FIELD_NAMES)}) to a value, or to operators ({', '.join(OPERATORS)}).",
            "min_score": "Leave out results that score lower.",
            "as_of": "An ISO 8601 time. Search what held then, instead of now.",
            "namespaces": _NAMESPACES,
            "session_id": "The current conversation, whose turns can complete a follow-up question.",
        },
        only_reads=True,
    ),
    "context": Tool(
        run=_context,
        description="Get what you should know about the user before you answer, as one block of `text` within a token "
        "budget: who they are, their standing instructions and what bears on the query. With a `session_id`, "
        "`messages` holds that conversation's recent turns.",
        serializer=ContextRequestSerializer,
        arguments={
            "query": "The user's latest message, or the task at hand.",
            "user_id": _USER,
            "session_id": "The current conversation, if its messages are stored here.",
            "max_tokens": "The most tokens that the text and the messages may take together.",
            "language": "The language of the headings. By default, the query's.",
            "namespaces": _NAMESPACES,
        },
        only_reads=True,
    ),
    "correct": Tool(
        run=_correct,
        description="Mend a memory that was recorded wrongly. It keeps its id, and the wrong text is not served again. "
        "If it was true and has since changed, call `remember` instead.",
        serializer=TargetedCorrectionSerializer,
        arguments={
            "memory_id": _MEMORY,
            "content": "The whole sentence, as it should read.",
            "value": "The right value, for a memory that has a `key`. It is carried into the sentence.",
            "kind": "What sort of statement it is.",
            "tags": "Labels, which replace those that it has.",
            "metadata": "An object, which replaces the one that it has.",
        },
        destroys=True,
    ),
    "forget": Tool(
        run=_forget,
        description="Delete one memory for good, when the user asks you to forget it. Its words are hidden in past "
        "conversations. This cannot be undone. Call `search` first for its id.",
        serializer=TargetSerializer,
        arguments={"memory_id": _MEMORY},
        destroys=True,
    ),
}
