"""A match between two sides, with no server."""

import operator
import random
from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass, field

from chainreaction import _decode_tournaments, _encode
from chainreaction._in_process import State, native, require_native
from chainreaction._played_game import PlayedGame
from chainreaction._position import Position
from chainreaction._referee import Referee, Side, empty_cells, name_of
from chainreaction._values import Clock
from chainreaction.errors import GameOverError, InvalidFieldError
from chainreaction.tournaments import Sprt, SprtResult
from chainreaction.v1 import tournament_pb2

LEVELS = range(1, 11)
_DEFAULT_ROUNDS = 50
_DEFAULT_ROUNDS_WITH_SPRT = 10_000


@dataclass(frozen=True, kw_only=True, slots=True)
class MatchResult:
    """How your side, the first one given to `match`, did. `print` sums it up."""

    wins: tuple[int, int]
    """Yours, and theirs."""
    elo: float
    """How much stronger your side is. A clean sweep is counted as half a game short of one."""
    elo_interval: tuple[float, float]
    """Its 95% interval. After a clean sweep, one end is infinite."""
    sprt: SprtResult | None
    seed: int
    """Gives the same openings, and the same moves by levels, again."""
    games: tuple[PlayedGame, ...] = field(repr=False)

    @property
    def lost_games(self) -> tuple[PlayedGame, ...]:
        """The games that your side did not win."""
        return tuple(game for game in self.games if not game.won)

    def __str__(self) -> str:
        (mine, theirs), (low, high) = self.wins, self.elo_interval
        text = f"won {mine} and lost {theirs}: {self.elo:+.0f} Elo ({low:+.0f} to {high:+.0f})"
        if self.sprt:
            text += f"; SPRT accepts {self.sprt.verdict.upper()}" if self.sprt.verdict else "; SPRT has no verdict yet"
        return text


def match(
    mine: Side,
    theirs: Side,
    *,
    board: State | Position | str = "9x6",
    games: int | None = None,
    opening_moves: int | None = None,
    clock: Clock | None = None,
    sprt: Sprt | None = None,
    processes: int = 1,
    seed: int | None = None,
    progress: bool | None = None,
) -> MatchResult:
    """Plays two sides against each other. A side is a function from a `Turn` to a cell, or a level from 1 to 10.

    `board` is notation or any position. Your side plays each opening from every seat, and theirs has the other seats,
    so `games` is a multiple of the number of players: by default 50 for each. An opening is `opening_moves` random
    moves, by default one for each player. `sprt` ends the match as soon as it has a verdict, and `games` is then only
    the most. With a `clock`, a function loses if it answers late; levels are not timed.

    `processes` plays that many games at once. `progress` shows a bar, by default if stderr is a terminal. A function
    that raises, or returns anything but a legal move, ends the match with `BotError`.
    """
    require_native("match")
    from tqdm import tqdm  # The thin client does without it.

    start = State(board)
    if start.winner:
        raise GameOverError(f"a match cannot start from a finished game: player {start.winner} has won")
    seats = start.players - len(start.out)
    referee = Referee(
        mine=_checked_side(mine),
        theirs=_checked_side(theirs),
        start=start,
        opening_moves=_checked_opening_moves(opening_moves, seats, len(empty_cells(start))),
        clock=_checked_clock(clock),
        seed=random.getrandbits(32) if seed is None else operator.index(seed),
    )
    games = seats * (_DEFAULT_ROUNDS_WITH_SPRT if sprt else _DEFAULT_ROUNDS) if games is None else operator.index(games)
    if games < 1 or games % seats:
        raise InvalidFieldError(
            f"games must be a positive multiple of {seats}, so that your side has each seat equally often, not {games}",
            {"field": "games"},
        )
    if processes < 1:
        raise ValueError(f"processes must be 1 or more, not {processes!r}")

    played: list[PlayedGame] = []
    wins, rounds = 0, [0] * (seats + 1)
    test = _tested(sprt, rounds)
    title = f"{name_of(referee.mine)} against {name_of(referee.theirs)}"
    with (
        closing(_play(referee, games, processes)) as results,
        tqdm(results, title, games, unit="game", miniters=1, disable=None if progress is None else not progress) as bar,
    ):
        for game in bar:
            played.append(game)
            wins += game.won
            bar.set_postfix_str(f"{wins}-{len(played) - wins}", refresh=False)
            if len(played) % seats == 0:
                rounds[sum(game.won for game in played[-seats:])] += 1
                if (test := _tested(sprt, rounds)) and test.verdict:
                    break
    elo, interval = native.elo(rounds)
    return MatchResult(
        wins=(wins, len(played) - wins), elo=elo, elo_interval=interval, sprt=test, seed=referee.seed, games=(*played,)
    )


def _play(referee: Referee, games: int, processes: int) -> Generator[PlayedGame, None, None]:
    if processes == 1:
        return (referee.play(number) for number in range(1, games + 1))
    from chainreaction._match_workers import play_in_processes  # Importing multiprocessing is slow.

    return play_in_processes(referee, games, processes)


def _tested(sprt: Sprt | None, rounds: list[int]) -> SprtResult | None:
    if sprt is None:
        return None
    message = native.sprt_result(_encode.sprt(sprt).SerializeToString(), rounds)
    return _decode_tournaments.sprt_result(tournament_pb2.SprtResult.FromString(message))


def _checked_side(side: Side) -> Side:
    if callable(side):
        return side
    if isinstance(side, bool) or not hasattr(side, "__index__"):
        raise TypeError(f"a side is a function from a Turn to a cell, or a level from 1 to 10, not {side!r}")
    if side not in LEVELS:
        raise InvalidFieldError(f"level must be 1 to 10, not {side}", {"field": "level"})
    return int(side)


def _checked_opening_moves(moves: int | None, seats: int, empty: int) -> int:
    if moves is not None and moves not in range(empty + 1):
        raise InvalidFieldError(
            f"opening_moves must be 0 to {empty}, the number of empty cells, not {moves!r}", {"field": "opening_moves"}
        )
    return min(seats, empty) if moves is None else moves


def _checked_clock(clock: Clock | None) -> Clock | None:
    _encode.clock(clock)
    if clock and clock.per_move and (clock.initial or clock.increment):
        raise InvalidFieldError("a clock has per_move, or else initial and any increment", {"field": "clock"})
    return clock
