"""Python values to protobuf messages."""

import operator
from collections.abc import Iterable
from itertools import chain
from typing import Any

from chainreaction._in_process import State
from chainreaction._position import Board, Grid, Position, notation_in
from chainreaction._values import Clock, Seat
from chainreaction.errors import InvalidCellError, InvalidFieldError, InvalidPositionError
from chainreaction.tournaments import ChallengeTerms, Entrant, Sprt
from chainreaction.v1 import game_pb2, game_service_pb2, position_pb2, tournament_pb2


def _enum(prefix: str, names: Iterable[str], value: str | None) -> str | None:
    """Spells "hex" as "TOPOLOGY_HEX"."""
    if value is None:
        return None
    choices = {name.removeprefix(prefix).lower(): name for name in names if name != f"{prefix}UNSPECIFIED"}
    if value not in choices:
        raise ValueError(f"{value!r} is not one of {', '.join(map(repr, choices))}")
    return choices[value]


def status(value: str | None) -> str | None:
    return _enum("GAME_STATUS_", game_pb2.GameStatus.keys(), value)


def game_order(value: str) -> str | None:
    return _enum("GAME_ORDER_", game_service_pb2.GameOrder.keys(), value)


def cell(value: tuple[int, int]) -> position_pb2.Cell:
    try:
        row, col = map(operator.index, value)
        return position_pb2.Cell(row=row, col=col)
    except (TypeError, ValueError):
        raise InvalidCellError(f"a cell is a (row, col) pair of whole numbers from 0, not {value!r}") from None


def board(
    rows: int | None, cols: int | None, topology: str | None, holes: Iterable[tuple[int, int]]
) -> position_pb2.Board:
    return position_pb2.Board(
        rows=rows,
        cols=cols,
        topology=_enum("TOPOLOGY_", position_pb2.Topology.keys(), topology),
        holes=map(cell, holes),
    )


def position(value: Position) -> position_pb2.Position:
    shape = value.board
    return position_pb2.Position(
        board=board(shape.rows, shape.cols, shape.topology, shape.holes),
        players=value.players,
        orbs=_flatten("orbs", value.orbs, shape),
        owners=_flatten("owners", value.owners, shape),
        to_move=value.to_move,
        out=value.out,
        winner=value.winner,
        places=[place or 0 for place in value.places],
    )


def subject(value: State | Position | str) -> dict[str, Any]:
    """The field of a request that takes a position in either form."""
    if isinstance(value, Position):
        return {"position": position(value)}
    if isinstance(value, State):
        return {"notation": value.notation}
    if not isinstance(value, str):
        raise TypeError(f"a position is a State, a Position, or notation such as '9x6', not {value!r}")
    return {"notation": notation_in(value)}


def level(value: int | None) -> int | None:
    # On the wire 0 means no level, which would pass in silence.
    if value is not None and value < 1:
        raise InvalidFieldError(f"levels count from 1, so there is no level {value}", {"field": "level"})
    return value


def count(field: str, value: int | None) -> int | None:
    # On the wire 0 means left out, which would pass in silence.
    if value is not None and not 1 <= value < 2**32:
        raise InvalidFieldError(f"{field} cannot be {value!r}", {"field": field})
    return value


def seat(value: Seat) -> game_pb2.Seat:
    kind = _enum("SEAT_KIND_", game_pb2.SeatKind.keys(), value.kind)
    return game_pb2.Seat(name=value.name, kind=kind, level=level(value.level), clock=clock(value.clock))


def milliseconds(field: str, seconds: float) -> int:
    if seconds != 0 and not 0.001 <= seconds < 2**32 / 1000:
        raise InvalidFieldError(f"{field} cannot be {seconds!r} seconds", {"field": field})
    return round(seconds * 1000)


def clock(value: Clock | None) -> game_pb2.Clock | None:
    if value is None:
        return None
    if not isinstance(value, Clock):
        raise TypeError(f"a clock is a Clock, such as Clock(initial=60, increment=1), not {value!r}")
    # On the wire an empty clock means none, which would pass in silence.
    if not (value.initial or value.per_move):
        raise InvalidFieldError("a clock needs initial or per_move", {"field": "clock"})
    return game_pb2.Clock(
        initial_ms=milliseconds("clock.initial", value.initial),
        increment_ms=milliseconds("clock.increment", value.increment),
        move_ms=milliseconds("clock.per_move", value.per_move),
        lag_ms=None if value.lag is None else milliseconds("clock.lag", value.lag),
    )


def tournament_format(value: str | None) -> str | None:
    return _enum("TOURNAMENT_FORMAT_", tournament_pb2.TournamentFormat.keys(), value)


def entrant(value: Entrant) -> tournament_pb2.Entrant:
    return tournament_pb2.Entrant(
        name=value.name, level=level(value.level), version=value.version, clock=clock(value.clock)
    )


def challenge_terms(value: ChallengeTerms | bool) -> tournament_pb2.ChallengeTerms | None:
    if isinstance(value, bool):
        return tournament_pb2.ChallengeTerms() if value else None
    if not isinstance(value, ChallengeTerms):
        raise TypeError(f"challenges is True, False or a ChallengeTerms, not {value!r}")
    if isinstance(value.boards, str):
        raise TypeError(f"boards holds notations, such as ({value.boards!r},), and is not one itself")
    if value.max_move == 0:
        raise InvalidFieldError("challenges.max_move cannot be 0 seconds", {"field": "challenges.max_move"})
    return tournament_pb2.ChallengeTerms(
        boards=value.boards,
        min_move_ms=milliseconds("challenges.min_move", value.min_move),
        max_move_ms=milliseconds("challenges.max_move", value.max_move or 0),
        max_games=count("challenges.max_games", value.max_games),
    )


def sprt(value: Sprt) -> tournament_pb2.Sprt:
    if not isinstance(value, Sprt):
        raise TypeError(f"sprt is an Sprt, such as Sprt(elo0=0, elo1=50), not {value!r}")
    return tournament_pb2.Sprt(elo0=value.elo0, elo1=value.elo1, alpha=value.alpha, beta=value.beta)


def _flatten(name: str, grid: Grid, shape: Board) -> Iterable[int]:
    # Once flat, ragged rows of the right total length would pass for another position.
    if any(len(row) != shape.cols for row in grid):
        raise InvalidPositionError(f"each row of {name} must hold {shape.cols} numbers")
    return chain.from_iterable(grid)
