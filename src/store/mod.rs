//! Where games are kept. The log is the truth: every write is "append at this sequence, or fail".

mod sqlite;
mod tournaments;

use std::sync::Arc;

use async_trait::async_trait;

use crate::engine::Player;
use crate::game::{Digest, Entry, GameId, Labels, Setup, Standing, Status};
pub(crate) use sqlite::SqliteStore;
pub(crate) use tournaments::{Sighting, StoredBot, TournamentKey, TournamentStore, TournamentSummary, TournamentWrite};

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
pub(crate) struct Header {
    pub standing: Standing,
    pub due: Due,
}

/// What the server has to do in a game without being asked.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Due {
    pub engine_turn: bool,
    /// By the play clock.
    pub flag_ms: Option<u64>,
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
pub(crate) trait Store: TournamentStore {
    /// `None` if the id is taken.
    async fn create(&self, game: NewGame) -> StoreResult<Option<GameKey>>;

    /// `false`, and no change, if the entry's sequence is taken or the game is gone. The parts of the header are
    /// given if they changed.
    async fn append(
        &self,
        key: GameKey,
        entry: Entry,
        standing: Option<Standing>,
        due: Option<Due>,
    ) -> StoreResult<bool>;

    async fn delete(&self, key: GameKey) -> StoreResult<()>;

    async fn load(&self, id: GameId) -> StoreResult<Option<StoredGame>>;

    /// Newest first.
    async fn list(&self, query: GameQuery) -> StoreResult<Vec<Summary>>;

    async fn find_seat(&self, join_code: Digest) -> StoreResult<Option<(GameKey, GameId, Player)>>;

    /// The games in which it is the server's turn, in order of their keys.
    async fn engine_turns(&self, after: Option<GameKey>, limit: u32) -> StoreResult<Vec<(GameKey, GameId)>>;

    /// The games whose clocks run, each with when its flag falls, soonest first.
    async fn next_flags(&self, limit: u32) -> StoreResult<Vec<(GameId, u64)>>;

    /// Records that a server is alive, and returns the play clock. That gains the time since the beat before, unless
    /// it is more than `longest_gap_ms` or no server can have been running in between.
    async fn beat(&self, now_ms: u64, longest_gap_ms: u64) -> StoreResult<u64>;

    /// Finishes what is queued and lets go of the database.
    async fn close(&self);
}
