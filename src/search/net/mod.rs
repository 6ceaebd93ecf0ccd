//! The evaluation: a small network that is the same at every cell, so that one set of weights fits any board.
//!
//! 1. Each cell's pattern (its own state, and its neighbours' in any order) looks up two vectors: one that it keeps,
//!    and one that it passes to its neighbours.
//! 2. A cell's activation is the clipped sum of what it keeps and what it is passed, so it sees two steps away.
//! 3. Activations are summed over the board, and a hidden layer turns the sum into the log-odds of winning. The same
//!    layer weighs each cell's activation to give the policy: how likely a move there is to be the best.
//!
//! The first two steps are in 16-bit integers. The third is in floats, in a fixed order and without fused operations,
//! so every instruction set gives the same numbers.

mod evaluator;
pub(super) mod mailbox;
pub(super) mod patterns;
pub(super) mod weights;

pub(super) use evaluator::Evaluator;
pub(crate) use weights::Network;
pub use weights::NetworkKind;

/// Of every vector in the network.
pub(super) const WIDTH: usize = 32;
pub(super) type Vector = [f32; WIDTH];

/// Activations are clipped to this.
pub(super) const MAX_ACTIVATION: f32 = 4.0;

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
