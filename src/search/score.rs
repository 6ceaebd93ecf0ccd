//! Scores are for the side to move: log-odds of winning, or the distance to a proven end.

/// Log-odds in units of `LOGIT`, or a proven end near plus or minus `WIN`.
pub type Score = i32;

/// The score of one unit of log-odds.
pub(crate) const LOGIT: Score = 1024;
/// A win `n` moves from the root scores `WIN - n`.
pub(crate) const WIN: Score = 1_000_000;
/// Estimates stay below this, and proofs above.
pub(crate) const PROVEN: Score = WIN - 10_000;

/// How much of a win probability among three or more players comes from an alpha-beta search.
const SEARCH_SHARE_IN_MELEE: f32 = 0.3;

/// The number of moves until the end, if it is proven: positive for a win, negative for a loss.
pub(crate) fn forced_end(score: Score) -> Option<i32> {
    (score.abs() >= PROVEN).then(|| (WIN - score.abs()) * score.signum())
}

pub(crate) fn win_probability(score: Score) -> f32 {
    match forced_end(score) {
        Some(_) => f32::from(score > 0),
        // Only a proof is certain.
        None => sigmoid(score as f32 / LOGIT as f32).clamp(0.001, 0.999),
    }
}

/// The reverse of [`win_probability`], for an estimate.
pub(crate) fn log_odds(probability: f32) -> Score {
    let probability = probability.clamp(0.001, 0.999);
    (libm::logf(probability / (1.0 - probability)) * LOGIT as f32) as Score
}

/// Uses `libm`, which gives the same bits on every platform.
pub(crate) fn sigmoid(logit: f32) -> f32 {
    1.0 / (1.0 + libm::expf(-logit))
}

/// Maps log-odds to between -1 and 1. A search moves a value about as far up as down on this scale, as it does a
/// probability, but a large lead can still be told from a larger one.
#[inline(always)]
pub(crate) fn squash(logit: f32) -> f32 {
    logit / (logit * logit + 4.0).sqrt()
}

#[inline(always)]
pub(crate) fn squash_score(score: Score) -> f32 {
    squash(score as f32 / LOGIT as f32)
}

/// In self-play a small lead wins more often than its score says. The constants are fitted to that.
pub(crate) fn calibrated_for_duel(score: Score) -> f32 {
    const MOST_ADDED: Score = LOGIT * 60 / 100;
    const HALF_WAY: Score = LOGIT * 30 / 100;
    let is_estimate = score.abs() < PROVEN / 2;
    win_probability(if is_estimate { score + MOST_ADDED * score / (score.abs() + HALF_WAY) } else { score })
}

/// The search assumes that the others play against the mover, which they mostly do not. So its score counts for less
/// than the static evaluation, which was learned from how such games really end.
pub(crate) fn calibrated_for_melee(score: Score, static_eval: Score) -> f32 {
    let (searched, estimated) = (win_probability(score), win_probability(static_eval));
    if score >= PROVEN { 1.0 } else { estimated + SEARCH_SHARE_IN_MELEE * (searched - estimated) }
}
