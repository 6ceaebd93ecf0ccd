"""Positions from the engine's games against itself."""

import random
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import count as count_up
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from chainreaction._analysis import Line
from chainreaction._in_process import State, require_native
from chainreaction._position import Position
from chainreaction.errors import GameOverError


@dataclass(frozen=True, kw_only=True, slots=True, eq=False)
class Samples:
    """One position to a row, game after game, each as its player to move sees it."""

    observations: NDArray[np.int8]
    """Shape (n, players + 1, rows, cols), as in the environments."""
    action_masks: NDArray[np.int8]
    """Shape (n, rows * cols): 1 for a legal move."""
    actions: NDArray[np.int64]
    """Shape (n,): the engine's best move, as `row * cols + col`."""
    values: NDArray[np.float32]
    """Shape (n,): the engine's estimate of the player's chance of winning, from 0 to 1."""
    outcomes: NDArray[np.float32]
    """Shape (n,): 1 if the player went on to win, else 0."""
    games: NDArray[np.int64]
    """Shape (n,): the game's number, from 0. Positions of one game are alike, so split a data set by this."""
    states: tuple[State, ...]

    def __len__(self) -> int:
        return len(self.states)


class _Row(NamedTuple):
    state: State
    best: Line
    won: bool
    game: int


def self_play(
    positions: int,
    *,
    board: State | Position | str = "9x6",
    nodes: int = 1000,
    exploration: float = 0.1,
    threads: int = 1,
    seed: int | None = None,
) -> Samples:
    """Returns this many positions from the engine's games against itself, each searched for `nodes`.

    For variety, each player's first move is random, and so is a share of the others, which is `exploration`. The
    labels are the engine's own choice all the same. A `seed` gives the same arrays with any number of `threads`.
    """
    require_native("self_play")
    start, seed = State(board), random.getrandbits(32) if seed is None else seed
    if start.winner:
        raise GameOverError(f"there is nothing to play: player {start.winner} has won")
    if positions < 1 or threads < 1 or not 0 <= exploration <= 1:
        raise ValueError("positions and threads must be 1 or more, and exploration 0 to 1")
    is_stopped = threading.Event()

    def play(game: int) -> list[_Row]:
        rng, state = random.Random(f"{seed} {game}"), start
        judged: list[tuple[State, Line]] = []
        while not state.winner and not is_stopped.is_set():
            best = state.search(nodes=nodes, seed=rng.getrandbits(64)).lines[0]
            is_random = len(judged) < state.players or rng.random() < exploration
            judged.append((state, best))
            state = state.after(rng.choice(state.legal_moves()) if is_random else best.cell)
        return [_Row(before, best, before.to_move == state.winner, game) for before, best in judged]

    def games(pool: ThreadPoolExecutor) -> Iterator[list[_Row]]:
        pending = [pool.submit(play, game) for game in range(2 * threads)]
        for game in count_up(len(pending)):
            yield pending.pop(0).result()
            pending.append(pool.submit(play, game))

    rows: list[_Row] = []
    with ThreadPoolExecutor(threads) as pool:
        try:
            played = games(pool) if threads > 1 else map(play, count_up())
            while len(rows) < positions:
                rows += next(played)
        finally:
            is_stopped.set()
    return _as_arrays(rows[:positions], start)


def _as_arrays(rows: list[_Row], start: State) -> Samples:
    cols, first = start.board.cols, start.observation()
    seen = {key: np.empty((len(rows), *array.shape), np.int8) for key, array in first.items()}
    for at, row in enumerate(rows):
        for key, array in row.state.observation().items():
            seen[key][at] = array
    return Samples(
        observations=seen["observation"],
        action_masks=seen["action_mask"],
        actions=np.array([row.best.cell.row * cols + row.best.cell.col for row in rows], np.int64),
        values=np.array([row.best.win_probability for row in rows], np.float32),
        outcomes=np.array([row.won for row in rows], np.float32),
        games=np.array([row.game for row in rows], np.int64),
        states=tuple(row.state for row in rows),
    )
