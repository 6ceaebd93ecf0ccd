//! The weights as training holds them, in floats, with an Adam optimiser.

use fastrand::Rng;

use crate::net::features::{can_occur, plane};
use crate::net::shapes::{STATES, WALL};
use crate::net::weights::{Bytes, PATTERN_UNIT};
use crate::net::{Network, NetworkKind, Vector, WIDTH, add_scaled, head, nearest};

const MOMENTUM: f32 = 0.9;
const SMOOTHING: f32 = 0.999;
/// Every sample moves the head and the parts, so they learn at this share of the rate.
const DENSE_RATE: f32 = 0.5;
/// Pulls each pattern towards the sum of its parts' effects, which is all there is to know of a rare one.
const PATTERN_DECAY: f32 = 0.05;
/// The most that the file's head can hold.
const MAX_WEIGHT: f32 = 7.99;
/// The parts that a pattern can have, for a cell in one state: a neighbour in each state, and then each bit of its
/// code. The first of those bits stands for the state itself.
const PARTS: usize = STATES + plane::COUNT;

/// A pattern's row: both halves of the vector that is kept, and both of the one that is passed.
pub(super) type Quad = [Vector; 4];

#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Row(pub Quad);

const ZERO: Row = Row([[0.0; WIDTH]; 4]);
const HEAD_ROWS: usize = head::ROWS.div_ceil(4);

pub(super) struct Parameters {
    /// What the weights come to, rounded.
    pub network: Network,
    /// The head's vectors four to a row, the patterns' rows, and a row for each part. A pattern's weights are its own
    /// plus those of its parts, so that rare ones learn from common ones.
    rows: Vec<Row>,
    /// Each pattern that can occur, with the rows of its parts.
    parts: Vec<(usize, Vec<usize>)>,
    gradient: Vec<Row>,
    momentum: Vec<Row>,
    variance: Vec<Row>,
    steps: u32,
    decay: f32,
}

fn parts_of_patterns(network: &Network) -> Vec<(usize, Vec<usize>)> {
    let part = |state: usize, part: usize| HEAD_ROWS + network.patterns.len() + state * PARTS + part;
    let mut patterns = Vec::new();
    for state in (0..STATES).filter(|&state| state != usize::from(WALL)) {
        for (shape, neighbours) in network.shapes.examples.iter().enumerate() {
            let parts = neighbours.iter().map(|&neighbour| part(state, neighbour.into()));
            patterns.push((Network::shape_row(shape, state), parts.collect()));
        }
        for code in (state..network.kind.codes()).step_by(STATES).filter(|&code| can_occur(code)) {
            let bits = (plane::REACH..plane::COUNT).filter(|bit| code >> bit & 1 != 0).chain([0]);
            patterns.push((network.code_row(code), bits.map(|bit| part(state, STATES + bit)).collect()));
        }
    }
    patterns.sort_unstable();
    patterns
}

impl Parameters {
    pub fn random(kind: NetworkKind, rng: &mut Rng) -> Self {
        let mut parameters = Self::zero(Network::zero(kind), PATTERN_DECAY);
        let mut random = |spread: f32, mean: f32| [0; WIDTH].map(|_| (2.0 * rng.f32() - 1.0) * spread + mean);
        for row in 0..head::ROWS {
            let spread = if row < head::POLICY || row == head::VALUE { 0.15 } else { 0.02 };
            parameters.rows[row / 4].0[row % 4] = random(spread, 0.0);
        }
        for (at, row) in parameters.rows[HEAD_ROWS + parameters.network.patterns.len()..].iter_mut().enumerate() {
            // A product learns nothing while a factor is 0, so they start above it.
            let (spread, mean) = if at % PARTS == STATES { (0.2, 0.4) } else { (0.05, 0.0) };
            row.0 = [random(spread, mean), random(spread, mean), random(spread / 2.0, 0.0), random(spread / 2.0, 0.0)];
        }
        parameters.round();
        parameters
    }

    /// Carries on from a network. Its patterns cannot be taken apart, so they are not pulled towards their parts.
    pub fn of(network: Network) -> Self {
        let mut parameters = Self::zero(network, 0.0);
        let Self { network, rows, .. } = &mut parameters;
        (0..head::ROWS).for_each(|row| rows[row / 4].0[row % 4] = network.head.0[row]);
        for (row, pattern) in rows[HEAD_ROWS..].iter_mut().zip(&network.patterns) {
            for (weight, &byte) in
                row.0.as_flattened_mut().iter_mut().zip(pattern.kept.0.iter().chain(&pattern.passed.0))
            {
                *weight = f32::from(byte) / PATTERN_UNIT;
            }
        }
        parameters
    }

    fn zero(network: Network, decay: f32) -> Self {
        let zeros = vec![ZERO; HEAD_ROWS + network.patterns.len() + STATES * PARTS];
        let [rows, gradient, momentum, variance] = [(); 4].map(|()| zeros.clone());
        Self { parts: parts_of_patterns(&network), network, rows, gradient, momentum, variance, steps: 0, decay }
    }

    #[inline(always)]
    pub fn head_gradient(&mut self, row: usize) -> &mut Vector {
        &mut self.gradient[row / 4].0[row % 4]
    }

    #[inline(always)]
    pub fn pattern_gradient(&mut self) -> &mut [Row] {
        &mut self.gradient[HEAD_ROWS..]
    }

    /// Brings the network up to date.
    #[inline(always)]
    fn round(&mut self) {
        for (row, vector) in self.network.head.0.iter_mut().enumerate() {
            *vector = self.rows[row / 4].0[row % 4];
        }
        for (pattern, parts) in &self.parts {
            let mut row = self.rows[HEAD_ROWS + pattern];
            for &part in parts {
                add_row(&mut row, &self.rows[part]);
            }
            let vectors = &mut self.network.patterns[*pattern];
            for (vector, weights) in [&mut vectors.kept, &mut vectors.passed].into_iter().zip(row.0.as_chunks::<2>().0)
            {
                let (mut bytes, weights) = (Bytes::ZERO, weights.as_flattened());
                for (byte, weight) in bytes.0.iter_mut().zip(weights) {
                    *byte = nearest(weight * PATTERN_UNIT).clamp(-127, 127) as i8;
                }
                *vector = bytes;
            }
        }
    }

    /// Applies the batch's gradient.
    #[inline(always)]
    pub fn step(&mut self, rate: f32) {
        self.steps += 1;
        let unbiased = |decay: f32| 1.0 - libm::powf(decay, self.steps as f32);
        let stride = rate * unbiased(SMOOTHING).sqrt() / unbiased(MOMENTUM);
        for at in 0..self.parts.len() {
            let row = HEAD_ROWS + self.parts[at].0;
            let gradient = self.gradient[row];
            for &part in &self.parts[at].1 {
                add_row(&mut self.gradient[part], &gradient);
            }
            self.step_row(row, stride, 1.0 - rate * self.decay);
        }
        for row in (0..HEAD_ROWS).chain(HEAD_ROWS + self.network.patterns.len()..self.rows.len()) {
            self.step_row(row, stride * DENSE_RATE, 1.0);
        }
        self.round();
    }

    #[inline(always)]
    fn step_row(&mut self, row: usize, stride: f32, kept: f32) {
        let gradient = std::mem::replace(&mut self.gradient[row], ZERO);
        let [mut weights, mut momentum, mut variance] = [self.rows[row], self.momentum[row], self.variance[row]];
        let gradients = gradient.0.as_flattened().iter().zip(weights.0.as_flattened_mut());
        let moments = momentum.0.as_flattened_mut().iter_mut().zip(variance.0.as_flattened_mut());
        for ((&gradient, weight), (momentum, variance)) in gradients.zip(moments) {
            // The tiny terms keep unused weights away from subnormal numbers, which are slow.
            *momentum = MOMENTUM * *momentum + (1.0 - MOMENTUM) * gradient + 1e-20;
            *variance = SMOOTHING * *variance + (1.0 - SMOOTHING) * gradient * gradient + 1e-20;
            let change = stride * *momentum / (variance.sqrt() + 0.01);
            *weight = (kept * *weight - change).clamp(-MAX_WEIGHT, MAX_WEIGHT);
        }
        [self.rows[row], self.momentum[row], self.variance[row]] = [weights, momentum, variance];
    }
}

#[inline(always)]
fn add_row(sum: &mut Row, row: &Row) {
    for (sum, vector) in sum.0.iter_mut().zip(&row.0) {
        add_scaled(sum, 1.0, vector);
    }
}
