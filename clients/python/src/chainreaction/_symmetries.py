"""The ways to turn or mirror a board that leave the game the same."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from chainreaction._in_process import State, require_native
from chainreaction._position import Grid, Position


@dataclass(frozen=True, kw_only=True, slots=True, eq=False)
class Symmetry:
    """Maps one thing, or an array of any number of them, to its mirror image. Values and outcomes stay as they are."""

    name: str
    _sources: NDArray[np.intp] = field(repr=False)
    """Shape (rows, cols): the index of the square that each one's contents come from."""

    def observations(self, planes: ArrayLike) -> NDArray[Any]:
        """Maps an array whose last two axes are the rows and the cols."""
        array = np.asarray(planes)
        if array.shape[-2:] != self._sources.shape:
            raise ValueError(f"the last two axes must be {self._sources.shape}, and the shape is {array.shape}")
        return array.reshape(*array.shape[:-2], self._sources.size).take(self._sources, axis=-1)

    def action_masks(self, masks: ArrayLike) -> NDArray[Any]:
        """Maps an array whose last axis has an entry for each action: masks, or a policy."""
        array = np.asarray(masks)
        if array.shape[-1:] != (self._sources.size,):
            raise ValueError(f"the last axis must be {self._sources.size} long, and the shape is {array.shape}")
        return array.take(self._sources.ravel(), axis=-1)

    def actions(self, actions: ArrayLike) -> NDArray[np.int64]:
        """Maps actions, which are `row * cols + col`."""
        array = np.asarray(actions)
        if array.dtype.kind not in "iu" or ((array < 0) | (array >= self._sources.size)).any():
            raise ValueError(f"an action is a whole number from 0 to {self._sources.size - 1}")
        mapped: NDArray[np.int64] = self._sources.argsort(axis=None).astype(np.int64)[array]
        return mapped

    def state(self, state: State) -> State:
        """Maps a state on this board."""
        position = state.position
        orbs, owners = map(_grid, self.observations(state.to_numpy()))
        return State(replace(position, orbs=orbs, owners=owners))


def symmetries(board: State | Position | str = "9x6") -> tuple[Symmetry, ...]:
    """Those of a board, starting with the identity: 8 for a square grid, 4 for another, and fewer for hex or holes."""
    require_native("symmetries")
    state = State(board)
    rows, cols = state.board.rows, state.board.cols
    squares = np.arange(rows * cols).reshape(rows, cols)
    candidates = {
        "identity": squares,
        "left to right": squares[:, ::-1],
        "top to bottom": squares[::-1],
        "half turn": squares[::-1, ::-1],
    }
    if rows == cols:
        candidates |= {
            "quarter turn left": np.rot90(squares),
            "quarter turn right": np.rot90(squares, -1),
            "diagonal": squares.T,
            "other diagonal": squares[::-1, ::-1].T,
        }
    links = {(at, row * cols + col) for at in range(rows * cols) for row, col in state.neighbours(divmod(at, cols))}
    return tuple(
        Symmetry(name=name, _sources=sources)
        for name, sources in candidates.items()
        if all((int(sources.flat[one]), int(sources.flat[other])) in links for one, other in links)
    )


def _grid(array: NDArray[Any]) -> Grid:
    return tuple(map(tuple, array.tolist()))
