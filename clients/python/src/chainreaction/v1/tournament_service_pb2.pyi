from chainreaction.v1 import game_pb2 as _game_pb2
from chainreaction.v1 import game_service_pb2 as _game_service_pb2
from chainreaction.v1 import tournament_pb2 as _tournament_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class RegisterBotRequest(_message.Message):
    __slots__ = ("name", "request_id")
    NAME_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    name: str
    request_id: str
    def __init__(self, name: _Optional[str] = ..., request_id: _Optional[str] = ...) -> None: ...

class RegisterBotResponse(_message.Message):
    __slots__ = ("bot", "token")
    BOT_FIELD_NUMBER: _ClassVar[int]
    TOKEN_FIELD_NUMBER: _ClassVar[int]
    bot: _tournament_pb2.Bot
    token: str
    def __init__(self, bot: _Optional[_Union[_tournament_pb2.Bot, _Mapping]] = ..., token: _Optional[str] = ...) -> None: ...

class GetBotRequest(_message.Message):
    __slots__ = ("name",)
    NAME_FIELD_NUMBER: _ClassVar[int]
    name: str
    def __init__(self, name: _Optional[str] = ...) -> None: ...

class GetBotResponse(_message.Message):
    __slots__ = ("bot",)
    BOT_FIELD_NUMBER: _ClassVar[int]
    bot: _tournament_pb2.Bot
    def __init__(self, bot: _Optional[_Union[_tournament_pb2.Bot, _Mapping]] = ...) -> None: ...

class ListBotsRequest(_message.Message):
    __slots__ = ("page_size", "page_token", "show_hidden")
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    SHOW_HIDDEN_FIELD_NUMBER: _ClassVar[int]
    page_size: int
    page_token: str
    show_hidden: bool
    def __init__(self, page_size: _Optional[int] = ..., page_token: _Optional[str] = ..., show_hidden: bool = ...) -> None: ...

class ListBotsResponse(_message.Message):
    __slots__ = ("bots", "next_page_token")
    BOTS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    bots: _containers.RepeatedCompositeFieldContainer[_tournament_pb2.Bot]
    next_page_token: str
    def __init__(self, bots: _Optional[_Iterable[_Union[_tournament_pb2.Bot, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class StreamTurnsRequest(_message.Message):
    __slots__ = ("token", "ladder", "challenges", "view")
    TOKEN_FIELD_NUMBER: _ClassVar[int]
    LADDER_FIELD_NUMBER: _ClassVar[int]
    CHALLENGES_FIELD_NUMBER: _ClassVar[int]
    VIEW_FIELD_NUMBER: _ClassVar[int]
    token: str
    ladder: bool
    challenges: _tournament_pb2.ChallengeTerms
    view: _game_pb2.GameView
    def __init__(self, token: _Optional[str] = ..., ladder: bool = ..., challenges: _Optional[_Union[_tournament_pb2.ChallengeTerms, _Mapping]] = ..., view: _Optional[_Union[_game_pb2.GameView, str]] = ...) -> None: ...

class StreamTurnsResponse(_message.Message):
    __slots__ = ("connected", "turn", "game_over", "heartbeat")
    CONNECTED_FIELD_NUMBER: _ClassVar[int]
    TURN_FIELD_NUMBER: _ClassVar[int]
    GAME_OVER_FIELD_NUMBER: _ClassVar[int]
    HEARTBEAT_FIELD_NUMBER: _ClassVar[int]
    connected: BotConnected
    turn: BotGame
    game_over: BotGame
    heartbeat: _game_service_pb2.Heartbeat
    def __init__(self, connected: _Optional[_Union[BotConnected, _Mapping]] = ..., turn: _Optional[_Union[BotGame, _Mapping]] = ..., game_over: _Optional[_Union[BotGame, _Mapping]] = ..., heartbeat: _Optional[_Union[_game_service_pb2.Heartbeat, _Mapping]] = ...) -> None: ...

class BotConnected(_message.Message):
    __slots__ = ("name", "game_ids", "ladder")
    NAME_FIELD_NUMBER: _ClassVar[int]
    GAME_IDS_FIELD_NUMBER: _ClassVar[int]
    LADDER_FIELD_NUMBER: _ClassVar[int]
    name: str
    game_ids: _containers.RepeatedScalarFieldContainer[str]
    ladder: _tournament_pb2.Ladder
    def __init__(self, name: _Optional[str] = ..., game_ids: _Optional[_Iterable[str]] = ..., ladder: _Optional[_Union[_tournament_pb2.Ladder, _Mapping]] = ...) -> None: ...

class BotGame(_message.Message):
    __slots__ = ("game", "player")
    GAME_FIELD_NUMBER: _ClassVar[int]
    PLAYER_FIELD_NUMBER: _ClassVar[int]
    game: _game_pb2.Game
    player: int
    def __init__(self, game: _Optional[_Union[_game_pb2.Game, _Mapping]] = ..., player: _Optional[int] = ...) -> None: ...

class CreateTournamentRequest(_message.Message):
    __slots__ = ("settings", "request_id")
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    settings: _tournament_pb2.TournamentSettings
    request_id: str
    def __init__(self, settings: _Optional[_Union[_tournament_pb2.TournamentSettings, _Mapping]] = ..., request_id: _Optional[str] = ...) -> None: ...

class CreateTournamentResponse(_message.Message):
    __slots__ = ("tournament", "organiser_token")
    TOURNAMENT_FIELD_NUMBER: _ClassVar[int]
    ORGANISER_TOKEN_FIELD_NUMBER: _ClassVar[int]
    tournament: _tournament_pb2.Tournament
    organiser_token: str
    def __init__(self, tournament: _Optional[_Union[_tournament_pb2.Tournament, _Mapping]] = ..., organiser_token: _Optional[str] = ...) -> None: ...

class StartTournamentRequest(_message.Message):
    __slots__ = ("tournament_id", "token")
    TOURNAMENT_ID_FIELD_NUMBER: _ClassVar[int]
    TOKEN_FIELD_NUMBER: _ClassVar[int]
    tournament_id: str
    token: str
    def __init__(self, tournament_id: _Optional[str] = ..., token: _Optional[str] = ...) -> None: ...

class StartTournamentResponse(_message.Message):
    __slots__ = ("tournament",)
    TOURNAMENT_FIELD_NUMBER: _ClassVar[int]
    tournament: _tournament_pb2.Tournament
    def __init__(self, tournament: _Optional[_Union[_tournament_pb2.Tournament, _Mapping]] = ...) -> None: ...

class PauseTournamentRequest(_message.Message):
    __slots__ = ("tournament_id", "token")
    TOURNAMENT_ID_FIELD_NUMBER: _ClassVar[int]
    TOKEN_FIELD_NUMBER: _ClassVar[int]
    tournament_id: str
    token: str
    def __init__(self, tournament_id: _Optional[str] = ..., token: _Optional[str] = ...) -> None: ...

class PauseTournamentResponse(_message.Message):
    __slots__ = ("tournament",)
    TOURNAMENT_FIELD_NUMBER: _ClassVar[int]
    tournament: _tournament_pb2.Tournament
    def __init__(self, tournament: _Optional[_Union[_tournament_pb2.Tournament, _Mapping]] = ...) -> None: ...

class ResumeTournamentRequest(_message.Message):
    __slots__ = ("tournament_id", "token")
    TOURNAMENT_ID_FIELD_NUMBER: _ClassVar[int]
    TOKEN_FIELD_NUMBER: _ClassVar[int]
    tournament_id: str
    token: str
    def __init__(self, tournament_id: _Optional[str] = ..., token: _Optional[str] = ...) -> None: ...

class ResumeTournamentResponse(_message.Message):
    __slots__ = ("tournament",)
    TOURNAMENT_FIELD_NUMBER: _ClassVar[int]
    tournament: _tournament_pb2.Tournament
    def __init__(self, tournament: _Optional[_Union[_tournament_pb2.Tournament, _Mapping]] = ...) -> None: ...

class CancelTournamentRequest(_message.Message):
    __slots__ = ("tournament_id", "token", "abort_running_games", "reason")
    TOURNAMENT_ID_FIELD_NUMBER: _ClassVar[int]
    TOKEN_FIELD_NUMBER: _ClassVar[int]
    ABORT_RUNNING_GAMES_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    tournament_id: str
    token: str
    abort_running_games: bool
    reason: str
    def __init__(self, tournament_id: _Optional[str] = ..., token: _Optional[str] = ..., abort_running_games: bool = ..., reason: _Optional[str] = ...) -> None: ...

class CancelTournamentResponse(_message.Message):
    __slots__ = ("tournament",)
    TOURNAMENT_FIELD_NUMBER: _ClassVar[int]
    tournament: _tournament_pb2.Tournament
    def __init__(self, tournament: _Optional[_Union[_tournament_pb2.Tournament, _Mapping]] = ...) -> None: ...

class GetTournamentRequest(_message.Message):
    __slots__ = ("tournament_id",)
    TOURNAMENT_ID_FIELD_NUMBER: _ClassVar[int]
    tournament_id: str
    def __init__(self, tournament_id: _Optional[str] = ...) -> None: ...

class GetTournamentResponse(_message.Message):
    __slots__ = ("tournament",)
    TOURNAMENT_FIELD_NUMBER: _ClassVar[int]
    tournament: _tournament_pb2.Tournament
    def __init__(self, tournament: _Optional[_Union[_tournament_pb2.Tournament, _Mapping]] = ...) -> None: ...

class ListTournamentsRequest(_message.Message):
    __slots__ = ("page_size", "page_token")
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    page_size: int
    page_token: str
    def __init__(self, page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListTournamentsResponse(_message.Message):
    __slots__ = ("tournaments", "next_page_token")
    TOURNAMENTS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    tournaments: _containers.RepeatedCompositeFieldContainer[_tournament_pb2.TournamentSummary]
    next_page_token: str
    def __init__(self, tournaments: _Optional[_Iterable[_Union[_tournament_pb2.TournamentSummary, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class ListPairingsRequest(_message.Message):
    __slots__ = ("tournament_id", "page_size", "page_token")
    TOURNAMENT_ID_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    tournament_id: str
    page_size: int
    page_token: str
    def __init__(self, tournament_id: _Optional[str] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListPairingsResponse(_message.Message):
    __slots__ = ("pairings", "next_page_token")
    PAIRINGS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    pairings: _containers.RepeatedCompositeFieldContainer[_tournament_pb2.Pairing]
    next_page_token: str
    def __init__(self, pairings: _Optional[_Iterable[_Union[_tournament_pb2.Pairing, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class ListTournamentGamesRequest(_message.Message):
    __slots__ = ("tournament_id", "page_size", "page_token", "bot")
    TOURNAMENT_ID_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    BOT_FIELD_NUMBER: _ClassVar[int]
    tournament_id: str
    page_size: int
    page_token: str
    bot: str
    def __init__(self, tournament_id: _Optional[str] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ..., bot: _Optional[str] = ...) -> None: ...

class ListTournamentGamesResponse(_message.Message):
    __slots__ = ("games", "next_page_token")
    GAMES_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    games: _containers.RepeatedCompositeFieldContainer[_tournament_pb2.TournamentGame]
    next_page_token: str
    def __init__(self, games: _Optional[_Iterable[_Union[_tournament_pb2.TournamentGame, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class GetStandingsRequest(_message.Message):
    __slots__ = ("tournament_id",)
    TOURNAMENT_ID_FIELD_NUMBER: _ClassVar[int]
    tournament_id: str
    def __init__(self, tournament_id: _Optional[str] = ...) -> None: ...

class GetStandingsResponse(_message.Message):
    __slots__ = ("standings", "progress", "sprt", "bracket")
    STANDINGS_FIELD_NUMBER: _ClassVar[int]
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    SPRT_FIELD_NUMBER: _ClassVar[int]
    BRACKET_FIELD_NUMBER: _ClassVar[int]
    standings: _containers.RepeatedCompositeFieldContainer[_tournament_pb2.Standing]
    progress: _tournament_pb2.TournamentProgress
    sprt: _tournament_pb2.SprtResult
    bracket: _containers.RepeatedCompositeFieldContainer[KnockoutMatch]
    def __init__(self, standings: _Optional[_Iterable[_Union[_tournament_pb2.Standing, _Mapping]]] = ..., progress: _Optional[_Union[_tournament_pb2.TournamentProgress, _Mapping]] = ..., sprt: _Optional[_Union[_tournament_pb2.SprtResult, _Mapping]] = ..., bracket: _Optional[_Iterable[_Union[KnockoutMatch, _Mapping]]] = ...) -> None: ...

class KnockoutMatch(_message.Message):
    __slots__ = ("round", "bots", "points", "decided", "winner", "tie_breaks")
    ROUND_FIELD_NUMBER: _ClassVar[int]
    BOTS_FIELD_NUMBER: _ClassVar[int]
    POINTS_FIELD_NUMBER: _ClassVar[int]
    DECIDED_FIELD_NUMBER: _ClassVar[int]
    WINNER_FIELD_NUMBER: _ClassVar[int]
    TIE_BREAKS_FIELD_NUMBER: _ClassVar[int]
    round: int
    bots: _containers.RepeatedScalarFieldContainer[str]
    points: _containers.RepeatedScalarFieldContainer[float]
    decided: bool
    winner: str
    tie_breaks: int
    def __init__(self, round: _Optional[int] = ..., bots: _Optional[_Iterable[str]] = ..., points: _Optional[_Iterable[float]] = ..., decided: bool = ..., winner: _Optional[str] = ..., tie_breaks: _Optional[int] = ...) -> None: ...

class StreamTournamentRequest(_message.Message):
    __slots__ = ("tournament_id", "after_sequence")
    TOURNAMENT_ID_FIELD_NUMBER: _ClassVar[int]
    AFTER_SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    tournament_id: str
    after_sequence: int
    def __init__(self, tournament_id: _Optional[str] = ..., after_sequence: _Optional[int] = ...) -> None: ...

class StreamTournamentResponse(_message.Message):
    __slots__ = ("event", "heartbeat")
    EVENT_FIELD_NUMBER: _ClassVar[int]
    HEARTBEAT_FIELD_NUMBER: _ClassVar[int]
    event: _tournament_pb2.TournamentEvent
    heartbeat: _game_service_pb2.Heartbeat
    def __init__(self, event: _Optional[_Union[_tournament_pb2.TournamentEvent, _Mapping]] = ..., heartbeat: _Optional[_Union[_game_service_pb2.Heartbeat, _Mapping]] = ...) -> None: ...

class WithdrawBotRequest(_message.Message):
    __slots__ = ("tournament_id", "token", "bot", "disqualify", "reason")
    TOURNAMENT_ID_FIELD_NUMBER: _ClassVar[int]
    TOKEN_FIELD_NUMBER: _ClassVar[int]
    BOT_FIELD_NUMBER: _ClassVar[int]
    DISQUALIFY_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    tournament_id: str
    token: str
    bot: str
    disqualify: bool
    reason: str
    def __init__(self, tournament_id: _Optional[str] = ..., token: _Optional[str] = ..., bot: _Optional[str] = ..., disqualify: bool = ..., reason: _Optional[str] = ...) -> None: ...

class WithdrawBotResponse(_message.Message):
    __slots__ = ("tournament",)
    TOURNAMENT_FIELD_NUMBER: _ClassVar[int]
    tournament: _tournament_pb2.Tournament
    def __init__(self, tournament: _Optional[_Union[_tournament_pb2.Tournament, _Mapping]] = ...) -> None: ...

class ReplayGamesRequest(_message.Message):
    __slots__ = ("tournament_id", "token", "selection", "reason", "reopen_paused")
    TOURNAMENT_ID_FIELD_NUMBER: _ClassVar[int]
    TOKEN_FIELD_NUMBER: _ClassVar[int]
    SELECTION_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    REOPEN_PAUSED_FIELD_NUMBER: _ClassVar[int]
    tournament_id: str
    token: str
    selection: _tournament_pb2.GameSelection
    reason: str
    reopen_paused: bool
    def __init__(self, tournament_id: _Optional[str] = ..., token: _Optional[str] = ..., selection: _Optional[_Union[_tournament_pb2.GameSelection, _Mapping]] = ..., reason: _Optional[str] = ..., reopen_paused: bool = ...) -> None: ...

class ReplayGamesResponse(_message.Message):
    __slots__ = ("tournament",)
    TOURNAMENT_FIELD_NUMBER: _ClassVar[int]
    tournament: _tournament_pb2.Tournament
    def __init__(self, tournament: _Optional[_Union[_tournament_pb2.Tournament, _Mapping]] = ...) -> None: ...

class AbortGamesRequest(_message.Message):
    __slots__ = ("tournament_id", "token", "selection", "reason", "reopen_paused")
    TOURNAMENT_ID_FIELD_NUMBER: _ClassVar[int]
    TOKEN_FIELD_NUMBER: _ClassVar[int]
    SELECTION_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    REOPEN_PAUSED_FIELD_NUMBER: _ClassVar[int]
    tournament_id: str
    token: str
    selection: _tournament_pb2.GameSelection
    reason: str
    reopen_paused: bool
    def __init__(self, tournament_id: _Optional[str] = ..., token: _Optional[str] = ..., selection: _Optional[_Union[_tournament_pb2.GameSelection, _Mapping]] = ..., reason: _Optional[str] = ..., reopen_paused: bool = ...) -> None: ...

class AbortGamesResponse(_message.Message):
    __slots__ = ("tournament",)
    TOURNAMENT_FIELD_NUMBER: _ClassVar[int]
    tournament: _tournament_pb2.Tournament
    def __init__(self, tournament: _Optional[_Union[_tournament_pb2.Tournament, _Mapping]] = ...) -> None: ...

class UpdateTournamentRequest(_message.Message):
    __slots__ = ("tournament_id", "token", "concurrency", "bot_concurrency", "versions", "reason")
    class VersionsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    TOURNAMENT_ID_FIELD_NUMBER: _ClassVar[int]
    TOKEN_FIELD_NUMBER: _ClassVar[int]
    CONCURRENCY_FIELD_NUMBER: _ClassVar[int]
    BOT_CONCURRENCY_FIELD_NUMBER: _ClassVar[int]
    VERSIONS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    tournament_id: str
    token: str
    concurrency: int
    bot_concurrency: int
    versions: _containers.ScalarMap[str, str]
    reason: str
    def __init__(self, tournament_id: _Optional[str] = ..., token: _Optional[str] = ..., concurrency: _Optional[int] = ..., bot_concurrency: _Optional[int] = ..., versions: _Optional[_Mapping[str, str]] = ..., reason: _Optional[str] = ...) -> None: ...

class UpdateTournamentResponse(_message.Message):
    __slots__ = ("tournament",)
    TOURNAMENT_FIELD_NUMBER: _ClassVar[int]
    tournament: _tournament_pb2.Tournament
    def __init__(self, tournament: _Optional[_Union[_tournament_pb2.Tournament, _Mapping]] = ...) -> None: ...

class ResetBotTokenRequest(_message.Message):
    __slots__ = ("name", "request_id")
    NAME_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    name: str
    request_id: str
    def __init__(self, name: _Optional[str] = ..., request_id: _Optional[str] = ...) -> None: ...

class ResetBotTokenResponse(_message.Message):
    __slots__ = ("bot", "token")
    BOT_FIELD_NUMBER: _ClassVar[int]
    TOKEN_FIELD_NUMBER: _ClassVar[int]
    bot: _tournament_pb2.Bot
    token: str
    def __init__(self, bot: _Optional[_Union[_tournament_pb2.Bot, _Mapping]] = ..., token: _Optional[str] = ...) -> None: ...

class UpdateBotRequest(_message.Message):
    __slots__ = ("name", "new_name", "hidden", "banned")
    NAME_FIELD_NUMBER: _ClassVar[int]
    NEW_NAME_FIELD_NUMBER: _ClassVar[int]
    HIDDEN_FIELD_NUMBER: _ClassVar[int]
    BANNED_FIELD_NUMBER: _ClassVar[int]
    name: str
    new_name: str
    hidden: bool
    banned: bool
    def __init__(self, name: _Optional[str] = ..., new_name: _Optional[str] = ..., hidden: bool = ..., banned: bool = ...) -> None: ...

class UpdateBotResponse(_message.Message):
    __slots__ = ("bot",)
    BOT_FIELD_NUMBER: _ClassVar[int]
    bot: _tournament_pb2.Bot
    def __init__(self, bot: _Optional[_Union[_tournament_pb2.Bot, _Mapping]] = ...) -> None: ...

class ListRatingHistoryRequest(_message.Message):
    __slots__ = ("name", "page_size", "page_token")
    NAME_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    name: str
    page_size: int
    page_token: str
    def __init__(self, name: _Optional[str] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListRatingHistoryResponse(_message.Message):
    __slots__ = ("changes", "next_page_token")
    CHANGES_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    changes: _containers.RepeatedCompositeFieldContainer[_tournament_pb2.RatingChange]
    next_page_token: str
    def __init__(self, changes: _Optional[_Iterable[_Union[_tournament_pb2.RatingChange, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...
