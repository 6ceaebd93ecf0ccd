"""Draws a board of orbs for people."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from html import escape

_COLUMN_WIDTH = 4
_SQUARE_PIXELS = 36
_CAPTION_PIXELS = 24
_GOLDEN_ANGLE = 137.5  # Keeps the hues of any number of players apart.


@dataclass(frozen=True, kw_only=True, slots=True)
class Drawing:
    rows: int
    cols: int
    is_hex: bool
    holes: Collection[tuple[int, int]]
    orbs: Sequence[Sequence[int]]
    owners: Sequence[Sequence[int]]
    to_move: int | None
    winner: int | None

    def as_text(self) -> str:
        header = "  " + "".join(f"{col:>{_COLUMN_WIDTH}}" for col in range(self.cols))
        lines = [header]
        for row in range(self.rows):
            indent = " " * int(self._shift(row) * _COLUMN_WIDTH)
            squares = "".join(f"{self.label(row, col):>{_COLUMN_WIDTH}}" for col in range(self.cols))
            lines.append(f"{row:>2}{indent}{squares}")
        return "\n".join([*lines, self._caption()])

    def as_svg(self) -> str:
        width = max(self.cols + self._shift(1), 3) * _SQUARE_PIXELS
        height = self.rows * _SQUARE_PIXELS + _CAPTION_PIXELS
        squares = "".join(
            self._svg_square(row, col)
            for row in range(self.rows)
            for col in range(self.cols)
            if (row, col) not in self.holes
        )
        caption = _svg_text(width / 2, height - _CAPTION_PIXELS / 2, "gray", self._caption())
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:g}" height="{height:g}" '
            f'font-family="sans-serif" font-size="14" text-anchor="middle">{squares}{caption}</svg>'
        )

    def _svg_square(self, row: int, col: int) -> str:
        size = _SQUARE_PIXELS
        x, y = (col + self._shift(row)) * size, row * size
        owner = self.owners[row][col]
        fill = f"hsl({hue(owner):g}, 65%, 38%)" if owner else "whitesmoke"
        square = f'<rect x="{x:g}" y="{y:g}" width="{size}" height="{size}" fill="{fill}" stroke="silver"/>'
        return square + _svg_text(x + size / 2, y + size / 2, "white", self.label(row, col)) if owner else square

    def _shift(self, row: int) -> float:
        return 0.5 if self.is_hex and row % 2 else 0

    def label(self, row: int, col: int) -> str:
        if owner := self.owners[row][col]:
            return f"{self.orbs[row][col]}{letter(owner)}"
        return "#" if (row, col) in self.holes else "."

    def _caption(self) -> str:
        if self.winner:
            return f"{letter(self.winner)} has won"
        return f"{letter(self.to_move)} to move" if self.to_move else "game over"


def _svg_text(x: float, y: float, colour: str, text: str) -> str:
    return f'<text x="{x:g}" y="{y:g}" dy="0.35em" fill="{colour}">{escape(text)}</text>'


def hue(player: int) -> float:
    """In degrees."""
    return (player - 1) * _GOLDEN_ANGLE % 360


def letter(player: int) -> str:
    return chr(ord("A") + player - 1)
