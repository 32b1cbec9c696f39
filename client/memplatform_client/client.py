"""The two clients. They differ only in how they send."""

from collections.abc import Mapping
from copy import copy
from dataclasses import replace
from typing import Any, Self, Unpack

import httpx

from memplatform_client import types
from memplatform_client.calls import Call
from memplatform_client.operations import Resource, S, operation
from memplatform_client.resources import compliance, conversations, evaluation, memories, store, tenancy, webhooks
from memplatform_client.senders import AsyncSender, Sender
from memplatform_client.settings import Settings, api_root, checked_key


class _Api(Resource[S]):
    def __init__(
        self,
        base_url: str | None = None,
        api_key: str | None = None,
        *,
        timeout: float = 30,
        wait_timeout: float = 120,
        max_retries: int = 2,
        **httpx_options: Any,
    ) -> None:
        """Time-outs are seconds for each attempt. Other options, such as `verify` and `proxy`, go to httpx."""
        settings = Settings(api_root(base_url), checked_key(api_key), timeout, wait_timeout, max_retries)
        self._attach(self._connect(settings, httpx_options))

    def _connect(self, settings: Settings, httpx_options: dict[str, Any]) -> S:
        raise NotImplementedError

    def _attach(self, sender: S) -> None:
        self._sender = sender
        self.messages: conversations.Messages[S] = conversations.Messages(sender)
        self.jobs: conversations.Jobs[S] = conversations.Jobs(sender)
        self.sessions: conversations.Sessions[S] = conversations.Sessions(sender)
        self.state: conversations.State[S] = conversations.State(sender)
        self.memories: memories.Memories[S] = memories.Memories(sender)
        self.conflicts: memories.Conflicts[S] = memories.Conflicts(sender)
        self.traces: memories.Traces[S] = memories.Traces(sender)
        self.tenant: tenancy.Tenant[S] = tenancy.Tenant(sender)
        self.namespaces: tenancy.Namespaces[S] = tenancy.Namespaces(sender)
        self.keys: tenancy.Keys[S] = tenancy.Keys(sender)
        self.erasures: compliance.Erasures[S] = compliance.Erasures(sender)
        self.exports: compliance.Exports[S] = compliance.Exports(sender)
        self.imports: compliance.Imports[S] = compliance.Imports(sender)
        self.people: compliance.People[S] = compliance.People(sender)
        self.data_sets: evaluation.DataSets[S] = evaluation.DataSets(sender)
        self.cases: evaluation.Cases[S] = evaluation.Cases(sender)
        self.runs: evaluation.Runs[S] = evaluation.Runs(sender)
        self.store: store.Store[S] = store.Store(sender)
        self.webhooks: webhooks.Webhooks[S] = webhooks.Webhooks(sender)

    def with_options(
        self,
        *,
        timeout: float | None = None,
        wait_timeout: float | None = None,
        max_retries: int | None = None,
        idempotency_key: str | None = None,
    ) -> Self:
        """A client over the same connections. Use one with an `idempotency_key` for a single write."""
        options: dict[str, Any] = {
            "timeout": timeout,
            "wait_timeout": wait_timeout,
            "max_retries": max_retries,
            "idempotency_key": idempotency_key,
        }
        settings = replace(self._sender.settings, **{name: v for name, v in options.items() if v is not None})
        other = copy(self)
        other._attach(replace(self._sender, settings=settings))
        return other

    @operation
    def search(self, **fields: Unpack[types.Search]) -> Call[types.SearchReply]:
        return Call("POST", "search/", fields, only_reads=True)

    @operation
    def context(self, **fields: Unpack[types.ContextRequest]) -> Call[types.Context]:
        """Put the reply's `text` in the system prompt, and its `messages` before the user's new message."""
        return Call("POST", "context/", fields, only_reads=True)

    @operation
    def request(
        self, method: str, path: str, *, json: Any = None, params: Mapping[str, Any] | None = None
    ) -> Call[Any]:
        """Any route, by its path under /api/v1/, with the same retries and exceptions."""
        return Call(method.upper(), path, json, params)


class Client(_Api[Sender]):
    """Safe to share between threads. The URL and key default to MEMPLATFORM_URL and MEMPLATFORM_API_KEY."""

    def _connect(self, settings: Settings, httpx_options: dict[str, Any]) -> Sender:
        return Sender(httpx.Client(**httpx_options), settings)

    def close(self) -> None:
        self._sender.http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncClient(_Api[AsyncSender]):
    """`Client`'s methods, to be awaited, within one event loop. Lists are for `async for`."""

    def _connect(self, settings: Settings, httpx_options: dict[str, Any]) -> AsyncSender:
        return AsyncSender(httpx.AsyncClient(**httpx_options), settings)

    async def aclose(self) -> None:
        await self._sender.http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()
