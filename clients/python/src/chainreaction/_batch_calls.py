"""Sends a batch in as many calls as the server needs, and joins the answers."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from chainreaction import _encode
from chainreaction._connection import Connection
from chainreaction.batch import NO_MOVE, BatchResult, PositionBatch
from chainreaction.errors import BatchTooLargeError, CallError, InvalidCellError, MessageTooLargeError
from chainreaction.v1.engine_service_pb2 import ApplyMovesRequest, ApplyMovesResponse, PackedPositions

# Known in advance, because a request far over them is refused for its size, which does not say what would fit.
_MOST_POSITIONS = 16_384
_MOST_SQUARES = 2_097_152


async def apply_moves(connection: Connection, positions: PositionBatch, moves: ArrayLike | None) -> BatchResult:
    _check_arrays(positions)
    packed_moves = _packed_moves(moves, len(positions))
    size = max(1, min(_MOST_POSITIONS, _MOST_SQUARES // max(1, positions.board.rows * positions.board.cols)))
    answers: list[ApplyMovesResponse] = []
    start = 0
    while start < len(positions) or not answers:
        part = slice(start, start + size)
        try:
            answers.append(await connection.call(_request(positions[part], packed_moves[part]), ApplyMovesResponse))
        except BatchTooLargeError as error:
            limit = int(error.metadata.get("limit", 0))
            if not 0 < limit < size:
                raise
            size = limit
        except MessageTooLargeError:
            size = len(packed_moves[part]) // 2
            if size == 0:
                raise
        except CallError as error:
            _renumber(error, start)
            raise
        else:
            start += size
    return _result(positions, answers)


def _check_arrays(positions: PositionBatch) -> None:
    """Once flat, an array of another shape or type could pass for other positions."""
    count, board = len(positions), positions.board
    for name, shape, dtype in [
        ("squares", (count, board.rows, board.cols), "uint8"),
        ("to_move", (count,), "uint8"),
        ("out", (count,), "uint16"),
    ]:
        array = getattr(positions, name)
        if array.shape != shape or array.dtype != dtype:
            raise ValueError(f"{name} must be {dtype} of shape {shape}, not {array.dtype} of shape {array.shape}")


def checked_moves(moves: ArrayLike, count: int) -> NDArray[np.integer[Any]]:
    array = np.asarray(moves)
    if array.shape != (count,) or (count and array.dtype.kind not in "iu"):
        raise ValueError(f"give {count} whole numbers, one for each position, not {array.dtype} of shape {array.shape}")
    return array


def refuse_moves(moves: NDArray[np.integer[Any]], off_the_board: NDArray[np.bool_]) -> None:
    if off_the_board.any():
        index = off_the_board.argmax()
        raise InvalidCellError(f"item {index}: move {moves[index]} is off the board", {"index": str(index)})


def _packed_moves(moves: ArrayLike | None, count: int) -> NDArray[np.uint16]:
    if moves is None:
        return np.full(count, NO_MOVE, "<u2")
    array = checked_moves(moves, count)
    packed = array.astype("<u2")
    refuse_moves(array, (packed != array) | (array < 0))
    return packed


def _request(positions: PositionBatch, moves: NDArray[np.uint16]) -> ApplyMovesRequest:
    board = positions.board
    return ApplyMovesRequest(
        board=_encode.board(board.rows, board.cols, board.topology, board.holes),
        players=positions.players,
        positions=PackedPositions(
            squares=positions.squares.tobytes(),
            to_move=positions.to_move.tobytes(),
            out=positions.out.astype("<u2").tobytes(),
        ),
        moves=moves.tobytes(),
    )


def _renumber(error: CallError, start: int) -> None:
    """The server counts items within one call, and the caller within the whole batch."""
    if (within_call := error.metadata.get("index")) is not None:
        index = str(start + int(within_call))
        error.metadata = {**error.metadata, "index": index}
        error.args = (f"item {index}: " + str(error).removeprefix(f"item {within_call}: "),)


def _result(before: PositionBatch, answers: list[ApplyMovesResponse]) -> BatchResult:
    area = before.board.rows * before.board.cols
    legal_bits = _joined(answer.legal_moves for answer in answers).reshape(len(before), (area + 7) // 8)
    return BatchResult(
        positions=replace(
            before,
            squares=_joined(answer.positions.squares for answer in answers).reshape(before.squares.shape),
            to_move=_joined(answer.positions.to_move for answer in answers),
            out=_joined(answer.positions.out for answer in answers).view("<u2").astype(np.uint16),
        ),
        winners=_joined(answer.winners for answer in answers),
        legal_moves=np.unpackbits(legal_bits, axis=1, count=area, bitorder="little").view(np.bool_),
    )


def _joined(parts: Iterable[bytes]) -> NDArray[np.uint8]:
    return np.frombuffer(bytearray().join(parts), np.uint8)
