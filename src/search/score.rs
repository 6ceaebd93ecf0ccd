//! Scores are for the side to move: log-odds of winning, or the distance to a proven end.

pub(crate) type Score = i32;

/// The score of one unit of log-odds.
pub(super) const LOGIT: Score = 1024;
/// A win `n` moves from the root scores `WIN - n`.
pub(super) const WIN: Score = 1_000_000;
/// Estimates stay below this, and proofs above.
pub(super) const PROVEN: Score = WIN - 10_000;

/// The number of moves until the end, if it is proven: positive for a win, negative for a loss.
pub(super) fn forced_end(score: Score) -> Option<i32> {
    (score.abs() >= PROVEN).then(|| (WIN - score.abs()) * score.signum())
}

pub(super) fn win_probability(score: Score) -> f32 {
    match forced_end(score) {
        Some(_) => f32::from(score > 0),
        // Only a proof is certain.
        None => sigmoid(score as f32 / LOGIT as f32).clamp(0.001, 0.999),
    }
}

/// Uses `libm`, which gives the same bits on every platform.
pub(super) fn sigmoid(logit: f32) -> f32 {
    1.0 / (1.0 + libm::expf(-logit))
}
