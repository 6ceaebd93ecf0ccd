//! Short ways to write and read messages.

use std::collections::BTreeMap;

use super::*;

/// On 2x2, player 2 wins with the last of these.
pub const SHORTEST_GAME: [(u32, u32); 4] = [(0, 0), (0, 1), (1, 0), (0, 1)];
/// On 4x4 with three players, the last of these takes player 2 out.
pub const FIRST_KNOCKOUT: [(u32, u32); 4] = [(0, 0), (0, 1), (0, 2), (0, 0)];

pub fn default<T: Default>() -> T {
    T::default()
}

pub fn cell((row, col): (u32, u32)) -> Option<Cell> {
    Some(Cell { row: Some(row), col: Some(col) })
}

pub fn board(rows: u32, cols: u32, holes: &[(u32, u32)]) -> Option<Board> {
    let holes = holes.iter().copied().filter_map(cell).collect();
    Some(Board { rows, cols, topology: Topology::Grid.into(), holes })
}

pub fn labels(pairs: &[(&str, &str)]) -> BTreeMap<String, String> {
    pairs.iter().map(|&(key, value)| (key.into(), value.into())).collect()
}

pub fn request_id() -> String {
    uuid::Uuid::new_v4().to_string()
}

pub fn game(notation: &str) -> NewGameRequest {
    NewGameRequest { notation: notation.into(), ..default() }
}

pub fn seated(notation: &str, seats: impl Into<Vec<Seat>>) -> NewGameRequest {
    NewGameRequest { seats: seats.into(), ..game(notation) }
}

pub fn host_seat(name: &str) -> Seat {
    Seat { name: name.into(), kind: SeatKind::Host.into(), ..default() }
}

pub fn open_seat() -> Seat {
    Seat { kind: SeatKind::Open.into(), ..default() }
}

pub fn engine_seat(level: u32) -> Seat {
    Seat { kind: SeatKind::Engine.into(), level, ..default() }
}

pub fn import(record: &str) -> ImportGameRequest {
    ImportGameRequest { record: record.into(), ..default() }
}

pub fn describe(notation: &str) -> DescribePositionRequest {
    DescribePositionRequest { subject: Some(describe_position_request::Subject::Notation(notation.into())) }
}

pub fn apply(notation: &str, at: (u32, u32)) -> ApplyMoveRequest {
    let subject = Some(apply_move_request::Subject::Notation(notation.into()));
    ApplyMoveRequest { subject, cell: cell(at), ..default() }
}

pub fn suggest(notation: &str, time_ms: u32) -> SuggestMoveRequest {
    SuggestMoveRequest { subject: Some(suggest_move_request::Subject::Notation(notation.into())), time_ms, ..default() }
}

impl MoveRequest {
    pub fn at_ply(self, ply: u32) -> Self {
        Self { ply: Some(ply), ..self }
    }
}

impl Cell {
    pub fn pair(self) -> (u32, u32) {
        (self.row.unwrap(), self.col.unwrap())
    }
}

impl Game {
    pub fn position(&self) -> &Position {
        self.position.as_ref().unwrap()
    }

    pub fn cell_at(&self, index: u32) -> (u32, u32) {
        let cols = self.position().board.as_ref().unwrap().cols;
        (index / cols, index % cols)
    }
}
