"""Deadlines, retries and resumption. Every request that it is given must be safe to repeat."""

import random
import time
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterator
from contextlib import aclosing, suppress
from functools import partial
from itertools import islice
from typing import Any, TypeVar

from google.protobuf.message import Message
from grpc import StatusCode

from chainreaction._transport import Transport
from chainreaction.errors import (
    CallError,
    DeadlineExceededError,
    NoServerError,
    RateLimitedError,
    ResourceExhaustedError,
    SearchQueueFullError,
    TooManyCallsError,
)
from chainreaction.v1 import event_pb2
from chainreaction.v1 import game_service_pb2 as pb
from chainreaction.v1.engine_service_pb2 import DescribePositionRequest, DescribePositionResponse

M = TypeVar("M", bound=Message)
# A plain call, which waits for the server.
Probe = Callable[[], Awaitable[object]]

_FIRST_PAUSE = 0.05
_LONGEST_PAUSE = 1.0
_FIRST_CONTACT_SECONDS = 1.0
_MOST_SILENT_RESUMES = 20
# What gRPC itself may report when a connection breaks under a call.
_BROKEN_CONNECTION = (StatusCode.UNAVAILABLE, StatusCode.CANCELLED, StatusCode.INTERNAL, StatusCode.UNKNOWN)
_TOO_SOON = (RateLimitedError, SearchQueueFullError, TooManyCallsError)
# Its own generator, so that a retry does not disturb a bot's seeded one.
_jitter = random.SystemRandom()


class Connection:
    def __init__(self, transport: Transport, address: str, timeout: float) -> None:
        self.transport = transport
        self._address = address
        self._timeout = timeout
        self._has_answered = False
        self.closed = False

    async def call(
        self,
        request: Message,
        response: type[M],
        *,
        extra_seconds: float = 0,
        done_if_repeat_raises: type[CallError] | None = None,
    ) -> M:
        """Repeats the request until it gets a lasting answer or the timeout runs out."""
        started = time.monotonic()
        deadline = started + self._timeout + extra_seconds
        pauses = _pauses()
        setback: CallError | None = None
        may_have_landed = False
        while True:
            self._check_open()
            # Older gRPC releases reconnect promptly only while a call is waiting for them to.
            wait_for_ready = self._has_answered and setback is not None
            try:
                answer = await self.transport.unary(request, deadline - time.monotonic(), wait_for_ready)
            except CallError as error:
                self._has_answered |= bool(error.reason)
                if may_have_landed and type(error) is done_if_repeat_raises:
                    return response()
                if setback and isinstance(error, DeadlineExceededError):
                    raise setback from None  # It says why the time ran out.
                if not _is_transient(error):
                    raise
                setback = error
                may_have_landed |= not isinstance(error, ResourceExhaustedError)
            else:
                self._has_answered = True
                return response.FromString(answer)

            pause, now = max(next(pauses), _asked_pause(setback)), time.monotonic()
            if not self._has_answered:
                setback = self._no_server(setback)
                if now >= started + _FIRST_CONTACT_SECONDS:
                    raise setback
            if now + pause >= deadline:
                raise setback
            await self.transport.sleep(pause)

    async def pages(self, request: Any, response: type[M]) -> AsyncGenerator[M, None]:
        while True:
            page: Any = await self.call(request, response)
            yield page
            if not page.next_page_token:
                return
            request.page_token = page.next_page_token

    def follow(self, request: pb.StreamEventsRequest) -> AsyncGenerator[event_pb2.Event, None]:
        probe = partial(self.call, pb.GetGameRequest(game_id=request.game_id), pb.GetGameResponse)
        return self.resume(request, pb.StreamEventsResponse, probe)

    async def resume(self, request: Any, response: Any, probe: Probe) -> AsyncGenerator[Any, None]:
        """Yields each event once, resuming by sequence whenever the stream breaks."""
        pauses = islice(_pauses(), _MOST_SILENT_RESUMES)
        while True:
            self._check_open()
            try:
                async with aclosing(self.transport.stream(request)) as answers:
                    async for answer in answers:
                        pauses = islice(_pauses(), _MOST_SILENT_RESUMES)
                        item = response.FromString(answer)
                        if item.HasField("event"):
                            request.after_sequence = item.event.sequence
                            yield item.event
                return
            except CallError as error:
                pause = next(pauses, None)
                if pause is None or not _is_transient(error):
                    raise
                # A quiet stream gives no sign that it has reconnected, so a plain call waits out the outage.
                await self._recover(error, pause, probe)

    async def listen(self, request: Message, response: type[M], probe: Probe) -> AsyncGenerator[M, None]:
        """Yields what an endless stream sends, and opens it again after any outage, until the client is closed."""
        await probe()
        while not self.closed:
            setback = CallError("the stream ended")
            try:
                async with aclosing(self.transport.stream(request)) as answers:
                    async for answer in answers:
                        yield response.FromString(answer)
            except CallError as error:
                if not _is_transient(error):
                    raise
                setback = error
            # A client that was closed meanwhile raises ValueError, and one that breaks under the call anything else.
            with suppress(CallError, ValueError):
                await self._recover(setback, next(_pauses()), probe)

    async def restarting(self, request: Message, response: type[M]) -> AsyncGenerator[M, None]:
        """Yields a stream's messages, from the first one again whenever it breaks."""
        pauses, give_up = _pauses(), time.monotonic() + self._timeout
        while True:
            self._check_open()
            try:
                async with aclosing(self.transport.stream(request)) as answers:
                    async for answer in answers:
                        self._has_answered = True
                        yield response.FromString(answer)
                        give_up = time.monotonic() + self._timeout
                return
            except CallError as error:
                if not _is_transient(error) or time.monotonic() >= give_up:
                    raise
                # A plain call waits out an outage, and says so quickly if there has never been a server.
                probe = partial(self.call, DescribePositionRequest(notation="2x2"), DescribePositionResponse)
                await self._recover(error, next(pauses), probe)

    async def close(self) -> None:
        self.closed = True
        await self.transport.close()

    async def _recover(self, error: CallError, pause: float, probe: Probe) -> None:
        await self.transport.sleep(max(pause, _asked_pause(error)))
        # After a rate limit the server is there, and a probe would use up the call that has been waited for.
        if not isinstance(error, RateLimitedError):
            await probe()

    def _check_open(self) -> None:
        if self.closed:
            raise ValueError("the client is closed")

    def _no_server(self, cause: CallError) -> NoServerError:
        if self._address.startswith("https://"):
            hint = "If one is running, check that it speaks TLS, and that `tls_ca` vouches for it under that name."
        else:
            hint = "One that speaks TLS needs an https:// address."
        error = NoServerError(
            f"no Chain Reaction server answers at {self._address}. "
            f"Start one with `chain-reaction serve`, or use `chainreaction.local_server()`. {hint}"
        )
        error.__cause__ = cause
        return error


def _is_transient(error: CallError) -> bool:
    if error.reason:
        return error.code is StatusCode.UNAVAILABLE or isinstance(error, _TOO_SOON)
    return error.code in _BROKEN_CONNECTION


def _asked_pause(error: CallError) -> float:
    milliseconds = error.metadata.get("retry_after_ms", "")
    return int(milliseconds) / 1000 if milliseconds.isdecimal() else 0


def _pauses() -> Iterator[float]:
    longest = _FIRST_PAUSE
    while True:
        yield _jitter.uniform(longest / 2, longest)
        longest = min(longest * 2, _LONGEST_PAUSE)
