"""The store itself: it sends what `requests` plans."""

import asyncio
import logging
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from langgraph.store.base import BaseStore, Op, Result, TTLConfig

from memplatform_client.client import AsyncClient, Client
from memplatform_client.errors import ConnectionFailedError, RateLimitError, ServerError
from memplatform_client.langgraph.requests import StoreRequest, requests_for
from memplatform_client.recalling import FAIL_OPEN_SECONDS

logger = logging.getLogger(__name__)


class MemplatformStore(BaseStore):
    """A LangGraph store whose items are memories: operators see them, and export and erasure reach them.

    The label at `user_at` is the user_id, so `("memories", "ada")` is Ada's. A store namespace that is too short to
    have one, or begins with one of `shared_roots`, is shared and needs the scope `shared:write`.

    `namespace` is the memplatform namespace that holds the items. `fields` are the paths that a query is matched with
    where a `put` names none. Other options go to `Client`.

    With `fail_open`, a search with a `query` gets one attempt of `fail_open_timeout` seconds, and in an outage logs a
    warning and finds nothing. Other operations still raise, since an agent acts on "absent" and on "written".
    """

    supports_ttl = True

    def __init__(
        self,
        base_url: str | None = None,
        api_key: str | None = None,
        *,
        user_at: int | None = 1,
        shared_roots: Sequence[str] = (),
        namespace: str = "default",
        fields: Sequence[str] | None = None,
        ttl: TTLConfig | None = None,
        fail_open: bool = False,
        fail_open_timeout: float = FAIL_OPEN_SECONDS,
        **client_options: Any,
    ) -> None:
        if isinstance(shared_roots, str) or isinstance(fields, str):
            raise TypeError("`shared_roots` and `fields` are lists of strings.")
        self.ttl_config = ttl
        self._fields, self._fail_open, self._fail_open_timeout = fields, fail_open, fail_open_timeout
        self._rule = {"namespace": namespace, "user_at": user_at, "shared_roots": list(shared_roots)}
        self._client = Client(base_url, api_key, **client_options)
        self._new_async_client = partial(AsyncClient, base_url, api_key, **client_options)
        self._async_clients: dict[asyncio.AbstractEventLoop, AsyncClient] = {}
        self._lock = threading.Lock()

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        requests, results = self._plan(ops)
        for request in requests:
            with self._open_on_outage(request, results):
                results[request.place] = request.read(self._send(self._client, request))
        return results

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        requests, results = self._plan(ops)
        for request in requests:
            with self._open_on_outage(request, results):
                results[request.place] = request.read(await self._send(self._async_client(), request))
        return results

    def close(self) -> None:
        self._client.close()

    async def aclose(self) -> None:
        """Also closes the connections of this event loop."""
        self.close()
        with self._lock:
            client = self._async_clients.pop(asyncio.get_running_loop(), None)
        if client:
            await client.aclose()

    def _plan(self, ops: Iterable[Op]) -> tuple[list[StoreRequest], list[Result]]:
        listed = list(ops)
        return requests_for(listed, fields=self._fields), [None] * len(listed)

    def _send(self, client: Client | AsyncClient, request: StoreRequest) -> Any:
        if self._fail_open and request.is_recall:
            # A chat that waits out every retry has stopped all the same.
            client = client.with_options(timeout=self._fail_open_timeout, max_retries=0)
        return client.request("POST", request.path, json=self._rule | request.body)

    @contextmanager
    def _open_on_outage(self, request: StoreRequest, results: list[Result]) -> Iterator[None]:
        try:
            yield
        except (ConnectionFailedError, RateLimitError, ServerError) as error:
            if not (self._fail_open and request.is_recall):
                raise
            logger.warning("The store could not be searched (%s), so nothing was recalled.", type(error).__name__)
            results[request.place] = []

    def _async_client(self) -> AsyncClient:
        """A connection works only in the event loop that opened it, and a store outlives `asyncio.run`."""
        loop = asyncio.get_running_loop()
        with self._lock:
            if loop not in self._async_clients:
                self._async_clients = {old: each for old, each in self._async_clients.items() if not old.is_closed()}
                self._async_clients[loop] = self._new_async_client()
            return self._async_clients[loop]
