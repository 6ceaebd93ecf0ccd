//! Choosing a move. Time and cancellation come in from outside, as a `stop` function.

mod alphabeta;
mod level;

pub(crate) use alphabeta::{Limits, Outcome, search};
pub(crate) use level::Level;
