use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use crate::{Cell, Geometry};

/// Which cells touch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Topology {
    /// Up, down, left and right.
    #[default]
    Grid,
    /// A brick wall, with odd rows half a cell to the right.
    Hex,
}

/// Why a board is not valid.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum BoardError {
    #[error("a board has 2 to 64 rows and 2 to 64 cols, not {rows}x{cols}")]
    Size { rows: u32, cols: u32 },
    #[error("a board with holes is at most 20x20, not {rows}x{cols}")]
    TooLargeForHoles { rows: u32, cols: u32 },
    #[error("hole {0} is off the board")]
    HoleOffBoard(Cell),
    #[error("hole {0} is listed twice")]
    RepeatedHole(Cell),
    #[error("the holes leave 0 cells")]
    NoCells,
    #[error("cell {0} has fewer than two neighbours: move a hole, or make it a hole too")]
    TooFewNeighbours(Cell),
    #[error("the holes cut cell {cell} off from cell {from}: all cells must be connected")]
    Disconnected { cell: Cell, from: Cell },
}

/// A valid board: its size, topology and holes. Cloning one is cheap.
///
/// ```
/// # use chain_reaction_engine as chain_reaction;
/// use chain_reaction::{Board, Cell, Topology};
///
/// let board = Board::new(3, 3, Topology::Grid, &[Cell::new(1, 1)])?;
/// assert_eq!(board.critical_mass(Cell::new(0, 1)), Some(2));
/// assert_eq!(board.critical_mass(Cell::new(1, 1)), None);
/// # Ok::<(), chain_reaction::BoardError>(())
/// ```
#[derive(Clone)]
pub struct Board(Arc<Checked>);

struct Checked {
    shape: Shape,
    masses: Vec<u8>,
    geometry: Geometry,
    /// Multiplying an index by this and shifting divides it by the number of columns.
    reciprocal: usize,
}

const RECIPROCAL_SHIFT: u32 = 20;

/// A board before it is checked.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Shape {
    pub rows: usize,
    pub cols: usize,
    pub topology: Topology,
    /// Ascending.
    pub holes: Vec<Cell>,
}

impl Shape {
    fn cell(&self, row: isize, col: isize) -> Option<Cell> {
        let on_board = (0..self.rows as isize).contains(&row) && (0..self.cols as isize).contains(&col);
        Some(Cell::new(row as u8, col as u8)).filter(|cell| on_board && self.holes.binary_search(cell).is_err())
    }

    pub fn cells(&self) -> impl Iterator<Item = Cell> {
        (0..self.rows as isize).flat_map(move |row| (0..self.cols as isize).filter_map(move |col| self.cell(row, col)))
    }

    #[inline]
    pub fn index(&self, cell: Cell) -> usize {
        usize::from(cell.row) * self.cols + usize::from(cell.col)
    }

    /// Left, right, up, down, and on a hex board the other cell above and the other below.
    pub fn neighbours(&self, cell: Cell) -> [Option<Cell>; 6] {
        let (row, col) = (isize::from(cell.row), isize::from(cell.col));
        let slanted_col = if row % 2 == 0 { col - 1 } else { col + 1 };
        let slanted = |row| if self.topology == Topology::Hex { self.cell(row, slanted_col) } else { None };
        [
            self.cell(row, col - 1),
            self.cell(row, col + 1),
            self.cell(row - 1, col),
            self.cell(row + 1, col),
            slanted(row - 1),
            slanted(row + 1),
        ]
    }

    fn check_holes(&self) -> Result<(), BoardError> {
        let off_board = |hole: &&Cell| usize::from(hole.row) >= self.rows || usize::from(hole.col) >= self.cols;
        if let Some(&hole) = self.holes.iter().find(off_board) {
            return Err(BoardError::HoleOffBoard(hole));
        }
        if let Some(pair) = self.holes.windows(2).find(|pair| pair[0] == pair[1]) {
            return Err(BoardError::RepeatedHole(pair[0]));
        }
        if let Some(cell) = self.cells().find(|&cell| self.neighbours(cell).iter().flatten().count() < 2) {
            return Err(BoardError::TooFewNeighbours(cell));
        }
        let from = self.cells().next().ok_or(BoardError::NoCells)?;
        let mut reached = vec![false; self.rows * self.cols];
        let mut frontier = vec![from];
        while let Some(cell) = frontier.pop() {
            if !std::mem::replace(&mut reached[self.index(cell)], true) {
                frontier.extend(self.neighbours(cell).into_iter().flatten());
            }
        }
        match self.cells().find(|&cell| !reached[self.index(cell)]) {
            Some(cell) => Err(BoardError::Disconnected { cell, from }),
            None => Ok(()),
        }
    }
}

impl Board {
    /// The most rows, and the most columns.
    pub const MAX_SIDE: u32 = 64;
    /// The same for a board with holes, whose corridors can make a cascade millions of bursts long.
    pub const MAX_SIDE_WITH_HOLES: u32 = 20;

    /// Checks that the cells form one region and that each has at least two neighbours.
    pub fn new(rows: u32, cols: u32, topology: Topology, holes: &[Cell]) -> Result<Self, BoardError> {
        if rows.min(cols) < 2 || rows.max(cols) > Self::MAX_SIDE {
            return Err(BoardError::Size { rows, cols });
        }
        let mut shape = Shape { rows: rows as usize, cols: cols as usize, topology, holes: holes.to_vec() };
        if !holes.is_empty() {
            if rows.max(cols) > Self::MAX_SIDE_WITH_HOLES {
                return Err(BoardError::TooLargeForHoles { rows, cols });
            }
            shape.holes.sort_unstable();
            shape.check_holes()?;
        }
        let geometry = Geometry::new(&shape);
        let masses = (0..shape.rows * shape.cols).map(|index| geometry.critical_mass(index)).collect();
        let reciprocal = (1 << RECIPROCAL_SHIFT) / shape.cols + 1;
        Ok(Self(Arc::new(Checked { shape, masses, geometry, reciprocal })))
    }

    /// How many rows there are.
    #[inline]
    pub fn rows(&self) -> u32 {
        self.0.shape.rows as u32
    }

    /// How many columns there are.
    #[inline]
    pub fn cols(&self) -> u32 {
        self.0.shape.cols as u32
    }

    /// Which cells touch.
    pub fn topology(&self) -> Topology {
        self.0.shape.topology
    }

    /// The holes, in row-major order.
    pub fn holes(&self) -> &[Cell] {
        &self.0.shape.holes
    }

    /// Every cell that is not a hole, in row-major order.
    pub fn cells(&self) -> impl Iterator<Item = Cell> {
        self.0.shape.cells()
    }

    /// How many orbs make this cell burst, which is its number of neighbours; `None` for a hole or off the board.
    #[inline]
    pub fn critical_mass(&self, cell: Cell) -> Option<u8> {
        Some(self.0.masses[self.index(cell)?]).filter(|&mass| mass != 0)
    }

    /// `row * cols + col`, for keeping something about each cell in an array of [`area`](Self::area) entries. A hole has
    /// an index too; off the board it is `None`.
    #[inline]
    pub fn index(&self, cell: Cell) -> Option<usize> {
        (u32::from(cell.row) < self.rows() && u32::from(cell.col) < self.cols()).then(|| self.0.shape.index(cell))
    }

    /// Like [`cell`](Self::cell), for an index that is known to be on the board.
    #[doc(hidden)]
    #[inline]
    pub fn cell_at(&self, index: usize) -> Cell {
        let row = (index * self.0.reciprocal) >> RECIPROCAL_SHIFT;
        Cell::new(row as u8, (index - row * self.0.shape.cols) as u8)
    }

    /// The cell with this [`index`](Self::index), which may be a hole; `None` from [`area`](Self::area) on.
    #[inline]
    pub fn cell(&self, index: usize) -> Option<Cell> {
        (index < self.area()).then(|| self.cell_at(index))
    }

    /// The cells that get an orb when this one bursts. A hole has none, and nor has a cell off the board.
    ///
    /// ```
    /// # use chain_reaction_engine as chain_reaction;
    /// use chain_reaction::{Cell, Preset};
    ///
    /// let neighbours: Vec<_> = Preset::CLASSIC.board().neighbours(Cell::new(0, 0)).collect();
    /// assert_eq!(neighbours, [Cell::new(0, 1), Cell::new(1, 0)]);
    /// ```
    pub fn neighbours(&self, cell: Cell) -> impl Iterator<Item = Cell> + use<> {
        self.critical_mass(cell).map_or([None; 6], |_| self.0.shape.neighbours(cell)).into_iter().flatten()
    }

    /// Rows times columns, holes included.
    #[inline]
    pub fn area(&self) -> usize {
        self.0.masses.len()
    }

    /// Row-major critical masses, 0 for holes.
    #[doc(hidden)]
    #[inline]
    pub fn masses(&self) -> &[u8] {
        &self.0.masses
    }

    /// The board as bit masks.
    #[doc(hidden)]
    #[inline]
    pub fn geometry(&self) -> &Geometry {
        &self.0.geometry
    }
}

impl PartialEq for Board {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0.shape == other.0.shape
    }
}

impl Eq for Board {}

impl Hash for Board {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0.shape.hash(hasher);
    }
}

impl fmt::Debug for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.shape.fmt(f)
    }
}
