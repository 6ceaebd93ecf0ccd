//! The parameters of the search. Those for play were found by SPSA, in matches of a few milliseconds a move.
//!
//! A depth is in hundredths of a move, and a score in 1024ths of log-odds. A position's lead is how far its evaluation is
//! above beta, and its lag how far below alpha, both in hundredths of the network's spread. A move's prior is its policy
//! score plus its bonuses. Its policy gap is how far that is below the best prior, plus a penalty for coming late.

use std::ops::RangeInclusive;

/// How the other players are searched when there are two or more of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OpponentModel {
    /// Each plays to win. This is a Monte Carlo tree search, and the others are alpha-beta searches.
    Selfish,
    /// All of them may do their worst.
    Paranoid,
    /// Best-reply search (BRS+): in each round one may do their worst, and the rest play the policy's first move.
    BestReply,
    /// All play the policy's first move.
    Policy,
}

/// Declares each value once: its meaning, the range that is safe, and what play, self-play and the levels use.
macro_rules! tuning {
    ($($(#[$doc:meta])* $name:ident in $range:expr => $play:expr, $self_play:expr, $levels:expr;)*) => {
        /// The margins of pruning, reductions and move ordering.
        #[derive(Clone, Copy, Debug)]
        pub struct Tuning {
            /// It matters only with three or more players.
            pub opponents: OpponentModel,
            /// Whether quiescence search tries the biggest attacks, rather than the first on the board.
            pub(crate) attacks_by_size: bool,
            $($(#[$doc])* pub(crate) $name: i32,)*
        }

        impl Tuning {
            /// For full strength.
            pub const PLAY: Self = Self { opponents: OpponentModel::Selfish, attacks_by_size: true, $($name: $play,)* };
            /// For the short searches that training plays with. Changing it changes the weights. A Monte Carlo
            /// search teaches no better in the same time.
            pub(crate) const SELF_PLAY: Self = Self { opponents: OpponentModel::BestReply, attacks_by_size: true, $($name: $self_play,)* };
            /// For levels 1 to 9, whose strength must not change.
            pub const LEVELS: Self = Self { opponents: OpponentModel::BestReply, attacks_by_size: false, $($name: $levels,)* };

            /// Each value, with its name and the range that it must stay in.
            pub fn values(&mut self) -> Vec<(&'static str, &mut i32, RangeInclusive<i32>)> {
                vec![$((stringify!($name), &mut self.$name, $range),)*]
            }
        }
    };
}

tuning! {
    /// Quiescence search goes this far past the horizon.
    quiescence_depth in 0..=2000 => 350, 350, 400;
    /// Delta pruning: quiescence search is skipped past this lag.
    delta_margin in 0..=10_000 => 350, 300, 200;
    /// Reverse futility pruning: a node fails high at once past this lead.
    futility_margin in 0..=10_000 => 15, 30, 80;
    /// What that margin grows by for each move left.
    futility_margin_per_depth in 0..=10_000 => 130, 110, 80;
    /// Added to the depth when the mover could be wiped out by the next move.
    danger_extension in 0..=90 => 45, 35, 0;
    /// Taken off the depth for each spread of lead.
    lead_reduction in 0..=1000 => 38, 35, 0;
    /// Taken off the depth for each spread of lag.
    lag_reduction in 0..=1000 => 50, 48, 0;
    /// The depth is also divided by 1 plus this many thousandths for each spread of lead.
    lead_divisor in 0..=1000 => 72, 72, 0;
    /// In lead and lag, the percentage of the way that the evaluation is moved towards a bound from the table.
    table_trust in 0..=100 => 77, 77, 0;
    /// A move costs this much more depth for each unit of the policy's min-entropy, so that forced lines go deeper.
    breadth_cost in 0..=300 => 38, 32, 0;
    /// Added to the policy gap each time that the number of moves tried doubles.
    late_move_penalty in 0..=5000 => 220, 250, 400;
    /// Late move pruning: moves are skipped past this policy gap.
    pruning_margin in 0..=20_000 => 2540, 2540, 1400;
    /// What that margin grows by for each move left.
    pruning_margin_per_depth in 0..=20_000 => 1100, 1200, 800;
    /// Late move reductions: taken off a move's depth for each unit of log-odds in its policy gap.
    reduction in 0..=500 => 90, 90, 64;
    /// What that grows by for every ten moves left.
    reduction_per_depth in 0..=500 => 40, 35, 30;
    /// This much of a reduction is waived.
    reduction_waived in 0..=200 => 28, 35, 40;
    /// The percentage of a reduction that applies while every move so far loses by force.
    reduction_when_lost in 0..=100 => 60, 50, 0;
    /// History heuristic: the greatest bonus that a cell gets from cutoffs there elsewhere in the tree.
    max_history in 0..=10_000 => 2400, 2200, 1500;
    /// The 256ths of the way to that bonus that a late move's cutoff goes.
    history_gain in 0..=256 => 84, 80, 64;
    /// The same for a first move's cutoff.
    first_move_history_gain in 0..=256 => 16, 15, 0;
    /// The 256ths of its history that a late move loses by failing. Most fail, so it counts for little.
    history_loss in 0..=256 => 4, 5, 16;
    /// The bonus of the late move that last refuted the same move.
    counter_move_bonus in 0..=10_000 => 740, 650, 600;
    /// The bonus of the late move that last caused a cutoff as far from the root.
    killer_bonus in 0..=10_000 => 1170, 1200, 900;
    /// Half of the first aspiration window. It triples after each miss.
    aspiration_margin in 1..=100_000 => 200, 220, 256;
    /// Taken off a root move's depth each time that its place in the order doubles.
    root_reduction in 0..=300 => 23, 23, 75;
    /// Taken off a root move's depth for each unit of log-odds in its policy gap.
    root_policy_reduction in 0..=300 => 72, 60, 0;
    /// How many root moves are searched besides the best, as a percentage of the square of the depth.
    root_breadth in 1..=10_000 => 123, 120, 100;
    /// With this much depth left, a move that another thread is searching waits until last.
    shared_depth in 0..=20_000 => 250, 250, 250;
    /// Monte Carlo tree search: the weight of the policy against a move's value, in thousandths, as in PUCT.
    exploration in 1..=10_000 => 100, 100, 100;
    /// A move that has not been tried is valued this many thousandths below those that have.
    first_play_reduction in 0..=1000 => 20, 20, 20;
    /// The percentage by which the policy is flattened there.
    policy_temperature in 10..=1000 => 200, 200, 200;
}
