"""Environments for reinforcement learning. They need the `env` extra.

Given no address they run in this process, or with the thin client on the server at the default address. They store
nothing on a server.

An action is a square, as `row * cols + col`. An illegal one raises and changes nothing. An observation is a dict of
two int8 arrays:

- "observation", of shape (players + 1, rows, cols). Plane 0 has the observer's orbs, and the planes after it those of
  the other players in turn order. The last has each square's critical mass, which is 0 for a hole.
- "action_mask", of shape (rows * cols,): 1 where the observer may play now.
"""

try:
    import gymnasium as _gymnasium
    import pettingzoo as _pettingzoo  # noqa: F401
except ModuleNotFoundError as _error:
    _advice = 'add the `env` extra to what you installed, as in `pip install ".[env]"`'
    raise ModuleNotFoundError(f"{_error}: {_advice}", name=_error.name) from None

from chainreaction.env._aec import env
from chainreaction.env._vector import SelfPlayVectorEnv, VersusEngineVectorEnv
from chainreaction.env._versus_engine import VersusEngineEnv

__all__ = ["SelfPlayVectorEnv", "VersusEngineEnv", "VersusEngineVectorEnv", "env"]

_gymnasium.register("ChainReaction-v0", entry_point="chainreaction.env:VersusEngineEnv")
