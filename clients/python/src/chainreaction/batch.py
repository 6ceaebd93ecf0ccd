"""Many positions as NumPy arrays, for `Client.apply_moves`. Install `chainreaction[numpy]`."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chainreaction._position import Board, Position

__all__ = ["NO_MOVE", "BatchResult", "PositionBatch"]

NO_MOVE = 0xFFFF
"""In place of a move: leaves that position as it is."""


@dataclass(frozen=True, kw_only=True, slots=True, eq=False)
class PositionBatch:
    """Positions on one board, one to a row of each array. It does not keep the order in which players went out."""

    board: Board
    players: int
    squares: NDArray[np.uint8]
    """Shape (n, rows, cols): 0 if empty, else `orbs + 16 * (owner - 1)`. `orbs` and `owners` take it apart."""
    to_move: NDArray[np.uint8]
    """Shape (n,): the player to move, or 0 once the game is over."""
    out: NDArray[np.uint16]
    """Shape (n,): bit `player - 1` is set if that player is out."""

    @classmethod
    def from_positions(cls, positions: Iterable[Position]) -> PositionBatch:
        """Packs one or more positions that have the same board and number of players."""
        listed = list(positions)
        if len({(position.board, position.players) for position in listed}) != 1:
            raise ValueError("a batch takes one or more positions with the same board and number of players")
        orbs = np.array([position.orbs for position in listed])
        owners = np.array([position.owners for position in listed])
        # Once packed, any of these would pass for another position.
        if ((orbs < 0) | (orbs > 15) | (owners < 0) | (owners > 16) | ((orbs == 0) != (owners == 0))).any():
            raise ValueError("a square is empty and has no owner, or has 1 to 15 orbs and an owner from 1 to 16")
        return cls(
            board=listed[0].board,
            players=listed[0].players,
            squares=np.where(orbs, orbs + 16 * (owners - 1), 0).astype(np.uint8),
            to_move=np.array([position.to_move or 0 for position in listed], np.uint8),
            out=np.array([sum(1 << (player - 1) for player in position.out) for position in listed], np.uint16),
        )

    @property
    def orbs(self) -> NDArray[np.uint8]:
        """Shape (n, rows, cols): the orbs on each square."""
        return self.squares & np.uint8(15)

    @property
    def owners(self) -> NDArray[np.uint8]:
        """Shape (n, rows, cols): the player who owns each square, or 0."""
        owners: NDArray[np.uint8] = (self.squares >> 4) + (self.squares != 0)
        return owners

    def __len__(self) -> int:
        return len(self.to_move)

    def __getitem__(self, index: slice | list[int] | NDArray[Any]) -> PositionBatch:
        """Selects by a slice, a mask or an array of indices, which may repeat."""
        if not isinstance(index, slice) and np.ndim(index) != 1:
            raise TypeError("select from a batch with a slice, a mask or a flat array of indices")
        return replace(self, squares=self.squares[index], to_move=self.to_move[index], out=self.out[index])


@dataclass(frozen=True, kw_only=True, slots=True, eq=False)
class BatchResult:
    """A batch after its moves, in the same order."""

    positions: PositionBatch
    winners: NDArray[np.uint8]
    """Shape (n,): each position's winner, or 0."""
    legal_moves: NDArray[np.bool_]
    """Shape (n, rows * cols): whether the player to move may play on each square."""
