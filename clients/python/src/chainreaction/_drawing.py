"""Draws a position for people."""

from __future__ import annotations

from html import escape
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from chainreaction._position import Position

_COLUMN_WIDTH = 4
_SQUARE_PIXELS = 36
_CAPTION_PIXELS = 24
_GOLDEN_ANGLE = 137.5  # Keeps the hues of any number of players apart.


def as_text(position: Position) -> str:
    board = position.board
    header = "  " + "".join(f"{col:>{_COLUMN_WIDTH}}" for col in range(board.cols))
    lines = [header]
    for row in range(board.rows):
        indent = " " * int(_shift(position, row) * _COLUMN_WIDTH)
        squares = "".join(f"{_label(position, row, col):>{_COLUMN_WIDTH}}" for col in range(board.cols))
        lines.append(f"{row:>2}{indent}{squares}")
    return "\n".join([*lines, _caption(position)])


def as_svg(position: Position) -> str:
    board = position.board
    width = max(board.cols + _shift(position, 1), 3) * _SQUARE_PIXELS
    height = board.rows * _SQUARE_PIXELS + _CAPTION_PIXELS
    squares = "".join(
        _svg_square(position, row, col)
        for row in range(board.rows)
        for col in range(board.cols)
        if (row, col) not in board.holes
    )
    caption = _svg_text(width / 2, height - _CAPTION_PIXELS / 2, "gray", _caption(position))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:g}" height="{height:g}" '
        f'font-family="sans-serif" font-size="14" text-anchor="middle">{squares}{caption}</svg>'
    )


def _svg_square(position: Position, row: int, col: int) -> str:
    size = _SQUARE_PIXELS
    x, y = (col + _shift(position, row)) * size, row * size
    owner = position.owners[row][col]
    fill = f"hsl({(owner - 1) * _GOLDEN_ANGLE % 360:g}, 65%, 38%)" if owner else "whitesmoke"
    square = f'<rect x="{x:g}" y="{y:g}" width="{size}" height="{size}" fill="{fill}" stroke="silver"/>'
    return square + _svg_text(x + size / 2, y + size / 2, "white", _label(position, row, col)) if owner else square


def _svg_text(x: float, y: float, colour: str, text: str) -> str:
    return f'<text x="{x:g}" y="{y:g}" dy="0.35em" fill="{colour}">{escape(text)}</text>'


def _shift(position: Position, row: int) -> float:
    return 0.5 if position.board.topology == "hex" and row % 2 else 0


def _label(position: Position, row: int, col: int) -> str:
    if owner := position.owners[row][col]:
        return f"{position.orbs[row][col]}{_letter(owner)}"
    return "#" if (row, col) in position.board.holes else "."


def _caption(position: Position) -> str:
    if position.winner:
        return f"{_letter(position.winner)} has won"
    return f"{_letter(position.to_move)} to move" if position.to_move else "game over"


def _letter(player: int) -> str:
    return chr(ord("A") + player - 1)
