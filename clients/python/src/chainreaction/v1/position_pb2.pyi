from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Topology(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    TOPOLOGY_UNSPECIFIED: _ClassVar[Topology]
    TOPOLOGY_GRID: _ClassVar[Topology]
    TOPOLOGY_HEX: _ClassVar[Topology]
TOPOLOGY_UNSPECIFIED: Topology
TOPOLOGY_GRID: Topology
TOPOLOGY_HEX: Topology

class Cell(_message.Message):
    __slots__ = ("row", "col")
    ROW_FIELD_NUMBER: _ClassVar[int]
    COL_FIELD_NUMBER: _ClassVar[int]
    row: int
    col: int
    def __init__(self, row: _Optional[int] = ..., col: _Optional[int] = ...) -> None: ...

class Board(_message.Message):
    __slots__ = ("rows", "cols", "topology", "holes")
    ROWS_FIELD_NUMBER: _ClassVar[int]
    COLS_FIELD_NUMBER: _ClassVar[int]
    TOPOLOGY_FIELD_NUMBER: _ClassVar[int]
    HOLES_FIELD_NUMBER: _ClassVar[int]
    rows: int
    cols: int
    topology: Topology
    holes: _containers.RepeatedCompositeFieldContainer[Cell]
    def __init__(self, rows: _Optional[int] = ..., cols: _Optional[int] = ..., topology: _Optional[_Union[Topology, str]] = ..., holes: _Optional[_Iterable[_Union[Cell, _Mapping]]] = ...) -> None: ...

class Position(_message.Message):
    __slots__ = ("board", "players", "orbs", "owners", "to_move", "out", "winner", "places")
    BOARD_FIELD_NUMBER: _ClassVar[int]
    PLAYERS_FIELD_NUMBER: _ClassVar[int]
    ORBS_FIELD_NUMBER: _ClassVar[int]
    OWNERS_FIELD_NUMBER: _ClassVar[int]
    TO_MOVE_FIELD_NUMBER: _ClassVar[int]
    OUT_FIELD_NUMBER: _ClassVar[int]
    WINNER_FIELD_NUMBER: _ClassVar[int]
    PLACES_FIELD_NUMBER: _ClassVar[int]
    board: Board
    players: int
    orbs: _containers.RepeatedScalarFieldContainer[int]
    owners: _containers.RepeatedScalarFieldContainer[int]
    to_move: int
    out: _containers.RepeatedScalarFieldContainer[int]
    winner: int
    places: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, board: _Optional[_Union[Board, _Mapping]] = ..., players: _Optional[int] = ..., orbs: _Optional[_Iterable[int]] = ..., owners: _Optional[_Iterable[int]] = ..., to_move: _Optional[int] = ..., out: _Optional[_Iterable[int]] = ..., winner: _Optional[int] = ..., places: _Optional[_Iterable[int]] = ...) -> None: ...

class Wave(_message.Message):
    __slots__ = ("bursts", "changed", "orbs", "eliminated")
    BURSTS_FIELD_NUMBER: _ClassVar[int]
    CHANGED_FIELD_NUMBER: _ClassVar[int]
    ORBS_FIELD_NUMBER: _ClassVar[int]
    ELIMINATED_FIELD_NUMBER: _ClassVar[int]
    bursts: _containers.RepeatedScalarFieldContainer[int]
    changed: _containers.RepeatedScalarFieldContainer[int]
    orbs: _containers.RepeatedScalarFieldContainer[int]
    eliminated: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, bursts: _Optional[_Iterable[int]] = ..., changed: _Optional[_Iterable[int]] = ..., orbs: _Optional[_Iterable[int]] = ..., eliminated: _Optional[_Iterable[int]] = ...) -> None: ...
