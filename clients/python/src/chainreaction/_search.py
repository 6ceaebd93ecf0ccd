"""Asks the server's search."""

import math
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import TYPE_CHECKING, Any, TypedDict

from chainreaction import _decode, _encode
from chainreaction._analysis import ReviewedMove, Suggestion
from chainreaction._connection import Connection
from chainreaction.v1 import analysis_service_pb2 as analysis_pb
from chainreaction.v1 import game_service_pb2 as pb

if TYPE_CHECKING:
    from typing_extensions import Unpack

_DEFAULT_SEARCH_SECONDS = 0.5
_LONGEST_SEARCH_SECONDS = 60.0


class SearchOptions(TypedDict, total=False):
    """Times are in seconds. `None` is the same as leaving an option out."""

    think_time: float | None
    time_left: float | None
    increment: float | None
    depth: int | None
    nodes: int | None
    level: int | None
    lines: int | None
    threads: int | None
    seed: int | None


def search_request(subject: dict[str, Any], **options: "Unpack[SearchOptions]") -> pb.SuggestMoveRequest:
    if unknown := options.keys() - SearchOptions.__annotations__.keys():
        raise TypeError(
            f"unknown search option {min(unknown)!r}: choose from {', '.join(SearchOptions.__annotations__)}"
        )
    request = pb.SuggestMoveRequest(
        **subject,
        level=_encode.level(options.get("level")),
        depth=_positive("depth", options.get("depth")),
        nodes=_positive("nodes", options.get("nodes")),
        lines=_positive("lines", options.get("lines")),
        threads=_positive("threads", options.get("threads")),
        seed=options.get("seed"),
    )
    if (think_time := options.get("think_time")) is not None:
        if not 0 < think_time < math.inf:
            raise ValueError(f"think_time must be a positive number of seconds, not {think_time!r}")
        request.time_ms = math.ceil(think_time * 1000)  # Rounding down to 0 would mean the server's default.
    if (time_left := options.get("time_left")) is not None:
        increment = options.get("increment") or 0
        request.clock.CopyFrom(pb.TimeLeft(left_ms=max(0, int(time_left * 1000)), increment_ms=int(increment * 1000)))
    return request


def review_request(subject: dict[str, Any], nodes: int | None) -> analysis_pb.ReviewGameRequest:
    return analysis_pb.ReviewGameRequest(**subject, nodes=_positive("nodes", nodes), heartbeats=True)


def _positive(name: str, value: int | None) -> int | None:
    # On the wire 0 means left out, which would pass in silence.
    if value is not None and value < 1:
        raise ValueError(f"{name} must be 1 or more, not {value}")
    return value


async def suggest_move(connection: Connection, request: pb.SuggestMoveRequest) -> Suggestion:
    # The server cuts a search short to meet the deadline, which would weaken it and change its move.
    open_ended = request.level or request.depth or request.nodes or request.HasField("clock")
    seconds = request.time_ms / 1000 or (_LONGEST_SEARCH_SECONDS if open_ended else _DEFAULT_SEARCH_SECONDS)
    return _decode.suggestion(await connection.call(request, pb.SuggestMoveResponse, extra_seconds=seconds))


async def analyze(connection: Connection, search: pb.SuggestMoveRequest) -> AsyncGenerator[Suggestion, None]:
    def is_new(message: analysis_pb.StreamAnalysisResponse) -> bool:
        return not message.HasField("heartbeat") and (message.done or message.result.depth > deepest)

    request, deepest = analysis_pb.StreamAnalysisRequest(search=search, heartbeats=True), 0
    async with aclosing(connection.restarting(request, analysis_pb.StreamAnalysisResponse, is_new)) as messages:
        async for message in messages:
            deepest = message.result.depth
            yield _decode.suggestion(message.result)
            if message.done:
                return  # A cut after the answer must not start the search again.


async def review(
    connection: Connection, subject: dict[str, Any], nodes: int | None
) -> AsyncGenerator[ReviewedMove, None]:
    def is_new(message: analysis_pb.ReviewGameResponse) -> bool:
        return not message.HasField("heartbeat") and message.ply > request.after_ply

    request = review_request(subject, nodes)
    async with aclosing(connection.restarting(request, analysis_pb.ReviewGameResponse, is_new)) as messages:
        async for message in messages:
            request.after_ply = message.ply
            request.earlier.append(message)
            yield _decode.reviewed_move(message)
