//! Games as lists show them.

use super::{GameId, Labels, Setup, Standing, Status};

/// Which games a list has. It never has unlisted ones.
#[derive(Clone, Default)]
pub(crate) struct GameFilter {
    pub status: Option<Status>,
    /// A game must have all of these.
    pub labels: Labels,
    /// One of its seats must be stored under either name: the one that was asked for, or the one that a bot of that name
    /// was registered under.
    pub player: Option<[String; 2]>,
}

pub(crate) struct GameSummary {
    pub id: GameId,
    pub setup: Setup,
    pub standing: Standing,
    pub ply: u32,
    pub updated_ms: u64,
    /// Why, if a correction has struck its result.
    pub struck: Option<String>,
}
