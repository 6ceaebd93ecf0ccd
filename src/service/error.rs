use crate::engine::IllegalMove;
use crate::game::{BrokenLog, Refusal};
use crate::store::StoreError;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Messages never repeat an id or a code: a caller may have put a secret in the wrong field.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error("there is no game with this game_id")]
    GameNotFound,
    #[error("no game has a seat with this join_code")]
    JoinCodeNotFound,
    #[error("this request_id was used for a different request: make a new one for each game")]
    RequestIdReused,
    #[error("after_sequence {after} is ahead of the game, whose last event is {last}")]
    SequenceAhead { after: u32, last: u32 },
    #[error("the search queue is full ({limit} may wait): try again shortly")]
    SearchQueueFull { limit: usize },
    #[error("the server is shutting down: try again")]
    ShuttingDown,
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error("the stored game cannot be replayed: {0}")]
    BrokenLog(#[from] BrokenLog),
    #[error("the server failed while working on this call; its log says why")]
    Crashed,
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
