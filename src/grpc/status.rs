//! Errors as gRPC statuses. Every one has an `ErrorInfo` whose reason is promised for good.

use std::collections::HashMap;

use tonic::{Code, Status};
use tonic_types::{ErrorDetails, StatusExt};

use crate::engine::{IllegalMove, PositionError};
use crate::game::{InvalidField, Refusal};
use crate::metrics::METRICS;
use crate::service::Error;
use crate::store::StoreError;
use crate::tournament::Refusal as OrganiserRefusal;

const DOMAIN: &str = "chainreaction";

#[derive(Clone, Copy)]
pub(super) struct Reason(Code, &'static str);

macro_rules! reasons {
    ($($code:ident: $($name:ident),+;)+) => {
        impl Reason {
            $($(pub const $name: Self = Self(Code::$code, stringify!($name));)+)+
            #[cfg(test)]
            const ALL: &[Self] = &[$($(Self::$name,)+)+];
        }
    };
}

reasons! {
    InvalidArgument: INVALID_BOARD, INVALID_PLAYERS, INVALID_POSITION, INVALID_NOTATION, INVALID_RECORD, INVALID_CELL,
        INVALID_FIELD, BATCH_TOO_LARGE, MALFORMED_REQUEST;
    NotFound: GAME_NOT_FOUND, JOIN_CODE_NOT_FOUND, TOURNAMENT_NOT_FOUND, BOT_NOT_FOUND;
    Unauthenticated: TOKEN_MISSING, API_KEY_MISSING, API_KEY_INVALID;
    PermissionDenied: TOKEN_INVALID, SEAT_TOKEN_REQUIRED, HOST_TOKEN_REQUIRED, ANALYSIS_FORBIDDEN, ROLE_REQUIRED,
        ORIGIN_NOT_ALLOWED;
    FailedPrecondition: NOT_YOUR_TURN, OPPONENTS_CELL, GAME_OVER, GAME_NOT_STARTED, ALREADY_OUT, SEAT_TAKEN,
        TOURNAMENT_NOT_STARTED, TOURNAMENT_OVER;
    Aborted: PLY_AHEAD, PLY_PASSED, PLAYER_MISMATCH;
    AlreadyExists: REQUEST_ID_REUSED, BOT_NAME_TAKEN;
    OutOfRange: SEQUENCE_AHEAD;
    ResourceExhausted: RATE_LIMITED, TOO_MANY_CALLS,
        SEARCH_QUEUE_FULL, MESSAGE_TOO_LARGE, TOO_MANY_STREAMS, TOO_MANY_TOURNAMENTS, TOO_MANY_GAMES, TOO_MANY_BOTS;
    Unavailable: STORE_UNAVAILABLE, SHUTTING_DOWN;
    Unimplemented: NOT_SUPPORTED;
    Internal: INTERNAL_ERROR;
}

impl Reason {
    pub fn status(self, message: impl ToString) -> Status {
        self.status_with(message, [])
    }

    pub fn status_with(self, message: impl ToString, metadata: impl IntoIterator<Item = (String, String)>) -> Status {
        let details = ErrorDetails::with_error_info(self.1, DOMAIN, HashMap::from_iter(metadata));
        Status::with_error_details(self.0, message.to_string(), details)
    }

    /// Names the flag that sets the limit, and counts the refusal.
    pub fn past_limit(
        self,
        flag: &'static str,
        limit: usize,
        message: String,
        more: Option<(String, String)>,
    ) -> Status {
        METRICS.refused(flag);
        let metadata = [("flag".into(), flag.into()), ("limit".into(), limit.to_string())];
        self.status_with(format!("{message} (the server's --{flag})"), metadata.into_iter().chain(more))
    }
}

impl From<InvalidField> for Status {
    fn from(error: InvalidField) -> Self {
        Reason::INVALID_FIELD.status_with(&error, [("field".into(), error.field.clone())])
    }
}

pub(super) fn invalid_field(field: impl Into<String>, problem: impl ToString) -> Status {
    InvalidField::new(field, problem).into()
}

pub(super) fn invalid_position(error: PositionError) -> Status {
    match error {
        PositionError::PlayerCount { .. } | PositionError::MorePlayersThanCells { .. } => Reason::INVALID_PLAYERS,
        _ => Reason::INVALID_POSITION,
    }
    .status(error)
}

/// The same error, about one item of a batch.
pub(super) fn name_item(status: &Status, index: usize) -> Status {
    let reason = status.get_details_error_info().map(|info| info.reason).unwrap_or_default();
    let details = ErrorDetails::with_error_info(reason, DOMAIN, [("index".into(), index.to_string())]);
    Status::with_error_details(status.code(), format!("item {index}: {}", status.message()), details)
}

impl From<Error> for Status {
    fn from(error: Error) -> Self {
        let reason = match &error {
            Error::GameNotFound => Reason::GAME_NOT_FOUND,
            Error::JoinCodeNotFound => Reason::JOIN_CODE_NOT_FOUND,
            Error::RequestIdReused => Reason::REQUEST_ID_REUSED,
            Error::SequenceAhead { .. } => Reason::SEQUENCE_AHEAD,
            Error::SearchQueueFull { limit } => {
                return Reason::SEARCH_QUEUE_FULL.past_limit("search-queue", *limit, error.to_string(), None);
            }
            Error::TournamentNotFound => Reason::TOURNAMENT_NOT_FOUND,
            Error::BotNotFound(_) => Reason::BOT_NOT_FOUND,
            Error::BotNameTaken(_) => Reason::BOT_NAME_TAKEN,
            Error::BotTokenMissing | Error::TournamentRefused(OrganiserRefusal::TokenMissing) => Reason::TOKEN_MISSING,
            Error::BotTokenInvalid | Error::TournamentRefused(OrganiserRefusal::TokenInvalid) => Reason::TOKEN_INVALID,
            Error::TournamentRefused(OrganiserRefusal::NotStarted) => Reason::TOURNAMENT_NOT_STARTED,
            Error::TournamentRefused(OrganiserRefusal::Over) => Reason::TOURNAMENT_OVER,
            Error::TooManyStreams { limit } => {
                return Reason::TOO_MANY_STREAMS.past_limit("max-streams-per-bot", *limit, error.to_string(), None);
            }
            Error::TooManyBots { limit } => {
                return Reason::TOO_MANY_BOTS.past_limit("max-bots", *limit as usize, error.to_string(), None);
            }
            Error::TooManyTournaments { .. } => Reason::TOO_MANY_TOURNAMENTS,
            Error::TooManyGames { limit } => {
                return Reason::TOO_MANY_GAMES.past_limit("max-live-games", *limit as usize, error.to_string(), None);
            }
            Error::AnalysisForbidden => Reason::ANALYSIS_FORBIDDEN,
            Error::ShuttingDown => Reason::SHUTTING_DOWN,
            Error::Refused(refusal) => refusal_reason(refusal),
            Error::Store(StoreError::Unavailable(_)) => Reason::STORE_UNAVAILABLE,
            Error::Store(StoreError::Unreadable(_))
            | Error::BrokenLog(_)
            | Error::BrokenTournament(_)
            | Error::Crashed => {
                tracing::error!(%error);
                Reason::INTERNAL_ERROR
            }
        };
        reason.status(error)
    }
}

fn refusal_reason(refusal: &Refusal) -> Reason {
    match refusal {
        Refusal::TokenMissing => Reason::TOKEN_MISSING,
        Refusal::TokenInvalid => Reason::TOKEN_INVALID,
        Refusal::SeatTokenRequired => Reason::SEAT_TOKEN_REQUIRED,
        Refusal::HostTokenRequired => Reason::HOST_TOKEN_REQUIRED,
        Refusal::PlyAhead { .. } => Reason::PLY_AHEAD,
        Refusal::PlyPassed { .. } => Reason::PLY_PASSED,
        Refusal::PlayerMismatch { .. } => Reason::PLAYER_MISMATCH,
        Refusal::NotStarted { .. } => Reason::GAME_NOT_STARTED,
        Refusal::NotYourTurn { .. } => Reason::NOT_YOUR_TURN,
        Refusal::SeatTaken { .. } => Reason::SEAT_TAKEN,
        Refusal::Illegal(IllegalMove::GameOver { .. }) => Reason::GAME_OVER,
        Refusal::Illegal(IllegalMove::OffBoard { .. } | IllegalMove::Hole { .. }) => Reason::INVALID_CELL,
        Refusal::Illegal(IllegalMove::OwnedByOpponent { .. }) => Reason::OPPONENTS_CELL,
        Refusal::Illegal(IllegalMove::NotPlaying { .. }) => Reason::ALREADY_OUT,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_manual_lists_every_reason() {
        let manual = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/api.md")).unwrap();
        for Reason(_, name) in Reason::ALL {
            assert!(manual.contains(&format!("`{name}`")), "{name} is missing from docs/api.md");
        }
    }
}
