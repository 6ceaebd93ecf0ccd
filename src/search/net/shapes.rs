//! Numbering the shapes that a cell's neighbours make, and finding those neighbours.

use std::sync::OnceLock;

use chain_reaction_engine::Board;

/// A cell's state is the low three bits of its code.
pub(crate) const STATES: usize = 8;
/// Empty and yet not the viewer's: a hole, or off the board.
pub(crate) const WALL: u8 = 4;
/// Beyond this many cells, which is the most in training, the network sees the board's average instead of its sum.
const LARGEST_TRAINED: f32 = 144.0;

/// Shapes are numbered in two steps, each half of the neighbours first, which keeps the tables small.
pub(crate) struct Shapes {
    /// By three bits for each neighbour. On a grid a half's bits are its number.
    halves: [u8; 512],
    /// By six bits for each half.
    wholes: [u16; 4096],
    /// For each shape, states that its neighbours may be in.
    pub examples: Vec<Vec<u8>>,
}

/// The states that a number's digits stand for.
fn digits(number: usize, count: usize) -> Vec<u8> {
    (0..count).map(|place| (number >> (3 * place)) as u8 & 7).collect()
}

fn sorted<T: Ord>(mut list: Vec<T>) -> Vec<T> {
    list.sort_unstable();
    list
}

/// Numbers the distinct items in their order. Returns the number of each item, and the item of each number.
fn number(items: Vec<Vec<u8>>) -> (Vec<usize>, Vec<Vec<u8>>) {
    let mut distinct = sorted(items.clone());
    distinct.dedup();
    (items.iter().map(|item| distinct.partition_point(|other| other < item)).collect(), distinct)
}

impl Shapes {
    pub fn of(hex: bool) -> &'static Self {
        static SHAPES: [OnceLock<Shapes>; 2] = [const { OnceLock::new() }; 2];
        SHAPES[usize::from(hex)].get_or_init(if hex { Self::hex } else { Self::grid })
    }

    /// Two shapes are the same if one is the other turned or mirrored.
    fn grid() -> Self {
        let shape = |bits: usize| sorted(vec![sorted(digits(bits, 2)), sorted(digits(bits >> 6, 2))]).concat();
        let (wholes, examples) = number((0..4096).map(shape).collect());
        Self { halves: [0; 512], wholes: std::array::from_fn(|bits| wholes[bits] as u16), examples }
    }

    /// Six neighbours make too many shapes, unless their order is ignored and those far from bursting count as empty.
    fn hex() -> Self {
        let blurred = |state: u8| if state & 3 == 1 { 0 } else { state };
        let (halves, lists) =
            number((0..512).map(|bits| sorted(digits(bits, 3).into_iter().map(blurred).collect())).collect());
        let list = |half: usize| lists[half % 64 % lists.len()].clone();
        let (wholes, examples) = number((0..4096).map(|bits| sorted([list(bits), list(bits >> 6)].concat())).collect());
        Self {
            halves: std::array::from_fn(|bits| halves[bits] as u8),
            wholes: std::array::from_fn(|bits| wholes[bits] as u16),
            examples,
        }
    }

    /// `state` is asked about each side, in the order of [`Adjacency::neighbours`].
    #[inline(always)]
    pub fn shape<const HEX: bool>(&self, state: impl Fn(usize) -> u8) -> usize {
        let state = |side: usize| usize::from(state(side));
        let half = |first: usize| match HEX {
            true => usize::from(self.halves[(state(first) | state(first + 1) << 3 | state(first + 2) << 6) % 512]),
            false => state(first) | state(first + 1) << 3,
        };
        self.wholes[(half(0) | half(if HEX { 3 } else { 2 }) << 6) % 4096].into()
    }
}

/// What the network needs to know of a board.
#[derive(Clone)]
pub(crate) struct Adjacency {
    pub board: Board,
    /// For each square: left, right, up, down, and on a hex board the other above and the other below. A wall is the
    /// first index past the board's last word.
    pub neighbours: Vec<[u16; 6]>,
    /// What the summed activations are multiplied by.
    pub scale: f32,
    /// The number of cells, multiplied likewise.
    pub size: f32,
}

impl Adjacency {
    pub fn new(board: &Board) -> Self {
        let (geometry, cols) = (board.geometry(), board.cols() as usize);
        let neighbours = |index: usize| {
            let (masks, bit) = (&geometry.masks[index / 64], 1 << (index % 64));
            let slanted = if masks.odd_rows & bit == 0 { index.wrapping_sub(1) } else { index + 1 };
            let (up, slant_up, slant_down) =
                (index.wrapping_sub(cols), slanted.wrapping_sub(cols), slanted.wrapping_add(cols));
            let around = [index.wrapping_sub(1), index + 1, up, index + cols, slant_up, slant_down];
            let wall = 64 * geometry.masks.len();
            std::array::from_fn(|side| if masks.has_neighbour[side] & bit == 0 { wall } else { around[side] } as u16)
        };
        let cells = (board.area() - board.holes().len()) as f32;
        let scale = 0.5 * cells.min(LARGEST_TRAINED).sqrt() / cells;
        let neighbours = (0..board.area()).map(neighbours).collect();
        Self { board: board.clone(), neighbours, scale, size: scale * cells / 4.0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shapes_are_the_same_only_if_they_look_alike() {
        let grid = |states: [u8; 4]| Shapes::of(false).shape::<false>(|side| states[side]);
        let hex = |states: [u8; 6]| Shapes::of(true).shape::<true>(|side| states[side]);

        assert_eq!([false, true].map(|hex| Shapes::of(hex).examples.len()), [666, 462]);
        assert_eq!([grid([3, 1, 7, 0]), grid([0, 7, 1, 3])], [grid([1, 3, 7, 0]); 2]);
        assert_ne!(grid([1, 7, 3, 0]), grid([1, 3, 7, 0]));
        assert_eq!(hex([1, 2, 3, 4, 6, 7]), hex([7, 4, 2, 5, 3, 6]));
        assert_ne!(hex([1, 2, 3, 4, 6, 7]), hex([1, 2, 3, 4, 7, 7]));
    }
}
