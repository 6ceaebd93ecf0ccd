"""Data for supervised learning: positions judged by the engine, and a board's symmetries. It needs NumPy."""

from chainreaction._samples import Samples, self_play
from chainreaction._symmetries import Symmetry, symmetries

__all__ = ["Samples", "Symmetry", "self_play", "symmetries"]
