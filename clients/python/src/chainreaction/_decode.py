"""Protobuf messages to Python values."""

from collections.abc import Iterable, Mapping
from datetime import datetime, timezone
from typing import Any

from google.protobuf.timestamp_pb2 import Timestamp

from chainreaction import events
from chainreaction._analysis import Grade, Line, ReviewedMove, Suggestion
from chainreaction._position import Board, Cell, Grid, Position, Topology
from chainreaction._values import (
    Clock,
    Description,
    GameResult,
    GameState,
    GameSummary,
    Labels,
    MoveResult,
    OutReason,
    Seat,
    SeatKind,
    Status,
    Wave,
)
from chainreaction.v1 import (
    analysis_service_pb2,
    engine_service_pb2,
    event_pb2,
    game_pb2,
    game_service_pb2,
    position_pb2,
    tournament_pb2,
)

_TOPOLOGIES: Mapping[int, Topology] = {
    position_pb2.TOPOLOGY_UNSPECIFIED: "grid",
    position_pb2.TOPOLOGY_GRID: "grid",
    position_pb2.TOPOLOGY_HEX: "hex",
}
_STATUSES: Mapping[int, Status] = {
    game_pb2.GAME_STATUS_WAITING: "waiting",
    game_pb2.GAME_STATUS_RUNNING: "running",
    game_pb2.GAME_STATUS_FINISHED: "finished",
}
_SEAT_KINDS: Mapping[int, SeatKind] = {
    game_pb2.SEAT_KIND_HOST: "host",
    game_pb2.SEAT_KIND_OPEN: "open",
    game_pb2.SEAT_KIND_ENGINE: "engine",
    game_pb2.SEAT_KIND_BOT: "bot",
}
_OUT_REASONS: Mapping[int, OutReason] = {
    game_pb2.OUT_REASON_ELIMINATED: "eliminated",
    game_pb2.OUT_REASON_RESIGNED: "resigned",
    game_pb2.OUT_REASON_TIMEOUT: "timeout",
    game_pb2.OUT_REASON_ABSENT: "absent",
    game_pb2.OUT_REASON_CRASHED: "crashed",
    game_pb2.OUT_REASON_ILLEGAL_MOVE: "illegal_move",
}
_GRADES: Mapping[int, Grade] = {
    analysis_service_pb2.GRADE_INACCURACY: "inaccuracy",
    analysis_service_pb2.GRADE_MISTAKE: "mistake",
    analysis_service_pb2.GRADE_BLUNDER: "blunder",
}


def game_state(message: game_pb2.Game) -> GameState:
    return GameState(
        **_game_facts(message),
        **_described_position(message),
        winner=message.position.winner or None,
        last_sequence=message.last_sequence,
        clock=optional_clock(message),
        time_left=_seconds(message.time_left_ms),
        unlisted=message.unlisted,
        last_move=cell(message.last_move) if message.HasField("last_move") else None,
        opening_moves=message.opening_moves,
        clock_pause=message.clock_pause_ms / 1000,
        rematch_of=message.rematch_of or None,
    )


def clock(message: game_pb2.Clock) -> Clock:
    initial, increment, per_move, lag = _seconds(
        (message.initial_ms, message.increment_ms, message.move_ms, message.lag_ms)
    )
    return Clock(initial=initial, increment=increment, per_move=per_move, lag=lag)


def optional_clock(message: game_pb2.Game | game_pb2.Seat | tournament_pb2.Entrant) -> Clock | None:
    return clock(message.clock) if message.HasField("clock") else None


def game_summary(message: game_pb2.GameSummary) -> GameSummary:
    return GameSummary(
        **_game_facts(message),
        winner=message.winner or None,
        board=_board(message.board),
        update_time=timestamp(message.update_time),
        struck_reason=struck_reason(message),
        creator_key=message.creator_key or None,
    )


def struck_reason(message: game_pb2.GameSummary | game_service_pb2.GetGameResponse) -> str | None:
    return message.struck_reason if message.HasField("struck_reason") else None


def game_result(message: game_service_pb2.GameResult) -> GameResult:
    return GameResult(sequence=message.sequence, game=game_summary(message.game))


def description(message: engine_service_pb2.DescribePositionResponse) -> Description:
    masses = _grid(message.critical_masses, message.position.board.cols)
    return Description(**_described_position(message), critical_masses=masses)


def move_result(message: engine_service_pb2.ApplyMoveResponse) -> MoveResult:
    waves = _waves(message.waves, message.position.board.cols)
    return MoveResult(**_described_position(message), waves=waves, wave_count=message.wave_count)


def children(message: engine_service_pb2.ListChildrenResponse) -> dict[Cell, Position]:
    return {cell(child.cell): position(child.position) for child in message.children}


def suggestion(message: game_service_pb2.SuggestMoveResponse) -> Suggestion:
    return Suggestion(
        cell=cell(message.cell),
        player=message.player,
        lines=tuple(map(_line, message.lines)),
        depth=message.depth,
        nodes=message.nodes,
        think_time=message.time_ms / 1000,
        interrupted=message.interrupted,
    )


def reviewed_move(message: analysis_service_pb2.ReviewGameResponse) -> ReviewedMove:
    return ReviewedMove(
        ply=message.ply,
        player=message.player,
        played=_line(message.played),
        better=_line(message.better) if message.HasField("better") else None,
        blunder=message.blunder,
        grade=_GRADES.get(message.grade, "unknown") if message.grade else None,
        loss=message.loss,
        is_opening=message.opening,
        turning_points=tuple(message.turning_points),
    )


def _line(message: game_service_pb2.Line) -> Line:
    return Line(
        cell=cell(message.cell),
        win_probability=message.win_probability,
        moves=tuple(map(cell, message.moves)),
        wins_in=message.wins_in or None,
        loses_in=message.loses_in or None,
    )


def out_reason(value: int) -> OutReason | None:
    return _OUT_REASONS.get(value, "unknown") if value else None


def by_player(secrets: Iterable[str]) -> dict[int, str]:
    return {player: secret for player, secret in enumerate(secrets, start=1) if secret}


def event(message: event_pb2.Event, cols: int) -> events.Event | None:
    """Returns None for a kind that a newer server has added."""
    stamp: dict[str, Any] = {"sequence": message.sequence, "time": timestamp(message.time)}
    stamp["time_left"] = _seconds(message.time_left_ms)
    match message.WhichOneof("kind"):
        case "game_started":
            started = message.game_started
            return events.GameStarted(**stamp, position=position(started.position), seats=_seats(started.seats))
        case "seat_taken":
            return events.SeatTaken(**stamp, player=message.seat_taken.player, name=message.seat_taken.name)
        case "seat_freed":
            return events.SeatFreed(**stamp, player=message.seat_freed.player, name=message.seat_freed.name)
        case "move_played":
            move = message.move_played
            return events.MovePlayed(
                **stamp,
                ply=move.ply,
                player=move.player,
                cell=cell(move.cell),
                position=_optional_position(move),
                waves=_waves(move.waves, cols),
                wave_count=move.wave_count,
                is_opening=move.opening,
            )
        case "player_out":
            out = message.player_out
            reason = _OUT_REASONS.get(out.reason, "unknown")
            after = _optional_position(out)
            return events.PlayerOut(**stamp, player=out.player, place=out.place, reason=reason, position=after)
        case "game_ended":
            end = message.game_ended
            return events.GameEnded(
                **stamp, winner=end.winner or None, aborted=end.aborted, abort_reason=end.abort_reason
            )
        case _:
            return None


def _game_facts(message: game_pb2.Game | game_pb2.GameSummary) -> dict[str, Any]:
    return {
        "id": message.id,
        "status": _STATUSES.get(message.status, "unknown"),
        "seats": _seats(message.seats),
        "labels": Labels(message.labels),
        "ply": message.ply,
        "create_time": timestamp(message.create_time),
        "aborted": message.aborted,
        "abort_reason": message.abort_reason,
        "tournament_id": message.tournament_id or None,
        "ladder": message.ladder,
    }


def _described_position(
    message: game_pb2.Game | engine_service_pb2.DescribePositionResponse | engine_service_pb2.ApplyMoveResponse,
) -> dict[str, Any]:
    return {
        "position": position(message.position),
        "notation": message.notation,
        "legal_moves": _cells(message.legal_moves, message.position.board.cols),
    }


def _optional_position(message: event_pb2.MovePlayed | event_pb2.PlayerOut) -> Position | None:
    return position(message.position) if message.HasField("position") else None


def position(message: position_pb2.Position) -> Position:
    return Position(
        board=_board(message.board),
        players=message.players,
        orbs=_grid(message.orbs, message.board.cols),
        owners=_grid(message.owners, message.board.cols),
        to_move=message.to_move or None,
        out=tuple(message.out),
        winner=message.winner or None,
        places=tuple(place or None for place in message.places),
    )


def _board(message: position_pb2.Board) -> Board:
    topology = _TOPOLOGIES.get(message.topology, "unknown")
    return Board(rows=message.rows, cols=message.cols, topology=topology, holes=tuple(map(cell, message.holes)))


def _seats(messages: Iterable[game_pb2.Seat]) -> tuple[Seat, ...]:
    return tuple(
        Seat(
            name=seat.name,
            kind=_SEAT_KINDS.get(seat.kind, "unknown"),
            level=seat.level or None,
            vacant=seat.vacant,
            out_reason=out_reason(seat.out_reason),
            clock=optional_clock(seat),
            version=seat.version,
        )
        for seat in messages
    )


def _waves(messages: Iterable[position_pb2.Wave], cols: int) -> tuple[Wave, ...]:
    return tuple(
        Wave(
            bursts=_cells(wave.bursts, cols),
            changes=tuple(zip(_cells(wave.changed, cols), wave.orbs, strict=True)),
            eliminated=tuple(wave.eliminated),
        )
        for wave in messages
    )


def _grid(row_major: Iterable[int], cols: int) -> Grid:
    flat = tuple(row_major)
    return tuple(flat[start : start + cols] for start in range(0, len(flat), cols))


def _cells(indices: Iterable[int], cols: int) -> tuple[Cell, ...]:
    return tuple(Cell(*divmod(index, cols)) for index in indices)


def cell(message: position_pb2.Cell) -> Cell:
    return Cell(message.row, message.col)


def _seconds(milliseconds: Iterable[int]) -> tuple[float, ...]:
    return tuple(ms / 1000 for ms in milliseconds)


def timestamp(message: Timestamp) -> datetime:
    return message.ToDatetime(tzinfo=timezone.utc)
