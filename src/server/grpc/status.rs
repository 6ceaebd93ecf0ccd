//! The service's errors as gRPC statuses.

use tonic::Status;

pub(super) use crate::api::{Reason, invalid_field, name_item};
use crate::engine::{IllegalMove, PositionError};
use crate::game::Refusal;
use crate::server::logging::throttled;
use crate::server::metrics::METRICS;
use crate::server::service::{ChallengeRefusal, Error, Quota};
use crate::tournament::Refusal as OrganiserRefusal;

impl Reason {
    /// Names the flag that sets the limit, and counts the refusal.
    pub(super) fn past_limit(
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

pub(super) fn invalid_position(error: PositionError) -> Status {
    match error {
        PositionError::PlayerCount { .. } | PositionError::MorePlayersThanCells { .. } => Reason::INVALID_PLAYERS,
        _ => Reason::INVALID_POSITION,
    }
    .status(error)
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
            Error::BotNameTaken(_) | Error::BotNameLooksTaken { .. } => Reason::BOT_NAME_TAKEN,
            Error::BotTokenMissing | Error::TournamentRefused(OrganiserRefusal::TokenMissing) => Reason::TOKEN_MISSING,
            Error::BotTokenInvalid | Error::TournamentRefused(OrganiserRefusal::TokenInvalid) => Reason::TOKEN_INVALID,
            Error::TournamentRefused(OrganiserRefusal::NotStarted) => Reason::TOURNAMENT_NOT_STARTED,
            Error::TournamentRefused(OrganiserRefusal::Over) => Reason::TOURNAMENT_OVER,
            Error::TournamentRefused(OrganiserRefusal::RoundClosed(_) | OrganiserRefusal::Withdrawn(_)) => {
                Reason::CANNOT_REPLAY
            }
            Error::TournamentRefused(OrganiserRefusal::TooManyCorrections(_)) => Reason::TOO_MANY_CORRECTIONS,
            Error::BotBanned(_) => Reason::BOT_BANNED,
            Error::NotTheBotsOwner => {
                return Reason::ROLE_REQUIRED.status_with(error, [("role".into(), "admin".into())]);
            }
            Error::ChallengeRefused(_, ChallengeRefusal::Away) => Reason::BOT_AWAY,
            Error::ChallengeRefused(_, ChallengeRefusal::Busy) => Reason::BOT_BUSY,
            Error::ChallengeRefused(_, ChallengeRefusal::NotAsked) => Reason::BOT_TAKES_NO_CHALLENGES,
            Error::ChallengeRefused(_, ChallengeRefusal::Unsuitable(_)) => Reason::CHALLENGE_DECLINED,
            Error::TooManyStreams { limit } => {
                return Reason::TOO_MANY_STREAMS.past_limit("max-streams-per-bot", *limit, error.to_string(), None);
            }
            Error::QuotaExceeded(exceeded) => {
                let (reason, flag) = match exceeded.quota {
                    Quota::LiveGames => (Reason::TOO_MANY_GAMES, "max-live-games"),
                    Quota::Bots => (Reason::TOO_MANY_BOTS, "max-bots"),
                    Quota::Tournaments => (Reason::TOO_MANY_TOURNAMENTS, "max-tournaments"),
                };
                return reason.past_limit(flag, exceeded.limit as usize, error.to_string(), None);
            }
            Error::EngineBusy { limit_ms } => {
                return Reason::ENGINE_BUSY.past_limit("max-engine-wait-ms", *limit_ms, error.to_string(), None);
            }
            Error::Invalid(invalid) | Error::TournamentRefused(OrganiserRefusal::Invalid(invalid)) => {
                return invalid.clone().into();
            }
            Error::AnalysisForbidden => Reason::ANALYSIS_FORBIDDEN,
            Error::ShuttingDown => Reason::SHUTTING_DOWN,
            Error::Refused(refusal) => refusal_reason(refusal),
            Error::StoreUnavailable(_) => Reason::STORE_UNAVAILABLE,
            Error::StoreUnreadable(_)
            | Error::BrokenLog(_)
            | Error::BrokenTournament(_)
            | Error::GameDamaged
            | Error::Crashed => {
                throttled!(tracing::error!(%error));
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
        Refusal::Changed { .. } => Reason::GAME_CHANGED,
        Refusal::Started => Reason::GAME_STARTED,
        Refusal::NotAGuest | Refusal::LeftTooOften => Reason::CANNOT_LEAVE,
        Refusal::NoRematch(_) => Reason::CANNOT_REMATCH,
        Refusal::Aborted | Refusal::Illegal(IllegalMove::GameOver { .. }) => Reason::GAME_OVER,
        Refusal::Illegal(IllegalMove::OwnedByOpponent { .. }) => Reason::OPPONENTS_CELL,
        Refusal::Illegal(IllegalMove::NotPlaying { .. }) => Reason::ALREADY_OUT,
        Refusal::IndexOffBoard { .. } | Refusal::Illegal(_) => Reason::INVALID_CELL,
    }
}
