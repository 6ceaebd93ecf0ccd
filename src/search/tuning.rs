//! The parameters of the search. Each was kept because it won a match.

use crate::score::Score;

/// How the other players are searched when there are two or more of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OpponentModel {
    /// All of them may do their worst.
    Paranoid,
    /// Best-reply search (BRS+): in each round one may do their worst, and the rest play the policy's first move.
    BestReply,
    /// All play the policy's first move.
    Policy,
}

/// The margins of pruning, reductions and move ordering.
///
/// Scores are in 1024ths of log-odds. A move's prior is its policy score plus its history score. Its policy gap is how
/// far that is below the best prior of the position, plus a penalty for coming late in the move order.
#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    /// It matters only with three or more players.
    pub opponents: OpponentModel,
    /// Quiescence search follows this many attacks in a row past the horizon.
    pub quiescence_depth: i32,
    /// Delta pruning: quiescence search is skipped if the static evaluation is this far below alpha.
    pub delta_margin: Score,
    /// Reverse futility pruning: a node fails high at once if its static evaluation is above beta by this, and by this
    /// again for each depth left.
    pub reverse_futility_margin: Score,
    /// The greatest depth at which reverse futility pruning applies.
    pub reverse_futility_depth: i32,
    /// Added to the policy gap each time that the number of moves tried doubles.
    pub late_move_penalty: Score,
    /// Late move pruning: moves are skipped past this policy gap.
    pub late_move_pruning_margin: Score,
    /// What that margin grows by for each depth left.
    pub late_move_pruning_margin_per_depth: Score,
    /// Late move reductions: each step of this size in the policy gap takes one off a move's depth.
    pub late_move_reduction_step: Score,
    /// History heuristic: the most that a cell's prior gains from cutoffs there elsewhere in the tree.
    pub max_history: Score,
}

impl Tuning {
    /// For the searches of about a hundred nodes that training plays with. Changing it changes the weights.
    pub const SELF_PLAY: Self = Self {
        opponents: OpponentModel::BestReply,
        quiescence_depth: 4,
        delta_margin: 600,
        reverse_futility_margin: 300,
        reverse_futility_depth: 4,
        late_move_penalty: 400,
        late_move_pruning_margin: 1400,
        late_move_pruning_margin_per_depth: 800,
        late_move_reduction_step: 1600,
        max_history: 0,
    };

    /// For every search but training's.
    pub const PLAY: Self = Self { max_history: 1500, ..Self::SELF_PLAY };
}
