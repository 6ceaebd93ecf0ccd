"""The PettingZoo environment: every seat is an agent's."""

from collections.abc import Iterable
from typing import Any, SupportsIndex

from gymnasium import spaces
from pettingzoo import AECEnv
from pettingzoo.utils.wrappers import OrderEnforcingWrapper

from chainreaction._blocking import Client
from chainreaction._client import DEFAULT_ADDRESS
from chainreaction._position import Topology
from chainreaction._target import FilePath
from chainreaction._values import Description, MoveResult
from chainreaction.env._action_spaces import LegalAction
from chainreaction.env._observations import Observation, legal_mask
from chainreaction.env._rendering import RENDER_MODES, checked_render_mode, render
from chainreaction.env._table import Table, reward


def env(
    address: str = DEFAULT_ADDRESS,
    *,
    rows: int = 9,
    cols: int = 6,
    topology: Topology = "grid",
    holes: Iterable[tuple[int, int]] = (),
    players: int = 2,
    render_mode: str | None = None,
    api_key: str | None = None,
    tls_ca: FilePath | None = None,
) -> AECEnv[str, Observation, SupportsIndex | None]:
    """Makes a PettingZoo AEC environment whose agents are "player_1", "player_2" and so on.

    An agent gets -1 and is terminated as soon as it is out, while the others play on. The winner gets 1.
    """
    render_mode = checked_render_mode(render_mode)
    table = Table(Client(address, api_key=api_key, tls_ca=tls_ca), rows, cols, topology, holes, players)
    return OrderEnforcingWrapper(_TurnsEnv(table, render_mode))


class _TurnsEnv(AECEnv[str, Observation, SupportsIndex | None]):
    def __init__(self, table: Table, render_mode: str | None) -> None:
        self.metadata = {"name": "chainreaction_v0", "render_modes": list(RENDER_MODES), "is_parallelizable": False}
        self.render_mode = render_mode
        self._table = table
        self._state: Description | MoveResult = table.start
        self._players = {f"player_{player}": player for player in range(1, table.start.position.players + 1)}
        self.possible_agents = list(self._players)
        self._actions = {agent: LegalAction(legal_mask(self._state, own)) for agent, own in self._players.items()}
        self.action_spaces = dict(self._actions)
        self.observation_spaces = {agent: table.encoder.space() for agent in self._players}

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """The game has no chance in it, so the seed changes nothing."""
        self.agents = list(self._players)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos = {agent: {} for agent in self.agents}
        self._enter(self._table.start)

    def step(self, action: SupportsIndex | None) -> None:
        if self.terminations[self.agent_selection] or self.truncations[self.agent_selection]:
            self._was_dead_step(action)
            return
        state = self._table.play(self._state.position, action)
        self.rewards = {agent: reward(state.position, self._players[agent]) for agent in self.agents}
        self.terminations = {agent: gain != 0 for agent, gain in self.rewards.items()}
        self._accumulate_rewards()
        self._enter(state)
        self._deads_step_first()

    def observe(self, agent: str) -> Observation:
        return self._table.encoder.one(self._state, self._players[agent])

    def render(self) -> str | None:
        return render(self._state.position, self.render_mode)

    def close(self) -> None:
        self._table.client.close()

    def _enter(self, state: Description | MoveResult) -> None:
        self._state = state
        if state.position.to_move:
            self.agent_selection = self.possible_agents[state.position.to_move - 1]
            self._actions[self.agent_selection].allow(legal_mask(state, state.position.to_move))
        if self.render_mode == "human":
            self.render()
