"""The vector environments: many games, stepped together."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from chainreaction._batch_calls import checked_moves, refuse_moves
from chainreaction._in_process import State, native, require_native
from chainreaction._position import Position, Topology
from chainreaction._target import FilePath
from chainreaction.batch import PositionBatch
from chainreaction.env._action_spaces import LegalActions
from chainreaction.env._observations import Observation, observation_space
from chainreaction.env._remote import RemoteGames, RemoteState
from chainreaction.env._rendering import RENDER_MODES, checked_render_mode, render
from chainreaction.env._rules import AnyState, Rules, Start, check_opponent, checked_options, ends_too_soon

Infos = dict[str, Any]


class _GamesEnv(VectorEnv[Observation, ArrayLike, NDArray[Any]]):
    metadata = {  # noqa: RUF012
        "autoreset_mode": AutoresetMode.NEXT_STEP,
        "render_modes": list(RENDER_MODES),
        "render_fps": 2,
    }

    def __init__(self, rules: Rules, num_envs: int, render_mode: str | None, versus: tuple[int, int] | None) -> None:
        """`versus` is the agent's player and the engine's level."""
        self._rules, self._versus = rules, versus
        self.num_envs, self.render_mode = num_envs, render_mode
        self._games: native.Games | RemoteGames | None = None
        self._ended = np.zeros(num_envs, np.bool_)
        self.single_observation_space = observation_space(rules.start.position)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.single_action_space = spaces.Discrete(rules.area)
        self.action_space = self._actions = LegalActions(num_envs, rules.area)
        first = rules.start.observation(rules.start.to_move or 0)
        self._shape = (num_envs, *first["observation"].shape)
        self._masks = first["action_mask"].tobytes() * num_envs
        self._actions.allow(self._masks)

    @property
    def current_states(self) -> list[State]:
        """Every game as it stands."""
        require_native("current_states")
        return self._current().states()

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Observation, Infos]:
        """Starts every game again, or only those where the array `options["reset_mask"]` is True.

        `options["start"]` is a position for these episodes, or a sequence with one for each game.
        """
        options = checked_options(options, ["reset_mask", "start"])
        starts = self._starts(options.get("start"))
        chosen = np.asarray(options.get("reset_mask", np.ones(self.num_envs, np.bool_)))
        if chosen.shape != (self.num_envs,) or chosen.dtype != np.bool_:
            raise ValueError(f"reset_mask must be {self.num_envs} booleans")
        super().reset(seed=seed)
        self._games = self._restarted(starts, chosen)
        observations, _, infos = self._observe()
        return observations, infos

    def step(self, actions: ArrayLike) -> tuple[Observation, NDArray[Any], NDArray[Any], NDArray[Any], Infos]:
        """If any action is illegal, no game changes, and the error's `metadata["index"]` names the game."""
        games, moves = self._current(), checked_moves(actions, self.num_envs)
        if moves.min() < 0 or moves.max() >= self._rules.area:
            refuse_moves(moves, ((moves < 0) | (moves >= self._rules.area)) & ~self._ended)
        games.step(moves.astype(np.uint16).tobytes(), self._engine_seed())
        observations, rewards, infos = self._observe()
        return observations, rewards, self._ended.copy(), np.zeros(self.num_envs, np.bool_), infos

    def action_masks(self) -> NDArray[np.bool_]:
        """Shape (num_envs, rows * cols): the legal actions."""
        return np.frombuffer(self._masks, np.bool_).reshape(self.num_envs, -1).copy()

    def render(self) -> Any:
        """Returns every board as text in the mode "ansi" and as an image in "rgb_array", and prints them in "human"."""
        games = self._current()
        positions = games.positions if isinstance(games, RemoteGames) else (each.position for each in games.states())
        frames = tuple(render(position, self.render_mode) for position in positions)
        return None if self.render_mode in (None, "human") else frames

    def close_extras(self, **_: Any) -> None:
        """What `close` does: ends the connection, if there is one."""
        # Older releases of Gymnasium also close one whose __init__ raised.
        if hasattr(self, "_rules"):
            self._rules.close()

    def _current(self) -> "native.Games | RemoteGames":
        if self._games is None:
            raise ResetNeeded("call reset() on every game first")
        return self._games

    def _engine_seed(self) -> int:
        return int(self.np_random.integers(2**63)) if self._versus else 0

    def _starts(self, given: Start | Iterable[Start] | None) -> list[AnyState]:
        """One for all the games, or one for each."""
        if given is None or isinstance(given, State | Position | str):
            return [self._rules.start_at(given)]
        starts = [self._rules.start_at(start) for start in given]
        if len(starts) != self.num_envs:
            raise ValueError(f"start must be one position or {self.num_envs}, not {len(starts)}")
        return starts

    def _restarted(self, starts: list[Any], chosen: NDArray[np.bool_]) -> "native.Games | RemoteGames":
        # For each game, an index into the starts followed by the games as they stand.
        everyone = np.arange(self.num_envs)
        picks = np.where(chosen, everyone % len(starts), len(starts) + everyone)
        start, current = self._rules.start, None if chosen.all() else self._current()
        if isinstance(start, RemoteState):
            parts = [PositionBatch.from_positions(each.position for each in starts)]
            parts += [current.positions] if isinstance(current, RemoteGames) else []
            return RemoteGames(start, PositionBatch.concatenate(parts)[picks])
        states = starts + (current.states() if current else [])
        games = native.Games(start, [states[pick] for pick in picks.tolist()], self._versus, self._engine_seed())
        if self._versus and np.frombuffer(games.observe()[-1], np.int8)[chosen].any():
            raise ends_too_soon(self._versus[0])
        return games

    def _observe(self) -> tuple[Observation, NDArray[np.float32], Infos]:
        planes, masks, observers, out, gains = self._current().observe()
        count = self.num_envs
        self._masks = bytes(masks)
        self._actions.allow(self._masks)
        rewards = np.frombuffer(gains, np.int8)
        self._ended = rewards.astype(np.bool_)
        observations: Observation = {
            "observation": np.ndarray(self._shape, np.int8, planes),
            "action_mask": np.ndarray((count, self._rules.area), np.int8, masks),
        }
        # Gymnasium pairs each key with a mask of the games that have it.
        infos = {
            "player": np.frombuffer(observers, np.uint8).astype(np.int64),
            "out": np.ndarray((count, len(out) // count), np.bool_, out),
            "_player": np.frombuffer(bytearray(b"\1") * count, np.bool_),
            "_out": np.frombuffer(bytearray(b"\1") * count, np.bool_),
        }
        if self.render_mode == "human":
            self.render()
        return observations, rewards.astype(np.float32), infos


def _check_count(num_envs: int) -> None:
    if num_envs < 1:
        raise ValueError(f"num_envs must be 1 or more, not {num_envs!r}")


class SelfPlayVectorEnv(_GamesEnv):
    """`num_envs` games in which you play every seat. A step is one move in each.

    A game is observed by its player to move, or by its winner once it is over; `infos["player"]` says who that is.
    The move that wins gets a reward of 1, and every other move 0. `infos["out"][game, player - 1]` says who is out.
    A game that has ended starts again on the next step, which ignores its action.
    """

    def __init__(
        self,
        address: str | None = None,
        *,
        num_envs: int,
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
        _check_count(num_envs)
        render_mode = checked_render_mode(render_mode)
        rules = Rules(rows, cols, topology, holes, players, start, address, api_key, tls_ca)
        super().__init__(rules, num_envs, render_mode, None)


class VersusEngineVectorEnv(_GamesEnv):
    """`num_envs` games of `VersusEngineEnv`, in this process. A step is your move and the engine's replies in each.

    An episode ends with 1 when you win, or with -1 when you are out. That game starts again on the next step, which
    ignores its action. `infos` is as in `SelfPlayVectorEnv`.
    """

    def __init__(
        self,
        *,
        num_envs: int,
        level: int = 1,
        player: int = 1,
        rows: int = 9,
        cols: int = 6,
        topology: Topology = "grid",
        holes: Iterable[tuple[int, int]] = (),
        players: int = 2,
        start: Start | None = None,
        render_mode: str | None = None,
    ) -> None:
        require_native("VersusEngineVectorEnv")
        _check_count(num_envs)
        rules = Rules(rows, cols, topology, holes, players, start)
        check_opponent(level, player, rules.start.players)
        super().__init__(rules, num_envs, checked_render_mode(render_mode), (player, level))
