//! The integer layers: an activation for each cell, and their sum.
//!
//! As in NNUE, it holds the last position that it was given. The next is usually much like it, so only the cells that
//! differ are worked out again.

use chain_reaction_engine::cpu::Cpu;
use chain_reaction_engine::ones;

use super::features::{Planes, plane};
use super::shapes::{Adjacency, STATES, WALL};
use super::weights::{Bytes, Network, PATTERN_UNIT};
use super::{Vector, WIDTH};

/// A product loses this many bits, so that those of a whole word fit in a 16-bit sum.
const PRODUCT_SHIFT: u32 = 4;
/// What 1.0 is in an activation.
pub(crate) const ACTIVATION_UNIT: f32 = PATTERN_UNIT * PATTERN_UNIT / (1 << PRODUCT_SHIFT) as f32;

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(crate) struct Activation(pub [i16; WIDTH]);

#[derive(Default)]
pub(crate) struct Accumulator {
    /// Empty until the first position.
    planes: Vec<Planes>,
    /// For each word, and one more at each end: the cells whose state has changed, and those whose pattern has.
    changes: Vec<[u64; 2]>,
    /// For each square and for the wall, like `passed`.
    states: Vec<u8>,
    /// The two bytes of each square's code.
    codes: Vec<[[u8; 64]; 2]>,
    kept: Vec<Bytes>,
    passed: Vec<Bytes>,
    pub activations: Vec<Activation>,
    sum: [i32; WIDTH],
}

impl Accumulator {
    /// Makes it ready for another board or other weights.
    pub fn clear(&mut self) {
        self.planes.clear();
    }

    #[inline(never)]
    fn reset(&mut self, words: usize) {
        let wall = 64 * words;
        self.planes.resize(words, Planes::default());
        self.changes.clear();
        self.changes.resize(words + 2, [0; 2]);
        self.codes.resize(words, [[0; 64]; 2]);
        self.states.resize(wall + 1, 0);
        self.kept.resize(wall, Bytes::ZERO);
        self.passed.resize(wall + 1, Bytes::ZERO);
        self.activations.clear();
        self.activations.resize(wall, Activation::default());
        (self.states[wall], self.passed[wall], self.sum) = (WALL, Bytes::ZERO, [0; WIDTH]);
    }

    /// Takes in a position, and returns the head's input.
    #[inline(always)]
    pub fn update(&mut self, cpu: impl Cpu, network: &Network, adjacency: &Adjacency, planes: &[Planes]) -> Vector {
        self.note_changes(cpu, planes);
        match adjacency.board.geometry().hex {
            true => self.activate::<true>(network, adjacency),
            false => self.activate::<false>(network, adjacency),
        }
        let (mut input, scale) = ([0.0; WIDTH], adjacency.scale / ACTIVATION_UNIT);
        for (input, &sum) in input.iter_mut().zip(&self.sum) {
            *input = sum as f32 * scale;
        }
        input
    }

    #[inline(always)]
    fn note_changes(&mut self, cpu: impl Cpu, planes: &[Planes]) {
        let everything = if self.planes.is_empty() { u64::MAX } else { 0 };
        if everything != 0 {
            self.reset(planes.len());
        }
        for (at, (new, old)) in planes.iter().zip(&mut self.planes).enumerate() {
            let differ = |count: usize| (0..count).fold(everything, |cells, plane| cells | (new[plane] ^ old[plane]));
            let changes = [differ(plane::THEIRS + 1), differ(plane::COUNT)];
            self.changes[at + 1] = changes;
            if changes[1] != 0 {
                let [a, b, c, d, e, f, g, h, high @ ..] = *new;
                let mut low = cpu.planes_to_bytes([a, b, c, d, e, f, g, h]);
                (*old, self.codes[at]) = (*new, [low, cpu.planes_to_bytes(high)]);
                low.iter_mut().for_each(|code| *code %= STATES as u8);
                self.states[64 * at..][..64].copy_from_slice(&low);
            }
        }
    }

    #[inline(always)]
    fn activate<const HEX: bool>(&mut self, network: &Network, adjacency: &Adjacency) {
        let geometry = adjacency.board.geometry();
        let (changes, neighbours) = (&mut self.changes[..], &adjacency.neighbours[..]);
        let (states, kept, passed) = (&self.states[..], &mut self.kept[..], &mut self.passed[..]);
        let around = |changes: &[[u64; 2]], at: usize, kind: usize| {
            let touching = geometry.neighbours(at, [changes[at][kind], changes[at + 1][kind], changes[at + 2][kind]]);
            (touching | changes[at + 1][1]) & geometry.masks[at].cells
        };
        for (at, codes) in self.codes.iter().enumerate() {
            changes[at + 1][1] = around(changes, at, 0);
            for bit in ones(changes[at + 1][1]) {
                let index = 64 * at + bit;
                let [own, shape] = pattern::<HEX>(network, codes, states, &neighbours[index], bit);
                let (own, shape) = (&network.patterns[own], &network.patterns[shape]);
                (kept[index], passed[index]) = (own.kept.plus(&shape.kept), own.passed.plus(&shape.passed));
            }
        }
        let activations = &mut self.activations[..];
        for at in 0..self.codes.len() {
            let (stale, mut gained, mut lost) = (around(changes, at, 1), [0u16; WIDTH], [0u16; WIDTH]);
            if stale == 0 {
                continue;
            }
            for index in ones(stale).map(|bit| 64 * at + bit) {
                let factors = factors::<HEX>(&kept[index], passed, &neighbours[index]).0;
                let (mut activation, before) = ([0; WIDTH], activations[index].0);
                for lane in 0..WIDTH {
                    activation[lane] =
                        i16::from(factors[lane]).wrapping_mul(factors[WIDTH + lane].into()) >> PRODUCT_SHIFT;
                    gained[lane] = gained[lane].wrapping_add(activation[lane] as u16);
                    lost[lane] = lost[lane].wrapping_add(before[lane] as u16);
                }
                activations[index].0 = activation;
            }
            let mut sum = self.sum;
            for lane in 0..WIDTH {
                sum[lane] = sum[lane].wrapping_add(i32::from(gained[lane]).wrapping_sub(lost[lane].into()));
            }
            self.sum = sum;
        }
    }

    /// For training: the rows of a cell's code and shape, and the factors of its activation.
    #[inline(always)]
    pub fn workings(&self, network: &Network, adjacency: &Adjacency, index: usize) -> ([usize; 2], Bytes) {
        let (codes, around, bit) = (&self.codes[index / 64], &adjacency.neighbours[index], index % 64);
        let (states, kept, passed) = (&self.states[..], &self.kept[index], &self.passed[..]);
        match adjacency.board.geometry().hex {
            true => (pattern::<true>(network, codes, states, around, bit), factors::<true>(kept, passed, around)),
            false => (pattern::<false>(network, codes, states, around, bit), factors::<false>(kept, passed, around)),
        }
    }
}

/// The rows of a cell's code and of its shape.
#[inline(always)]
fn pattern<const HEX: bool>(
    network: &Network,
    [low, high]: &[[u8; 64]; 2],
    states: &[u8],
    neighbours: &[u16; 6],
    bit: usize,
) -> [usize; 2] {
    let code = usize::from(low[bit]) | usize::from(high[bit]) << 8;
    let shape = network.shapes.shape::<HEX>(|side| states[usize::from(neighbours[side])]);
    [network.code_row(code), Network::shape_row(shape, code)]
}

/// What a cell keeps plus what it is passed, or 0 if that is more. Sums saturate, so they are made in an order that
/// mirroring does not change.
#[inline(always)]
fn factors<const HEX: bool>(kept: &Bytes, passed: &[Bytes], neighbours: &[u16; 6]) -> Bytes {
    let pair = |a: usize, b: usize| passed[usize::from(neighbours[a])].plus(&passed[usize::from(neighbours[b])]);
    let other_rows = if HEX { pair(2, 4).plus(&pair(3, 5)) } else { pair(2, 3) };
    let mut factors = pair(0, 1).plus(&other_rows).plus(kept);
    factors.0.iter_mut().for_each(|factor| *factor = (*factor).max(0));
    factors
}
