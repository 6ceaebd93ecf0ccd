"""The vector environment: many games, one batch call a step."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from chainreaction._batch_calls import checked_moves, refuse_moves
from chainreaction._blocking import Client
from chainreaction._client import DEFAULT_ADDRESS
from chainreaction._position import Topology
from chainreaction._target import FilePath
from chainreaction.batch import NO_MOVE, BatchResult, PositionBatch
from chainreaction.env._action_spaces import LegalActions
from chainreaction.env._observations import Observation, legal_mask
from chainreaction.env._table import Table

Infos = dict[str, Any]


class SelfPlayVectorEnv(VectorEnv[Observation, ArrayLike, NDArray[Any]]):
    """`num_envs` games in which you play every seat. A step is one move in each.

    A game is observed by its player to move, or by its winner once it is over; `infos["player"]` says who that is.
    The move that wins gets a reward of 1, and every other move 0. `infos["out"][game, player - 1]` says who is out.
    A game that has ended starts again on the next step, which ignores its action.
    """

    metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP, "render_modes": []}  # noqa: RUF012

    def __init__(
        self,
        address: str = DEFAULT_ADDRESS,
        *,
        num_envs: int,
        rows: int = 9,
        cols: int = 6,
        topology: Topology = "grid",
        holes: Iterable[tuple[int, int]] = (),
        players: int = 2,
        api_key: str | None = None,
        tls_ca: FilePath | None = None,
    ) -> None:
        if num_envs < 1:
            raise ValueError(f"num_envs must be 1 or more, not {num_envs!r}")
        self.num_envs = num_envs
        client = Client(address, api_key=api_key, tls_ca=tls_ca)
        self._table = table = Table(client, rows, cols, topology, holes, players)
        self._start = PositionBatch.from_positions([table.start.position])
        self._games: BatchResult | None = None
        self.single_observation_space = table.encoder.space()
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.single_action_space = spaces.Discrete(table.area)
        self.action_space = self._actions = LegalActions(np.tile(legal_mask(table.start, 1), (num_envs, 1)))

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Observation, Infos]:
        """Starts every game again, or only those where the array `options["reset_mask"]` is True."""
        super().reset(seed=seed)
        if options and "reset_mask" in options:
            chosen = np.asarray(options["reset_mask"])
            if chosen.shape != (self.num_envs,) or chosen.dtype != np.bool_:
                raise ValueError(f"reset_mask must be {self.num_envs} booleans")
            positions = self._restarted(chosen)
        else:
            positions = self._start[np.zeros(self.num_envs, np.intp)]
        return self._enter(self._table.client.apply_moves(positions))

    def step(self, actions: ArrayLike) -> tuple[Observation, NDArray[Any], NDArray[Any], NDArray[Any], Infos]:
        """If any action is illegal, no game changes, and the error's `metadata["index"]` names the game."""
        ended = self._current().winners != 0
        moves = checked_moves(actions, self.num_envs)
        refuse_moves(moves, ((moves < 0) | (moves >= self._table.area)) & ~ended)
        moves = np.where(ended, NO_MOVE, moves.astype(np.uint16))
        games = self._table.client.apply_moves(self._restarted(ended), moves)
        observations, infos = self._enter(games)
        won = games.winners != 0
        return observations, won.astype(np.float32), won, np.zeros_like(won), infos

    def close_extras(self, **_: Any) -> None:
        """What `close` does: ends the connection."""
        # Older releases of Gymnasium also close one whose __init__ raised.
        if hasattr(self, "_table"):
            self._table.client.close()

    def _current(self) -> BatchResult:
        if self._games is None:
            raise ResetNeeded("call reset() on every game first")
        return self._games

    def _restarted(self, chosen: NDArray[np.bool_]) -> PositionBatch:
        """A copy, so that a refused step leaves the games as they were."""
        old, start = self._current().positions, self._start
        new = replace(old, squares=old.squares.copy(), to_move=old.to_move.copy(), out=old.out.copy())
        new.squares[chosen], new.to_move[chosen], new.out[chosen] = start.squares, start.to_move, start.out
        return new

    def _enter(self, games: BatchResult) -> tuple[Observation, Infos]:
        self._games = games
        self._actions.allow(games.legal_moves)
        positions = games.positions
        observers = np.maximum(positions.to_move, games.winners)
        player_bits = 1 << np.arange(positions.players, dtype=np.uint16)
        out = (positions.out & player_bits[:, None] != 0).T  # NumPy is quicker with the long axis last.
        infos = {"player": observers.astype(np.int64), "out": out}
        # Gymnasium pairs each key with a mask of the games that have it.
        infos |= {f"_{key}": np.ones(self.num_envs, np.bool_) for key in infos}
        return self._table.encoder.many(positions, observers, games.legal_moves), infos
