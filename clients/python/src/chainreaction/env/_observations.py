"""Observations, which the package's docstring describes, and their encoding from what a server sends."""

from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from chainreaction._position import Grid, Position
from chainreaction.batch import PositionBatch

Observation = dict[str, NDArray[np.int8]]

_MOST_ORBS = 15  # What a packed square can hold.


def observation_space(position: Position) -> spaces.Space[Any]:
    rows, cols = position.board.rows, position.board.cols
    return spaces.Dict(
        observation=spaces.Box(0, _MOST_ORBS, (position.players + 1, rows, cols), np.int8),
        action_mask=spaces.Box(0, 1, (rows * cols,), np.int8),
    )


class Encoder:
    def __init__(self, critical_masses: Grid, players: int) -> None:
        self._masses = np.array(critical_masses, np.uint8)
        self._players = players
        # For each observer, the owner's half of a packed byte on every square of every plane. Whole planes are
        # quicker than broadcasting, whose inner loop would be only one board long.
        seats = np.arange(players)
        self._owner_bits = np.zeros((players, players + 1, *self._masses.shape), np.uint8)
        self._owner_bits[:, :-1] = ((seats[:, None] + seats) % players * 16)[:, :, None, None]

    def planes(self, positions: PositionBatch, observers: NDArray[np.uint8]) -> NDArray[np.int8]:
        planes = positions.squares[:, None].repeat(self._players + 1, axis=1)
        planes[:, -1] = self._masses
        # This leaves just the orbs on the squares of a plane's own player, and 16 or more on any other's.
        planes ^= self._owner_bits.take(observers - 1, axis=0)
        planes *= (planes <= _MOST_ORBS).view(np.uint8)
        return planes.view(np.int8)
