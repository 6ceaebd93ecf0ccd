"""Cells, boards and positions."""

from __future__ import annotations

import re
from dataclasses import dataclass
from itertools import groupby
from typing import TYPE_CHECKING, Literal, NamedTuple

from chainreaction._drawing import Drawing, letter

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Topology = Literal["grid", "hex", "unknown"]
Grid = tuple[tuple[int, ...], ...]

# The line of notation, and then the drawing's line of column numbers.
_PRINTED = re.compile(r"\b(\d\d?x\d\d? (?:hex )?(?:\S+ )?players=\d+(?: \w+=\S+){1,2})[ \r]*\n *0 +1\b")
# The repr of a State, or of its notation.
_QUOTED = re.compile(r"""(?:State\()?(['"])(.*)\1\)?""")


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
    """Everything that the rules need. Players count from 1. `print` gives its notation and a drawing."""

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

    @property
    def notation(self) -> str:
        """The position as one line of text, which works wherever a position is asked for."""
        drawing, board = self._drawing(), self.board
        words = [f"{board.rows}x{board.cols}", *["hex"] * drawing.is_hex]
        if board.holes or any(map(any, self.orbs)):
            rows = ("".join(drawing.label(row, col) for col in range(board.cols)) for row in range(board.rows))
            words.append("/".join(rows))
        words.append(f"players={self.players}")
        words.append(f"winner={letter(self.winner)}" if self.winner else f"turn={letter(self.to_move or 0)}")
        if self.out:
            places = dict(enumerate(self.places, start=1))
            ties = groupby(self.out, lambda player: places.get(player, -player))
            words.append("out=" + ",".join("+".join(map(letter, tied)) for _, tied in ties))
        return " ".join(words)

    def to_numpy(self) -> NDArray[np.int8]:
        """Returns the orbs and the owners as one array of shape (2, rows, cols). Needs NumPy."""
        import numpy as np

        return np.array((self.orbs, self.owners), dtype=np.int8)

    def __str__(self) -> str:
        return f"{self.notation}\n{self._drawing().as_text()}"

    def _repr_svg_(self) -> str:
        return self._drawing().as_svg()

    def _drawing(self) -> Drawing:
        return Drawing(
            rows=self.board.rows,
            cols=self.board.cols,
            is_hex=self.board.topology == "hex",
            holes=self.board.holes,
            orbs=self.orbs,
            owners=self.owners,
            to_move=self.to_move,
            winner=self.winner,
        )


def notation_in(text: str) -> str:
    """Takes the notation out of a printed position, also inside a log or an error. Other text stays as it is."""
    text = text.strip()
    if quoted := _QUOTED.fullmatch(text):
        return quoted[2]
    printed: list[str] = _PRINTED.findall(text)
    return printed[0] if len(printed) == 1 else text
