from chainreaction.v1 import position_pb2 as _position_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class GameView(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    GAME_VIEW_UNSPECIFIED: _ClassVar[GameView]
    GAME_VIEW_FULL: _ClassVar[GameView]
    GAME_VIEW_BRIEF: _ClassVar[GameView]
    GAME_VIEW_MINIMAL: _ClassVar[GameView]

class GameStatus(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    GAME_STATUS_UNSPECIFIED: _ClassVar[GameStatus]
    GAME_STATUS_WAITING: _ClassVar[GameStatus]
    GAME_STATUS_RUNNING: _ClassVar[GameStatus]
    GAME_STATUS_FINISHED: _ClassVar[GameStatus]

class SeatKind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    SEAT_KIND_UNSPECIFIED: _ClassVar[SeatKind]
    SEAT_KIND_HOST: _ClassVar[SeatKind]
    SEAT_KIND_OPEN: _ClassVar[SeatKind]
    SEAT_KIND_ENGINE: _ClassVar[SeatKind]
    SEAT_KIND_BOT: _ClassVar[SeatKind]

class OutReason(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    OUT_REASON_UNSPECIFIED: _ClassVar[OutReason]
    OUT_REASON_ELIMINATED: _ClassVar[OutReason]
    OUT_REASON_RESIGNED: _ClassVar[OutReason]
    OUT_REASON_TIMEOUT: _ClassVar[OutReason]
    OUT_REASON_ABSENT: _ClassVar[OutReason]
    OUT_REASON_CRASHED: _ClassVar[OutReason]
    OUT_REASON_ILLEGAL_MOVE: _ClassVar[OutReason]
GAME_VIEW_UNSPECIFIED: GameView
GAME_VIEW_FULL: GameView
GAME_VIEW_BRIEF: GameView
GAME_VIEW_MINIMAL: GameView
GAME_STATUS_UNSPECIFIED: GameStatus
GAME_STATUS_WAITING: GameStatus
GAME_STATUS_RUNNING: GameStatus
GAME_STATUS_FINISHED: GameStatus
SEAT_KIND_UNSPECIFIED: SeatKind
SEAT_KIND_HOST: SeatKind
SEAT_KIND_OPEN: SeatKind
SEAT_KIND_ENGINE: SeatKind
SEAT_KIND_BOT: SeatKind
OUT_REASON_UNSPECIFIED: OutReason
OUT_REASON_ELIMINATED: OutReason
OUT_REASON_RESIGNED: OutReason
OUT_REASON_TIMEOUT: OutReason
OUT_REASON_ABSENT: OutReason
OUT_REASON_CRASHED: OutReason
OUT_REASON_ILLEGAL_MOVE: OutReason

class Game(_message.Message):
    __slots__ = ("id", "position", "ply", "last_sequence", "notation", "status", "seats", "labels", "legal_moves", "create_time", "clock", "time_left_ms", "unlisted", "diagram", "last_move", "tournament_id", "aborted", "abort_reason", "ladder", "to_move", "winner", "legal", "opening_moves", "clock_pause_ms", "rematch_of")
    class LabelsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    ID_FIELD_NUMBER: _ClassVar[int]
    POSITION_FIELD_NUMBER: _ClassVar[int]
    PLY_FIELD_NUMBER: _ClassVar[int]
    LAST_SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    NOTATION_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    SEATS_FIELD_NUMBER: _ClassVar[int]
    LABELS_FIELD_NUMBER: _ClassVar[int]
    LEGAL_MOVES_FIELD_NUMBER: _ClassVar[int]
    CREATE_TIME_FIELD_NUMBER: _ClassVar[int]
    CLOCK_FIELD_NUMBER: _ClassVar[int]
    TIME_LEFT_MS_FIELD_NUMBER: _ClassVar[int]
    UNLISTED_FIELD_NUMBER: _ClassVar[int]
    DIAGRAM_FIELD_NUMBER: _ClassVar[int]
    LAST_MOVE_FIELD_NUMBER: _ClassVar[int]
    TOURNAMENT_ID_FIELD_NUMBER: _ClassVar[int]
    ABORTED_FIELD_NUMBER: _ClassVar[int]
    ABORT_REASON_FIELD_NUMBER: _ClassVar[int]
    LADDER_FIELD_NUMBER: _ClassVar[int]
    TO_MOVE_FIELD_NUMBER: _ClassVar[int]
    WINNER_FIELD_NUMBER: _ClassVar[int]
    LEGAL_FIELD_NUMBER: _ClassVar[int]
    OPENING_MOVES_FIELD_NUMBER: _ClassVar[int]
    CLOCK_PAUSE_MS_FIELD_NUMBER: _ClassVar[int]
    REMATCH_OF_FIELD_NUMBER: _ClassVar[int]
    id: str
    position: _position_pb2.Position
    ply: int
    last_sequence: int
    notation: str
    status: GameStatus
    seats: _containers.RepeatedCompositeFieldContainer[Seat]
    labels: _containers.ScalarMap[str, str]
    legal_moves: _containers.RepeatedScalarFieldContainer[int]
    create_time: _timestamp_pb2.Timestamp
    clock: Clock
    time_left_ms: _containers.RepeatedScalarFieldContainer[int]
    unlisted: bool
    diagram: _containers.RepeatedScalarFieldContainer[str]
    last_move: _position_pb2.Cell
    tournament_id: str
    aborted: bool
    abort_reason: str
    ladder: bool
    to_move: int
    winner: int
    legal: str
    opening_moves: int
    clock_pause_ms: int
    rematch_of: str
    def __init__(self, id: _Optional[str] = ..., position: _Optional[_Union[_position_pb2.Position, _Mapping]] = ..., ply: _Optional[int] = ..., last_sequence: _Optional[int] = ..., notation: _Optional[str] = ..., status: _Optional[_Union[GameStatus, str]] = ..., seats: _Optional[_Iterable[_Union[Seat, _Mapping]]] = ..., labels: _Optional[_Mapping[str, str]] = ..., legal_moves: _Optional[_Iterable[int]] = ..., create_time: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., clock: _Optional[_Union[Clock, _Mapping]] = ..., time_left_ms: _Optional[_Iterable[int]] = ..., unlisted: bool = ..., diagram: _Optional[_Iterable[str]] = ..., last_move: _Optional[_Union[_position_pb2.Cell, _Mapping]] = ..., tournament_id: _Optional[str] = ..., aborted: bool = ..., abort_reason: _Optional[str] = ..., ladder: bool = ..., to_move: _Optional[int] = ..., winner: _Optional[int] = ..., legal: _Optional[str] = ..., opening_moves: _Optional[int] = ..., clock_pause_ms: _Optional[int] = ..., rematch_of: _Optional[str] = ...) -> None: ...

class GameSummary(_message.Message):
    __slots__ = ("id", "status", "board", "seats", "labels", "ply", "winner", "create_time", "update_time", "aborted", "abort_reason", "tournament_id", "ladder", "struck_reason", "creator_key")
    class LabelsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    ID_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    BOARD_FIELD_NUMBER: _ClassVar[int]
    SEATS_FIELD_NUMBER: _ClassVar[int]
    LABELS_FIELD_NUMBER: _ClassVar[int]
    PLY_FIELD_NUMBER: _ClassVar[int]
    WINNER_FIELD_NUMBER: _ClassVar[int]
    CREATE_TIME_FIELD_NUMBER: _ClassVar[int]
    UPDATE_TIME_FIELD_NUMBER: _ClassVar[int]
    ABORTED_FIELD_NUMBER: _ClassVar[int]
    ABORT_REASON_FIELD_NUMBER: _ClassVar[int]
    TOURNAMENT_ID_FIELD_NUMBER: _ClassVar[int]
    LADDER_FIELD_NUMBER: _ClassVar[int]
    STRUCK_REASON_FIELD_NUMBER: _ClassVar[int]
    CREATOR_KEY_FIELD_NUMBER: _ClassVar[int]
    id: str
    status: GameStatus
    board: _position_pb2.Board
    seats: _containers.RepeatedCompositeFieldContainer[Seat]
    labels: _containers.ScalarMap[str, str]
    ply: int
    winner: int
    create_time: _timestamp_pb2.Timestamp
    update_time: _timestamp_pb2.Timestamp
    aborted: bool
    abort_reason: str
    tournament_id: str
    ladder: bool
    struck_reason: str
    creator_key: str
    def __init__(self, id: _Optional[str] = ..., status: _Optional[_Union[GameStatus, str]] = ..., board: _Optional[_Union[_position_pb2.Board, _Mapping]] = ..., seats: _Optional[_Iterable[_Union[Seat, _Mapping]]] = ..., labels: _Optional[_Mapping[str, str]] = ..., ply: _Optional[int] = ..., winner: _Optional[int] = ..., create_time: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., update_time: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., aborted: bool = ..., abort_reason: _Optional[str] = ..., tournament_id: _Optional[str] = ..., ladder: bool = ..., struck_reason: _Optional[str] = ..., creator_key: _Optional[str] = ...) -> None: ...

class Seat(_message.Message):
    __slots__ = ("name", "kind", "level", "vacant", "out_reason", "clock", "version")
    NAME_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    LEVEL_FIELD_NUMBER: _ClassVar[int]
    VACANT_FIELD_NUMBER: _ClassVar[int]
    OUT_REASON_FIELD_NUMBER: _ClassVar[int]
    CLOCK_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    name: str
    kind: SeatKind
    level: int
    vacant: bool
    out_reason: OutReason
    clock: Clock
    version: str
    def __init__(self, name: _Optional[str] = ..., kind: _Optional[_Union[SeatKind, str]] = ..., level: _Optional[int] = ..., vacant: bool = ..., out_reason: _Optional[_Union[OutReason, str]] = ..., clock: _Optional[_Union[Clock, _Mapping]] = ..., version: _Optional[str] = ...) -> None: ...

class Clock(_message.Message):
    __slots__ = ("initial_ms", "increment_ms", "move_ms", "lag_ms")
    INITIAL_MS_FIELD_NUMBER: _ClassVar[int]
    INCREMENT_MS_FIELD_NUMBER: _ClassVar[int]
    MOVE_MS_FIELD_NUMBER: _ClassVar[int]
    LAG_MS_FIELD_NUMBER: _ClassVar[int]
    initial_ms: int
    increment_ms: int
    move_ms: int
    lag_ms: int
    def __init__(self, initial_ms: _Optional[int] = ..., increment_ms: _Optional[int] = ..., move_ms: _Optional[int] = ..., lag_ms: _Optional[int] = ...) -> None: ...
