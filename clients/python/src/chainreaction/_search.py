"""Asks the server for a move."""

import math

from chainreaction import _decode
from chainreaction._connection import Connection
from chainreaction._values import Suggestion
from chainreaction.v1.game_service_pb2 import SuggestMoveRequest, SuggestMoveResponse

DEFAULT_THINK_TIME = 0.5


async def suggest_move(connection: Connection, request: SuggestMoveRequest, think_time: float) -> Suggestion:
    if not 0 < think_time < math.inf:
        raise ValueError(f"think_time must be a positive number of seconds, not {think_time!r}")
    request.time_ms = math.ceil(think_time * 1000)  # Rounding down to 0 would mean the server's default.
    return _decode.suggestion(await connection.call(request, SuggestMoveResponse, extra_seconds=think_time))
