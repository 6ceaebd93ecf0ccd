//! Where games are kept. The log is the truth: every write is "append at this sequence, or fail".

mod sqlite;

use std::sync::Arc;

use async_trait::async_trait;

use crate::engine::Player;
use crate::game::{Digest, Entry, GameId, Labels, Setup, Standing, Status};
pub(crate) use sqlite::SqliteStore;

/// Orders games by creation and is never used twice, not even when an id is used again after a deletion.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct GameKey(pub i64);

#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum StoreError {
    #[error("the store is failing: {0}")]
    Unavailable(String),
    #[error("the store holds something that this release cannot read: {0}")]
    Unreadable(String),
}

pub(crate) type StoreResult<T> = Result<T, StoreError>;

/// What is derived from a game's log and kept beside it, so that queries need no replay.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Header {
    pub standing: Standing,
    pub due_ms: Option<u64>,
}

pub(crate) struct NewGame {
    pub id: GameId,
    pub setup: Arc<Setup>,
    pub header: Header,
    pub log: Vec<Entry>,
    pub join_codes: Vec<(Player, Digest)>,
}

pub(crate) struct StoredGame {
    pub key: GameKey,
    pub setup: Setup,
    pub log: Vec<Entry>,
}

pub(crate) struct Summary {
    pub key: GameKey,
    pub id: GameId,
    pub setup: Setup,
    pub standing: Standing,
    pub ply: u32,
    pub updated_ms: u64,
}

pub(crate) struct GameQuery {
    pub status: Option<Status>,
    pub labels: Labels,
    pub before: Option<GameKey>,
    pub limit: u32,
}

/// A write that returns `Ok` is durable, and every later read sees it.
#[async_trait]
pub(crate) trait Store: Send + Sync {
    /// `None` if the id is taken.
    async fn create(&self, game: NewGame) -> StoreResult<Option<GameKey>>;

    /// `false`, and no change, if the entry's sequence is taken or the game is gone. `header` is given if it changed.
    async fn append(&self, key: GameKey, entry: Entry, header: Option<Header>) -> StoreResult<bool>;

    async fn delete(&self, key: GameKey) -> StoreResult<()>;

    async fn load(&self, id: GameId) -> StoreResult<Option<StoredGame>>;

    /// Newest first.
    async fn list(&self, query: GameQuery) -> StoreResult<Vec<Summary>>;

    async fn find_seat(&self, join_code: Digest) -> StoreResult<Option<(GameId, Player)>>;

    /// The games that the server has something to do in by `now_ms`, longest overdue first.
    async fn due(&self, now_ms: u64, limit: u32) -> StoreResult<Vec<GameId>>;

    /// Finishes what is queued and lets go of the database.
    async fn close(&self);
}
