//! A tournament: who plays whom, and what the results say. Nothing here does I/O.
//!
//! Like a game, a tournament is its [`Setup`] and an append-only list of [`Entry`]s. Their serde forms are what the
//! store keeps, so they may only gain fields that have defaults.

mod corrections;
mod knockout;
pub(crate) mod ladder;
mod log;
pub(crate) mod lookalike;
pub(crate) mod matchmaking;
mod openings;
mod plan;
mod ratings;
mod round_robin;
mod rounds;
mod schedule;
mod scores;
mod sprt;
mod standings;
mod state;
mod swiss;
#[cfg(test)]
mod tests;

pub(crate) use corrections::{Amendment, Change, Correction, Selection};
pub(crate) use knockout::Match;
pub(crate) use log::{Action, Concurrency, Entry, Outcome, Progress, Round, Setup, Status, TournamentSummary};
pub(crate) use plan::{Entrant, Format, Plan, check_bot_name};
pub(crate) use ratings::Rating;
pub(crate) use rounds::Rounds;
pub(crate) use schedule::{Command, GamePlan, Refusal};
pub(crate) use scores::Departure;
pub(crate) use sprt::{Sprt, SprtState, Verdict};
pub(crate) use standings::{Row, rate};
pub(crate) use state::{BrokenLog, Tournament};

/// A bot's place in [`Plan::entrants`], which is also its seed: 0 is the highest.
pub(crate) type BotIndex = usize;
