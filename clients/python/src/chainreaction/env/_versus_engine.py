"""The Gymnasium environment: one seat is the agent's, and the engine has the rest."""

from collections.abc import Iterable
from typing import Any, SupportsIndex

import gymnasium
import numpy as np
from numpy.typing import NDArray

from chainreaction._in_process import State
from chainreaction._position import Topology
from chainreaction._target import FilePath
from chainreaction.env._action_spaces import LegalAction
from chainreaction.env._observations import Observation, observation_space
from chainreaction.env._rendering import RENDER_MODES, checked_render_mode, render
from chainreaction.env._rules import (
    AnyState,
    Rules,
    Start,
    as_state,
    check_opponent,
    checked_options,
    ends_too_soon,
    reward,
)
from chainreaction.errors import GameOverError


class VersusEngineEnv(gymnasium.Env[Observation, SupportsIndex]):
    """You are `player`, and the engine plays every other seat at `level`, from 1 to 10.

    A step is your move and the engine's replies. The episode ends with 1 when you win, or with -1 when you are out.
    The same seed and actions give the same episode on the same release, in this process or on a server.
    """

    metadata = {"render_modes": list(RENDER_MODES), "render_fps": 2}  # noqa: RUF012

    def __init__(
        self,
        address: str | None = None,
        *,
        level: int = 1,
        player: int = 1,
        rows: int = 9,
        cols: int = 6,
        topology: Topology = "grid",
        holes: Iterable[tuple[int, int]] = (),
        players: int = 2,
        start: Start | None = None,
        render_mode: str | None = None,
        api_key: str | None = None,
        tls_ca: FilePath | None = None,
    ) -> None:
        self.render_mode = checked_render_mode(render_mode)
        self._rules = rules = Rules(rows, cols, topology, holes, players, start, address, api_key, tls_ca)
        try:
            check_opponent(level, player, rules.start.players)
        except ValueError:
            rules.close()
            raise
        self._level, self._player = level, player
        self._state = rules.start
        self._engine_seed: int | None = None
        self.observation_space = observation_space(rules.start.position)
        self.action_space = self._actions = LegalAction(self._legal_for(rules.start.to_move or player))

    @property
    def current_state(self) -> State:
        """The game as it stands."""
        return as_state(self._state)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Starts a game, at `options["start"]` if given, and plays the engine's moves that come before your first."""
        start = self._rules.start_at(checked_options(options, ["start"]).get("start"))
        super().reset(seed=seed)
        state, engine_seed = self._replies(start, int(self.np_random.integers(2**63)))
        if reward(state, self._player):
            raise ends_too_soon(self._player)
        return self._enter(state, engine_seed), {}

    def step(self, action: SupportsIndex) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """Plays your move and the engine's replies. If it raises, none of them is played."""
        if self._engine_seed is None:
            raise gymnasium.error.ResetNeeded("call reset() before step()")
        if reward(self._state, self._player):
            raise GameOverError("the episode has ended: call reset()")
        observation = self._enter(*self._replies(self._rules.play(self._state, action), self._engine_seed))
        gain = reward(self._state, self._player)
        return observation, gain, gain != 0, False, {}

    def action_masks(self) -> NDArray[np.bool_]:
        """The legal actions, under the name that Stable-Baselines3's MaskablePPO asks for."""
        return self._legal_for(self._player)

    def render(self) -> Any:
        """Returns the board as text in the mode "ansi" and as an image in "rgb_array", and prints it in "human"."""
        return render(self._state.position, self.render_mode)

    def close(self) -> None:
        """Ends the connection, if there is one."""
        self._rules.close()

    def _legal_for(self, player: int) -> NDArray[np.bool_]:
        return self._state.observation(player)["action_mask"].view(np.bool_)

    def _replies(self, state: AnyState, seed: int) -> tuple[AnyState, int]:
        while state.to_move != self._player and not reward(state, self._player):
            state, seed = state.after(state._move_at_level(self._level, seed)), seed + 1
        return state, seed

    def _enter(self, state: AnyState, engine_seed: int) -> Observation:
        self._state, self._engine_seed = state, engine_seed
        observation = state.observation(self._player)
        self._actions.allow(observation["action_mask"].astype(np.bool_))
        if self.render_mode == "human":
            self.render()
        return observation
