"""Playing one game of a match."""

import random
import time
from collections.abc import Callable
from dataclasses import dataclass

from chainreaction._game import legal_cell
from chainreaction._in_process import State
from chainreaction._played_game import PlayedGame
from chainreaction._position import Cell
from chainreaction._values import Clock, Turn
from chainreaction.errors import BotError

Side = Callable[[Turn], tuple[int, int]] | int

_DEFAULT_LAG = 0.1


def name_of(side: Side) -> str:
    return f"level {side}" if isinstance(side, int) else getattr(side, "__name__", type(side).__name__)


@dataclass(frozen=True, kw_only=True, slots=True)
class Referee:
    """What it plays depends only on the game's number, so any process can play any game."""

    mine: Side
    theirs: Side
    start: State
    opening_moves: int
    clock: Clock | None
    seed: int

    @property
    def seats(self) -> list[int]:
        """A round has a game for each, with one opening."""
        return [player for player in range(1, self.start.players + 1) if player not in self.start.out]

    def play(self, number: int) -> PlayedGame:
        seats = self.seats
        round_number, leg = divmod(number - 1, len(seats))
        me, state = seats[leg], self.start
        steps: list[Cell | None] = []
        for dealt in self._opening(round_number):
            steps.append(dealt)
            state = state.after(dealt)
        rng, opening_moves = random.Random(f"{self.seed} game {number}"), len(steps)
        sides = {player: self.mine if player == me else self.theirs for player in range(1, state.players + 1)}
        time_left = dict.fromkeys(seats, self.clock.initial or self.clock.per_move) if self.clock else {}
        timed_out: list[int] = []
        while (player := state.to_move) and me not in state.out:
            side = sides[player]
            if isinstance(side, int):
                cell: Cell | None = state._move_at_level(side, rng.getrandbits(64))
            else:
                cell = self._ask(side, self._turn(number, state, steps, time_left.get(player)), time_left)
            steps.append(cell)
            if cell is None:
                timed_out.append(player)
            state = state.after_resignation(player) if cell is None else state.after(cell)
        return PlayedGame(
            number=number,
            player=me,
            end=state,
            timed_out=tuple(timed_out),
            start=self.start,
            _steps=tuple(steps),
            _opening_moves=opening_moves,
            _names=tuple(name_of(side)[:64] for side in sides.values()),
        )

    def _opening(self, round_number: int) -> list[Cell]:
        """Only empty cells, so that nothing bursts and nobody is out before the game begins."""
        return random.Random(f"{self.seed} opening {round_number}").sample(empty_cells(self.start), self.opening_moves)

    def _turn(self, number: int, state: State, steps: list[Cell | None], time_left: float | None) -> Turn:
        turn = Turn(
            game_id=f"match-{self.seed}-{number}",
            ply=len(steps) - steps.count(None),
            player=state.to_move or 0,
            position=state.position,
            legal_moves=state.legal_moves(),
            time_left=time_left,
            increment=self.clock.increment if self.clock else 0,
            last_move=next(filter(None, reversed(steps)), None),
        )
        object.__setattr__(turn, "_state", state)
        return turn

    def _ask(self, bot: Callable[[Turn], tuple[int, int]], turn: Turn, time_left: dict[int, float]) -> Cell | None:
        """Returns None if the answer came too late."""
        began = time.perf_counter()
        try:
            choice = bot(turn)
        except Exception as error:
            raise _bot_error(bot, turn, f"raised {error!r}") from error
        spent = time.perf_counter() - began
        if (cell := legal_cell(choice, turn)) is None:
            raise _bot_error(bot, turn, f"returned {choice!r}, which is not one of turn.legal_moves,")
        if clock := self.clock:
            left = time_left[turn.player] - spent
            if left < -(_DEFAULT_LAG if clock.lag is None else clock.lag):
                return None
            time_left[turn.player] = clock.per_move or max(left, 0) + clock.increment
        return cell


def empty_cells(state: State) -> list[Cell]:
    return [cell for cell in state.legal_moves() if not state.orbs(cell)]


def _bot_error(bot: Side, turn: Turn, fault: str) -> BotError:
    where = f"as player {turn.player} at ply {turn.ply} of game {turn.game_id}"
    return BotError(f"the bot {name_of(bot)} {fault} {where}.\n{turn.position}")
