use super::QuotaExceeded;
use crate::engine::IllegalMove;
use crate::engine::text::quote;
use crate::game::{BrokenLog, InvalidField, Refusal, Unsuitable};
use crate::server::store::StoreError;
use crate::tournament;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Messages never repeat an id or a code: a caller may have put a secret in the wrong field.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error("there is no game with this game_id")]
    GameNotFound,
    #[error("no game has a seat with this join_code")]
    JoinCodeNotFound,
    #[error("this request_id was used for a different request: make a new one for each")]
    RequestIdReused,
    #[error("after_sequence {after} is ahead of the last event, which is {last}")]
    SequenceAhead { after: u64, last: u64 },
    #[error("the search queue is full ({limit} may wait): try again shortly")]
    SearchQueueFull { limit: usize },
    #[error("there is no tournament with this tournament_id")]
    TournamentNotFound,
    #[error("no bot is registered as {0}: call RegisterBot first, or give a level for a built-in one")]
    BotNotFound(String),
    #[error("the name {0} is taken: choose another")]
    BotNameTaken(String),
    #[error("token is missing: send the one from RegisterBot")]
    BotTokenMissing,
    #[error("the token is not that of any bot on this server")]
    BotTokenInvalid,
    #[error("an admin has banned the bot {0}")]
    BotBanned(String),
    #[error("only an admin, or the API key that registered this bot, can reset its token")]
    NotTheBotsOwner,
    #[error("the bot {0} {1}")]
    ChallengeRefused(String, ChallengeRefusal),
    #[error("this bot has {limit} streams open, which is the most: it needs only one")]
    TooManyStreams { limit: usize },
    #[error("{0}")]
    QuotaExceeded(QuotaExceeded),
    #[error(
        "your engine seats are more than {limit_ms} ms behind: let some games end, or play at a lower level or without a clock"
    )]
    EngineBusy { limit_ms: usize },
    #[error("the name {name} looks like {taken}, which is taken: choose another")]
    BotNameLooksTaken { name: String, taken: String },
    #[error("the stored game is damaged; the server's log says how")]
    GameDamaged,
    #[error(transparent)]
    Invalid(#[from] InvalidField),
    #[error("a tournament that forbids suggestions, analysis and engine seats is being played: try again after it")]
    AnalysisForbidden,
    #[error(transparent)]
    TournamentRefused(#[from] tournament::Refusal),
    #[error(transparent)]
    BrokenTournament(#[from] tournament::BrokenLog),
    #[error("the server is shutting down: try again")]
    ShuttingDown,
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error(transparent)]
    StoreUnavailable(StoreError),
    #[error(transparent)]
    StoreUnreadable(StoreError),
    #[error("the stored game cannot be replayed: {0}")]
    BrokenLog(#[from] BrokenLog),
    #[error("the server failed while working on this call; its log says why")]
    Crashed,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum ChallengeRefusal {
    #[error("is not connected")]
    Away,
    #[error("does not take challenges")]
    NotAsked,
    #[error("has as many challenges as it plays at once: try again later")]
    Busy,
    #[error(transparent)]
    Unsuitable(Unsuitable),
}

impl Error {
    /// Whether stored data is bad, so that trying again will not help.
    pub(super) fn is_damage(&self) -> bool {
        matches!(self, Self::StoreUnreadable(_) | Self::BrokenLog(_) | Self::BrokenTournament(_) | Self::GameDamaged)
    }

    pub(super) fn bot_not_found(name: &str) -> Self {
        Self::BotNotFound(quote(name))
    }

    pub(super) fn bot_name_taken(name: &str) -> Self {
        Self::BotNameTaken(quote(name))
    }
}

impl From<StoreError> for Error {
    fn from(error: StoreError) -> Self {
        match error {
            StoreError::Unavailable(_) => Self::StoreUnavailable(error),
            StoreError::Unreadable(_) => Self::StoreUnreadable(error),
        }
    }
}

impl From<IllegalMove> for Error {
    fn from(error: IllegalMove) -> Self {
        Self::Refused(error.into())
    }
}

impl From<tokio::task::JoinError> for Error {
    fn from(error: tokio::task::JoinError) -> Self {
        if error.is_panic() { Self::Crashed } else { Self::ShuttingDown }
    }
}
