"""A user's memories and past messages, as LangChain documents."""

from functools import partial
from typing import Any, Unpack

from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever
from langchain_core.runnables import RunnableConfig

from memplatform_client import Client
from memplatform_client.langchain.binding import LONGEST_QUERY, AnyClient, Binding, Caller, Options, Steps


class MemplatformRetriever(BaseRetriever):
    """`search_options` are those of a search, such as `include`, `filters` and `min_score`."""

    k: int
    search_options: dict[str, Any]
    _binding: Binding

    def __init__(
        self,
        client: Client | None = None,
        *,
        k: int = 5,
        search_options: dict[str, Any] | None = None,
        **options: Unpack[Options],
    ) -> None:
        fields: dict[str, Any] = {"k": k, "search_options": search_options or {}}
        super().__init__(**fields)
        self._binding = Binding(client or Client(), **options)

    # The base class does not hand the config on, and the user may be named there.
    def invoke(self, input: str, config: RunnableConfig | None = None, **kwargs: Any) -> list[Document]:
        return super().invoke(input, config, caller=self._binding.caller(config), **kwargs)

    async def ainvoke(self, input: str, config: RunnableConfig | None = None, **kwargs: Any) -> list[Document]:
        return await super().ainvoke(input, config, caller=self._binding.caller(config), **kwargs)

    def _get_relevant_documents(self, query: str, **kwargs: Any) -> list[Document]:
        return self._binding.run(partial(self._search, query, kwargs["caller"], kwargs.get("k")), fallback=[])

    async def _aget_relevant_documents(self, query: str, **kwargs: Any) -> list[Document]:
        return await self._binding.arun(partial(self._search, query, kwargs["caller"], kwargs.get("k")), fallback=[])

    def _search(self, query: str, caller: Caller, k: int | None, client: AnyClient) -> Steps[list[Document]]:
        if not query.strip():
            return []
        reply = yield client.search(
            query=query[-LONGEST_QUERY:],
            user_id=caller.user_id,
            session_id=caller.session_id,
            namespaces=self._binding.namespaces,
            top_k=k or self.k,
            **self.search_options,
        )
        return [
            Document(result.pop("content"), id=result["id"], metadata={**result, "trace_id": reply["trace_id"]})
            for result in reply["results"]
        ]
