"""Action spaces whose plain `sample()` is legal. Gymnasium's tools call it with no mask, and step with the result."""

from copy import deepcopy
from itertools import count
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
from gymnasium import spaces
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from chainreaction._in_process import HAS_NATIVE, native

_serials = count()
_by_serial: "WeakValueDictionary[int, LegalAction]" = WeakValueDictionary()


class LegalAction(spaces.Discrete):
    def __init__(self, legal: NDArray[np.bool_]) -> None:
        super().__init__(len(legal))
        self._legal = legal
        self._serial = next(_serials)
        _by_serial[self._serial] = self

    def allow(self, legal: NDArray[np.bool_]) -> None:
        self._legal = legal

    def sample(self, mask: Any = None, probability: Any = None) -> Any:
        if mask is not None or probability is not None:
            return super().sample(mask, probability)
        (legal,) = self._legal.nonzero()
        return legal[self.np_random.integers(len(legal))] if len(legal) else self.start


class LegalActions(spaces.MultiDiscrete):
    def __init__(self, games: int, area: int) -> None:
        super().__init__(np.full(games, area))
        self._masks = bytes(games * area)

    def allow(self, masks: bytes) -> None:
        self._masks = masks

    def sample(self, mask: Any = None, probability: Any = None) -> Any:
        if mask is not None or probability is not None:
            return super().sample(mask, probability)
        randoms = self.np_random.random(len(self.nvec))
        if HAS_NATIVE:
            return np.frombuffer(native.choose_legal(self._masks, randoms.tobytes()), np.int64)
        return choose_legal(self._masks, randoms)


def choose_legal(masks: bytes, randoms: NDArray[np.float64]) -> NDArray[np.int64]:
    """For each game, the legal move that its random number falls on, or 0 if it has none."""
    legal = np.frombuffer(masks, np.bool_).reshape(len(randoms), -1)
    # Every game's legal moves in one list, and an end mark for games that have none to fall on.
    listed = np.flatnonzero(np.append(legal, True))
    origins = np.arange(len(legal)) * legal.shape[1]
    counts = legal.view(np.uint8).sum(axis=1, dtype=np.uint16)
    firsts = counts.cumsum(dtype=np.intp) - counts
    chosen = listed[firsts + (randoms * counts).astype(np.intp)]
    return np.where(counts, chosen - origins, 0)


class _LegalActionsOfEach(LegalActions):
    def __init__(self, each: list[LegalAction]) -> None:
        super().__init__(len(each), int(each[0].n))
        self._each = each

    def sample(self, mask: Any = None, probability: Any = None) -> Any:
        self.allow(b"".join(space._legal.tobytes() for space in self._each))
        return super().sample(mask, probability)


@batch_space.register(LegalAction)
def _batch(first: LegalAction, n: int = 1) -> spaces.Space[Any]:
    """`SyncVectorEnv` makes its environments in a row and shows us only the first, so the others are the next made.

    Where they are in other processes, nothing here knows their legal moves.
    """
    *found, later = (_by_serial.get(first._serial + at) for at in range(n + 1))
    each = [space for space in found if space is not None and space == first]
    if len(each) < n or each[0] is not first or later is not None:
        return batch_space(spaces.Discrete(first.n, seed=deepcopy(first.np_random)), n)
    batched = _LegalActionsOfEach(each)
    batched._np_random = deepcopy(first.np_random)
    return batched
