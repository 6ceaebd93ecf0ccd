"""Offers a method, written once as a coroutine, as blocking on one class and as awaitable on another."""

from collections.abc import AsyncGenerator, Callable, Coroutine, Generator
from functools import wraps
from types import MethodType
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar, cast, overload

P = ParamSpec("P")
T = TypeVar("T")


class Blocking:
    """Marks a class whose `operation` and `streaming` methods block."""


def finish(coroutine: Coroutine[Any, Any, T]) -> T:
    """Runs a coroutine that never suspends. It needs no event loop, and does not mind one, as in a notebook."""
    try:
        coroutine.send(None)
    except StopIteration as done:
        return cast(T, done.value)
    coroutine.close()
    raise RuntimeError("a blocking call tried to suspend")


class _Method:
    def __init__(self, written: Callable[..., Any], unblock: Callable[[Any], Any]) -> None:
        @wraps(written)
        def blocking(*args: Any, **kwargs: Any) -> Any:
            return unblock(written(*args, **kwargs))

        self._written, self._blocking = written, blocking

    def _bind(self, instance: object, owner: type) -> Any:
        function = self._blocking if issubclass(owner, Blocking) else self._written
        return function if instance is None else MethodType(function, instance)


class operation(_Method, Generic[P, T]):
    """Decorates a coroutine method."""

    def __init__(self, written: Callable[Concatenate[Any, P], Coroutine[Any, Any, T]]) -> None:
        super().__init__(written, finish)

    @overload
    def __get__(self, instance: Blocking, owner: type) -> Callable[P, T]: ...
    @overload
    def __get__(self, instance: object, owner: type) -> Callable[P, Coroutine[Any, Any, T]]: ...
    def __get__(self, instance: object, owner: type) -> Any:
        return self._bind(instance, owner)


class streaming(_Method, Generic[P, T]):
    """Decorates an asynchronous generator method."""

    def __init__(self, written: Callable[Concatenate[Any, P], AsyncGenerator[T, None]]) -> None:
        super().__init__(written, _drain)

    @overload
    def __get__(self, instance: Blocking, owner: type) -> Callable[P, Generator[T, None, None]]: ...
    @overload
    def __get__(self, instance: object, owner: type) -> Callable[P, AsyncGenerator[T, None]]: ...
    def __get__(self, instance: object, owner: type) -> Any:
        return self._bind(instance, owner)


def _drain(items: AsyncGenerator[T, None]) -> Generator[T, None, None]:
    try:
        while True:
            yield finish(items.asend(None))
    except StopAsyncIteration:
        return
    finally:
        finish(items.aclose())
