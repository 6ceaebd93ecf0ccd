//! A hosted game: seats, tokens, its log and the events that follow from it. Time and randomness come in as arguments.
//!
//! A game is its [`Setup`] and an append-only list of [`Entry`]s. Their serde forms are what the store keeps, so they
//! may only gain fields that have defaults.

mod caller;
mod challenge;
mod clock;
pub(crate) mod clock_text;
mod command;
mod event;
mod listing;
mod log;
mod rematch;
mod secret;
mod setup;
mod state;

pub(crate) use caller::{Authority, Caller};
pub(crate) use challenge::{ChallengeTerms, Unsuitable};
pub(crate) use clock::{Clocks, TimeControl};
pub(crate) use command::{Decision, Move, Refusal, Target};
pub(crate) use event::{Event, EventKind};
pub(crate) use listing::{GameFilter, GameSummary};
pub(crate) use log::{Action, BrokenLog, Entry, Game, StoredAction};
pub(crate) use secret::{Credentials, Digest, GameId, JoinCode, Secret, TournamentId, is_bot_token};
pub(crate) use setup::{
    Controller, InvalidField, Labels, Plan, SeatPlan, Setup, check_labels, check_name, check_reason,
};
pub(crate) use setup::{MAX_LABEL_VALUE_CHARS, MAX_LABELS, MAX_NAME_CHARS, TOURNAMENT_LABEL};
pub(crate) use state::{GameState, OutReason, Seat, Standing, Status};
