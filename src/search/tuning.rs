//! The numbers that shape the search. Each was kept because it won a match.

use super::score::Score;

/// How the other players are searched when there are two or more of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rivals {
    /// All of them may do their worst.
    Paranoid,
    /// In each round one may do their worst, and the rest play their most natural move.
    OneStrays,
    /// All play their most natural move.
    Natural,
}

/// Scores are in 1024ths of log-odds. A move's doubt is how much less promising it is than the most promising one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tuning {
    pub rivals: Rivals,
    /// How many attacks in a row are followed past the horizon.
    pub attack_depth: i32,
    /// They are not, if the estimate is this far short of mattering.
    pub attack_margin: Score,
    /// An estimate that is good enough by this, and this again for each depth left, is taken on trust.
    pub trust_margin: Score,
    pub trust_depth: i32,
    /// Doubt that is added each time the number of moves tried doubles.
    pub doubt_of_late_moves: Score,
    /// Moves are skipped past this much doubt, plus the next for each depth left.
    pub most_doubt: Score,
    pub most_doubt_a_depth: Score,
    /// The doubt that takes one off a move's depth.
    pub doubt_a_reduction: Score,
    /// The most promise that a cell gains by how well moves there have done elsewhere in the tree.
    pub history: Score,
}

impl Tuning {
    /// For the searches of about a hundred nodes that training plays with. Changing it changes the weights.
    pub const SELF_PLAY: Self = Self {
        rivals: Rivals::OneStrays,
        attack_depth: 4,
        attack_margin: 600,
        trust_margin: 300,
        trust_depth: 4,
        doubt_of_late_moves: 400,
        most_doubt: 1400,
        most_doubt_a_depth: 800,
        doubt_a_reduction: 1600,
        history: 0,
    };

    pub const PLAY: Self = Self { history: 1500, ..Self::SELF_PLAY };
}
