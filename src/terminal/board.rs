//! The board, and what is on it.

use std::fmt;

use crate::api::pb;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Cell {
    pub row: usize,
    pub col: usize,
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{},{}", self.row, self.col)
    }
}

impl From<Option<pb::Cell>> for Cell {
    fn from(cell: Option<pb::Cell>) -> Self {
        let cell = cell.unwrap_or_default();
        Self { row: cell.row() as usize, col: cell.col() as usize }
    }
}

impl From<Cell> for pb::Cell {
    fn from(cell: Cell) -> Self {
        Self { row: Some(cell.row as u32), col: Some(cell.col as u32) }
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Square {
    pub orbs: u32,
    pub owner: u32,
    /// 0 for a hole.
    critical_mass: u32,
}

impl Square {
    pub fn is_hole(self) -> bool {
        self.critical_mass == 0
    }

    pub fn is_about_to_burst(self) -> bool {
        self.orbs > 0 && self.orbs >= self.critical_mass.saturating_sub(1)
    }
}

#[derive(Clone)]
pub(super) struct Board {
    pub rows: usize,
    pub cols: usize,
    pub is_hex: bool,
    squares: Vec<Square>,
}

impl Board {
    /// An empty board. `None` unless there is a critical mass for each square.
    pub fn new(shape: &pb::Board, critical_masses: &[u32]) -> Option<Self> {
        let (rows, cols) = (shape.rows as usize, shape.cols as usize);
        let squares: Vec<_> =
            critical_masses.iter().map(|&critical_mass| Square { critical_mass, ..Square::default() }).collect();
        let fits = !squares.is_empty() && rows.checked_mul(cols) == Some(squares.len());
        fits.then(|| Self { rows, cols, is_hex: shape.topology() == pb::Topology::Hex, squares })
    }

    pub fn index(&self, cell: Cell) -> Option<usize> {
        (cell.row < self.rows && cell.col < self.cols).then(|| cell.row * self.cols + cell.col)
    }

    /// Off the board, it is a hole.
    pub fn at(&self, cell: Cell) -> Square {
        self.index(cell).map(|index| self.squares[index]).unwrap_or_default()
    }

    /// Whether the row sits half a cell to the right.
    pub fn is_offset(&self, row: usize) -> bool {
        self.is_hex && row % 2 == 1
    }

    pub fn orbs_of(&self, player: u32) -> u32 {
        self.squares
            .iter()
            .filter(|square| square.owner == player)
            .fold(0, |sum, square| sum.saturating_add(square.orbs))
    }

    pub fn put(&mut self, index: usize, orbs: u32, owner: u32) {
        if let Some(square) = self.squares.get_mut(index) {
            (square.orbs, square.owner) = (orbs, if orbs == 0 { 0 } else { owner });
        }
    }

    pub fn fill(&mut self, position: &pb::Position) {
        for (index, (&orbs, &owner)) in position.orbs.iter().zip(&position.owners).enumerate() {
            self.put(index, orbs, owner);
        }
    }
}
