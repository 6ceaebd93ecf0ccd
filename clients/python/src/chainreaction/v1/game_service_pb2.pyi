from chainreaction.v1 import event_pb2 as _event_pb2
from chainreaction.v1 import game_pb2 as _game_pb2
from chainreaction.v1 import position_pb2 as _position_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class GameOrder(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    GAME_ORDER_UNSPECIFIED: _ClassVar[GameOrder]
    GAME_ORDER_CREATED: _ClassVar[GameOrder]
    GAME_ORDER_ENDED: _ClassVar[GameOrder]
GAME_ORDER_UNSPECIFIED: GameOrder
GAME_ORDER_CREATED: GameOrder
GAME_ORDER_ENDED: GameOrder

class NewGameRequest(_message.Message):
    __slots__ = ("board", "players", "start", "clock", "request_id", "preset", "notation", "seats", "labels", "unlisted", "view")
    class LabelsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    BOARD_FIELD_NUMBER: _ClassVar[int]
    PLAYERS_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    CLOCK_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    PRESET_FIELD_NUMBER: _ClassVar[int]
    NOTATION_FIELD_NUMBER: _ClassVar[int]
    SEATS_FIELD_NUMBER: _ClassVar[int]
    LABELS_FIELD_NUMBER: _ClassVar[int]
    UNLISTED_FIELD_NUMBER: _ClassVar[int]
    VIEW_FIELD_NUMBER: _ClassVar[int]
    board: _position_pb2.Board
    players: int
    start: _position_pb2.Position
    clock: _game_pb2.Clock
    request_id: str
    preset: str
    notation: str
    seats: _containers.RepeatedCompositeFieldContainer[_game_pb2.Seat]
    labels: _containers.ScalarMap[str, str]
    unlisted: bool
    view: _game_pb2.GameView
    def __init__(self, board: _Optional[_Union[_position_pb2.Board, _Mapping]] = ..., players: _Optional[int] = ..., start: _Optional[_Union[_position_pb2.Position, _Mapping]] = ..., clock: _Optional[_Union[_game_pb2.Clock, _Mapping]] = ..., request_id: _Optional[str] = ..., preset: _Optional[str] = ..., notation: _Optional[str] = ..., seats: _Optional[_Iterable[_Union[_game_pb2.Seat, _Mapping]]] = ..., labels: _Optional[_Mapping[str, str]] = ..., unlisted: bool = ..., view: _Optional[_Union[_game_pb2.GameView, str]] = ...) -> None: ...

class NewGameResponse(_message.Message):
    __slots__ = ("game", "host_token", "seat_tokens", "join_codes")
    GAME_FIELD_NUMBER: _ClassVar[int]
    HOST_TOKEN_FIELD_NUMBER: _ClassVar[int]
    SEAT_TOKENS_FIELD_NUMBER: _ClassVar[int]
    JOIN_CODES_FIELD_NUMBER: _ClassVar[int]
    game: _game_pb2.Game
    host_token: str
    seat_tokens: _containers.RepeatedScalarFieldContainer[str]
    join_codes: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, game: _Optional[_Union[_game_pb2.Game, _Mapping]] = ..., host_token: _Optional[str] = ..., seat_tokens: _Optional[_Iterable[str]] = ..., join_codes: _Optional[_Iterable[str]] = ...) -> None: ...

class MoveRequest(_message.Message):
    __slots__ = ("game_id", "token", "cell", "ply", "player", "index", "wait_for_turn", "view")
    GAME_ID_FIELD_NUMBER: _ClassVar[int]
    TOKEN_FIELD_NUMBER: _ClassVar[int]
    CELL_FIELD_NUMBER: _ClassVar[int]
    PLY_FIELD_NUMBER: _ClassVar[int]
    PLAYER_FIELD_NUMBER: _ClassVar[int]
    INDEX_FIELD_NUMBER: _ClassVar[int]
    WAIT_FOR_TURN_FIELD_NUMBER: _ClassVar[int]
    VIEW_FIELD_NUMBER: _ClassVar[int]
    game_id: str
    token: str
    cell: _position_pb2.Cell
    ply: int
    player: int
    index: int
    wait_for_turn: bool
    view: _game_pb2.GameView
    def __init__(self, game_id: _Optional[str] = ..., token: _Optional[str] = ..., cell: _Optional[_Union[_position_pb2.Cell, _Mapping]] = ..., ply: _Optional[int] = ..., player: _Optional[int] = ..., index: _Optional[int] = ..., wait_for_turn: bool = ..., view: _Optional[_Union[_game_pb2.GameView, str]] = ...) -> None: ...

class MoveResponse(_message.Message):
    __slots__ = ("game",)
    GAME_FIELD_NUMBER: _ClassVar[int]
    game: _game_pb2.Game
    def __init__(self, game: _Optional[_Union[_game_pb2.Game, _Mapping]] = ...) -> None: ...

class StreamEventsRequest(_message.Message):
    __slots__ = ("game_id", "after_sequence", "omit_positions", "wave_effects", "heartbeat_ms")
    GAME_ID_FIELD_NUMBER: _ClassVar[int]
    AFTER_SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    OMIT_POSITIONS_FIELD_NUMBER: _ClassVar[int]
    WAVE_EFFECTS_FIELD_NUMBER: _ClassVar[int]
    HEARTBEAT_MS_FIELD_NUMBER: _ClassVar[int]
    game_id: str
    after_sequence: int
    omit_positions: bool
    wave_effects: bool
    heartbeat_ms: int
    def __init__(self, game_id: _Optional[str] = ..., after_sequence: _Optional[int] = ..., omit_positions: bool = ..., wave_effects: bool = ..., heartbeat_ms: _Optional[int] = ...) -> None: ...

class StreamEventsResponse(_message.Message):
    __slots__ = ("event", "heartbeat")
    EVENT_FIELD_NUMBER: _ClassVar[int]
    HEARTBEAT_FIELD_NUMBER: _ClassVar[int]
    event: _event_pb2.Event
    heartbeat: Heartbeat
    def __init__(self, event: _Optional[_Union[_event_pb2.Event, _Mapping]] = ..., heartbeat: _Optional[_Union[Heartbeat, _Mapping]] = ...) -> None: ...

class Heartbeat(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class SuggestMoveRequest(_message.Message):
    __slots__ = ("game_id", "position", "notation", "time_ms", "level", "seed", "depth", "nodes", "clock", "lines", "threads")
    GAME_ID_FIELD_NUMBER: _ClassVar[int]
    POSITION_FIELD_NUMBER: _ClassVar[int]
    NOTATION_FIELD_NUMBER: _ClassVar[int]
    TIME_MS_FIELD_NUMBER: _ClassVar[int]
    LEVEL_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    DEPTH_FIELD_NUMBER: _ClassVar[int]
    NODES_FIELD_NUMBER: _ClassVar[int]
    CLOCK_FIELD_NUMBER: _ClassVar[int]
    LINES_FIELD_NUMBER: _ClassVar[int]
    THREADS_FIELD_NUMBER: _ClassVar[int]
    game_id: str
    position: _position_pb2.Position
    notation: str
    time_ms: int
    level: int
    seed: int
    depth: int
    nodes: int
    clock: TimeLeft
    lines: int
    threads: int
    def __init__(self, game_id: _Optional[str] = ..., position: _Optional[_Union[_position_pb2.Position, _Mapping]] = ..., notation: _Optional[str] = ..., time_ms: _Optional[int] = ..., level: _Optional[int] = ..., seed: _Optional[int] = ..., depth: _Optional[int] = ..., nodes: _Optional[int] = ..., clock: _Optional[_Union[TimeLeft, _Mapping]] = ..., lines: _Optional[int] = ..., threads: _Optional[int] = ...) -> None: ...

class TimeLeft(_message.Message):
    __slots__ = ("left_ms", "increment_ms")
    LEFT_MS_FIELD_NUMBER: _ClassVar[int]
    INCREMENT_MS_FIELD_NUMBER: _ClassVar[int]
    left_ms: int
    increment_ms: int
    def __init__(self, left_ms: _Optional[int] = ..., increment_ms: _Optional[int] = ...) -> None: ...

class SuggestMoveResponse(_message.Message):
    __slots__ = ("cell", "ply", "depth", "nodes", "time_ms", "player", "lines", "interrupted")
    CELL_FIELD_NUMBER: _ClassVar[int]
    PLY_FIELD_NUMBER: _ClassVar[int]
    DEPTH_FIELD_NUMBER: _ClassVar[int]
    NODES_FIELD_NUMBER: _ClassVar[int]
    TIME_MS_FIELD_NUMBER: _ClassVar[int]
    PLAYER_FIELD_NUMBER: _ClassVar[int]
    LINES_FIELD_NUMBER: _ClassVar[int]
    INTERRUPTED_FIELD_NUMBER: _ClassVar[int]
    cell: _position_pb2.Cell
    ply: int
    depth: int
    nodes: int
    time_ms: int
    player: int
    lines: _containers.RepeatedCompositeFieldContainer[Line]
    interrupted: bool
    def __init__(self, cell: _Optional[_Union[_position_pb2.Cell, _Mapping]] = ..., ply: _Optional[int] = ..., depth: _Optional[int] = ..., nodes: _Optional[int] = ..., time_ms: _Optional[int] = ..., player: _Optional[int] = ..., lines: _Optional[_Iterable[_Union[Line, _Mapping]]] = ..., interrupted: bool = ...) -> None: ...

class Line(_message.Message):
    __slots__ = ("cell", "win_probability", "moves", "wins_in", "loses_in")
    CELL_FIELD_NUMBER: _ClassVar[int]
    WIN_PROBABILITY_FIELD_NUMBER: _ClassVar[int]
    MOVES_FIELD_NUMBER: _ClassVar[int]
    WINS_IN_FIELD_NUMBER: _ClassVar[int]
    LOSES_IN_FIELD_NUMBER: _ClassVar[int]
    cell: _position_pb2.Cell
    win_probability: float
    moves: _containers.RepeatedCompositeFieldContainer[_position_pb2.Cell]
    wins_in: int
    loses_in: int
    def __init__(self, cell: _Optional[_Union[_position_pb2.Cell, _Mapping]] = ..., win_probability: _Optional[float] = ..., moves: _Optional[_Iterable[_Union[_position_pb2.Cell, _Mapping]]] = ..., wins_in: _Optional[int] = ..., loses_in: _Optional[int] = ...) -> None: ...

class GetGameRequest(_message.Message):
    __slots__ = ("game_id", "view", "wait_for_turn", "token", "join_code")
    GAME_ID_FIELD_NUMBER: _ClassVar[int]
    VIEW_FIELD_NUMBER: _ClassVar[int]
    WAIT_FOR_TURN_FIELD_NUMBER: _ClassVar[int]
    TOKEN_FIELD_NUMBER: _ClassVar[int]
    JOIN_CODE_FIELD_NUMBER: _ClassVar[int]
    game_id: str
    view: _game_pb2.GameView
    wait_for_turn: bool
    token: str
    join_code: str
    def __init__(self, game_id: _Optional[str] = ..., view: _Optional[_Union[_game_pb2.GameView, str]] = ..., wait_for_turn: bool = ..., token: _Optional[str] = ..., join_code: _Optional[str] = ...) -> None: ...

class GetGameResponse(_message.Message):
    __slots__ = ("game", "struck_reason", "creator_key", "player")
    GAME_FIELD_NUMBER: _ClassVar[int]
    STRUCK_REASON_FIELD_NUMBER: _ClassVar[int]
    CREATOR_KEY_FIELD_NUMBER: _ClassVar[int]
    PLAYER_FIELD_NUMBER: _ClassVar[int]
    game: _game_pb2.Game
    struck_reason: str
    creator_key: str
    player: int
    def __init__(self, game: _Optional[_Union[_game_pb2.Game, _Mapping]] = ..., struck_reason: _Optional[str] = ..., creator_key: _Optional[str] = ..., player: _Optional[int] = ...) -> None: ...

class ResignRequest(_message.Message):
    __slots__ = ("game_id", "token", "reason", "view")
    GAME_ID_FIELD_NUMBER: _ClassVar[int]
    TOKEN_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    VIEW_FIELD_NUMBER: _ClassVar[int]
    game_id: str
    token: str
    reason: _game_pb2.OutReason
    view: _game_pb2.GameView
    def __init__(self, game_id: _Optional[str] = ..., token: _Optional[str] = ..., reason: _Optional[_Union[_game_pb2.OutReason, str]] = ..., view: _Optional[_Union[_game_pb2.GameView, str]] = ...) -> None: ...

class ResignResponse(_message.Message):
    __slots__ = ("game",)
    GAME_FIELD_NUMBER: _ClassVar[int]
    game: _game_pb2.Game
    def __init__(self, game: _Optional[_Union[_game_pb2.Game, _Mapping]] = ...) -> None: ...

class JoinGameRequest(_message.Message):
    __slots__ = ("join_code", "name", "request_id", "view")
    JOIN_CODE_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    VIEW_FIELD_NUMBER: _ClassVar[int]
    join_code: str
    name: str
    request_id: str
    view: _game_pb2.GameView
    def __init__(self, join_code: _Optional[str] = ..., name: _Optional[str] = ..., request_id: _Optional[str] = ..., view: _Optional[_Union[_game_pb2.GameView, str]] = ...) -> None: ...

class JoinGameResponse(_message.Message):
    __slots__ = ("game", "player", "seat_token")
    GAME_FIELD_NUMBER: _ClassVar[int]
    PLAYER_FIELD_NUMBER: _ClassVar[int]
    SEAT_TOKEN_FIELD_NUMBER: _ClassVar[int]
    game: _game_pb2.Game
    player: int
    seat_token: str
    def __init__(self, game: _Optional[_Union[_game_pb2.Game, _Mapping]] = ..., player: _Optional[int] = ..., seat_token: _Optional[str] = ...) -> None: ...

class ListGamesRequest(_message.Message):
    __slots__ = ("page_size", "page_token", "status", "labels", "player", "order")
    class LabelsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    LABELS_FIELD_NUMBER: _ClassVar[int]
    PLAYER_FIELD_NUMBER: _ClassVar[int]
    ORDER_FIELD_NUMBER: _ClassVar[int]
    page_size: int
    page_token: str
    status: _game_pb2.GameStatus
    labels: _containers.ScalarMap[str, str]
    player: str
    order: GameOrder
    def __init__(self, page_size: _Optional[int] = ..., page_token: _Optional[str] = ..., status: _Optional[_Union[_game_pb2.GameStatus, str]] = ..., labels: _Optional[_Mapping[str, str]] = ..., player: _Optional[str] = ..., order: _Optional[_Union[GameOrder, str]] = ...) -> None: ...

class ListGamesResponse(_message.Message):
    __slots__ = ("games", "next_page_token")
    GAMES_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    games: _containers.RepeatedCompositeFieldContainer[_game_pb2.GameSummary]
    next_page_token: str
    def __init__(self, games: _Optional[_Iterable[_Union[_game_pb2.GameSummary, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class DeleteGameRequest(_message.Message):
    __slots__ = ("game_id", "token", "last_sequence")
    GAME_ID_FIELD_NUMBER: _ClassVar[int]
    TOKEN_FIELD_NUMBER: _ClassVar[int]
    LAST_SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    game_id: str
    token: str
    last_sequence: int
    def __init__(self, game_id: _Optional[str] = ..., token: _Optional[str] = ..., last_sequence: _Optional[int] = ...) -> None: ...

class DeleteGameResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ExportGameRequest(_message.Message):
    __slots__ = ("game_id",)
    GAME_ID_FIELD_NUMBER: _ClassVar[int]
    game_id: str
    def __init__(self, game_id: _Optional[str] = ...) -> None: ...

class ExportGameResponse(_message.Message):
    __slots__ = ("record",)
    RECORD_FIELD_NUMBER: _ClassVar[int]
    record: str
    def __init__(self, record: _Optional[str] = ...) -> None: ...

class ImportGameRequest(_message.Message):
    __slots__ = ("record", "request_id", "unlisted", "seats", "view")
    RECORD_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    UNLISTED_FIELD_NUMBER: _ClassVar[int]
    SEATS_FIELD_NUMBER: _ClassVar[int]
    VIEW_FIELD_NUMBER: _ClassVar[int]
    record: str
    request_id: str
    unlisted: bool
    seats: _containers.RepeatedCompositeFieldContainer[_game_pb2.Seat]
    view: _game_pb2.GameView
    def __init__(self, record: _Optional[str] = ..., request_id: _Optional[str] = ..., unlisted: bool = ..., seats: _Optional[_Iterable[_Union[_game_pb2.Seat, _Mapping]]] = ..., view: _Optional[_Union[_game_pb2.GameView, str]] = ...) -> None: ...

class ImportGameResponse(_message.Message):
    __slots__ = ("game", "host_token", "seat_tokens")
    GAME_FIELD_NUMBER: _ClassVar[int]
    HOST_TOKEN_FIELD_NUMBER: _ClassVar[int]
    SEAT_TOKENS_FIELD_NUMBER: _ClassVar[int]
    game: _game_pb2.Game
    host_token: str
    seat_tokens: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, game: _Optional[_Union[_game_pb2.Game, _Mapping]] = ..., host_token: _Optional[str] = ..., seat_tokens: _Optional[_Iterable[str]] = ...) -> None: ...

class AbortGameRequest(_message.Message):
    __slots__ = ("game_id", "token", "reason", "view")
    GAME_ID_FIELD_NUMBER: _ClassVar[int]
    TOKEN_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    VIEW_FIELD_NUMBER: _ClassVar[int]
    game_id: str
    token: str
    reason: str
    view: _game_pb2.GameView
    def __init__(self, game_id: _Optional[str] = ..., token: _Optional[str] = ..., reason: _Optional[str] = ..., view: _Optional[_Union[_game_pb2.GameView, str]] = ...) -> None: ...

class AbortGameResponse(_message.Message):
    __slots__ = ("game",)
    GAME_FIELD_NUMBER: _ClassVar[int]
    game: _game_pb2.Game
    def __init__(self, game: _Optional[_Union[_game_pb2.Game, _Mapping]] = ...) -> None: ...

class StreamResultsRequest(_message.Message):
    __slots__ = ("after_sequence",)
    AFTER_SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    after_sequence: int
    def __init__(self, after_sequence: _Optional[int] = ...) -> None: ...

class StreamResultsResponse(_message.Message):
    __slots__ = ("result", "heartbeat")
    RESULT_FIELD_NUMBER: _ClassVar[int]
    HEARTBEAT_FIELD_NUMBER: _ClassVar[int]
    result: GameResult
    heartbeat: Heartbeat
    def __init__(self, result: _Optional[_Union[GameResult, _Mapping]] = ..., heartbeat: _Optional[_Union[Heartbeat, _Mapping]] = ...) -> None: ...

class GameResult(_message.Message):
    __slots__ = ("sequence", "game")
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    GAME_FIELD_NUMBER: _ClassVar[int]
    sequence: int
    game: _game_pb2.GameSummary
    def __init__(self, sequence: _Optional[int] = ..., game: _Optional[_Union[_game_pb2.GameSummary, _Mapping]] = ...) -> None: ...

class LeaveGameRequest(_message.Message):
    __slots__ = ("game_id", "token", "view")
    GAME_ID_FIELD_NUMBER: _ClassVar[int]
    TOKEN_FIELD_NUMBER: _ClassVar[int]
    VIEW_FIELD_NUMBER: _ClassVar[int]
    game_id: str
    token: str
    view: _game_pb2.GameView
    def __init__(self, game_id: _Optional[str] = ..., token: _Optional[str] = ..., view: _Optional[_Union[_game_pb2.GameView, str]] = ...) -> None: ...

class LeaveGameResponse(_message.Message):
    __slots__ = ("game",)
    GAME_FIELD_NUMBER: _ClassVar[int]
    game: _game_pb2.Game
    def __init__(self, game: _Optional[_Union[_game_pb2.Game, _Mapping]] = ...) -> None: ...

class OfferRematchRequest(_message.Message):
    __slots__ = ("game_id", "token", "view")
    GAME_ID_FIELD_NUMBER: _ClassVar[int]
    TOKEN_FIELD_NUMBER: _ClassVar[int]
    VIEW_FIELD_NUMBER: _ClassVar[int]
    game_id: str
    token: str
    view: _game_pb2.GameView
    def __init__(self, game_id: _Optional[str] = ..., token: _Optional[str] = ..., view: _Optional[_Union[_game_pb2.GameView, str]] = ...) -> None: ...

class OfferRematchResponse(_message.Message):
    __slots__ = ("game", "players")
    GAME_FIELD_NUMBER: _ClassVar[int]
    PLAYERS_FIELD_NUMBER: _ClassVar[int]
    game: _game_pb2.Game
    players: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, game: _Optional[_Union[_game_pb2.Game, _Mapping]] = ..., players: _Optional[_Iterable[int]] = ...) -> None: ...

class GetRematchRequest(_message.Message):
    __slots__ = ("game_id", "view")
    GAME_ID_FIELD_NUMBER: _ClassVar[int]
    VIEW_FIELD_NUMBER: _ClassVar[int]
    game_id: str
    view: _game_pb2.GameView
    def __init__(self, game_id: _Optional[str] = ..., view: _Optional[_Union[_game_pb2.GameView, str]] = ...) -> None: ...

class GetRematchResponse(_message.Message):
    __slots__ = ("game", "players")
    GAME_FIELD_NUMBER: _ClassVar[int]
    PLAYERS_FIELD_NUMBER: _ClassVar[int]
    game: _game_pb2.Game
    players: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, game: _Optional[_Union[_game_pb2.Game, _Mapping]] = ..., players: _Optional[_Iterable[int]] = ...) -> None: ...

class DeclineRematchRequest(_message.Message):
    __slots__ = ("game_id", "token")
    GAME_ID_FIELD_NUMBER: _ClassVar[int]
    TOKEN_FIELD_NUMBER: _ClassVar[int]
    game_id: str
    token: str
    def __init__(self, game_id: _Optional[str] = ..., token: _Optional[str] = ...) -> None: ...

class DeclineRematchResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...
