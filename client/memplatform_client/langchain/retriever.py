"""A user's memories and past messages, as LangChain documents."""

from functools import partial
from typing import Any, Unpack

from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever
from langchain_core.runnables import RunnableConfig

from memplatform_client import Client, ConfigurationError
from memplatform_client.langchain.binding import AnyClient, Binding, Options, Steps
from memplatform_client.recalling import LONGEST_QUERY


class MemplatformRetriever(BaseRetriever):
    """`search_options` are those of a search, such as `include`, `filters` and `min_score`.

    A call's own keywords, `k` among them, override them.
    """

    k: int
    search_options: dict[str, Any]
    _binding: Binding

    def __init__(
        self,
        client: Client | None = None,
        *,
        k: int = 5,
        search_options: dict[str, Any] | None = None,
        name: str | None = None,
        tags: list[str] | None = None,
        metadata: dict[str, Any] | None = None,
        **options: Unpack[Options],
    ) -> None:
        fields: dict[str, Any] = {"k": k, "search_options": search_options or {}}
        super().__init__(name=name, tags=tags, metadata=metadata, **fields)
        self._binding = Binding(client or Client(), **options)

    # The base class does not hand the config on, and the user may be named there.
    def invoke(self, input: str, config: RunnableConfig | None = None, **kwargs: Any) -> list[Document]:
        return super().invoke(input, config, caller=self._binding.caller(config), **kwargs)

    async def ainvoke(self, input: str, config: RunnableConfig | None = None, **kwargs: Any) -> list[Document]:
        return await super().ainvoke(input, config, caller=self._binding.caller(config), **kwargs)

    def _get_relevant_documents(self, query: str, **kwargs: Any) -> list[Document]:
        return self._binding.run(partial(self._search, query, kwargs), fallback=[])

    async def _aget_relevant_documents(self, query: str, **kwargs: Any) -> list[Document]:
        return await self._binding.arun(partial(self._search, query, kwargs), fallback=[])

    def _search(self, query: str, keywords: dict[str, Any], client: AnyClient) -> Steps[list[Document]]:
        if not query.strip():
            return []
        options = self.search_options | keywords
        caller, k = options.pop("caller"), options.pop("k", None)
        options.pop("verbose", None)  # LangChain's own
        options["top_k"] = k or options.get("top_k", self.k)
        options.setdefault("session_id", caller.session_id)
        if fixed := options.keys() & {"user_id", "namespaces"}:
            raise ConfigurationError(f"Give {min(fixed)} to the retriever itself, not as an option of its search.")
        reply = yield client.search(
            query=query[-LONGEST_QUERY:], user_id=caller.user_id, namespaces=self._binding.namespaces, **options
        )
        return [
            Document(result.pop("content"), id=result["id"], metadata={**result, "trace_id": reply["trace_id"]})
            for result in reply["results"]
        ]
