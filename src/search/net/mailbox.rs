//! A board laid out for the network as a mailbox: in slots with walls all round, so that neighbours are at fixed distances.

use std::ops::Range;

use super::patterns::{CODES, LANES, WALL, shapes};
use crate::threats::Threats;
use chain_reaction_engine::cpu::Cpu;
use chain_reaction_engine::layout::Layout;
use chain_reaction_engine::state::State;
use chain_reaction_engine::{Board, Geometry, Topology};

/// Beyond this many cells, which is the most in training, the network sees the board's average instead of its sum.
const LARGEST_TRAINED: f32 = 144.0;

/// Slots are updated this many at a time. Their activations fit in a 16-bit sum.
pub(super) const CHUNK: usize = 64;

#[derive(Clone)]
pub(crate) struct Mailbox {
    pub hex: bool,
    pub stride: usize,
    /// For each square of the board.
    pub slots: Vec<u16>,
    /// From the first cell's slot to the last.
    pub span: Range<usize>,
    /// What the summed activations are multiplied by.
    pub scale: f32,
    /// The number of cells, multiplied likewise.
    pub size: f32,
    /// For each slot, `shape * CODES + code`.
    pub patterns: Vec<u16>,
    /// For each square of the board, and then some.
    square_codes: Vec<u8>,
    /// Runs of up to `LANES` squares in a row: the first one's index and slot.
    runs: Vec<(usize, usize)>,
    /// For each slot. Walls are filled in later, and hold junk until then.
    codes: Vec<u8>,
    /// For each slot: all ones for a cell, and 0 for a wall.
    pub(super) is_cell: Vec<u8>,
}

impl Mailbox {
    pub fn new(board: &Board) -> Self {
        let hex = board.topology() == Topology::Hex;
        // Shifting hex rows left by half a cell each makes their neighbours the same distances away on every row.
        let stride = board.cols() as usize + if hex { 2 } else { 1 };
        let slot = |index: usize| {
            let (row, col) = (index / board.cols() as usize, index % board.cols() as usize);
            (row + 1) * stride + col - if hex { row / 2 } else { 0 }
        };
        let span = slot(0)..slot(board.area() - 1) + 1;
        let mut is_cell = vec![0; (span.start + span.len().next_multiple_of(CHUNK) + stride).next_multiple_of(LANES)];
        (0..board.area()).filter(|&index| board.masses()[index] != 0).for_each(|index| is_cell[slot(index)] = u8::MAX);
        let run_starts = (0..board.area()).filter(|index| (index % board.cols() as usize).is_multiple_of(LANES));
        let cells = (board.area() - board.holes().len()) as f32;
        let scale = 0.5 * cells.min(LARGEST_TRAINED).sqrt() / cells;
        Self {
            hex,
            stride,
            slots: (0..board.area()).map(|index| slot(index) as u16).collect(),
            span,
            scale,
            size: scale * cells / 4.0,
            patterns: vec![WALL.into(); is_cell.len()],
            square_codes: vec![0; board.area().next_multiple_of(64) + LANES],
            runs: run_starts.map(|index| (index, slot(index))).collect(),
            codes: vec![WALL; is_cell.len()],
            is_cell,
        }
    }

    /// Loads a state, as the viewer of `threats` sees it.
    #[inline(always)]
    pub fn load_state<L: Layout>(
        &mut self,
        cpu: impl Cpu,
        geometry: &Geometry,
        state: &State<L>,
        threats: &Threats<L>,
    ) {
        let [my_reach, their_reach] = threats.reaches(geometry, state);
        for (at, word) in state.words().iter().enumerate() {
            let nearly_full = word.occupied & word.count[1] & word.count[2];
            let odd = threats.critical.as_ref()[at] | (word.occupied ^ nearly_full);
            let [theirs, my_reach, their_reach] =
                [&threats.theirs, &my_reach, &their_reach].map(|cells| cells.as_ref()[at]);
            let codes = cpu.planes_to_bytes([odd, nearly_full, theirs, my_reach, their_reach]);
            self.square_codes[at * 64..][..64].copy_from_slice(&codes);
        }
    }

    /// What was loaded: a code for each square of the board.
    pub fn codes(&mut self) -> &mut [u8] {
        &mut self.square_codes[..self.slots.len()]
    }

    /// Works out `patterns` from what was loaded.
    #[inline(always)]
    pub fn find_patterns(&mut self) {
        let (codes, patterns, squares) = (&mut self.codes[..], &mut self.patterns[..], &self.square_codes[..]);
        for &(index, slot) in &self.runs {
            codes[slot..][..LANES].copy_from_slice(&squares[index..][..LANES]);
        }
        for (codes, is_cell) in codes.as_chunks_mut::<LANES>().0.iter_mut().zip(self.is_cell.as_chunks::<LANES>().0) {
            let (before, is_cell) = (*codes, *is_cell);
            for lane in 0..LANES {
                codes[lane] = (before[lane] & is_cell[lane]) | (WALL & !is_cell[lane]);
            }
        }
        for slot in self.span.clone().step_by(LANES) {
            let (up, down) = (slot - self.stride, slot + self.stride);
            let at =
                |slot: usize| -> &[u8; LANES] { codes[slot..].first_chunk().expect("the mailbox has room to spare") };
            let mut found = if self.hex {
                shapes([at(slot - 1), at(slot + 1), at(up), at(down), at(up + 1), at(down - 1)])
            } else {
                shapes([at(slot - 1), at(slot + 1), at(up), at(down)])
            };
            let own = at(slot);
            for lane in 0..LANES {
                found[lane] = found[lane].wrapping_mul(CODES as u16).wrapping_add(own[lane].into());
            }
            patterns[slot..][..LANES].copy_from_slice(&found);
        }
    }
}
