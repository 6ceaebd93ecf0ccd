"""What `Game.events` yields. Later releases add kinds, so let a `match` ignore those that it does not name."""

from dataclasses import dataclass
from datetime import datetime

from chainreaction._position import Cell, Position
from chainreaction._values import OutReason, Seat, Wave

__all__ = ["Event", "GameEnded", "GameStarted", "MovePlayed", "PlayerOut", "SeatFreed", "SeatTaken"]


@dataclass(frozen=True, kw_only=True, slots=True)
class Event:
    """Something that happened in a game."""

    sequence: int
    """From 1, within a game."""
    time: datetime
    time_left: tuple[float, ...] = ()
    """Each player's seconds straight after this event; empty without a clock."""


@dataclass(frozen=True, kw_only=True, slots=True)
class GameStarted(Event):
    """Always the first event. Play begins as soon as no seat is vacant."""

    position: Position
    seats: tuple[Seat, ...]


@dataclass(frozen=True, kw_only=True, slots=True)
class SeatTaken(Event):
    """Somebody joined."""

    player: int
    name: str


@dataclass(frozen=True, kw_only=True, slots=True)
class SeatFreed(Event):
    """Somebody left before play began."""

    player: int
    name: str
    """What the seat is called now."""


@dataclass(frozen=True, kw_only=True, slots=True)
class MovePlayed(Event):
    """A move, followed by a `PlayerOut` for each player whom it eliminated."""

    ply: int
    """1 for the first move."""
    player: int
    cell: Cell
    position: Position | None
    """The position after the move, unless positions were turned off."""
    waves: tuple[Wave, ...]
    wave_count: int
    """More than `len(waves)` when the cascade was too long to list."""
    is_opening: bool = False
    """Whether it was dealt, so that it was not the player's choice."""


@dataclass(frozen=True, kw_only=True, slots=True)
class PlayerOut(Event):
    """A player left the game."""

    player: int
    place: int
    reason: OutReason
    position: Position | None
    """The position afterwards, when no move caused this, unless positions were turned off."""


@dataclass(frozen=True, kw_only=True, slots=True)
class GameEnded(Event):
    """Always the last event."""

    winner: int | None
    """None if the game was aborted."""
    aborted: bool = False
    abort_reason: str = ""
