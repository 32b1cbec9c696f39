"""Recall before an agent's turn, and write the turn down after it."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, NotRequired, Unpack

from langchain.agents.middleware.types import (
    AgentMiddleware,
    AgentState,
    ExtendedModelResponse,
    ModelRequest,
    ModelResponse,
    PrivateStateAttr,
)
from langchain_core.messages import AIMessage, AnyMessage, SystemMessage, convert_to_messages
from langgraph.channels import UntrackedValue
from langgraph.runtime import Runtime
from langgraph.types import Command

from memplatform_client import Client, ConflictError, InvalidRequestError
from memplatform_client.langchain.binding import AnyClient, Binding, Options, Steps
from memplatform_client.langchain.turns import latest_turn, to_store, words_of
from memplatform_client.recalling import LONGEST_QUERY
from memplatform_client.types import ContextRequest, Conversation


@dataclass(eq=False)
class Turn:
    """A stream shows even private state, often to a browser. With no fields, this prints and serialises as empty."""

    def __init__(self, said: Sequence[AnyMessage], recalled: str = "", history: Sequence[Any] = ()) -> None:
        self._parts = said, recalled, history

    @property
    def said(self) -> Sequence[AnyMessage]:
        """Kept here, since a summary may drop them from the state before the turn ends."""
        return self._parts[0]

    @property
    def recalled(self) -> str:
        return self._parts[1]

    @property
    def history(self) -> Sequence[Any]:
        return self._parts[2]


class MemoryState(AgentState):
    # Untracked, so that no checkpoint holds recalled text beyond the reach of a deletion.
    memplatform_turn: NotRequired[Annotated[Turn, UntrackedValue, PrivateStateAttr]]


class MemplatformMiddleware(AgentMiddleware[MemoryState, Any]):
    """`wait` ends a turn only once it is searchable. `write=False` only recalls."""

    state_schema = MemoryState

    def __init__(
        self,
        client: Client | None = None,
        *,
        max_tokens: int = 4000,
        write: bool = True,
        wait: bool = False,
        agent_id: str | None = None,
        **options: Unpack[Options],
    ) -> None:
        self._binding = Binding(client or Client(), **options)
        self._max_tokens = max_tokens
        self._writes = write
        self._waits = wait
        self._agent_id = agent_id

    def before_agent(self, state: MemoryState, runtime: Runtime[Any]) -> dict[str, Any]:
        return {"memplatform_turn": self._binding.run(partial(self._recall, state), fallback=_new_turn(state))}

    async def abefore_agent(self, state: MemoryState, runtime: Runtime[Any]) -> dict[str, Any]:
        return {"memplatform_turn": await self._binding.arun(partial(self._recall, state), fallback=_new_turn(state))}

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse]
    ) -> ExtendedModelResponse:
        state: Any = request.state
        # A run that resumes after an interrupt has skipped `before_agent`.
        update = None if "memplatform_turn" in state else self.before_agent(state, request.runtime)
        return _with_update(handler(_informed(request, (update or state)["memplatform_turn"])), update)

    async def awrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse]]
    ) -> ExtendedModelResponse:
        state: Any = request.state
        update = None if "memplatform_turn" in state else await self.abefore_agent(state, request.runtime)
        return _with_update(await handler(_informed(request, (update or state)["memplatform_turn"])), update)

    def after_agent(self, state: MemoryState, runtime: Runtime[Any]) -> None:
        self._binding.run(partial(self._write, state), fallback=None)

    async def aafter_agent(self, state: MemoryState, runtime: Runtime[Any]) -> None:
        await self._binding.arun(partial(self._write, state), fallback=None)

    def _recall(self, state: MemoryState, client: AnyClient) -> Steps[Turn]:
        caller, turn = self._binding.caller(), _new_turn(state)
        said, replies = latest_turn(state["messages"])
        request: ContextRequest = {
            "user_id": caller.user_id,
            "session_id": caller.session_id,
            "query": "\n".join(map(words_of, said))[-LONGEST_QUERY:],
            "namespaces": self._binding.namespaces,
            "max_tokens": self._max_tokens,
        }
        # The server leaves out of its text what its `messages` say, so those must reach the model one way or another.
        has_history = sum(isinstance(message, AIMessage) for message in state["messages"]) > len(replies)
        if has_history:
            request["strategy"] = "retrieval"
        try:
            context = yield client.context(**request)
        except InvalidRequestError as refusal:
            if not any(error["field"] == "max_tokens" for error in refusal.errors):
                raise
            # The session's last message alone is over the budget, which would fail every later turn.
            request["session_id"] = None
            context = yield client.context(**request)
        history = [] if has_history else convert_to_messages(context["messages"])
        return Turn(turn.said, context["text"], history)

    def _write(self, state: MemoryState, client: AnyClient) -> Steps[None]:
        said, replies = latest_turn(state["messages"])
        if turn := state.get("memplatform_turn"):
            # As they are now, for other middleware may have redacted them.
            current = {message.id: message for message in state["messages"]}
            said = [current.get(message.id, message) for message in turn.said]
        if not (self._writes and said and (messages := to_store([*said, *replies]))):
            return
        caller = self._binding.caller()
        conversation: Conversation = {
            "user_id": caller.user_id,
            "session_id": caller.session_id,
            "namespace": self._binding.namespace,
            "agent_id": self._agent_id,
            "messages": messages,
            "wait": self._waits,
        }
        try:
            yield client.messages.add(**conversation)
        except ConflictError as refusal:
            if not any(error["field"] in ("agent_id", "namespace") for error in refusal.errors):
                raise
            # The agents of a graph share its thread, but a session belongs to one agent and one namespace.
            conversation["session_id"] = "/".join(
                filter(None, [caller.session_id, self._binding.namespace, self._agent_id])
            )
            yield client.messages.add(**conversation)


def _new_turn(state: MemoryState) -> Turn:
    said, replies = latest_turn(state["messages"])
    answered_before = replies and not replies[-1].tool_calls
    return Turn([] if answered_before else said)


def _informed(request: ModelRequest[Any], turn: Turn) -> ModelRequest[Any]:
    """Changes the request alone: nothing recalled enters the agent's messages."""
    system, messages = request.system_message, request.messages
    if turn.recalled and system is None:
        system = SystemMessage(turn.recalled)
    elif turn.recalled and system is not None:
        own = system.content
        block = {"type": "text", "text": f"\n\n{turn.recalled}"}
        content = own + block["text"] if isinstance(own, str) else [*own, block]
        system = system.model_copy(update={"content": content})
    start = next((at for at, message in enumerate(messages) if not isinstance(message, SystemMessage)), len(messages))
    return request.override(system_message=system, messages=[*messages[:start], *turn.history, *messages[start:]])


def _with_update(response: ModelResponse, update: dict[str, Any] | None) -> ExtendedModelResponse:
    return ExtendedModelResponse(response, Command(update=update) if update else None)
