"""The PettingZoo environment: every seat is an agent's."""

from collections.abc import Iterable
from typing import Any, SupportsIndex

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv
from pettingzoo.utils.wrappers import OrderEnforcingWrapper

from chainreaction._in_process import State
from chainreaction._position import Topology
from chainreaction._target import FilePath
from chainreaction.env._action_spaces import LegalAction
from chainreaction.env._observations import Observation, observation_space
from chainreaction.env._rendering import RENDER_MODES, Image, checked_render_mode, render
from chainreaction.env._rules import AnyState, Rules, Start, as_state, checked_options

# PettingZoo's own `api_test` resets with this, and fails an environment that refuses it.
_API_TEST_OPTIONS = {"options": 1}


def env(
    address: str | None = None,
    *,
    rows: int = 9,
    cols: int = 6,
    topology: Topology = "grid",
    holes: Iterable[tuple[int, int]] = (),
    players: int = 2,
    start: Start | None = None,
    render_mode: str | None = None,
    api_key: str | None = None,
    tls_ca: FilePath | None = None,
) -> AECEnv[str, Observation, SupportsIndex | None]:
    """Makes a PettingZoo AEC environment whose agents are "player_1", "player_2" and so on.

    An agent gets -1 and is terminated as soon as it is out, while the others play on. The winner gets 1.
    """
    render_mode = checked_render_mode(render_mode)
    rules = Rules(rows, cols, topology, holes, players, start, address, api_key, tls_ca)
    return OrderEnforcingWrapper(_TurnsEnv(rules, render_mode))


class _TurnsEnv(AECEnv[str, Observation, SupportsIndex | None]):
    def __init__(self, rules: Rules, render_mode: str | None) -> None:
        self.metadata = {
            "name": "chainreaction_v0",
            "render_modes": list(RENDER_MODES),
            "render_fps": 2,
            "is_parallelizable": False,
        }
        self.render_mode = render_mode
        self._rules, self._state = rules, rules.start
        self._players = {f"player_{player}": player for player in range(1, rules.start.players + 1)}
        self.possible_agents = list(self._players)
        self._actions = {agent: LegalAction(np.zeros(rules.area, np.bool_)) for agent in self._players}
        self.action_spaces = dict(self._actions)
        self.observation_spaces = {agent: observation_space(rules.start.position) for agent in self._players}
        self._enter(rules.start)

    @property
    def current_state(self) -> State:
        """The game as it stands. PettingZoo keeps the name `state` for an array."""
        return as_state(self._state)

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """`options["start"]` is a position for this episode. The game has no chance, so the seed changes nothing."""
        options = checked_options(None if options == _API_TEST_OPTIONS else options, ["start"])
        start = self._rules.start_at(options.get("start"))
        self.agents = [agent for agent, player in self._players.items() if player not in start.out]
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos = {agent: {} for agent in self.agents}
        self._enter(start)
        if self.render_mode == "human":
            self.render()

    def step(self, action: SupportsIndex | None) -> None:
        if self.terminations[self.agent_selection] or self.truncations[self.agent_selection]:
            self._was_dead_step(action)
            return
        state = self._rules.play(self._state, action)
        gains = dict.fromkeys(state.out, -1.0) | {state.winner: 1.0}
        self.rewards = {agent: gains.get(self._players[agent], 0.0) for agent in self.agents}
        self.terminations = {agent: gain != 0 for agent, gain in self.rewards.items()}
        self._accumulate_rewards()
        self._enter(state)
        self._deads_step_first()
        if self.render_mode == "human":
            self.render()

    def observe(self, agent: str) -> Observation:
        return self._state.observation(self._players[agent])

    def render(self) -> str | Image | None:
        return render(self._state.position, self.render_mode)

    def close(self) -> None:
        self._rules.close()

    def _enter(self, state: AnyState) -> None:
        self._state = state
        if mover := state.to_move:
            self.agent_selection = self.possible_agents[mover - 1]
            legal = state.observation(mover)["action_mask"].view(np.bool_)
            # Every agent's, because wrappers such as Tianshou's sample the first agent's space for all.
            for space in self._actions.values():
                space.allow(legal)
