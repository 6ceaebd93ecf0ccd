"""What the server's search says of a position or a game."""

from dataclasses import dataclass, field

from chainreaction._position import Cell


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
    """Whether the better move's win probability is higher by 0.2 or more."""
