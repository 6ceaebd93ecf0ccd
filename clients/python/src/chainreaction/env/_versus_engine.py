"""The Gymnasium environment: one seat is the agent's, and the server's engine has the rest."""

from collections.abc import Iterable
from typing import Any, SupportsIndex

import gymnasium
import numpy as np
from numpy.typing import NDArray

from chainreaction._blocking import Client
from chainreaction._client import DEFAULT_ADDRESS
from chainreaction._position import Topology
from chainreaction._target import FilePath
from chainreaction._values import Description, MoveResult
from chainreaction.env._action_spaces import LegalAction
from chainreaction.env._observations import Observation, legal_mask
from chainreaction.env._rendering import RENDER_MODES, checked_render_mode, render
from chainreaction.env._table import Table, reward
from chainreaction.errors import GameOverError


class VersusEngineEnv(gymnasium.Env[Observation, SupportsIndex]):
    """You are `player`, and the engine plays every other seat at `level`, from 1 to 10.

    A step is your move and the engine's replies. The episode ends with 1 when you win, or with -1 when you are out.
    The same seed and actions give the same episode on the same release of the server.
    """

    metadata = {"render_modes": list(RENDER_MODES), "render_fps": 2}  # noqa: RUF012

    def __init__(
        self,
        address: str = DEFAULT_ADDRESS,
        *,
        level: int = 1,
        player: int = 1,
        rows: int = 9,
        cols: int = 6,
        topology: Topology = "grid",
        holes: Iterable[tuple[int, int]] = (),
        players: int = 2,
        render_mode: str | None = None,
        api_key: str | None = None,
        tls_ca: FilePath | None = None,
    ) -> None:
        if level not in range(1, 11):
            raise ValueError(f"level must be 1 to 10, not {level!r}")
        if player not in range(1, players + 1):
            raise ValueError(f"player must be 1 to {players}, not {player!r}")
        self.render_mode = checked_render_mode(render_mode)
        self._level, self._player = level, player
        self._table = Table(Client(address, api_key=api_key, tls_ca=tls_ca), rows, cols, topology, holes, players)
        self._state: Description | MoveResult = self._table.start
        self._engine_seed: int | None = None
        self.observation_space = self._table.encoder.space()
        self.action_space = self._actions = LegalAction(legal_mask(self._state, 1))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Starts a game, and plays the engine's moves that come before your first."""
        super().reset(seed=seed)
        return self._play_on(self._table.start, int(self.np_random.integers(2**63))), {}

    def step(self, action: SupportsIndex) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """Plays your move and the engine's replies. If it raises, none of them is played."""
        if self._engine_seed is None:
            raise gymnasium.error.ResetNeeded("call reset() before step()")
        if reward(self._state.position, self._player):
            raise GameOverError("the episode has ended: call reset()")
        observation = self._play_on(self._table.play(self._state.position, action), self._engine_seed)
        gain = reward(self._state.position, self._player)
        return observation, gain, gain != 0, False, {}

    def action_masks(self) -> NDArray[np.bool_]:
        """The legal actions, under the name that Stable-Baselines3's MaskablePPO asks for."""
        return legal_mask(self._state, self._player)

    def render(self) -> Any:
        """Returns the board as text in the mode "ansi", and prints it in the mode "human"."""
        return render(self._state.position, self.render_mode)

    def close(self) -> None:
        """Ends the connection."""
        self._table.client.close()

    def _play_on(self, state: Description | MoveResult, seed: int) -> Observation:
        """Keeps nothing until every call has succeeded."""
        client = self._table.client
        while state.position.to_move != self._player and not reward(state.position, self._player):
            reply = client.suggest_move(state.position, level=self._level, seed=seed)
            state, seed = client.apply_move(state.position, reply.cell), seed + 1
        self._state, self._engine_seed = state, seed
        self._actions.allow(self.action_masks())
        if self.render_mode == "human":
            self.render()
        return self._table.encoder.one(state, self._player)
