"""Deadlines, retries and resumption. Every request that it is given must be safe to repeat."""

import math
import random
import re
import time
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterator
from contextlib import aclosing, suppress
from functools import partial
from typing import Any, TypeVar

from google.protobuf.message import Message
from grpc import StatusCode

from chainreaction._transport import Transport
from chainreaction.errors import (
    CallError,
    DeadlineExceededError,
    NoServerError,
    RateLimitedError,
    SearchQueueFullError,
    ServerDeadlineExceededError,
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
# gRPC gives a call that never left the same status as one that was cut, so only its words tell them apart.
_NOT_CONNECTED = re.compile(
    "failed to connect to all|DNS resolution failed|errors resolving|address list|Failed to create .*channel"
)
# gRPC gives a call that an HTTP/2 flood guard has cut the same status as one whose answer is too large.
_FLOOD_GUARD = re.compile("GOAWAY|RST_STREAM|ENHANCE_YOUR_CALM")
_TOO_SOON = (RateLimitedError, SearchQueueFullError, TooManyCallsError)
# Its own generator, so that a retry does not disturb a bot's seeded one.
_jitter = random.SystemRandom()


class Connection:
    def __init__(self, transport: Transport, address: str, timeout: float) -> None:
        self.transport = transport
        self._address = address
        self._timeout = timeout
        self._has_connected = False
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
            wait_for_ready = self._has_connected and setback is not None
            try:
                answer = await self.transport.unary(request, deadline - time.monotonic(), wait_for_ready)
            except CallError as error:
                self._has_connected |= _was_connected(error)
                if may_have_landed and type(error) is done_if_repeat_raises:
                    return response()
                if setback and isinstance(error, DeadlineExceededError):
                    # The setback stays, because it says why the time ran out.
                    if not is_transient(error):
                        raise setback from None
                elif is_transient(error):
                    setback = self._explained(error, "the call", "no retry was answered in time")
                else:
                    raise
                may_have_landed |= not isinstance(error, _TOO_SOON)
            else:
                self._has_connected = True
                return response.FromString(answer)

            pause, now = max(next(pauses), _asked_pause(setback)), time.monotonic()
            if not self._has_connected:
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
        pauses, resumes, waited = _pauses(), 0, 0.0
        while True:
            self._check_open()
            try:
                async with aclosing(self._stream(request, response)) as items:
                    async for item in items:
                        pauses, resumes, waited = _pauses(), 0, 0.0
                        if item.HasField("event"):
                            request.after_sequence = item.event.sequence
                            yield item.event
                return
            except CallError as error:
                if not is_transient(error):
                    raise
                # Only the pauses count towards the timeout: an open stream may be quiet because nothing is happening.
                pause = max(next(pauses), _asked_pause(error))
                resumes, waited = resumes + 1, waited + pause
                if resumes > _MOST_SILENT_RESUMES or waited >= self._timeout:
                    raise self._explained(error, "the stream", "brought nothing when opened again") from None
                # A quiet stream gives no sign that it has reconnected, so a plain call waits out the outage.
                await self._recover(error, pause, probe)

    async def listen(self, request: Message, response: type[M], probe: Probe) -> AsyncGenerator[M, None]:
        """Yields what an endless stream sends, and opens it again after any outage, until the client is closed."""
        await probe()
        while not self.closed:
            setback = CallError("the stream ended")
            try:
                async with aclosing(self._stream(request, response)) as messages:
                    async for message in messages:
                        yield message
            except CallError as error:
                if not is_transient(error):
                    raise
                setback = error
            # A client that was closed meanwhile raises ValueError, and one that breaks under the call anything else.
            with suppress(CallError, ValueError):
                await self._recover(setback, next(_pauses()), probe)

    async def restarting(
        self, request: Message, response: type[M], is_new: Callable[[M], bool]
    ) -> AsyncGenerator[M, None]:
        """Yields a stream's new messages. If it breaks, sends the request again until the timeout brings none."""
        pauses, give_up = _pauses(), math.inf
        while True:
            self._check_open()
            try:
                async with aclosing(self._stream(request, response)) as messages:
                    async for message in messages:
                        if is_new(message):
                            pauses, give_up = _pauses(), math.inf
                            yield message
                return
            except CallError as error:
                if not is_transient(error):
                    raise
                pause, now = max(next(pauses), _asked_pause(error)), time.monotonic()
                give_up = min(give_up, now + self._timeout)
                if self._has_connected and now + pause >= give_up:
                    outcome = f"brought nothing new in {self._timeout:g} s of restarts"
                    raise self._explained(error, "the search", outcome) from None
                # A plain call waits out an outage, and says so quickly if there has never been a server.
                probe = partial(self.call, DescribePositionRequest(notation="2x2"), DescribePositionResponse)
                await self._recover(error, pause, probe)

    async def close(self) -> None:
        self.closed = True
        await self.transport.close()

    async def _stream(self, request: Message, response: type[M]) -> AsyncGenerator[M, None]:
        try:
            async with aclosing(self.transport.stream(request)) as answers:
                async for answer in answers:
                    self._has_connected = True
                    yield response.FromString(answer)
        except CallError as error:
            self._has_connected |= _was_connected(error)
            raise

    async def _recover(self, error: CallError, pause: float, probe: Probe) -> None:
        await self.transport.sleep(max(pause, _asked_pause(error)))
        # After a rate limit the server is there, and a probe would use up the call that has been waited for.
        if not isinstance(error, RateLimitedError):
            await probe()

    def _check_open(self) -> None:
        if self.closed:
            raise ValueError("the client is closed")

    def _explained(self, error: CallError, subject: str, outcome: str) -> CallError:
        """Adds to gRPC's words for a cut, such as "Stream removed". Any other error speaks for itself."""
        if error.reason or not _was_connected(error):
            return error
        explained = type(error)(
            f"{subject} at {self._address} was cut, and {outcome} ({error}). "
            "If a proxy is in between, check that its timeouts allow for long calls."
        )
        explained.code = error.code
        return explained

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


def is_transient(error: CallError) -> bool:
    if error.reason:
        # A proxy may give the server less time than the call has.
        return error.code is StatusCode.UNAVAILABLE or isinstance(error, (*_TOO_SOON, ServerDeadlineExceededError))
    if error.code is StatusCode.RESOURCE_EXHAUSTED:
        return bool(_FLOOD_GUARD.search(str(error)))
    return error.code in _BROKEN_CONNECTION


def _was_connected(error: CallError) -> bool:
    if error.reason:
        return True
    # The time may have run out while connecting.
    return not isinstance(error, DeadlineExceededError) and not _NOT_CONNECTED.search(str(error))


def _asked_pause(error: CallError) -> float:
    milliseconds = error.metadata.get("retry_after_ms", "")
    return int(milliseconds) / 1000 if milliseconds.isdecimal() else 0


def _pauses() -> Iterator[float]:
    longest = _FIRST_PAUSE
    while True:
        yield _jitter.uniform(longest / 2, longest)
        longest = min(longest * 2, _LONGEST_PAUSE)
