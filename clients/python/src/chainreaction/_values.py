"""What the server says about games and positions, as immutable values."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from chainreaction._in_process import State, require_native
from chainreaction._position import Board, Cell, Grid, Position

# "unknown" stands for any value that a newer server has added.
Status = Literal["waiting", "running", "finished", "unknown"]
SeatKind = Literal["host", "open", "engine", "bot", "unknown"]
OutReason = Literal["eliminated", "resigned", "timeout", "absent", "crashed", "illegal_move", "unknown"]
GameOrder = Literal["created", "ended"]


class Labels(Mapping[str, str]):
    """A read-only mapping that, unlike MappingProxyType, can be hashed and pickled."""

    def __init__(self, labels: Mapping[str, str]) -> None:
        self._labels = dict(sorted(labels.items()))

    def __getitem__(self, key: str) -> str:
        return self._labels[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._labels)

    def __len__(self) -> int:
        return len(self._labels)

    def __hash__(self) -> int:
        return hash(tuple(self._labels.items()))

    def __repr__(self) -> str:
        return repr(self._labels)


@dataclass(frozen=True, kw_only=True, slots=True)
class Clock:
    """A time control in seconds: `Clock(initial=60, increment=1)`, or `Clock(per_move=0.5)`."""

    initial: float = 0
    increment: float = 0
    per_move: float = 0
    lag: float | None = None
    """How long after the time has run out a move is still taken: 0.1 if left out."""


@dataclass(frozen=True, kw_only=True, slots=True)
class Seat:
    """Who plays for one player: `Seat()` is you, `Seat(kind="open")` a guest, `Seat(level=3)` the server.

    `Seat(kind="bot", name="ada")` challenges the registered bot of that name.
    """

    name: str = ""
    kind: SeatKind | None = None
    """If left out: "engine" when `level` is set, else "host"."""
    level: int | None = None
    """An engine seat's strength, 1 to 10."""
    vacant: bool = False
    """Set by the server: an open seat that nobody holds, or a seat in a rematch that has not been accepted."""
    out_reason: OutReason | None = None
    """Set by the server: why this player left."""
    clock: Clock | None = None
    """For time odds: this player's clock, in place of the game's. The game must have one too."""
    version: str = ""
    """Set by the server: in a tournament's game, the bot's version when the game began."""


@dataclass(frozen=True, kw_only=True, slots=True)
class _GameFacts:
    id: str
    status: Status
    seats: tuple[Seat, ...]
    labels: Mapping[str, str]
    ply: int
    """Moves played so far."""
    winner: int | None
    """None until the game is over, and for good if it was aborted."""
    create_time: datetime
    aborted: bool = False
    """Whether it was ended without a winner. Its status is then "finished"."""
    abort_reason: str = ""
    tournament_id: str | None = None
    ladder: bool = False
    """Whether it is a game of the standing ladder. `tournament_id` then names its pair of games."""


@dataclass(frozen=True, kw_only=True, slots=True)
class GameState(_GameFacts):
    """A game at one moment."""

    position: Position
    notation: str
    legal_moves: tuple[Cell, ...]
    last_sequence: int
    """The newest event that this state includes: `game.events(after=...)` follows on from it."""
    clock: Clock | None = None
    time_left: tuple[float, ...] = ()
    """Each player's seconds when this state was read; empty without a clock."""
    unlisted: bool = False
    last_move: Cell | None = None
    opening_moves: int = 0
    """How many of the first moves were dealt, and not chosen by the players."""
    clock_pause: float = 0
    """After an outage: for how many more seconds every clock stands still."""
    rematch_of: str | None = None
    """The id of the game before, if this is a rematch."""


@dataclass(frozen=True, kw_only=True, slots=True)
class GameSummary(_GameFacts):
    """A game as `Client.list_games` shows it."""

    board: Board
    update_time: datetime
    struck_reason: str | None = None
    """If a correction has struck its result from its tournament: the organiser's reason, which may be empty."""
    creator_key: str | None = None
    """For an admin: the name of the API key that created it."""


@dataclass(frozen=True, kw_only=True, slots=True)
class GameResult:
    """A listed game has ended, or a correction has struck it since."""

    sequence: int
    """It rises, with gaps: `client.results(after=...)` follows on from it."""
    game: GameSummary


class _KeepsState:
    """A slot that is not a field, so that comparing, printing and pickling a turn leave it out."""

    __slots__ = ("_state",)
    _state: State


@dataclass(frozen=True, kw_only=True, slots=True)
class Turn(_KeepsState):
    """What a bot is given to choose its move."""

    game_id: str
    ply: int
    player: int
    position: Position
    legal_moves: tuple[Cell, ...]
    time_left: float | None = None
    """Seconds on the player's clock; None in a game without one."""
    increment: float = 0
    """Seconds that the clock gains after each move."""
    last_move: Cell | None = None
    """The latest move, whoever made it; None before the first."""

    @property
    def state(self) -> State:
        """The position with the rules and the engine, for looking ahead."""
        if not hasattr(self, "_state"):
            require_native("Turn.state")
            object.__setattr__(self, "_state", State(self.position))
        return self._state


@dataclass(frozen=True, kw_only=True, slots=True)
class Wave:
    """One step of a cascade. `changes` and `eliminated` are filled only when `wave_effects` was asked for."""

    bursts: tuple[Cell, ...]
    changes: tuple[tuple[Cell, int], ...]
    """Each cell that gained or lost orbs, with what it now holds. It is the mover's, or nobody's at 0."""
    eliminated: tuple[int, ...]


@dataclass(frozen=True, kw_only=True, slots=True)
class MoveResult:
    """What a move did to a position."""

    position: Position
    notation: str
    legal_moves: tuple[Cell, ...]
    waves: tuple[Wave, ...]
    wave_count: int
    """More than `len(waves)` when the cascade was too long to list."""


@dataclass(frozen=True, kw_only=True, slots=True)
class Description:
    """A valid position, with what the rules say about it."""

    position: Position
    notation: str
    legal_moves: tuple[Cell, ...]
    critical_masses: Grid
    """`critical_masses[row][col]` orbs make that square burst; 0 for a hole."""
