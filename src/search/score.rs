//! Scores are for the side to move: log-odds of winning, or the distance to a proven end.

pub(crate) type Score = i32;

/// The score of one unit of log-odds.
pub(super) const LOGIT: Score = 1024;
/// A win `n` moves from the root scores `WIN - n`.
pub(super) const WIN: Score = 1_000_000;
/// Estimates stay below this, and proofs above.
pub(super) const PROVEN: Score = WIN - 10_000;

/// How much of a win probability among three or more players comes from the search.
pub(super) const SEARCH_SHARE_IN_MELEE: f32 = 0.3;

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

/// In self-play a small lead wins more often than its score says. The constants are fitted to that.
pub(super) fn calibrated_for_duel(score: Score) -> f32 {
    const MOST_ADDED: Score = LOGIT * 55 / 100;
    const HALF_WAY: Score = LOGIT * 15 / 100;
    let is_open = score.abs() < PROVEN / 2;
    win_probability(if is_open { score + MOST_ADDED * score / (score.abs() + HALF_WAY) } else { score })
}

/// The search takes the others to be against the mover, and they mostly have other concerns. So it counts for less than
/// the network's estimate, which was learned from how such games really end.
pub(super) fn calibrated_for_melee(score: Score, estimate: Score) -> f32 {
    let (searched, estimated) = (win_probability(score), win_probability(estimate));
    if score >= PROVEN { 1.0 } else { estimated + SEARCH_SHARE_IN_MELEE * (searched - estimated) }
}
