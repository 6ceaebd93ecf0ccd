"""One attempt at a call, blocking or under asyncio: the only code that is written twice.

Everything above this is written once, as coroutines. Those of BlockingTransport never suspend, so `_flavours` can
run them to the end without an event loop.
"""

import asyncio
import inspect
import threading
from collections.abc import AsyncGenerator, Awaitable
from concurrent import futures
from contextlib import suppress
from functools import cached_property
from typing import Any, Protocol, TypeVar, cast

import grpc
from google.protobuf.message import Message

from chainreaction._statuses import to_exception
from chainreaction._target import Target
from chainreaction._workers import Tasks, Threads, Workers
from chainreaction.errors import CallError
from chainreaction.v1 import analysis_service_pb2, engine_service_pb2, game_service_pb2, tournament_service_pb2

T = TypeVar("T")

_PATH_BY_REQUEST = {
    method.input_type.full_name: f"/{service.full_name}/{method.name}"
    for file in (analysis_service_pb2, engine_service_pb2, game_service_pb2, tournament_service_pb2)
    for service in file.DESCRIPTOR.services_by_name.values()
    for method in service.methods
}


class Transport(Protocol):
    """Sends a request to the RPC that takes its type. Answers are serialised messages, and failures are CallError."""

    def __init__(self, target: Target) -> None: ...

    async def unary(self, request: Message, seconds: float, wait_for_ready: bool) -> bytes: ...

    def stream(self, request: Message) -> AsyncGenerator[bytes, None]: ...

    async def sleep(self, seconds: float) -> None: ...

    async def resolve(self, value: T | Awaitable[T]) -> T:
        """Awaits what a caller's function returned, if it needs that and this transport can."""

    async def wait(self, future: futures.Future[T]) -> T:
        """Waits for another thread or job. Raises asyncio's CancelledError if the future is cancelled."""

    def workers(self, limit: int) -> Workers: ...

    async def close(self) -> None: ...


class BlockingTransport:
    def __init__(self, target: Target) -> None:
        self._target, address, options = target, target.host_and_port, _channel_options(target)
        self._channel = (
            grpc.secure_channel(address, target.tls, options) if target.tls else grpc.insecure_channel(address, options)
        )

    async def unary(self, request: Message, seconds: float, wait_for_ready: bool) -> bytes:
        method: grpc.UnaryUnaryMultiCallable[bytes, bytes] = self._channel.unary_unary(_path(request))
        try:
            return method(
                request.SerializeToString(),
                timeout=seconds,
                metadata=self._target.metadata,
                wait_for_ready=wait_for_ready,
            )
        except grpc.RpcError as error:
            raise _translate(error) from None

    async def stream(self, request: Message) -> AsyncGenerator[bytes, None]:
        method: grpc.UnaryStreamMultiCallable[bytes, bytes] = self._channel.unary_stream(_path(request))
        call = method(request.SerializeToString(), metadata=self._target.metadata)
        try:
            with Threads.cancellable(call.cancel):
                for answer in call:
                    yield answer
        except grpc.RpcError as error:
            raise _translate(error) from None
        finally:
            call.cancel()

    async def sleep(self, seconds: float) -> None:
        woken = threading.Event()
        with Threads.cancellable(woken.set):
            woken.wait(seconds)

    async def resolve(self, value: T | Awaitable[T]) -> T:
        return cast(T, value)

    async def wait(self, future: futures.Future[T]) -> T:
        # In short spells, because on Windows Ctrl-C does not interrupt a wait.
        while not future.done():
            with suppress(futures.TimeoutError, futures.CancelledError):
                future.exception(0.2)
        if future.cancelled():
            raise asyncio.CancelledError
        return future.result()

    def workers(self, limit: int) -> Workers:
        return Threads(limit)

    async def close(self) -> None:
        self._channel.close()


class AsyncioTransport:
    def __init__(self, target: Target) -> None:
        self._target = target

    @cached_property
    def _channel(self) -> grpc.aio.Channel:
        # Made on first use, because a channel belongs to the event loop that is running when it is made.
        address, tls, options = self._target.host_and_port, self._target.tls, _channel_options(self._target)
        return grpc.aio.secure_channel(address, tls, options) if tls else grpc.aio.insecure_channel(address, options)

    async def unary(self, request: Message, seconds: float, wait_for_ready: bool) -> bytes:
        method: grpc.aio.UnaryUnaryMultiCallable[bytes, bytes] = self._channel.unary_unary(_path(request))
        try:
            return await method(
                request.SerializeToString(),
                timeout=seconds,
                metadata=self._target.metadata,
                wait_for_ready=wait_for_ready,
            )
        except grpc.RpcError as error:
            raise _translate(error) from None

    async def stream(self, request: Message) -> AsyncGenerator[bytes, None]:
        method: grpc.aio.UnaryStreamMultiCallable[bytes, bytes] = self._channel.unary_stream(_path(request))
        call = method(request.SerializeToString(), metadata=self._target.metadata)
        try:
            async for answer in call:
                yield answer
        except grpc.RpcError as error:
            raise _translate(error) from None
        finally:
            call.cancel()

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)

    async def resolve(self, value: T | Awaitable[T]) -> T:
        return cast(T, await value if inspect.isawaitable(value) else value)

    async def wait(self, future: futures.Future[T]) -> T:
        return await asyncio.wrap_future(future)

    def workers(self, limit: int) -> Workers:
        return Tasks(limit)

    async def close(self) -> None:
        await self._channel.close(None)


def _path(request: Message) -> str:
    return _PATH_BY_REQUEST[request.DESCRIPTOR.full_name]


def _translate(error: Any) -> CallError:
    return to_exception(error.code(), error.details(), error.trailing_metadata())


def _channel_options(target: Target) -> list[tuple[str, int]]:
    return [
        # Find a restarted server at once: gRPC's own backoff grows to two minutes, and is shared between channels.
        ("grpc.initial_reconnect_backoff_ms", 100),
        ("grpc.max_reconnect_backoff_ms", 500),
        ("grpc.use_local_subchannel_pool", 1),
        # Despite its name, this is how long one attempt to connect may take.
        ("grpc.min_reconnect_backoff_ms", 5_000),
        # A stream has no deadline, so only pings can tell a quiet game from a dead connection.
        ("grpc.keepalive_time_ms", 20_000),
        ("grpc.keepalive_timeout_ms", 10_000),
        # Newer releases wait this long for a ping's answer instead, and by default a minute.
        ("grpc.http2.ping_timeout_ms", 10_000),
        ("grpc.http2.max_pings_without_data", 0),
        # Otherwise an http_proxy variable sends even local calls to the proxy.
        ("grpc.enable_http_proxy", int(not target.is_loopback)),
    ]
