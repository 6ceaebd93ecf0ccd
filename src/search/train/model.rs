//! The network in floats, with its gradients and an Adam optimiser.

use fastrand::Rng;

use super::selfplay::Sample;
use crate::net::mailbox::Mailbox;
use crate::net::patterns::{self, CODES, STATES, WALL};
use crate::net::weights::{self, MAX_WEIGHT, code_row, head, hidden_layer, policy_layer, shape_row};
use crate::net::{MAX_ACTIVATION, NetworkKind, Vector, WIDTH, add_scaled, dot};
use crate::score::sigmoid;

const ZERO: Vector = [0.0; WIDTH];
/// The weight of the policy loss, where the value loss has 1.
const POLICY_WEIGHT: f32 = 0.05;
/// Pulls each shape towards the sum of its neighbours' effects, which is all there is to know of a rare one.
const SHAPE_DECAY: f32 = 0.05;

/// Summed cross-entropies.
#[derive(Clone, Copy, Default)]
pub struct Loss {
    /// Of the static evaluation against its target.
    pub value: f32,
    /// Of the policy against the search's move.
    pub policy: f32,
    /// How many samples the sums are over.
    pub samples: u32,
}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Aligned(Vector);

pub(super) struct Model {
    kind: NetworkKind,
    /// The file's rows, and after them a pair for each state of a cell and of one neighbour. Training shares those
    /// among the shapes, so that rare ones learn from common ones.
    parameters: Vec<Vector>,
    /// The file's rows, with the shared ones added in.
    rows: Vec<Vector>,
    shared: Vec<(usize, usize)>,
    gradient: Vec<Vector>,
    momentum: Vec<Vector>,
    variance: Vec<Vector>,
    steps: u32,
    shape_decay: f32,
    /// For each slot of a mailbox.
    passed: Vec<Aligned>,
    activations: Vec<Aligned>,
    errors: Vec<Aligned>,
}

/// Every (shape's row, shared row) that belong together.
fn shared_rows(kind: NetworkKind) -> Vec<(usize, usize)> {
    let first = weights::row_count(kind);
    let shapes = patterns::examples(kind == NetworkKind::Hex);
    let rows = shapes.iter().enumerate().flat_map(move |(shape, neighbours)| {
        let pairs = (0..STATES).flat_map(move |state| neighbours.iter().map(move |neighbour| (state, neighbour)));
        pairs.flat_map(move |(state, neighbour)| {
            [0, 1].map(|half| (shape_row(shape, state) + half, first + 2 * (state * STATES + neighbour) + half))
        })
    });
    rows.collect()
}

impl Model {
    pub fn new(kind: NetworkKind, rng: &mut Rng) -> Self {
        let (first_shape, first_shared) = (shape_row(0, 0), weights::row_count(kind));
        let spread = |row: usize| match row {
            _ if row < head::POLICY || row == head::VALUE => 0.2,
            _ if row < head::ROWS => 0.02,
            _ if row < first_shape => 0.15,
            _ if row < first_shared => 0.0,
            _ => 0.05,
        };
        let count = first_shared + 2 * STATES * STATES;
        let parameters = (0..count).map(|row| ZERO.map(|_| (2.0 * rng.f32() - 1.0) * spread(row))).collect();
        let zeros = vec![ZERO; count];
        let mut model = Self {
            kind,
            parameters,
            rows: Vec::new(),
            shared: shared_rows(kind),
            gradient: zeros.clone(),
            momentum: zeros.clone(),
            variance: zeros,
            steps: 0,
            shape_decay: SHAPE_DECAY,
            passed: Vec::new(),
            activations: Vec::new(),
            errors: Vec::new(),
        };
        model.add_shared_rows();
        model
    }

    /// Carries on from a weights file, with nothing left to share among the shapes.
    pub fn resume(&mut self, rows: &[Vector]) {
        self.parameters.fill(ZERO);
        self.parameters[..rows.len()].copy_from_slice(rows);
        self.shape_decay = 0.0;
        self.add_shared_rows();
    }

    pub fn file(&self) -> Vec<u8> {
        weights::encode(&self.rows)
    }

    #[inline(always)]
    fn add_shared_rows(&mut self) {
        self.rows.clear();
        self.rows.extend(&self.parameters[..weights::row_count(self.kind)]);
        for &(row, shared) in &self.shared {
            add_scaled(&mut self.rows[row], 1.0, &self.parameters[shared]);
        }
    }

    /// Adds one sample's gradient to the batch's. `mailbox` is its board's.
    #[inline(always)]
    pub fn learn(&mut self, mailbox: &mut Mailbox, sample: &Sample, loss: &mut Loss) {
        mailbox.codes().copy_from_slice(&sample.codes);
        mailbox.find_patterns();
        let input = self.activate(mailbox);
        let hidden = hidden_layer(&self.rows, &input, mailbox.size, sample.context);
        let predicted = sigmoid(dot(&hidden, &self.rows[head::VALUE]));
        let (value_error, mut hidden_error) = (predicted - sample.value, ZERO);
        let log_loss = |probability: f32| -libm::logf(probability.max(1e-6));
        loss.value += sample.value * log_loss(predicted) + (1.0 - sample.value) * log_loss(1.0 - predicted);
        loss.samples += 1;
        add_scaled(&mut self.gradient[head::VALUE], value_error, &hidden);
        add_scaled(&mut hidden_error, value_error, &self.rows[head::VALUE]);
        if let Some(best) = sample.best {
            loss.policy += log_loss(self.learn_policy(mailbox, mailbox.slots[best].into(), &hidden, &mut hidden_error));
        }

        for lane in 0..WIDTH {
            hidden_error[lane] = if hidden[lane] > 0.0 { hidden_error[lane] } else { 0.0 };
        }
        add_scaled(&mut self.gradient[head::BIAS + sample.context], 1.0, &hidden_error);
        add_scaled(&mut self.gradient[head::SIZE], mailbox.size, &hidden_error);
        let mut sum_error = ZERO;
        for lane in 0..WIDTH {
            add_scaled(&mut self.gradient[head::HIDDEN + lane], input[lane], &hidden_error);
            sum_error[lane] = mailbox.scale * dot(&self.rows[head::HIDDEN + lane], &hidden_error);
        }
        self.learn_patterns(mailbox, &sum_error);
    }

    /// Works out every cell's activation, and returns the hidden layer's input.
    #[inline(always)]
    fn activate(&mut self, mailbox: &Mailbox) -> Vector {
        for buffer in [&mut self.passed, &mut self.activations, &mut self.errors] {
            buffer.clear();
            buffer.resize(mailbox.span.end + mailbox.stride, Aligned(ZERO));
        }
        let (rows, passed, activations) = (&self.rows[..], &mut self.passed[..], &mut self.activations[..]);
        for (slot, shape, code) in cells(mailbox) {
            passed[slot].0 = sum(rows[code_row(code) + 1], &rows[shape_row(shape, code) + 1]);
        }
        let mut input = ZERO;
        for (slot, shape, code) in cells(mailbox) {
            let kept = sum(rows[code_row(code)], &rows[shape_row(shape, code)]);
            let mut activation = sum(kept, &around(passed, mailbox, slot));
            for lane in &mut activation {
                *lane = lane.clamp(0.0, MAX_ACTIVATION);
            }
            add_scaled(&mut input, mailbox.scale, &activation);
            activations[slot].0 = activation;
        }
        input
    }

    /// Returns the probability that the network gave to the best move, which is at slot `best`.
    #[inline(always)]
    fn learn_policy(&mut self, mailbox: &Mailbox, best: usize, hidden: &Vector, hidden_error: &mut Vector) -> f32 {
        let policy = policy_layer(&self.rows, hidden);
        let (mut moves, mut highest) = (Vec::with_capacity(mailbox.span.len()), f32::MIN);
        // The bit that marks a wall also marks another player's cell.
        for (slot, ..) in cells(mailbox).filter(|(.., code)| code & usize::from(WALL) == 0) {
            let logit = dot(&self.activations[slot].0, &policy);
            highest = highest.max(logit);
            moves.push((slot, logit));
        }
        moves.iter_mut().for_each(|(_, weight)| *weight = libm::expf(*weight - highest));
        let total: f32 = moves.iter().map(|(_, weight)| weight).sum();
        let (mut policy_error, mut found) = (ZERO, 0.0);
        for (slot, weight) in moves {
            let error = POLICY_WEIGHT * (weight / total - f32::from(slot == best));
            add_scaled(&mut policy_error, error, &self.activations[slot].0);
            add_scaled(&mut self.errors[slot].0, error, &policy);
            found += f32::from(slot == best) * weight / total;
        }
        add_scaled(&mut self.gradient[head::POLICY_BIAS], 1.0, &policy_error);
        for unit in 0..WIDTH {
            add_scaled(&mut self.gradient[head::POLICY + unit], hidden[unit], &policy_error);
            hidden_error[unit] += dot(&self.rows[head::POLICY + unit], &policy_error);
        }
        found
    }

    #[inline(always)]
    fn learn_patterns(&mut self, mailbox: &Mailbox, sum_error: &Vector) {
        let (errors, activations, gradient) = (&mut self.errors[..], &self.activations[..], &mut self.gradient[..]);
        for (slot, ..) in cells(mailbox) {
            let (mut error, activation) = (sum(*sum_error, &errors[slot].0), activations[slot].0);
            for lane in 0..WIDTH {
                let unclipped = (activation[lane] > 0.0) & (activation[lane] < MAX_ACTIVATION);
                error[lane] = if unclipped { error[lane] } else { 0.0 };
            }
            errors[slot].0 = error;
        }
        for (slot, shape, code) in cells(mailbox) {
            let (kept_error, passed_error) = (errors[slot].0, around(errors, mailbox, slot));
            for row in [code_row(code), shape_row(shape, code)] {
                gradient[row] = sum(gradient[row], &kept_error);
                gradient[row + 1] = sum(gradient[row + 1], &passed_error);
            }
        }
    }

    /// Applies the batch's gradient.
    #[inline(always)]
    pub fn step(&mut self, rate: f32) {
        const MOMENTUM: f32 = 0.9;
        const SMOOTHING: f32 = 0.999;
        for &(row, shared) in &self.shared {
            let gradient = self.gradient[row];
            add_scaled(&mut self.gradient[shared], 1.0, &gradient);
        }
        self.steps += 1;
        let unbiased = |decay: f32| 1.0 - libm::powf(decay, self.steps as f32);
        let stride = rate * unbiased(SMOOTHING).sqrt() / unbiased(MOMENTUM);
        let shapes = shape_row(0, 0)..weights::row_count(self.kind);
        for (row, parameters) in self.parameters.iter_mut().enumerate() {
            let kept = if shapes.contains(&row) { 1.0 - rate * self.shape_decay } else { 1.0 };
            let (momentum, variance) = (&mut self.momentum[row], &mut self.variance[row]);
            let gradient = std::mem::replace(&mut self.gradient[row], ZERO);
            for lane in 0..WIDTH {
                // The tiny terms keep unused weights away from subnormal numbers, which are slow.
                momentum[lane] = MOMENTUM * momentum[lane] + (1.0 - MOMENTUM) * gradient[lane] + 1e-20;
                variance[lane] =
                    SMOOTHING * variance[lane] + (1.0 - SMOOTHING) * gradient[lane] * gradient[lane] + 1e-20;
                let change = stride * momentum[lane] / (variance[lane].sqrt() + 0.01);
                parameters[lane] = (kept * parameters[lane] - change).clamp(-MAX_WEIGHT, MAX_WEIGHT);
            }
        }
        self.add_shared_rows();
    }
}

/// The slot, shape and code of each cell.
#[inline(always)]
fn cells(mailbox: &Mailbox) -> impl Iterator<Item = (usize, usize, usize)> {
    let patterns = mailbox.span.clone().map(|slot| (slot, usize::from(mailbox.patterns[slot])));
    let slots = patterns.map(|(slot, pattern)| (slot, pattern / CODES, pattern % CODES));
    slots.filter(|&(.., code)| code != usize::from(WALL))
}

#[inline(always)]
fn sum(mut a: Vector, b: &Vector) -> Vector {
    add_scaled(&mut a, 1.0, b);
    a
}

/// The sum over a slot's neighbours.
#[inline(always)]
fn around(vectors: &[Aligned], mailbox: &Mailbox, slot: usize) -> Vector {
    let pair = |distance: usize| sum(vectors[slot - distance].0, &vectors[slot + distance].0);
    let straight = sum(pair(1), &pair(mailbox.stride));
    if mailbox.hex { sum(straight, &pair(mailbox.stride - 1)) } else { straight }
}
