"""Asks the server for a move."""

import math

from chainreaction import _decode
from chainreaction._connection import Connection
from chainreaction._values import Suggestion
from chainreaction.v1.game_service_pb2 import SuggestMoveRequest, SuggestMoveResponse

_DEFAULT_SEARCH_SECONDS = 0.5
_LONGEST_SEARCH_SECONDS = 60.0


async def suggest_move(connection: Connection, request: SuggestMoveRequest, think_time: float | None) -> Suggestion:
    if think_time is None:
        # The server cuts a search short to meet the deadline, which would weaken a level and change its move.
        seconds = _LONGEST_SEARCH_SECONDS if request.level else _DEFAULT_SEARCH_SECONDS
    elif 0 < think_time < math.inf:
        seconds = think_time
        request.time_ms = math.ceil(think_time * 1000)  # Rounding down to 0 would mean the server's default.
    else:
        raise ValueError(f"think_time must be a positive number of seconds, not {think_time!r}")
    return _decode.suggestion(await connection.call(request, SuggestMoveResponse, extra_seconds=seconds))
