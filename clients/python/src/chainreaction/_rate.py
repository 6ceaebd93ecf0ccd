"""Finding the level that a bot plays at."""

import random
from dataclasses import dataclass

from chainreaction._in_process import State, require_native
from chainreaction._match import LEVELS, MatchResult, match
from chainreaction._position import Position
from chainreaction._referee import Side
from chainreaction._values import Clock

_DEFAULT_ROUNDS = 10


@dataclass(frozen=True, kw_only=True, slots=True)
class Strength:
    """What `rate` found. `print` sums it up."""

    level: int
    """The level that the bot is closest to, from 1 to 10."""
    matches: dict[int, MatchResult]
    """By level, lowest first: those that it was tried against."""

    def __str__(self) -> str:
        tried = (f"  against level {level}: {result}" for level, result in self.matches.items())
        return "\n".join([f"closest to level {self.level}", *tried])


def rate(
    bot: Side,
    *,
    board: State | Position | str = "9x6",
    games: int | None = None,
    clock: Clock | None = None,
    processes: int = 1,
    seed: int | None = None,
    progress: bool | None = None,
) -> Strength:
    """Finds the level that a bot plays at, in three or four matches of `games` each: by default 10 for each player.

    The other arguments are those of `match`.
    """
    require_native("rate")
    start, seed = State(board), random.getrandbits(32) if seed is None else seed
    games = _DEFAULT_ROUNDS * (start.players - len(start.out)) if games is None else games
    matches: dict[int, MatchResult] = {}
    untried = LEVELS
    while untried:
        at = (len(untried) - 1) // 2
        result = matches[untried[at]] = match(
            bot, untried[at], board=start, games=games, clock=clock, processes=processes, seed=seed, progress=progress
        )
        above, below = untried[at + 1 :], untried[:at]
        untried = above if result.elo >= 0 else below
    # The search ends with the highest level that the bot held its own against, and the next one up.
    held = [level for level, result in matches.items() if result.elo >= 0]
    neighbours = matches.keys() & {max(held, default=0), max(held, default=0) + 1}
    closest = min(sorted(neighbours), key=lambda level: abs(matches[level].elo))
    return Strength(level=closest, matches=dict(sorted(matches.items())))
