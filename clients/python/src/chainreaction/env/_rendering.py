"""The render modes."""

from colorsys import hls_to_rgb
from functools import cache

import numpy as np
from numpy.typing import NDArray

from chainreaction._drawing import hue
from chainreaction._position import Position

RENDER_MODES = ("ansi", "human", "rgb_array")

Image = NDArray[np.uint8]

_SQUARE_PIXELS = 32
_PAPER, _GRID_LINE, _HOLE = 245, 192, 64


def checked_render_mode(mode: str | None) -> str | None:
    if mode is not None and mode not in RENDER_MODES:
        raise ValueError(f"render_mode is None or one of {RENDER_MODES}, not {mode!r}")
    return mode


def render(position: Position, mode: str | None) -> str | Image | None:
    if mode == "rgb_array":
        return _image(position)
    if mode == "human":
        print(position)
    return str(position) if mode == "ansi" else None


def _image(position: Position) -> Image:
    board, size = position.board, _SQUARE_PIXELS
    shift = size // 2 if board.topology == "hex" else 0
    image = np.full((board.rows * size, board.cols * size + shift, 3), _HOLE, np.uint8)
    for row, col in np.ndindex(board.rows, board.cols):
        if (row, col) not in board.holes:
            top, left = row * size, col * size + row % 2 * shift
            image[top : top + size, left : left + size] = _square(position.orbs[row][col], position.owners[row][col])
    return image


@cache
def _square(orbs: int, owner: int) -> Image:
    """A dot for each orb, in a ring."""
    size = _SQUARE_PIXELS
    square = np.full((size, size, 3), _GRID_LINE, np.uint8)
    square[1:-1, 1:-1] = _PAPER
    ys, xs = np.mgrid[:size, :size] - (size - 1) / 2
    ring, radius = (0, 0.2 * size) if orbs < 2 else (0.24 * size, size * min(0.15, 0.6 / orbs))
    colour = [round(255 * part) for part in hls_to_rgb(hue(owner) / 360, 0.38, 0.65)]
    for angle in np.linspace(0, 2 * np.pi, orbs, endpoint=False):
        square[np.hypot(xs - ring * np.sin(angle), ys + ring * np.cos(angle)) <= radius] = colour
    return square
