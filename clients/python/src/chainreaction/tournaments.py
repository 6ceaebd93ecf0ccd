"""What the server is told and says about tournaments and bots, as immutable values. Times are in seconds."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from chainreaction._values import OutReason

__all__ = [
    "BotInfo",
    "Entrant",
    "GameAborted",
    "GameFinished",
    "GameStarted",
    "Pairing",
    "Progress",
    "Rating",
    "RoundPaired",
    "Sprt",
    "SprtConcluded",
    "SprtResult",
    "Standing",
    "Standings",
    "StatusChanged",
    "TournamentEvent",
    "TournamentGame",
    "TournamentSummary",
]

Format = Literal["round_robin", "gauntlet", "swiss", "knockout"]
# "unknown" stands for any value that a newer server has added.
Status = Literal["created", "running", "paused", "finished", "cancelled", "unknown"]
Verdict = Literal["h0", "h1", "unknown"]


@dataclass(frozen=True, slots=True)
class Entrant:
    """A bot in a tournament: a registered one, or with a `level` from 1 to 10 the built-in engine."""

    name: str
    level: int | None = None
    version: str = ""


@dataclass(frozen=True, kw_only=True, slots=True)
class Sprt:
    """Stops a match once its games tell whether the first bot is `elo0` stronger (H0), or `elo1` (H1)."""

    elo0: float
    elo1: float
    alpha: float | None = None
    beta: float | None = None


@dataclass(frozen=True, kw_only=True, slots=True)
class Rating:
    """The 95% interval is `elo` plus or minus `margin`."""

    elo: float
    margin: float


@dataclass(frozen=True, kw_only=True, slots=True)
class BotInfo:
    """A bot on the ladder, which lasts across tournaments."""

    name: str
    rating: Rating
    games: int
    connected: bool


@dataclass(frozen=True, kw_only=True, slots=True)
class Progress:
    """How far a tournament has come."""

    status: Status
    games_running: int
    games_finished: int
    games_total: int
    """As far as is known: tie-breaks add to it, and an early end takes from it."""


@dataclass(frozen=True, kw_only=True, slots=True)
class TournamentSummary:
    """A tournament as `Client.list_tournaments` shows it."""

    id: str
    name: str
    progress: Progress
    create_time: datetime


@dataclass(frozen=True, kw_only=True, slots=True)
class Pairing:
    """Bots that play a number of games together."""

    number: int
    round: int
    bots: tuple[str, ...]
    points: tuple[float, ...]
    games: int
    games_finished: int
    tie_break: bool


@dataclass(frozen=True, kw_only=True, slots=True)
class TournamentGame:
    """One of a tournament's games. `places` and `out_reasons` are by player, and empty until it is counted."""

    number: int
    game_id: str
    round: int
    pairing: int
    bots: tuple[str, ...]
    places: tuple[int, ...]
    out_reasons: tuple[OutReason | None, ...]
    plies: int
    aborted: bool = False
    """Whether it counts for nobody, because the stored game is damaged."""


@dataclass(frozen=True, kw_only=True, slots=True)
class Standing:
    """One row of the standings. `points_against` and `games_against` are in the order of the rows."""

    rank: int
    name: str
    games: int
    wins: int
    points: float
    forfeits: int
    byes: int
    buchholz: float
    sonneborn_berger: float
    rating: Rating | None
    """From this tournament alone, above its average bot. None before the bot's first game."""
    points_against: tuple[float, ...]
    games_against: tuple[int, ...]


@dataclass(frozen=True, kw_only=True, slots=True)
class SprtResult:
    """Where a sequential test stands."""

    pairs: tuple[int, ...]
    """How many pairs of games the first bot has won 0, 1 and 2 of."""
    llr: float
    lower_bound: float
    upper_bound: float
    verdict: Verdict | None


@dataclass(frozen=True, kw_only=True, slots=True)
class Standings:
    """The results so far, best first."""

    rows: tuple[Standing, ...]
    progress: Progress
    sprt: SprtResult | None


@dataclass(frozen=True, kw_only=True, slots=True)
class TournamentEvent:
    """Something that happened in a tournament. Later releases add kinds."""

    sequence: int
    time: datetime
    progress: Progress


@dataclass(frozen=True, kw_only=True, slots=True)
class StatusChanged(TournamentEvent):
    """It was started, paused, resumed or cancelled, or it finished: see `progress.status`."""


@dataclass(frozen=True, kw_only=True, slots=True)
class RoundPaired(TournamentEvent):
    """Pairings were added."""

    round: int
    pairings: int
    byes: tuple[str, ...]


@dataclass(frozen=True, kw_only=True, slots=True)
class GameStarted(TournamentEvent):
    """A game began."""

    game: TournamentGame


@dataclass(frozen=True, kw_only=True, slots=True)
class GameFinished(TournamentEvent):
    """A game was counted, which happens exactly once."""

    game: TournamentGame


@dataclass(frozen=True, kw_only=True, slots=True)
class GameAborted(TournamentEvent):
    """A game ended without being counted, because the stored game is damaged."""

    game: TournamentGame


@dataclass(frozen=True, kw_only=True, slots=True)
class SprtConcluded(TournamentEvent):
    """The sequential test reached a bound."""

    verdict: Verdict
