"""Cells, boards and positions."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple

from chainreaction import _drawing

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Topology = Literal["grid", "hex", "unknown"]
Grid = tuple[tuple[int, ...], ...]


class Cell(NamedTuple):
    """A square, counted from 0 at the top left. A plain `(row, col)` pair works wherever one is asked for."""

    row: int
    col: int


@dataclass(frozen=True, kw_only=True, slots=True)
class Board:
    """The shape of a board. On a hex board, odd rows sit half a cell to the right."""

    rows: int
    cols: int
    topology: Topology = "grid"
    holes: tuple[Cell, ...] = ()


@dataclass(frozen=True, kw_only=True, slots=True)
class Position:
    """Everything that the rules need. Players count from 1. `print` draws it, and so does a notebook."""

    board: Board
    players: int
    orbs: Grid
    """`orbs[row][col]` is the number of orbs on that square."""
    owners: Grid
    """`owners[row][col]` is the player who owns that square, or 0."""
    to_move: int | None
    """None once the game is over."""
    out: tuple[int, ...] = ()
    """Players who have left, earliest first."""
    winner: int | None = None
    places: tuple[int | None, ...] = ()
    """Each player's final place, in order; None while they play on."""

    def to_numpy(self) -> NDArray[np.int8]:
        """Returns the orbs and the owners as one array of shape (2, rows, cols). Needs NumPy."""
        import numpy as np

        return np.array((self.orbs, self.owners), dtype=np.int8)

    def __str__(self) -> str:
        return _drawing.as_text(self)

    def _repr_svg_(self) -> str:
        return _drawing.as_svg(self)
