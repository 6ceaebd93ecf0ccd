//! The values that both the server and its clients turn into messages and back.

use tonic::Status;

use super::{Reason, pb};
use crate::engine::{Board, Cell, Position};
use crate::game::{InvalidField, TimeControl};

type Result<T> = std::result::Result<T, Status>;

pub(crate) fn coordinates(cell: pb::Cell) -> std::result::Result<Cell, String> {
    match (cell.row, cell.col) {
        (Some(row), Some(col)) if row.max(col) < Board::MAX_SIDE => Ok(Cell::new(row as u8, col as u8)),
        (Some(row), Some(col)) => Err(format!("({row},{col}) is off the board")),
        (Some(_), None) => Err("has no col: give both row and col, from 0".into()),
        (None, _) => Err("has no row: give both row and col, from 0".into()),
    }
}

pub(crate) fn parse_cell(cell: Option<pb::Cell>) -> Result<Cell> {
    let cell = cell.ok_or_else(|| "is missing: give its row and col, from 0".into()).and_then(coordinates);
    cell.map_err(|problem| Reason::INVALID_CELL.status(format!("cell {problem}")))
}

pub(crate) fn render_cell(cell: Cell) -> pb::Cell {
    pb::Cell { row: Some(cell.row.into()), col: Some(cell.col.into()) }
}

pub(crate) fn parse_notation(text: &str) -> Result<Position> {
    text.parse().map_err(|error| Reason::INVALID_NOTATION.status(format!("notation: {error}")))
}

/// An empty message is no clock.
pub(crate) fn parse_clock(clock: Option<pb::Clock>) -> Result<Option<TimeControl>> {
    parse_clock_of("", clock)
}

/// `owner` is what comes before the clock's field in an error, such as `seats[0].`.
pub(crate) fn parse_clock_of(owner: &str, clock: Option<pb::Clock>) -> Result<Option<TimeControl>> {
    let Some(clock) = clock.filter(|clock| *clock != pb::Clock::default()) else { return Ok(None) };
    let pb::Clock { initial_ms, increment_ms, move_ms, lag_ms } = clock;
    let lag_ms = lag_ms.unwrap_or(TimeControl::DEFAULT_LAG_MS);
    let checked = TimeControl { initial_ms, increment_ms, move_ms, lag_ms }.checked();
    Ok(Some(checked.map_err(|error| InvalidField { field: format!("{owner}{}", error.field), ..error })?))
}

pub(crate) fn render_clock(TimeControl { initial_ms, increment_ms, move_ms, lag_ms }: TimeControl) -> pb::Clock {
    pb::Clock { initial_ms, increment_ms, move_ms, lag_ms: Some(lag_ms) }
}
