"""What the server is told and says about tournaments and bots, as immutable values. Times are in seconds."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from chainreaction._values import Clock, OutReason

__all__ = [
    "BotInfo",
    "ChallengeTerms",
    "ConcurrencyChanged",
    "Corrected",
    "Correction",
    "Entrant",
    "GameAborted",
    "GameFinished",
    "GameStarted",
    "KnockoutMatch",
    "Pairing",
    "Progress",
    "Rating",
    "RatingChange",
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
CorrectionKind = Literal["withdrawal", "disqualification", "replay", "abort", "replacement", "unknown"]


@dataclass(frozen=True, slots=True)
class Entrant:
    """A bot in a tournament: a registered one, or with a `level` from 1 to 10 the built-in engine."""

    name: str
    level: int | None = None
    version: str = ""
    clock: Clock | None = None
    """For time odds: its clock, in place of the tournament's."""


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
class RatingChange:
    """A bot's lasting rating after one of its games."""

    game_id: str | None
    """None for a rating that the bot had before the server kept histories."""
    rating: Rating
    games: int
    place: int | None
    time: datetime


@dataclass(frozen=True, kw_only=True, slots=True)
class ChallengeTerms:
    """The challenges that a bot takes.

    A clock's time for a move is its `per_move`, or else its increment and a fortieth of its initial time.
    """

    boards: tuple[str, ...] = ()
    """Notations, such as "5x5" or "7x7 hex players=3". If empty, any board."""
    min_move: float = 0
    """The least time for a move that the bot wants for itself."""
    max_move: float | None = None
    """The most time for a move that any seat may have. With it, the bot takes no game without a clock."""
    max_games: int | None = None
    """How many it plays at once: 4 if left out."""


@dataclass(frozen=True, kw_only=True, slots=True)
class BotInfo:
    """A bot on the ladder, which lasts across tournaments."""

    name: str
    rating: Rating
    games: int
    connected: bool
    ladder: bool = False
    """Whether it is connected and asks for games of the standing ladder."""
    challenges: ChallengeTerms | None = None
    """Set while it is connected and takes challenges."""
    rest_end_time: datetime | None = None
    """Set while the standing ladder rests it, after it forfeited several games in a row."""
    hidden: bool = False
    banned: bool = False
    creator_key: str | None = None
    """For an admin: the name of the API key that registered it."""


@dataclass(frozen=True, kw_only=True, slots=True)
class Progress:
    """How far a tournament has come."""

    status: Status
    games_running: int
    games_finished: int
    games_total: int
    """As far as is known: tie-breaks add to it, and an early end or a correction takes from it."""


@dataclass(frozen=True, kw_only=True, slots=True)
class TournamentSummary:
    """A tournament as `Client.list_tournaments` shows it."""

    id: str
    name: str
    progress: Progress
    create_time: datetime
    creator_key: str | None = None
    """For an admin: the name of the API key that created it."""


@dataclass(frozen=True, kw_only=True, slots=True)
class Correction:
    """Something that the organiser has changed in a tournament."""

    number: int
    kind: CorrectionKind
    bot: str | None
    """The bot that was withdrawn, disqualified or replaced."""
    version: str
    """That of a bot that was replaced, from then on."""
    games: int
    """How many running and finished games stopped counting."""
    reason: str
    time: datetime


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
    """Whether it counts for nobody: it was aborted, or a correction has struck it. It then has no places."""
    versions: tuple[str, ...] = ()
    """That of each of `bots` when it began."""
    start_time: datetime | None = None
    correction: int | None = None
    """The number of the correction by which it counts for nobody."""
    correction_reason: str = ""
    replay_of: int | None = None
    """The number of the game that this one is played in place of."""
    replayed_as: int | None = None
    """The number of the game that is played in place of this one, once that has begun."""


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
    withdrawn: bool = False
    """Whether it has been withdrawn or disqualified."""
    disqualified: bool = False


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
class KnockoutMatch:
    """A place in a knockout's bracket. Matches 2n and 2n + 1 of a round send their winners to match n of the next."""

    round: int
    bots: tuple[str | None, ...]
    """The upper and the lower line: None if nobody is there, or nobody yet."""
    points: tuple[float, ...]
    """With tie-breaks. Empty until the two are paired."""
    tie_breaks: int
    decided: bool
    winner: str | None


@dataclass(frozen=True, kw_only=True, slots=True)
class Standings:
    """The results so far, best first."""

    rows: tuple[Standing, ...]
    progress: Progress
    sprt: SprtResult | None
    bracket: tuple[KnockoutMatch, ...] = ()
    """For a knockout: every match, round by round and from top to bottom."""


@dataclass(frozen=True, kw_only=True, slots=True)
class TournamentEvent:
    """Something that happened in a tournament. Later releases add kinds."""

    sequence: int
    time: datetime
    progress: Progress


@dataclass(frozen=True, kw_only=True, slots=True)
class StatusChanged(TournamentEvent):
    """It was started, paused, resumed, cancelled or opened again, or it finished: see `progress.status`."""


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
    """A game ended without being counted."""

    game: TournamentGame


@dataclass(frozen=True, kw_only=True, slots=True)
class SprtConcluded(TournamentEvent):
    """The sequential test reached a bound."""

    verdict: Verdict


@dataclass(frozen=True, kw_only=True, slots=True)
class Corrected(TournamentEvent):
    """The organiser made a correction. Games that were counted may no longer be, so read the standings again."""

    correction: Correction


@dataclass(frozen=True, kw_only=True, slots=True)
class ConcurrencyChanged(TournamentEvent):
    """The organiser changed how many games run at once."""

    concurrency: int
    bot_concurrency: int
