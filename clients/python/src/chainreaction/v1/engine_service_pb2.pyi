from chainreaction.v1 import position_pb2 as _position_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ApplyMoveRequest(_message.Message):
    __slots__ = ("position", "notation", "cell", "wave_effects", "index")
    POSITION_FIELD_NUMBER: _ClassVar[int]
    NOTATION_FIELD_NUMBER: _ClassVar[int]
    CELL_FIELD_NUMBER: _ClassVar[int]
    WAVE_EFFECTS_FIELD_NUMBER: _ClassVar[int]
    INDEX_FIELD_NUMBER: _ClassVar[int]
    position: _position_pb2.Position
    notation: str
    cell: _position_pb2.Cell
    wave_effects: bool
    index: int
    def __init__(self, position: _Optional[_Union[_position_pb2.Position, _Mapping]] = ..., notation: _Optional[str] = ..., cell: _Optional[_Union[_position_pb2.Cell, _Mapping]] = ..., wave_effects: bool = ..., index: _Optional[int] = ...) -> None: ...

class ApplyMoveResponse(_message.Message):
    __slots__ = ("position", "waves", "wave_count", "waves_truncated", "notation", "legal_moves")
    POSITION_FIELD_NUMBER: _ClassVar[int]
    WAVES_FIELD_NUMBER: _ClassVar[int]
    WAVE_COUNT_FIELD_NUMBER: _ClassVar[int]
    WAVES_TRUNCATED_FIELD_NUMBER: _ClassVar[int]
    NOTATION_FIELD_NUMBER: _ClassVar[int]
    LEGAL_MOVES_FIELD_NUMBER: _ClassVar[int]
    position: _position_pb2.Position
    waves: _containers.RepeatedCompositeFieldContainer[_position_pb2.Wave]
    wave_count: int
    waves_truncated: bool
    notation: str
    legal_moves: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, position: _Optional[_Union[_position_pb2.Position, _Mapping]] = ..., waves: _Optional[_Iterable[_Union[_position_pb2.Wave, _Mapping]]] = ..., wave_count: _Optional[int] = ..., waves_truncated: bool = ..., notation: _Optional[str] = ..., legal_moves: _Optional[_Iterable[int]] = ...) -> None: ...

class DescribePositionRequest(_message.Message):
    __slots__ = ("position", "notation")
    POSITION_FIELD_NUMBER: _ClassVar[int]
    NOTATION_FIELD_NUMBER: _ClassVar[int]
    position: _position_pb2.Position
    notation: str
    def __init__(self, position: _Optional[_Union[_position_pb2.Position, _Mapping]] = ..., notation: _Optional[str] = ...) -> None: ...

class DescribePositionResponse(_message.Message):
    __slots__ = ("position", "notation", "legal_moves", "critical_masses", "diagram")
    POSITION_FIELD_NUMBER: _ClassVar[int]
    NOTATION_FIELD_NUMBER: _ClassVar[int]
    LEGAL_MOVES_FIELD_NUMBER: _ClassVar[int]
    CRITICAL_MASSES_FIELD_NUMBER: _ClassVar[int]
    DIAGRAM_FIELD_NUMBER: _ClassVar[int]
    position: _position_pb2.Position
    notation: str
    legal_moves: _containers.RepeatedScalarFieldContainer[int]
    critical_masses: _containers.RepeatedScalarFieldContainer[int]
    diagram: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, position: _Optional[_Union[_position_pb2.Position, _Mapping]] = ..., notation: _Optional[str] = ..., legal_moves: _Optional[_Iterable[int]] = ..., critical_masses: _Optional[_Iterable[int]] = ..., diagram: _Optional[_Iterable[str]] = ...) -> None: ...

class ListChildrenRequest(_message.Message):
    __slots__ = ("position", "notation", "page_token")
    POSITION_FIELD_NUMBER: _ClassVar[int]
    NOTATION_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    position: _position_pb2.Position
    notation: str
    page_token: str
    def __init__(self, position: _Optional[_Union[_position_pb2.Position, _Mapping]] = ..., notation: _Optional[str] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListChildrenResponse(_message.Message):
    __slots__ = ("children", "next_page_token")
    CHILDREN_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    children: _containers.RepeatedCompositeFieldContainer[Child]
    next_page_token: str
    def __init__(self, children: _Optional[_Iterable[_Union[Child, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class Child(_message.Message):
    __slots__ = ("cell", "position")
    CELL_FIELD_NUMBER: _ClassVar[int]
    POSITION_FIELD_NUMBER: _ClassVar[int]
    cell: _position_pb2.Cell
    position: _position_pb2.Position
    def __init__(self, cell: _Optional[_Union[_position_pb2.Cell, _Mapping]] = ..., position: _Optional[_Union[_position_pb2.Position, _Mapping]] = ...) -> None: ...

class PackedPositions(_message.Message):
    __slots__ = ("squares", "to_move", "out")
    SQUARES_FIELD_NUMBER: _ClassVar[int]
    TO_MOVE_FIELD_NUMBER: _ClassVar[int]
    OUT_FIELD_NUMBER: _ClassVar[int]
    squares: bytes
    to_move: bytes
    out: bytes
    def __init__(self, squares: _Optional[bytes] = ..., to_move: _Optional[bytes] = ..., out: _Optional[bytes] = ...) -> None: ...

class ApplyMovesRequest(_message.Message):
    __slots__ = ("board", "players", "positions", "moves")
    BOARD_FIELD_NUMBER: _ClassVar[int]
    PLAYERS_FIELD_NUMBER: _ClassVar[int]
    POSITIONS_FIELD_NUMBER: _ClassVar[int]
    MOVES_FIELD_NUMBER: _ClassVar[int]
    board: _position_pb2.Board
    players: int
    positions: PackedPositions
    moves: bytes
    def __init__(self, board: _Optional[_Union[_position_pb2.Board, _Mapping]] = ..., players: _Optional[int] = ..., positions: _Optional[_Union[PackedPositions, _Mapping]] = ..., moves: _Optional[bytes] = ...) -> None: ...

class ApplyMovesResponse(_message.Message):
    __slots__ = ("positions", "winners", "legal_moves")
    POSITIONS_FIELD_NUMBER: _ClassVar[int]
    WINNERS_FIELD_NUMBER: _ClassVar[int]
    LEGAL_MOVES_FIELD_NUMBER: _ClassVar[int]
    positions: PackedPositions
    winners: bytes
    legal_moves: bytes
    def __init__(self, positions: _Optional[_Union[PackedPositions, _Mapping]] = ..., winners: _Optional[bytes] = ..., legal_moves: _Optional[bytes] = ...) -> None: ...

class ListPresetsRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ListPresetsResponse(_message.Message):
    __slots__ = ("presets",)
    PRESETS_FIELD_NUMBER: _ClassVar[int]
    presets: _containers.RepeatedCompositeFieldContainer[Preset]
    def __init__(self, presets: _Optional[_Iterable[_Union[Preset, _Mapping]]] = ...) -> None: ...

class Preset(_message.Message):
    __slots__ = ("name", "board")
    NAME_FIELD_NUMBER: _ClassVar[int]
    BOARD_FIELD_NUMBER: _ClassVar[int]
    name: str
    board: _position_pb2.Board
    def __init__(self, name: _Optional[str] = ..., board: _Optional[_Union[_position_pb2.Board, _Mapping]] = ...) -> None: ...
