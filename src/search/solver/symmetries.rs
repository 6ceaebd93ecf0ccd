//! Telling that two positions are the same but for a rotation or a reflection.

use std::array::from_fn;

use chain_reaction_engine::{Board, Cell, ones};

use super::MAX_SQUARES;

const HALF: usize = MAX_SQUARES / 2;

/// What each rotation or reflection of the board makes of the low and of the high half of a plane. A board with fewer
/// than eight repeats them.
pub(super) struct Symmetries(Box<[[[u32; 8]; 1 << HALF]; 2]>);

impl Symmetries {
    pub fn of(board: &Board) -> Self {
        let (last_row, last_col) = (board.rows() as u8 - 1, board.cols() as u8 - 1);
        let image = |kind: u8, Cell { row, col }| {
            let (row, col) =
                (if kind & 1 == 0 { row } else { last_row - row }, if kind & 2 == 0 { col } else { last_col - col });
            let cell = if kind & 4 == 0 { Cell::new(row, col) } else { Cell::new(col, row) };
            board.critical_mass(cell).and(board.index(cell))
        };
        let kinds: Vec<_> = (0..8).filter(|&kind| board.cells().all(|cell| image(kind, cell).is_some())).collect();
        let moved = |kind, bits: u64| {
            let squares = ones(bits).filter(|&index| index < board.area());
            squares.filter_map(|index| image(kind, board.cell_at(index))).fold(0, |plane, index| plane | 1 << index)
        };
        let images = |bits: u64| from_fn(|at| moved(kinds[at % kinds.len()], bits));
        Self(Box::new([0, HALF].map(|shift| from_fn(|bits| images((bits as u64) << shift)))))
    }

    /// The least of the numbers that three planes make side by side, when they are turned and mirrored together.
    #[inline(always)]
    pub fn least(&self, planes: [u32; 3]) -> u64 {
        let mut joined = [0; 8];
        for plane in planes {
            let (low, high) =
                (self.0[0][plane as usize % (1 << HALF)], self.0[1][(plane as usize >> HALF) % (1 << HALF)]);
            for at in 0..8 {
                joined[at] = joined[at] << MAX_SQUARES | i64::from(low[at] | high[at]);
            }
        }
        joined.into_iter().fold(i64::MAX, i64::min).cast_unsigned()
    }
}
