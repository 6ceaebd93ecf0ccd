from chainreaction.v1 import game_pb2 as _game_pb2
from chainreaction.v1 import position_pb2 as _position_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class TournamentFormat(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    TOURNAMENT_FORMAT_UNSPECIFIED: _ClassVar[TournamentFormat]
    TOURNAMENT_FORMAT_ROUND_ROBIN: _ClassVar[TournamentFormat]
    TOURNAMENT_FORMAT_GAUNTLET: _ClassVar[TournamentFormat]
    TOURNAMENT_FORMAT_SWISS: _ClassVar[TournamentFormat]
    TOURNAMENT_FORMAT_KNOCKOUT: _ClassVar[TournamentFormat]

class SprtVerdict(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    SPRT_VERDICT_UNSPECIFIED: _ClassVar[SprtVerdict]
    SPRT_VERDICT_H0: _ClassVar[SprtVerdict]
    SPRT_VERDICT_H1: _ClassVar[SprtVerdict]

class TournamentStatus(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    TOURNAMENT_STATUS_UNSPECIFIED: _ClassVar[TournamentStatus]
    TOURNAMENT_STATUS_CREATED: _ClassVar[TournamentStatus]
    TOURNAMENT_STATUS_RUNNING: _ClassVar[TournamentStatus]
    TOURNAMENT_STATUS_PAUSED: _ClassVar[TournamentStatus]
    TOURNAMENT_STATUS_FINISHED: _ClassVar[TournamentStatus]
    TOURNAMENT_STATUS_CANCELLED: _ClassVar[TournamentStatus]

class CorrectionKind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    CORRECTION_KIND_UNSPECIFIED: _ClassVar[CorrectionKind]
    CORRECTION_KIND_WITHDRAWAL: _ClassVar[CorrectionKind]
    CORRECTION_KIND_DISQUALIFICATION: _ClassVar[CorrectionKind]
    CORRECTION_KIND_REPLAY: _ClassVar[CorrectionKind]
    CORRECTION_KIND_ABORT: _ClassVar[CorrectionKind]
    CORRECTION_KIND_REPLACEMENT: _ClassVar[CorrectionKind]
TOURNAMENT_FORMAT_UNSPECIFIED: TournamentFormat
TOURNAMENT_FORMAT_ROUND_ROBIN: TournamentFormat
TOURNAMENT_FORMAT_GAUNTLET: TournamentFormat
TOURNAMENT_FORMAT_SWISS: TournamentFormat
TOURNAMENT_FORMAT_KNOCKOUT: TournamentFormat
SPRT_VERDICT_UNSPECIFIED: SprtVerdict
SPRT_VERDICT_H0: SprtVerdict
SPRT_VERDICT_H1: SprtVerdict
TOURNAMENT_STATUS_UNSPECIFIED: TournamentStatus
TOURNAMENT_STATUS_CREATED: TournamentStatus
TOURNAMENT_STATUS_RUNNING: TournamentStatus
TOURNAMENT_STATUS_PAUSED: TournamentStatus
TOURNAMENT_STATUS_FINISHED: TournamentStatus
TOURNAMENT_STATUS_CANCELLED: TournamentStatus
CORRECTION_KIND_UNSPECIFIED: CorrectionKind
CORRECTION_KIND_WITHDRAWAL: CorrectionKind
CORRECTION_KIND_DISQUALIFICATION: CorrectionKind
CORRECTION_KIND_REPLAY: CorrectionKind
CORRECTION_KIND_ABORT: CorrectionKind
CORRECTION_KIND_REPLACEMENT: CorrectionKind

class Bot(_message.Message):
    __slots__ = ("name", "rating", "games", "connected", "ladder", "challenges", "rest_end_time", "hidden", "banned", "creator_key")
    NAME_FIELD_NUMBER: _ClassVar[int]
    RATING_FIELD_NUMBER: _ClassVar[int]
    GAMES_FIELD_NUMBER: _ClassVar[int]
    CONNECTED_FIELD_NUMBER: _ClassVar[int]
    LADDER_FIELD_NUMBER: _ClassVar[int]
    CHALLENGES_FIELD_NUMBER: _ClassVar[int]
    REST_END_TIME_FIELD_NUMBER: _ClassVar[int]
    HIDDEN_FIELD_NUMBER: _ClassVar[int]
    BANNED_FIELD_NUMBER: _ClassVar[int]
    CREATOR_KEY_FIELD_NUMBER: _ClassVar[int]
    name: str
    rating: Rating
    games: int
    connected: bool
    ladder: bool
    challenges: ChallengeTerms
    rest_end_time: _timestamp_pb2.Timestamp
    hidden: bool
    banned: bool
    creator_key: str
    def __init__(self, name: _Optional[str] = ..., rating: _Optional[_Union[Rating, _Mapping]] = ..., games: _Optional[int] = ..., connected: bool = ..., ladder: bool = ..., challenges: _Optional[_Union[ChallengeTerms, _Mapping]] = ..., rest_end_time: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., hidden: bool = ..., banned: bool = ..., creator_key: _Optional[str] = ...) -> None: ...

class ChallengeTerms(_message.Message):
    __slots__ = ("boards", "min_move_ms", "max_move_ms", "max_games")
    BOARDS_FIELD_NUMBER: _ClassVar[int]
    MIN_MOVE_MS_FIELD_NUMBER: _ClassVar[int]
    MAX_MOVE_MS_FIELD_NUMBER: _ClassVar[int]
    MAX_GAMES_FIELD_NUMBER: _ClassVar[int]
    boards: _containers.RepeatedScalarFieldContainer[str]
    min_move_ms: int
    max_move_ms: int
    max_games: int
    def __init__(self, boards: _Optional[_Iterable[str]] = ..., min_move_ms: _Optional[int] = ..., max_move_ms: _Optional[int] = ..., max_games: _Optional[int] = ...) -> None: ...

class Ladder(_message.Message):
    __slots__ = ("board", "clock")
    BOARD_FIELD_NUMBER: _ClassVar[int]
    CLOCK_FIELD_NUMBER: _ClassVar[int]
    board: str
    clock: _game_pb2.Clock
    def __init__(self, board: _Optional[str] = ..., clock: _Optional[_Union[_game_pb2.Clock, _Mapping]] = ...) -> None: ...

class RatingChange(_message.Message):
    __slots__ = ("game_id", "rating", "games", "place", "time")
    GAME_ID_FIELD_NUMBER: _ClassVar[int]
    RATING_FIELD_NUMBER: _ClassVar[int]
    GAMES_FIELD_NUMBER: _ClassVar[int]
    PLACE_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    game_id: str
    rating: Rating
    games: int
    place: int
    time: _timestamp_pb2.Timestamp
    def __init__(self, game_id: _Optional[str] = ..., rating: _Optional[_Union[Rating, _Mapping]] = ..., games: _Optional[int] = ..., place: _Optional[int] = ..., time: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class Rating(_message.Message):
    __slots__ = ("elo", "margin")
    ELO_FIELD_NUMBER: _ClassVar[int]
    MARGIN_FIELD_NUMBER: _ClassVar[int]
    elo: float
    margin: float
    def __init__(self, elo: _Optional[float] = ..., margin: _Optional[float] = ...) -> None: ...

class TournamentSettings(_message.Message):
    __slots__ = ("name", "format", "board", "bots", "games", "rounds", "clock", "openings", "opening_moves", "seed", "concurrency", "bot_concurrency", "absence_ms", "sprt", "forbid_analysis")
    NAME_FIELD_NUMBER: _ClassVar[int]
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    BOARD_FIELD_NUMBER: _ClassVar[int]
    BOTS_FIELD_NUMBER: _ClassVar[int]
    GAMES_FIELD_NUMBER: _ClassVar[int]
    ROUNDS_FIELD_NUMBER: _ClassVar[int]
    CLOCK_FIELD_NUMBER: _ClassVar[int]
    OPENINGS_FIELD_NUMBER: _ClassVar[int]
    OPENING_MOVES_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    CONCURRENCY_FIELD_NUMBER: _ClassVar[int]
    BOT_CONCURRENCY_FIELD_NUMBER: _ClassVar[int]
    ABSENCE_MS_FIELD_NUMBER: _ClassVar[int]
    SPRT_FIELD_NUMBER: _ClassVar[int]
    FORBID_ANALYSIS_FIELD_NUMBER: _ClassVar[int]
    name: str
    format: TournamentFormat
    board: str
    bots: _containers.RepeatedCompositeFieldContainer[Entrant]
    games: int
    rounds: int
    clock: _game_pb2.Clock
    openings: _containers.RepeatedCompositeFieldContainer[Opening]
    opening_moves: int
    seed: int
    concurrency: int
    bot_concurrency: int
    absence_ms: int
    sprt: Sprt
    forbid_analysis: bool
    def __init__(self, name: _Optional[str] = ..., format: _Optional[_Union[TournamentFormat, str]] = ..., board: _Optional[str] = ..., bots: _Optional[_Iterable[_Union[Entrant, _Mapping]]] = ..., games: _Optional[int] = ..., rounds: _Optional[int] = ..., clock: _Optional[_Union[_game_pb2.Clock, _Mapping]] = ..., openings: _Optional[_Iterable[_Union[Opening, _Mapping]]] = ..., opening_moves: _Optional[int] = ..., seed: _Optional[int] = ..., concurrency: _Optional[int] = ..., bot_concurrency: _Optional[int] = ..., absence_ms: _Optional[int] = ..., sprt: _Optional[_Union[Sprt, _Mapping]] = ..., forbid_analysis: bool = ...) -> None: ...

class Entrant(_message.Message):
    __slots__ = ("name", "level", "version", "clock")
    NAME_FIELD_NUMBER: _ClassVar[int]
    LEVEL_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    CLOCK_FIELD_NUMBER: _ClassVar[int]
    name: str
    level: int
    version: str
    clock: _game_pb2.Clock
    def __init__(self, name: _Optional[str] = ..., level: _Optional[int] = ..., version: _Optional[str] = ..., clock: _Optional[_Union[_game_pb2.Clock, _Mapping]] = ...) -> None: ...

class Opening(_message.Message):
    __slots__ = ("moves",)
    MOVES_FIELD_NUMBER: _ClassVar[int]
    moves: _containers.RepeatedCompositeFieldContainer[_position_pb2.Cell]
    def __init__(self, moves: _Optional[_Iterable[_Union[_position_pb2.Cell, _Mapping]]] = ...) -> None: ...

class Sprt(_message.Message):
    __slots__ = ("elo0", "elo1", "alpha", "beta")
    ELO0_FIELD_NUMBER: _ClassVar[int]
    ELO1_FIELD_NUMBER: _ClassVar[int]
    ALPHA_FIELD_NUMBER: _ClassVar[int]
    BETA_FIELD_NUMBER: _ClassVar[int]
    elo0: float
    elo1: float
    alpha: float
    beta: float
    def __init__(self, elo0: _Optional[float] = ..., elo1: _Optional[float] = ..., alpha: _Optional[float] = ..., beta: _Optional[float] = ...) -> None: ...

class SprtResult(_message.Message):
    __slots__ = ("pairs", "llr", "lower_bound", "upper_bound", "verdict")
    PAIRS_FIELD_NUMBER: _ClassVar[int]
    LLR_FIELD_NUMBER: _ClassVar[int]
    LOWER_BOUND_FIELD_NUMBER: _ClassVar[int]
    UPPER_BOUND_FIELD_NUMBER: _ClassVar[int]
    VERDICT_FIELD_NUMBER: _ClassVar[int]
    pairs: _containers.RepeatedScalarFieldContainer[int]
    llr: float
    lower_bound: float
    upper_bound: float
    verdict: SprtVerdict
    def __init__(self, pairs: _Optional[_Iterable[int]] = ..., llr: _Optional[float] = ..., lower_bound: _Optional[float] = ..., upper_bound: _Optional[float] = ..., verdict: _Optional[_Union[SprtVerdict, str]] = ...) -> None: ...

class TournamentProgress(_message.Message):
    __slots__ = ("status", "games_running", "games_finished", "games_total")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    GAMES_RUNNING_FIELD_NUMBER: _ClassVar[int]
    GAMES_FINISHED_FIELD_NUMBER: _ClassVar[int]
    GAMES_TOTAL_FIELD_NUMBER: _ClassVar[int]
    status: TournamentStatus
    games_running: int
    games_finished: int
    games_total: int
    def __init__(self, status: _Optional[_Union[TournamentStatus, str]] = ..., games_running: _Optional[int] = ..., games_finished: _Optional[int] = ..., games_total: _Optional[int] = ...) -> None: ...

class Tournament(_message.Message):
    __slots__ = ("id", "settings", "progress", "last_sequence", "create_time", "corrections", "creator_key")
    ID_FIELD_NUMBER: _ClassVar[int]
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    LAST_SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    CREATE_TIME_FIELD_NUMBER: _ClassVar[int]
    CORRECTIONS_FIELD_NUMBER: _ClassVar[int]
    CREATOR_KEY_FIELD_NUMBER: _ClassVar[int]
    id: str
    settings: TournamentSettings
    progress: TournamentProgress
    last_sequence: int
    create_time: _timestamp_pb2.Timestamp
    corrections: _containers.RepeatedCompositeFieldContainer[Correction]
    creator_key: str
    def __init__(self, id: _Optional[str] = ..., settings: _Optional[_Union[TournamentSettings, _Mapping]] = ..., progress: _Optional[_Union[TournamentProgress, _Mapping]] = ..., last_sequence: _Optional[int] = ..., create_time: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., corrections: _Optional[_Iterable[_Union[Correction, _Mapping]]] = ..., creator_key: _Optional[str] = ...) -> None: ...

class Correction(_message.Message):
    __slots__ = ("number", "kind", "bot", "version", "games", "reason", "time")
    NUMBER_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    BOT_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    GAMES_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    number: int
    kind: CorrectionKind
    bot: str
    version: str
    games: int
    reason: str
    time: _timestamp_pb2.Timestamp
    def __init__(self, number: _Optional[int] = ..., kind: _Optional[_Union[CorrectionKind, str]] = ..., bot: _Optional[str] = ..., version: _Optional[str] = ..., games: _Optional[int] = ..., reason: _Optional[str] = ..., time: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class GameSelection(_message.Message):
    __slots__ = ("games", "start_time", "end_time")
    GAMES_FIELD_NUMBER: _ClassVar[int]
    START_TIME_FIELD_NUMBER: _ClassVar[int]
    END_TIME_FIELD_NUMBER: _ClassVar[int]
    games: _containers.RepeatedScalarFieldContainer[str]
    start_time: _timestamp_pb2.Timestamp
    end_time: _timestamp_pb2.Timestamp
    def __init__(self, games: _Optional[_Iterable[str]] = ..., start_time: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., end_time: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class TournamentSummary(_message.Message):
    __slots__ = ("id", "name", "progress", "create_time", "creator_key")
    ID_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    CREATE_TIME_FIELD_NUMBER: _ClassVar[int]
    CREATOR_KEY_FIELD_NUMBER: _ClassVar[int]
    id: str
    name: str
    progress: TournamentProgress
    create_time: _timestamp_pb2.Timestamp
    creator_key: str
    def __init__(self, id: _Optional[str] = ..., name: _Optional[str] = ..., progress: _Optional[_Union[TournamentProgress, _Mapping]] = ..., create_time: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., creator_key: _Optional[str] = ...) -> None: ...

class Pairing(_message.Message):
    __slots__ = ("number", "round", "bots", "points", "games", "games_finished", "tie_break")
    NUMBER_FIELD_NUMBER: _ClassVar[int]
    ROUND_FIELD_NUMBER: _ClassVar[int]
    BOTS_FIELD_NUMBER: _ClassVar[int]
    POINTS_FIELD_NUMBER: _ClassVar[int]
    GAMES_FIELD_NUMBER: _ClassVar[int]
    GAMES_FINISHED_FIELD_NUMBER: _ClassVar[int]
    TIE_BREAK_FIELD_NUMBER: _ClassVar[int]
    number: int
    round: int
    bots: _containers.RepeatedScalarFieldContainer[str]
    points: _containers.RepeatedScalarFieldContainer[float]
    games: int
    games_finished: int
    tie_break: bool
    def __init__(self, number: _Optional[int] = ..., round: _Optional[int] = ..., bots: _Optional[_Iterable[str]] = ..., points: _Optional[_Iterable[float]] = ..., games: _Optional[int] = ..., games_finished: _Optional[int] = ..., tie_break: bool = ...) -> None: ...

class TournamentGame(_message.Message):
    __slots__ = ("number", "game_id", "round", "pairing", "bots", "places", "out_reasons", "plies", "aborted", "versions", "start_time", "correction", "correction_reason", "replay_of", "replayed_as")
    NUMBER_FIELD_NUMBER: _ClassVar[int]
    GAME_ID_FIELD_NUMBER: _ClassVar[int]
    ROUND_FIELD_NUMBER: _ClassVar[int]
    PAIRING_FIELD_NUMBER: _ClassVar[int]
    BOTS_FIELD_NUMBER: _ClassVar[int]
    PLACES_FIELD_NUMBER: _ClassVar[int]
    OUT_REASONS_FIELD_NUMBER: _ClassVar[int]
    PLIES_FIELD_NUMBER: _ClassVar[int]
    ABORTED_FIELD_NUMBER: _ClassVar[int]
    VERSIONS_FIELD_NUMBER: _ClassVar[int]
    START_TIME_FIELD_NUMBER: _ClassVar[int]
    CORRECTION_FIELD_NUMBER: _ClassVar[int]
    CORRECTION_REASON_FIELD_NUMBER: _ClassVar[int]
    REPLAY_OF_FIELD_NUMBER: _ClassVar[int]
    REPLAYED_AS_FIELD_NUMBER: _ClassVar[int]
    number: int
    game_id: str
    round: int
    pairing: int
    bots: _containers.RepeatedScalarFieldContainer[str]
    places: _containers.RepeatedScalarFieldContainer[int]
    out_reasons: _containers.RepeatedScalarFieldContainer[_game_pb2.OutReason]
    plies: int
    aborted: bool
    versions: _containers.RepeatedScalarFieldContainer[str]
    start_time: _timestamp_pb2.Timestamp
    correction: int
    correction_reason: str
    replay_of: int
    replayed_as: int
    def __init__(self, number: _Optional[int] = ..., game_id: _Optional[str] = ..., round: _Optional[int] = ..., pairing: _Optional[int] = ..., bots: _Optional[_Iterable[str]] = ..., places: _Optional[_Iterable[int]] = ..., out_reasons: _Optional[_Iterable[_Union[_game_pb2.OutReason, str]]] = ..., plies: _Optional[int] = ..., aborted: bool = ..., versions: _Optional[_Iterable[str]] = ..., start_time: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., correction: _Optional[int] = ..., correction_reason: _Optional[str] = ..., replay_of: _Optional[int] = ..., replayed_as: _Optional[int] = ...) -> None: ...

class Standing(_message.Message):
    __slots__ = ("rank", "name", "games", "wins", "points", "forfeits", "byes", "buchholz", "sonneborn_berger", "rating", "points_against", "games_against", "withdrawn", "disqualified")
    RANK_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    GAMES_FIELD_NUMBER: _ClassVar[int]
    WINS_FIELD_NUMBER: _ClassVar[int]
    POINTS_FIELD_NUMBER: _ClassVar[int]
    FORFEITS_FIELD_NUMBER: _ClassVar[int]
    BYES_FIELD_NUMBER: _ClassVar[int]
    BUCHHOLZ_FIELD_NUMBER: _ClassVar[int]
    SONNEBORN_BERGER_FIELD_NUMBER: _ClassVar[int]
    RATING_FIELD_NUMBER: _ClassVar[int]
    POINTS_AGAINST_FIELD_NUMBER: _ClassVar[int]
    GAMES_AGAINST_FIELD_NUMBER: _ClassVar[int]
    WITHDRAWN_FIELD_NUMBER: _ClassVar[int]
    DISQUALIFIED_FIELD_NUMBER: _ClassVar[int]
    rank: int
    name: str
    games: int
    wins: int
    points: float
    forfeits: int
    byes: int
    buchholz: float
    sonneborn_berger: float
    rating: Rating
    points_against: _containers.RepeatedScalarFieldContainer[float]
    games_against: _containers.RepeatedScalarFieldContainer[int]
    withdrawn: bool
    disqualified: bool
    def __init__(self, rank: _Optional[int] = ..., name: _Optional[str] = ..., games: _Optional[int] = ..., wins: _Optional[int] = ..., points: _Optional[float] = ..., forfeits: _Optional[int] = ..., byes: _Optional[int] = ..., buchholz: _Optional[float] = ..., sonneborn_berger: _Optional[float] = ..., rating: _Optional[_Union[Rating, _Mapping]] = ..., points_against: _Optional[_Iterable[float]] = ..., games_against: _Optional[_Iterable[int]] = ..., withdrawn: bool = ..., disqualified: bool = ...) -> None: ...

class TournamentEvent(_message.Message):
    __slots__ = ("sequence", "status_changed", "round_paired", "game_started", "game_finished", "sprt_concluded", "game_aborted", "corrected", "concurrency_changed", "progress", "time")
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    STATUS_CHANGED_FIELD_NUMBER: _ClassVar[int]
    ROUND_PAIRED_FIELD_NUMBER: _ClassVar[int]
    GAME_STARTED_FIELD_NUMBER: _ClassVar[int]
    GAME_FINISHED_FIELD_NUMBER: _ClassVar[int]
    SPRT_CONCLUDED_FIELD_NUMBER: _ClassVar[int]
    GAME_ABORTED_FIELD_NUMBER: _ClassVar[int]
    CORRECTED_FIELD_NUMBER: _ClassVar[int]
    CONCURRENCY_CHANGED_FIELD_NUMBER: _ClassVar[int]
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    sequence: int
    status_changed: TournamentStatus
    round_paired: RoundPaired
    game_started: TournamentGame
    game_finished: TournamentGame
    sprt_concluded: SprtVerdict
    game_aborted: TournamentGame
    corrected: Correction
    concurrency_changed: ConcurrencyChanged
    progress: TournamentProgress
    time: _timestamp_pb2.Timestamp
    def __init__(self, sequence: _Optional[int] = ..., status_changed: _Optional[_Union[TournamentStatus, str]] = ..., round_paired: _Optional[_Union[RoundPaired, _Mapping]] = ..., game_started: _Optional[_Union[TournamentGame, _Mapping]] = ..., game_finished: _Optional[_Union[TournamentGame, _Mapping]] = ..., sprt_concluded: _Optional[_Union[SprtVerdict, str]] = ..., game_aborted: _Optional[_Union[TournamentGame, _Mapping]] = ..., corrected: _Optional[_Union[Correction, _Mapping]] = ..., concurrency_changed: _Optional[_Union[ConcurrencyChanged, _Mapping]] = ..., progress: _Optional[_Union[TournamentProgress, _Mapping]] = ..., time: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class RoundPaired(_message.Message):
    __slots__ = ("round", "pairings", "byes")
    ROUND_FIELD_NUMBER: _ClassVar[int]
    PAIRINGS_FIELD_NUMBER: _ClassVar[int]
    BYES_FIELD_NUMBER: _ClassVar[int]
    round: int
    pairings: int
    byes: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, round: _Optional[int] = ..., pairings: _Optional[int] = ..., byes: _Optional[_Iterable[str]] = ...) -> None: ...

class ConcurrencyChanged(_message.Message):
    __slots__ = ("concurrency", "bot_concurrency")
    CONCURRENCY_FIELD_NUMBER: _ClassVar[int]
    BOT_CONCURRENCY_FIELD_NUMBER: _ClassVar[int]
    concurrency: int
    bot_concurrency: int
    def __init__(self, concurrency: _Optional[int] = ..., bot_concurrency: _Optional[int] = ...) -> None: ...
