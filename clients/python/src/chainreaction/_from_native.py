"""What the native module calls to read arguments and to build values and errors, as a client's call would."""

import random
from typing import TYPE_CHECKING, Any

from grpc import StatusCode

from chainreaction import _decode, _encode, _search
from chainreaction._analysis import Suggestion
from chainreaction._position import Board, Cell, Position
from chainreaction._statuses import to_exception
from chainreaction.errors import CallError
from chainreaction.v1 import engine_service_pb2, game_service_pb2, position_pb2

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_CODES = {code.value[0]: code for code in StatusCode}


def error(code: int, message: str, details: bytes) -> CallError:
    return to_exception(_CODES[code], message, [("grpc-status-details-bin", details)])


def new_seed() -> int:
    """From the generator that `random.seed` sets, so that one call makes a whole program repeatable."""
    return random.getrandbits(64)


def cell_message(value: tuple[int, int]) -> bytes:
    return _encode.cell(value).SerializeToString()


def position_message(value: Position | str) -> bytes:
    return engine_service_pb2.DescribePositionRequest(**_encode.subject(value)).SerializeToString()


def search_message(**options: Any) -> bytes:
    return _search.search_request({}, **options).SerializeToString()


def board(rows: int, cols: int, is_hex: bool, holes: tuple[Cell, ...]) -> Board:
    return Board(rows=rows, cols=cols, topology="hex" if is_hex else "grid", holes=holes)


def position(message: bytes) -> Position:
    return _decode.position(position_pb2.Position.FromString(message))


def suggestion(message: bytes) -> Suggestion:
    return _decode.suggestion(game_service_pb2.SuggestMoveResponse.FromString(message))


def array(items: bytearray, shape: int | tuple[int, ...]) -> "NDArray[np.int8]":
    import numpy as np

    return np.ndarray(shape, np.int8, items)
