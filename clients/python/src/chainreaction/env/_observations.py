"""The one encoding of observations, which the package's docstring describes."""

from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from chainreaction._values import Description, MoveResult
from chainreaction.batch import PositionBatch

Observation = dict[str, NDArray[np.int8]]

_MOST_ORBS = 15  # What a packed square can hold.


class Encoder:
    def __init__(self, start: Description) -> None:
        self._masses = np.array(start.critical_masses, np.uint8)
        self._players = start.position.players
        # For each observer, the owner's half of a packed byte on every square of every plane. Whole planes are
        # quicker than broadcasting, whose inner loop would be only one board long.
        seats = np.arange(self._players)
        self._owner_bits = np.zeros((self._players, self._players + 1, *self._masses.shape), np.uint8)
        self._owner_bits[:, :-1] = ((seats[:, None] + seats) % self._players * 16)[:, :, None, None]

    def space(self) -> spaces.Space[Any]:
        return spaces.Dict(
            observation=spaces.Box(0, _MOST_ORBS, (self._players + 1, *self._masses.shape), np.int8),
            action_mask=spaces.Box(0, 1, (self._masses.size,), np.int8),
        )

    def many(self, positions: PositionBatch, observers: NDArray[np.uint8], legal: NDArray[np.bool_]) -> Observation:
        planes = positions.squares[:, None].repeat(self._players + 1, axis=1)
        planes[:, -1] = self._masses
        # This leaves just the orbs on the squares of a plane's own player, and 16 or more on any other's.
        planes ^= self._owner_bits.take(observers - 1, axis=0)
        planes *= (planes <= _MOST_ORBS).view(np.uint8)
        return {"observation": planes.view(np.int8), "action_mask": legal.view(np.int8).copy()}

    def one(self, state: Description | MoveResult, observer: int) -> Observation:
        positions = PositionBatch.from_positions([state.position])
        many = self.many(positions, np.array([observer], np.uint8), legal_mask(state, observer)[None])
        return {key: arrays[0] for key, arrays in many.items()}


def legal_mask(state: Description | MoveResult, player: int) -> NDArray[np.bool_]:
    board = state.position.board
    mask = np.zeros(board.rows * board.cols, np.bool_)
    if state.position.to_move == player:
        mask[[row * board.cols + col for row, col in state.legal_moves]] = True
    return mask
