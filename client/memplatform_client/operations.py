"""Turns a function that describes a call into a method: blocking on `Client`, awaitable on `AsyncClient`."""

from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from functools import wraps
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar, overload

from memplatform_client.calls import Call
from memplatform_client.senders import AsyncSender, Sender

P = ParamSpec("P")
T = TypeVar("T")
S = TypeVar("S", Sender, AsyncSender)


class Resource(Generic[S]):
    def __init__(self, sender: S) -> None:
        self._sender: S = sender


class _Described(Generic[P, T]):
    def __init__(self, describe: Callable[Concatenate[Any, P], Call[T]]) -> None:
        self.describe = describe
        self.__doc__ = describe.__doc__

    def _method(self, resource: Resource[Any], run: Callable[[Call[T]], Any]) -> Any:
        @wraps(self.describe.__get__(resource))
        def method(*args: P.args, **kwargs: P.kwargs) -> Any:
            return run(self.describe(resource, *args, **kwargs))

        return method


class operation(_Described[P, T]):
    @overload
    def __get__(self, resource: Resource[Sender], owner: Any) -> Callable[P, T]: ...
    @overload
    def __get__(self, resource: Resource[AsyncSender], owner: Any) -> Callable[P, Coroutine[Any, Any, T]]: ...
    def __get__(self, resource: Any, owner: Any) -> Any:
        return self if resource is None else self._method(resource, resource._sender.send)


class listing(_Described[P, T]):
    """Yields every result, and fetches a page only when it is reached."""

    @overload
    def __get__(self, resource: Resource[Sender], owner: Any) -> Callable[P, Iterator[T]]: ...
    @overload
    def __get__(self, resource: Resource[AsyncSender], owner: Any) -> Callable[P, AsyncIterator[T]]: ...
    def __get__(self, resource: Any, owner: Any) -> Any:
        return self if resource is None else self._method(resource, resource._sender.results)
