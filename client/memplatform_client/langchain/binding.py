"""What the middleware, the retriever and the tools share: whose memory it is, and how it is reached."""

import asyncio
import logging
from collections.abc import Callable, Generator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypedDict, TypeVar

from langchain_core.runnables import RunnableConfig, ensure_config
from langgraph.runtime import get_runtime

from memplatform_client import APIError, AsyncClient, Client, ConfigurationError, MemplatformError
from memplatform_client.recalling import FAIL_OPEN_SECONDS

logger = logging.getLogger("memplatform_client")

T = TypeVar("T")
# Written once for both clients: `reply = yield client.search(...)` awaits the call if it needs awaiting.
Steps = Generator[Any, Any, T]
AnyClient = Client | AsyncClient


class Options(TypedDict, total=False):
    async_client: AsyncClient | None
    user_id: str | int | None
    session_id: str | None
    namespace: str | None
    namespaces: list[str] | None
    fail_open: bool
    fail_open_timeout: float


@dataclass(frozen=True)
class Caller:
    user_id: str
    session_id: str | None


@dataclass
class Binding:
    client: Client
    async_client: AsyncClient | None = None
    user_id: str | int | None = None
    session_id: str | None = None
    namespace: str | None = None  # written to
    namespaces: list[str] | None = None  # read from; all by default
    fail_open: bool = False
    fail_open_timeout: float = FAIL_OPEN_SECONDS

    def __post_init__(self) -> None:
        if not isinstance(self.client, Client):
            raise ConfigurationError("The first argument is a Client. Give an AsyncClient as async_client.")
        if self.fail_open:
            # A chat that waits out every retry has stopped all the same.
            self.client = self.client.with_options(timeout=self.fail_open_timeout, max_retries=0)
            if self.async_client:
                self.async_client = self.async_client.with_options(timeout=self.fail_open_timeout, max_retries=0)

    def caller(self, config: RunnableConfig | None = None) -> Caller:
        """A fixed value, else the run's context, else its config. Never anything that the model wrote."""
        places = [self, _run_context(), ensure_config(config).get("configurable")]
        user_id = _first("user_id", places)
        if not user_id:
            raise ConfigurationError("No user: give user_id here, in the run's context, or in its `configurable`.")
        return Caller(user_id, _first("session_id", places) or _first("thread_id", places) or None)

    def run(self, steps: Callable[[AnyClient], Steps[T]], *, fallback: T) -> T:
        running, reply = steps(self.client), None
        try:
            while True:
                reply = running.send(reply)
        except StopIteration as finished:
            return finished.value
        except MemplatformError as error:
            self._tolerate(error)
            return fallback

    async def arun(self, steps: Callable[[AnyClient], Steps[T]], *, fallback: T) -> T:
        if self.async_client is None:
            return await asyncio.to_thread(self.run, steps, fallback=fallback)
        running = steps(self.async_client)
        try:
            pending = next(running)
            while True:
                try:
                    reply = await pending
                except MemplatformError as error:
                    pending = running.throw(error)
                else:
                    pending = running.send(reply)
        except StopIteration as finished:
            return finished.value
        except MemplatformError as error:
            self._tolerate(error)
            return fallback

    def _tolerate(self, error: MemplatformError) -> None:
        if not self.fail_open or isinstance(error, ConfigurationError):
            raise error
        # Not the detail, which may quote what the user said.
        cause = f"{error.status} {error.code}" if isinstance(error, APIError) else "no reply"
        logger.warning("Going on without memory: %s (%s)", type(error).__name__, cause)


def _run_context() -> Any:
    with suppress(RuntimeError, KeyError):  # outside a graph
        return getattr(get_runtime(), "context", None)
    return None


def _first(name: str, places: list[Any]) -> str | None:
    values = (place.get(name) if isinstance(place, Mapping) else getattr(place, name, None) for place in places)
    return next((str(value) for value in values if value is not None), None)
