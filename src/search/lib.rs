//! Choosing moves: the evaluation, the search, the solver and training.
//!
//! The `chain-reaction` crate re-exports the part that is promised to users. Hidden items are for the other crates of
//! this workspace, and may change.

mod analysis;
mod claims;
mod clock;
mod eval_cache;
mod level;
mod limits;
mod mcts;
mod melee;
mod move_order;
mod net;
mod review;
mod root;
mod score;
mod searcher;
mod solver;
mod subtrees;
mod table;
#[cfg(test)]
mod tests;
mod threads;
mod threats;
#[doc(hidden)]
pub mod train;
mod tree;
mod tuning;
mod turning_points;

pub use analysis::{Analysis, Line};
pub use limits::Limits;
pub use searcher::Searcher;
#[doc(hidden)]
pub use {
    level::max_nodes,
    net::{Network, NetworkKind, WeightsError},
    review::{Grade, MoveReview, Review, Verdict},
    searcher::{Control, Stop},
    solver::Solver,
    tuning::{OpponentModel, Tuning},
    turning_points::Cost,
};
