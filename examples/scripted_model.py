"""Stands in for a chat model, so that the examples need no account. Any LangChain chat model can take its place."""

from typing import Any, Self

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.outputs import ChatGeneration, ChatResult


class ScriptedModel(BaseChatModel):
    """Gives its `replies` in order, and keeps the `prompts` that it was sent."""

    replies: list[str | AIMessage]
    prompts: list[list[BaseMessage]] = []

    @property
    def _llm_type(self) -> str:
        return "scripted"

    @property
    def last_prompt(self) -> str:
        return "\n".join(f"{message.type}: {message.text}" for message in self.prompts[-1])

    def bind_tools(self, tools: Any, **options: Any) -> Self:
        return self

    def _generate(self, messages: list[BaseMessage], *_: Any, **__: Any) -> ChatResult:
        reply = self.replies[len(self.prompts)]
        self.prompts.append(messages)
        return ChatResult(generations=[ChatGeneration(message=AIMessage(reply) if isinstance(reply, str) else reply)])
