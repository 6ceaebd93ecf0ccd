from chainreaction.v1 import game_service_pb2 as _game_service_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Grade(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    GRADE_UNSPECIFIED: _ClassVar[Grade]
    GRADE_INACCURACY: _ClassVar[Grade]
    GRADE_MISTAKE: _ClassVar[Grade]
    GRADE_BLUNDER: _ClassVar[Grade]
GRADE_UNSPECIFIED: Grade
GRADE_INACCURACY: Grade
GRADE_MISTAKE: Grade
GRADE_BLUNDER: Grade

class StreamAnalysisRequest(_message.Message):
    __slots__ = ("search", "heartbeats")
    SEARCH_FIELD_NUMBER: _ClassVar[int]
    HEARTBEATS_FIELD_NUMBER: _ClassVar[int]
    search: _game_service_pb2.SuggestMoveRequest
    heartbeats: bool
    def __init__(self, search: _Optional[_Union[_game_service_pb2.SuggestMoveRequest, _Mapping]] = ..., heartbeats: bool = ...) -> None: ...

class StreamAnalysisResponse(_message.Message):
    __slots__ = ("result", "done", "heartbeat")
    RESULT_FIELD_NUMBER: _ClassVar[int]
    DONE_FIELD_NUMBER: _ClassVar[int]
    HEARTBEAT_FIELD_NUMBER: _ClassVar[int]
    result: _game_service_pb2.SuggestMoveResponse
    done: bool
    heartbeat: _game_service_pb2.Heartbeat
    def __init__(self, result: _Optional[_Union[_game_service_pb2.SuggestMoveResponse, _Mapping]] = ..., done: bool = ..., heartbeat: _Optional[_Union[_game_service_pb2.Heartbeat, _Mapping]] = ...) -> None: ...

class ReviewGameRequest(_message.Message):
    __slots__ = ("game_id", "record", "nodes", "after_ply", "heartbeats", "earlier")
    GAME_ID_FIELD_NUMBER: _ClassVar[int]
    RECORD_FIELD_NUMBER: _ClassVar[int]
    NODES_FIELD_NUMBER: _ClassVar[int]
    AFTER_PLY_FIELD_NUMBER: _ClassVar[int]
    HEARTBEATS_FIELD_NUMBER: _ClassVar[int]
    EARLIER_FIELD_NUMBER: _ClassVar[int]
    game_id: str
    record: str
    nodes: int
    after_ply: int
    heartbeats: bool
    earlier: _containers.RepeatedCompositeFieldContainer[ReviewGameResponse]
    def __init__(self, game_id: _Optional[str] = ..., record: _Optional[str] = ..., nodes: _Optional[int] = ..., after_ply: _Optional[int] = ..., heartbeats: bool = ..., earlier: _Optional[_Iterable[_Union[ReviewGameResponse, _Mapping]]] = ...) -> None: ...

class ReviewGameResponse(_message.Message):
    __slots__ = ("ply", "player", "played", "better", "blunder", "heartbeat", "grade", "loss", "opening", "turning_points")
    PLY_FIELD_NUMBER: _ClassVar[int]
    PLAYER_FIELD_NUMBER: _ClassVar[int]
    PLAYED_FIELD_NUMBER: _ClassVar[int]
    BETTER_FIELD_NUMBER: _ClassVar[int]
    BLUNDER_FIELD_NUMBER: _ClassVar[int]
    HEARTBEAT_FIELD_NUMBER: _ClassVar[int]
    GRADE_FIELD_NUMBER: _ClassVar[int]
    LOSS_FIELD_NUMBER: _ClassVar[int]
    OPENING_FIELD_NUMBER: _ClassVar[int]
    TURNING_POINTS_FIELD_NUMBER: _ClassVar[int]
    ply: int
    player: int
    played: _game_service_pb2.Line
    better: _game_service_pb2.Line
    blunder: bool
    heartbeat: _game_service_pb2.Heartbeat
    grade: Grade
    loss: float
    opening: bool
    turning_points: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, ply: _Optional[int] = ..., player: _Optional[int] = ..., played: _Optional[_Union[_game_service_pb2.Line, _Mapping]] = ..., better: _Optional[_Union[_game_service_pb2.Line, _Mapping]] = ..., blunder: bool = ..., heartbeat: _Optional[_Union[_game_service_pb2.Heartbeat, _Mapping]] = ..., grade: _Optional[_Union[Grade, str]] = ..., loss: _Optional[float] = ..., opening: bool = ..., turning_points: _Optional[_Iterable[int]] = ...) -> None: ...
