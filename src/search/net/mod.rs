//! The evaluation: a small network that is the same at every cell, so that one set of weights fits any board.
//!
//! 1. Each cell's pattern (its own code, and the shape that its neighbours make) looks up two vectors: one that it
//!    keeps, and one that it passes to its neighbours.
//! 2. A cell adds up what it keeps and what it is passed, so it sees two steps away. One half of that sum times the
//!    other is its activation.
//! 3. Activations are summed over the board, and two hidden layers turn the sum into the log-odds of winning, and into
//!    how unsure those are. They also weigh each cell's activation to give the policy: how likely a move there is to be
//!    the best.
//!
//! The first two steps are in integers. The third is in floats, in a fixed order and without fused operations, so every
//! instruction set gives the same numbers.

pub(super) mod accumulator;
mod evaluator;
pub(super) mod features;
mod file;
mod first_format;
pub(super) mod head;
pub(super) mod shapes;
pub(super) mod weights;

pub(super) use evaluator::{Estimate, Evaluator};
pub use file::WeightsError;
pub use weights::{Network, NetworkKind};

/// Of an activation, and of each hidden layer.
pub(super) const WIDTH: usize = 32;
pub(super) type Vector = [f32; WIDTH];

/// Rounds a number below 2^22 in size. Unlike `round` and `as`, this is two SIMD instructions.
#[inline(always)]
pub(super) fn nearest(number: f32) -> i32 {
    // Adding 1.5 * 2^23 leaves the rounded number in the low bits.
    const SHIFT: f32 = 12_582_912.0;
    (number + SHIFT).to_bits().wrapping_sub(SHIFT.to_bits()).cast_signed()
}

/// `exp` to within 6%, made by writing the power into a float's exponent.
#[inline(always)]
pub(super) fn rough_exp(power: f32) -> f32 {
    let bits = nearest(power.clamp(-20.0, 20.0) * (std::f32::consts::LOG2_E * 65536.0)) << 7;
    f32::from_bits(1f32.to_bits().wrapping_add_signed(bits))
}

/// The reverse of [`rough_exp`].
#[inline(always)]
pub(super) fn rough_ln(number: f32) -> f32 {
    number.to_bits().wrapping_sub(1f32.to_bits()).cast_signed() as f32 * (std::f32::consts::LN_2 / 8_388_608.0)
}

/// `sum += scale * vector`.
#[inline(always)]
pub(super) fn add_scaled(sum: &mut Vector, scale: f32, vector: &Vector) {
    // Working on copies tells the compiler that the two do not overlap.
    let (mut result, vector) = (*sum, *vector);
    for lane in 0..WIDTH {
        result[lane] += scale * vector[lane];
    }
    *sum = result;
}

/// Sums in an order that suits SIMD.
#[inline(always)]
pub(super) fn dot(a: &Vector, b: &Vector) -> f32 {
    let product = |lane: usize| a[lane] * b[lane];
    let eight: [f32; 8] =
        std::array::from_fn(|lane| (product(lane) + product(lane + 8)) + (product(lane + 16) + product(lane + 24)));
    let four: [f32; 4] = std::array::from_fn(|lane| eight[lane] + eight[lane + 4]);
    (four[0] + four[2]) + (four[1] + four[3])
}
