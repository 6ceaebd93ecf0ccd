//! A board as bit masks. Cell `i` (row-major) is bit `i % 64` of word `i / 64`.

use crate::Topology;
use crate::bits::select;
use crate::board::Shape;
use crate::long_cascade::BlockMasks;

/// What never changes about 64 consecutive cells.
#[derive(Clone, Copy, Default)]
pub struct Masks {
    /// The squares that are on the board and are not holes.
    pub cells: u64,
    /// For each direction of `Shape::neighbours`, the cells that have a neighbour there.
    pub has_neighbour: [u64; 6],
    /// The count planes of an empty board: 8 minus the critical mass, so that every cell bursts on overflow.
    pub bias: [u64; 3],
    /// The squares in odd rows, which a hex board shifts to the right.
    pub odd_rows: u64,
}

/// What the bit-sliced rules need to know of a board.
#[allow(missing_docs, reason = "not promised to users")]
pub struct Geometry {
    /// The number of columns, which is the shift from a cell to the one below.
    pub cols: u32,
    /// Whether cells have up to six neighbours instead of four.
    pub hex: bool,
    /// One for each word.
    pub masks: Vec<Masks>,
    pub(crate) blocks: Vec<BlockMasks>,
}

impl Geometry {
    pub(crate) fn new(shape: &Shape) -> Self {
        let mut words = vec![Masks::default(); (shape.rows * shape.cols).div_ceil(64)];
        for cell in shape.cells() {
            let index = shape.index(cell);
            let (masks, at) = (&mut words[index / 64], index % 64);
            let mut bias = 8;
            for (mask, neighbour) in masks.has_neighbour.iter_mut().zip(shape.neighbours(cell)) {
                *mask |= u64::from(neighbour.is_some()) << at;
                bias -= u64::from(neighbour.is_some());
            }
            for (place, plane) in masks.bias.iter_mut().enumerate() {
                *plane |= (bias >> place & 1) << at;
            }
            masks.cells |= 1 << at;
            masks.odd_rows |= u64::from(cell.row % 2) << at;
        }
        Self {
            cols: shape.cols as u32,
            hex: shape.topology == Topology::Hex,
            blocks: BlockMasks::of(&words),
            masks: words,
        }
    }

    pub(crate) fn critical_mass(&self, index: usize) -> u8 {
        self.masks[index / 64].has_neighbour.iter().map(|mask| (mask >> (index % 64) & 1) as u8).sum()
    }

    /// The cells of word `index` that touch a set of cells, given the set's word and those on either side of it.
    #[inline(always)]
    pub fn neighbours(&self, index: usize, set: [u64; 3]) -> u64 {
        let masks = &self.masks[index];
        let touching = |around: [u64; 6], directions: usize| {
            (0..directions).fold(0, |all, direction| all | (around[direction] & masks.has_neighbour[direction]))
        };
        if self.hex {
            touching(self.look_around::<true>(masks, set), 6)
        } else {
            touching(self.look_around::<false>(masks, set), 4)
        }
    }

    /// For each direction, what the neighbour on that side holds in a bit plane, given the plane's word and the
    /// words on either side of it. Cells without such a neighbour get junk: mask with `has_neighbour`.
    #[inline(always)]
    pub fn look_around<const HEX: bool>(&self, masks: &Masks, [before, here, after]: [u64; 3]) -> [u64; 6] {
        // A distance of 65 is a hex slant on 64 columns. It would need a third word only for cells at the edge.
        let back = |by: u32| if HEX && by > 64 { before << 1 } else { (here << 1) << (by - 1) | before >> (64 - by) };
        let on = |by: u32| if HEX && by > 64 { after >> 1 } else { (here >> 1) >> (by - 1) | after << (64 - by) };
        masks.look::<HEX>(self.cols, back, on)
    }
}

impl Masks {
    /// Like [`Geometry::look_around`], for a board of one word.
    #[inline(always)]
    pub(crate) fn look_within<const HEX: bool>(&self, cols: u32, plane: u64) -> [u64; 6] {
        self.look::<HEX>(cols, |by| plane.wrapping_shl(by), |by| plane.wrapping_shr(by))
    }

    /// `back` and `on` give what is some distance before and after each cell.
    #[inline(always)]
    fn look<const HEX: bool>(&self, cols: u32, back: impl Fn(u32) -> u64, on: impl Fn(u32) -> u64) -> [u64; 6] {
        let (slant_up, slant_down) = if HEX {
            (select(self.odd_rows, back(cols - 1), back(cols + 1)), select(self.odd_rows, on(cols + 1), on(cols - 1)))
        } else {
            (0, 0)
        };
        [back(1), on(1), back(cols), on(cols), slant_up, slant_down]
    }
}
