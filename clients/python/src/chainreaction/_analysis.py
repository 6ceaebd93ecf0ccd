"""What the server's search says of a position or a game."""

from dataclasses import dataclass, field
from typing import Literal

from chainreaction._position import Cell

# "unknown" stands for any value that a newer server has added.
Grade = Literal["inaccuracy", "mistake", "blunder", "unknown"]


@dataclass(frozen=True, kw_only=True, slots=True)
class Line:
    """A move, judged for the player who makes it. Counts of moves include this one and everybody else's."""

    cell: Cell
    win_probability: float
    moves: tuple[Cell, ...]
    """The play that the search expects, starting with `cell`."""
    wins_in: int | None
    """Set only with a proof."""
    loses_in: int | None


@dataclass(frozen=True, kw_only=True, slots=True)
class Suggestion:
    """The move that the server's search chose."""

    cell: Cell
    player: int
    """The player to move, whose chances `lines` gives."""
    lines: tuple[Line, ...]
    """The best moves, starting with `cell`."""
    depth: int
    nodes: int
    think_time: float = field(compare=False)
    interrupted: bool
    """Whether something other than the search's own limits stopped it."""


@dataclass(frozen=True, kw_only=True, slots=True)
class ReviewedMove:
    """One move of a game."""

    ply: int
    """1 for the first move."""
    player: int
    played: Line
    better: Line | None
    blunder: bool
    """Whether `grade` is "blunder"."""
    grade: Grade | None = None
    """None if the move gave away nothing worth naming."""
    loss: float = 0
    """How much higher the better move's win probability is."""
    is_opening: bool = False
    """Whether the move was dealt, so that it was not the player's choice."""
    turning_points: tuple[int, ...] = ()
    """Only on the last move: the plies at which the players who are out lost the game, up to three each."""
