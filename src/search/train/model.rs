//! Learning from samples: the network's gradients.
//!
//! The forward pass is the one that the search runs, with the patterns' weights rounded to bytes. So training makes up
//! for the rounding. The backward pass goes on as if there had been none.

use chain_reaction_engine::cpu::Cpu;
use chain_reaction_engine::ones;

use super::parameters::{Parameters, Quad};
use super::selfplay::Sample;
use crate::net::accumulator::{ACTIVATION_UNIT, Accumulator};
use crate::net::features::plane;
use crate::net::shapes::Adjacency;
use crate::net::weights::PATTERN_UNIT;
use crate::net::{Vector, WIDTH, add_scaled, dot, head, rough_exp};
use crate::score::{sigmoid, squash};

const ZERO: Vector = [0.0; WIDTH];
/// The weights of the other losses, where the value's has 1.
const POLICY_WEIGHT: f32 = 0.04;
const SPREAD_WEIGHT: f32 = 0.01;
/// Keeps the spread's logarithm finite where the search agrees with the evaluation.
const LEAST_MISS: f32 = 0.002;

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

/// The gradient of a cell's two factors.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Errors([Vector; 2]);

pub(super) struct Model {
    pub parameters: Parameters,
    accumulator: Accumulator,
    /// For each square: the rows of its pattern.
    rows: Vec<[usize; 2]>,
    /// For each square: the gradient of its policy score.
    move_errors: Vec<f32>,
    /// For each square, and for the wall.
    errors: Vec<Errors>,
}

impl Model {
    pub fn new(parameters: Parameters) -> Self {
        let accumulator = Accumulator::default();
        Self { parameters, accumulator, rows: Vec::new(), move_errors: Vec::new(), errors: Vec::new() }
    }

    /// Adds one sample's gradient to the batch's. `adjacency` is its board's.
    #[inline(always)]
    pub fn learn(&mut self, cpu: impl Cpu, adjacency: &Adjacency, sample: &Sample, loss: &mut Loss) {
        let (network, biases) = (&self.parameters.network, sample.features.biases);
        self.accumulator.clear();
        let input = self.accumulator.update(cpu, network, adjacency, &sample.features.planes);
        let first = network.head.first_layer(&input, adjacency.size, biases);
        let hidden = network.head.second_layer(&first);
        let (value, log_spread) = (network.head.value(&hidden), network.head.log_spread(&hidden));
        let (policy, predicted) = (network.head.policy(&hidden), sigmoid(value));

        let log_loss = |probability: f32| -libm::logf(probability.max(1e-6));
        loss.value += sample.value * log_loss(predicted) + (1.0 - sample.value) * log_loss(1.0 - predicted);
        loss.samples += 1;
        let mut hidden_error = ZERO;
        self.learn_output(head::VALUE, predicted - sample.value, &hidden, &mut hidden_error);
        self.move_errors.clear();
        self.move_errors.resize(adjacency.neighbours.len(), 0.0);
        if let Some(found) = sample.searched {
            // The gradient of a Laplace distribution's log-likelihood.
            let miss = (found.squashed_score - squash(value)).abs() + LEAST_MISS;
            let error = SPREAD_WEIGHT * (1.0 - miss / rough_exp(log_spread)).max(-8.0);
            self.learn_output(head::SPREAD, error, &hidden, &mut hidden_error);

            let (policy_error, probability) = self.judge_policy(adjacency, sample, found.best.into(), &policy);
            loss.policy += log_loss(probability);
            self.learn_bias(head::POLICY_BIAS, 1.0, &policy_error);
            add_scaled(&mut hidden_error, 1.0, &self.learn_layer(head::POLICY, &hidden, &policy_error));
        }

        let second_error = where_above(hidden_error, &hidden, &first);
        self.learn_bias(head::SECOND_BIAS, 1.0, &second_error);
        add_scaled(&mut hidden_error, 1.0, &self.learn_layer(head::SECOND, &first, &second_error));
        let first_error = where_above(hidden_error, &first, &ZERO);
        self.learn_bias(head::SIZE, adjacency.size, &first_error);
        for row in biases {
            self.learn_bias(row.into(), 1.0, &first_error);
        }
        let mut sum_error = ZERO;
        add_scaled(&mut sum_error, adjacency.scale, &self.learn_layer(head::FIRST, &input, &first_error));
        self.learn_patterns(adjacency, &sum_error, &policy);
    }

    #[inline(always)]
    fn learn_bias(&mut self, row: usize, input: f32, error: &Vector) {
        add_scaled(self.parameters.head_gradient(row), input, error);
    }

    #[inline(always)]
    fn learn_output(&mut self, row: usize, error: f32, hidden: &Vector, hidden_error: &mut Vector) {
        self.learn_bias(row, error, hidden);
        add_scaled(hidden_error, error, &self.parameters.network.head.0[row]);
    }

    /// Returns the gradient of the layer's input.
    #[inline(always)]
    fn learn_layer(&mut self, first_row: usize, input: &Vector, error: &Vector) -> Vector {
        let mut input_error = ZERO;
        for lane in 0..WIDTH {
            self.learn_bias(first_row + lane, input[lane], error);
            input_error[lane] = dot(&self.parameters.network.head.0[first_row + lane], error);
        }
        input_error
    }

    /// Fills in `move_errors`. Returns the gradient of `policy`, and the probability that it gave to the best move.
    #[inline(always)]
    fn judge_policy(&mut self, adjacency: &Adjacency, sample: &Sample, best: usize, policy: &Vector) -> (Vector, f32) {
        let (masks, planes, errors) =
            (&adjacency.board.geometry().masks, &sample.features.planes, &mut self.move_errors);
        let legal = |word: usize| ones(masks[word].cells & !planes[word][plane::THEIRS]).map(move |at| 64 * word + at);
        let moves: Vec<_> = (0..planes.len()).flat_map(legal).collect();
        let (activations, mut highest, mut total) = (&self.accumulator.activations, f32::MIN, 0.0);
        for &index in &moves {
            errors[index] = dot(&floats(&activations[index].0), policy) / ACTIVATION_UNIT;
            highest = highest.max(errors[index]);
        }
        for &index in &moves {
            errors[index] = rough_exp(errors[index] - highest);
            total += errors[index];
        }
        let (probability, mut policy_error) = (errors[best] / total, ZERO);
        for &index in &moves {
            errors[index] = POLICY_WEIGHT * (errors[index] / total - f32::from(index == best));
            add_scaled(&mut policy_error, errors[index] / ACTIVATION_UNIT, &floats(&activations[index].0));
        }
        (policy_error, probability)
    }

    #[inline(always)]
    fn learn_patterns(&mut self, adjacency: &Adjacency, sum_error: &Vector, policy: &Vector) {
        let geometry = adjacency.board.geometry();
        let wall = 64 * geometry.masks.len();
        self.rows.resize(wall, [0; 2]);
        self.errors.resize(self.errors.len().max(wall + 1), Errors([ZERO; 2]));
        self.errors[wall] = Errors([ZERO; 2]);
        for (word, masks) in geometry.masks.iter().enumerate() {
            for index in ones(masks.cells).map(|at| 64 * word + at) {
                let (rows, factors) = self.accumulator.workings(&self.parameters.network, adjacency, index);
                let (mut error, mut errors) = (*sum_error, [ZERO; 2]);
                add_scaled(&mut error, self.move_errors[index], policy);
                for lane in 0..WIDTH {
                    let (a, b) = (f32::from(factors.0[lane]), f32::from(factors.0[WIDTH + lane]));
                    let (error, most) = (error[lane] / PATTERN_UNIT, f32::from(i8::MAX));
                    errors[0][lane] = if (a > 0.0) & (a < most) { error * b } else { 0.0 };
                    errors[1][lane] = if (b > 0.0) & (b < most) { error * a } else { 0.0 };
                }
                (self.rows[index], self.errors[index]) = (rows, Errors(errors));
            }
        }
        let (gradient, errors) = (self.parameters.pattern_gradient(), &self.errors[..]);
        for (word, masks) in geometry.masks.iter().enumerate() {
            for index in ones(masks.cells).map(|at| 64 * word + at) {
                let mut error: Quad = [errors[index].0[0], errors[index].0[1], ZERO, ZERO];
                for &neighbour in &adjacency.neighbours[index][..if geometry.hex { 6 } else { 4 }] {
                    add_scaled(&mut error[2], 1.0, &errors[usize::from(neighbour)].0[0]);
                    add_scaled(&mut error[3], 1.0, &errors[usize::from(neighbour)].0[1]);
                }
                for row in self.rows[index] {
                    for (gradient, error) in gradient[row].0.iter_mut().zip(&error) {
                        add_scaled(gradient, 1.0, error);
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn floats(activation: &[i16; WIDTH]) -> Vector {
    let mut floats = ZERO;
    for lane in 0..WIDTH {
        floats[lane] = activation[lane].into();
    }
    floats
}

/// Keeps the error of each unit that is above its floor.
#[inline(always)]
fn where_above(mut error: Vector, units: &Vector, floors: &Vector) -> Vector {
    for lane in 0..WIDTH {
        error[lane] = if units[lane] > floors[lane] { error[lane] } else { 0.0 };
    }
    error
}
