"""Action spaces whose plain `sample()` is legal. Gymnasium's tools call it with no mask, and step with the result."""

from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray


class LegalAction(spaces.Discrete):
    def __init__(self, legal: NDArray[np.bool_]) -> None:
        super().__init__(len(legal))
        self._legal = legal

    def allow(self, legal: NDArray[np.bool_]) -> None:
        self._legal = legal

    def sample(self, mask: Any = None, probability: Any = None) -> Any:
        if mask is None and probability is None:
            mask = self._legal.view(np.int8)
        return super().sample(mask, probability)


class LegalActions(spaces.MultiDiscrete):
    def __init__(self, legal: NDArray[np.bool_]) -> None:
        super().__init__(np.full(len(legal), legal.shape[1]))
        self._legal = legal

    def allow(self, legal: NDArray[np.bool_]) -> None:
        self._legal = legal

    def sample(self, mask: Any = None, probability: Any = None) -> Any:
        if mask is not None or probability is not None:
            return super().sample(mask, probability)
        games, area = self._legal.shape
        # Every game's legal moves in one list, and an end mark for games that have none to fall on.
        listed = np.flatnonzero(np.append(self._legal, True))
        origins = np.arange(games) * area
        counts = self._legal.view(np.uint8).sum(axis=1, dtype=np.uint16)
        firsts = counts.cumsum(dtype=np.intp) - counts
        chosen = listed[firsts + (self.np_random.random(games) * counts).astype(np.intp)]
        return np.where(counts, chosen - origins, 0)
