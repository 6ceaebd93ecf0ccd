"""Many positions as NumPy arrays, for `Client.apply_moves`. It needs NumPy."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chainreaction._in_process import State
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
    def from_positions(cls, positions: Iterable[State | Position]) -> PositionBatch:
        """Packs one or more positions that have the same board and number of players."""
        listed = [each.position if isinstance(each, State) else each for each in positions]
        _check_alike(listed)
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

    @classmethod
    def concatenate(cls, batches: Iterable[PositionBatch]) -> PositionBatch:
        """Joins one or more batches that have the same board and number of players."""
        listed = list(batches)
        _check_alike(listed)
        return replace(
            listed[0],
            squares=np.concatenate([batch.squares for batch in listed]),
            to_move=np.concatenate([batch.to_move for batch in listed]),
            out=np.concatenate([batch.out for batch in listed]),
        )

    def to_positions(self) -> list[Position]:
        """Unpacks it, as iterating over it does. Players who are out are taken to have left in order of number."""
        return list(self)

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

    def __iter__(self) -> Iterator[Position]:
        everyone = range(1, self.players + 1)
        for orbs, owners, to_move, bits in zip(self.orbs, self.owners, self.to_move, self.out.tolist(), strict=True):
            out = tuple(player for player in everyone if bits >> (player - 1) & 1)
            winner = None if to_move else next((player for player in everyone if player not in out), None)
            places = {winner: 1} | {player: self.players - earlier for earlier, player in enumerate(out)}
            yield Position(
                board=self.board,
                players=self.players,
                orbs=tuple(map(tuple, orbs.tolist())),
                owners=tuple(map(tuple, owners.tolist())),
                to_move=int(to_move) or None,
                out=out,
                winner=winner,
                places=tuple(map(places.get, everyone)),
            )

    def __getitem__(self, index: slice | list[int] | NDArray[Any]) -> PositionBatch:
        """Selects by a slice, a mask or an array of indices, which may repeat."""
        if not isinstance(index, slice) and np.ndim(index) != 1:
            raise TypeError("select from a batch with a slice, a mask or a flat array of indices")
        return replace(self, squares=self.squares[index], to_move=self.to_move[index], out=self.out[index])


def _check_alike(parts: Iterable[Position | PositionBatch]) -> None:
    if len({(part.board, part.players) for part in parts}) != 1:
        raise ValueError("a batch takes one or more positions with the same board and number of players")


@dataclass(frozen=True, kw_only=True, slots=True, eq=False)
class BatchResult:
    """A batch after its moves, in the same order."""

    positions: PositionBatch
    winners: NDArray[np.uint8]
    """Shape (n,): each position's winner, or 0."""
    legal_moves: NDArray[np.bool_]
    """Shape (n, rows * cols): whether the player to move may play on each square."""
