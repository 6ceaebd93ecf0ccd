from chainreaction.v1 import game_pb2 as _game_pb2
from chainreaction.v1 import position_pb2 as _position_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Event(_message.Message):
    __slots__ = ("sequence", "game_started", "move_played", "player_out", "game_ended", "seat_taken", "seat_freed", "time_left_ms", "time")
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    GAME_STARTED_FIELD_NUMBER: _ClassVar[int]
    MOVE_PLAYED_FIELD_NUMBER: _ClassVar[int]
    PLAYER_OUT_FIELD_NUMBER: _ClassVar[int]
    GAME_ENDED_FIELD_NUMBER: _ClassVar[int]
    SEAT_TAKEN_FIELD_NUMBER: _ClassVar[int]
    SEAT_FREED_FIELD_NUMBER: _ClassVar[int]
    TIME_LEFT_MS_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    sequence: int
    game_started: GameStarted
    move_played: MovePlayed
    player_out: PlayerOut
    game_ended: GameEnded
    seat_taken: SeatTaken
    seat_freed: SeatFreed
    time_left_ms: _containers.RepeatedScalarFieldContainer[int]
    time: _timestamp_pb2.Timestamp
    def __init__(self, sequence: _Optional[int] = ..., game_started: _Optional[_Union[GameStarted, _Mapping]] = ..., move_played: _Optional[_Union[MovePlayed, _Mapping]] = ..., player_out: _Optional[_Union[PlayerOut, _Mapping]] = ..., game_ended: _Optional[_Union[GameEnded, _Mapping]] = ..., seat_taken: _Optional[_Union[SeatTaken, _Mapping]] = ..., seat_freed: _Optional[_Union[SeatFreed, _Mapping]] = ..., time_left_ms: _Optional[_Iterable[int]] = ..., time: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class GameStarted(_message.Message):
    __slots__ = ("position", "seats")
    POSITION_FIELD_NUMBER: _ClassVar[int]
    SEATS_FIELD_NUMBER: _ClassVar[int]
    position: _position_pb2.Position
    seats: _containers.RepeatedCompositeFieldContainer[_game_pb2.Seat]
    def __init__(self, position: _Optional[_Union[_position_pb2.Position, _Mapping]] = ..., seats: _Optional[_Iterable[_Union[_game_pb2.Seat, _Mapping]]] = ...) -> None: ...

class SeatTaken(_message.Message):
    __slots__ = ("player", "name")
    PLAYER_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    player: int
    name: str
    def __init__(self, player: _Optional[int] = ..., name: _Optional[str] = ...) -> None: ...

class SeatFreed(_message.Message):
    __slots__ = ("player", "name")
    PLAYER_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    player: int
    name: str
    def __init__(self, player: _Optional[int] = ..., name: _Optional[str] = ...) -> None: ...

class MovePlayed(_message.Message):
    __slots__ = ("player", "cell", "waves", "position", "ply", "wave_count", "waves_truncated", "opening")
    PLAYER_FIELD_NUMBER: _ClassVar[int]
    CELL_FIELD_NUMBER: _ClassVar[int]
    WAVES_FIELD_NUMBER: _ClassVar[int]
    POSITION_FIELD_NUMBER: _ClassVar[int]
    PLY_FIELD_NUMBER: _ClassVar[int]
    WAVE_COUNT_FIELD_NUMBER: _ClassVar[int]
    WAVES_TRUNCATED_FIELD_NUMBER: _ClassVar[int]
    OPENING_FIELD_NUMBER: _ClassVar[int]
    player: int
    cell: _position_pb2.Cell
    waves: _containers.RepeatedCompositeFieldContainer[_position_pb2.Wave]
    position: _position_pb2.Position
    ply: int
    wave_count: int
    waves_truncated: bool
    opening: bool
    def __init__(self, player: _Optional[int] = ..., cell: _Optional[_Union[_position_pb2.Cell, _Mapping]] = ..., waves: _Optional[_Iterable[_Union[_position_pb2.Wave, _Mapping]]] = ..., position: _Optional[_Union[_position_pb2.Position, _Mapping]] = ..., ply: _Optional[int] = ..., wave_count: _Optional[int] = ..., waves_truncated: bool = ..., opening: bool = ...) -> None: ...

class PlayerOut(_message.Message):
    __slots__ = ("player", "place", "reason", "position")
    PLAYER_FIELD_NUMBER: _ClassVar[int]
    PLACE_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    POSITION_FIELD_NUMBER: _ClassVar[int]
    player: int
    place: int
    reason: _game_pb2.OutReason
    position: _position_pb2.Position
    def __init__(self, player: _Optional[int] = ..., place: _Optional[int] = ..., reason: _Optional[_Union[_game_pb2.OutReason, str]] = ..., position: _Optional[_Union[_position_pb2.Position, _Mapping]] = ...) -> None: ...

class GameEnded(_message.Message):
    __slots__ = ("winner", "aborted", "abort_reason")
    WINNER_FIELD_NUMBER: _ClassVar[int]
    ABORTED_FIELD_NUMBER: _ClassVar[int]
    ABORT_REASON_FIELD_NUMBER: _ClassVar[int]
    winner: int
    aborted: bool
    abort_reason: str
    def __init__(self, winner: _Optional[int] = ..., aborted: bool = ..., abort_reason: _Optional[str] = ...) -> None: ...
