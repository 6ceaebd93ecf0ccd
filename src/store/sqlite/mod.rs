//! The embedded store.

mod backup;
mod bots;
mod games;
mod open;
mod tail;
mod tournaments;
mod worker;

use std::fs::File;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use async_trait::async_trait;

use super::{Due, Expired, Expiry, GameKey, GameQuery, NewGame, Sharing, Store, StoreResult, StoredGame, Summary};
use crate::engine::Player;
use crate::game::{Digest, Entry, GameId, Standing};
pub(crate) use backup::back_up;
use open::OpenError;
pub(super) use open::for_moving;
use tail::Tail;
use worker::{Grouping, Worker};

pub(crate) struct SqliteStore {
    writer: Worker,
    /// Has a connection of its own where it can, so that reads never wait for the disk to sync.
    reader: Worker,
    has_beaten: AtomicBool,
    /// `None` in memory, where writing a page costs nothing.
    tail: Option<Arc<Tail>>,
    _lock: Option<File>,
}

impl SqliteStore {
    /// Opens the file, or creates it. A file that is not ours to use is left as it is.
    pub fn open(path: &Path) -> Result<Self, OpenError> {
        let (lock, writer) = open::for_writing(path)?;
        Ok(Self {
            reader: Worker::spawn("store-reader", open::for_reading(path)?, Grouping::Read)?,
            writer: Worker::spawn("store-writer", writer, Grouping::Commit)?,
            has_beaten: AtomicBool::new(false),
            tail: Some(Arc::new(Tail::new())),
            _lock: Some(lock),
        })
    }

    /// The same database, as a second server would have it.
    #[cfg(test)]
    pub fn twin(&self) -> Self {
        Self {
            reader: self.reader.clone(),
            writer: self.writer.clone(),
            has_beaten: AtomicBool::new(true),
            tail: self.tail.clone(),
            _lock: None,
        }
    }

    pub fn in_memory() -> Result<Self, OpenError> {
        let writer = Worker::spawn("store", open::in_memory()?, Grouping::Savepoint)?;
        Ok(Self { reader: writer.clone(), writer, has_beaten: AtomicBool::new(false), tail: None, _lock: None })
    }
}

#[async_trait]
impl Store for SqliteStore {
    fn sharing(&self) -> Option<&Sharing> {
        None
    }

    async fn create(&self, game: NewGame) -> StoreResult<Option<GameKey>> {
        self.writer.run(move |db| games::create(db, &game, None)).await
    }

    async fn append(
        &self,
        key: GameKey,
        entry: Entry,
        standing: Option<Standing>,
        due: Option<Due>,
    ) -> StoreResult<bool> {
        let is_one_statement = standing.is_none() && due.is_none();
        if self.tail.is_none()
            && is_one_statement
            && let Some(appended) = self.writer.try_here(|db| games::append(db, None, key, &entry, None, None))
        {
            return appended;
        }
        let tail = self.tail.clone();
        self.writer.run(move |db| games::append(db, tail.as_deref(), key, &entry, standing.as_ref(), due)).await
    }

    async fn delete(&self, key: GameKey) -> StoreResult<()> {
        self.writer.run(move |db| games::delete(db, key)).await
    }

    async fn load(&self, id: GameId) -> StoreResult<Option<StoredGame>> {
        self.reader.run(move |db| games::load(db, &id)).await
    }

    async fn entries(&self, key: GameKey, after: u32) -> StoreResult<Option<Vec<Entry>>> {
        self.reader.run(move |db| games::entries(db, key, after)).await
    }

    async fn expire(&self, expiry: Expiry) -> StoreResult<Expired> {
        self.writer.run(move |db| games::expire(db, expiry)).await
    }

    async fn count_unfinished(&self) -> StoreResult<u64> {
        self.reader.run(games::count_unfinished).await
    }

    async fn list(&self, query: GameQuery) -> StoreResult<Vec<Summary>> {
        self.reader.run(move |db| games::list(db, &query)).await
    }

    async fn find_seat(&self, join_code: Digest) -> StoreResult<Option<(GameKey, GameId, Player)>> {
        self.reader.run(move |db| games::find_seat(db, join_code)).await
    }

    async fn engine_turns(&self, after: Option<GameKey>, limit: u32) -> StoreResult<Vec<(GameKey, GameId)>> {
        self.reader.run(move |db| games::engine_turns(db, after, limit)).await
    }

    async fn next_flags(&self, limit: u32) -> StoreResult<Vec<(GameId, u64)>> {
        self.reader.run(move |db| games::next_flags(db, limit)).await
    }

    async fn beat(&self, now_ms: u64, longest_gap_ms: u64) -> StoreResult<u64> {
        // A file has one server, so the time before its first beat was an outage however short.
        let longest_gap_ms = if self.has_beaten.swap(true, Ordering::Relaxed) { longest_gap_ms } else { 0 };
        self.writer.run(move |db| games::beat(db, now_ms, longest_gap_ms)).await
    }

    async fn close(&self) {
        // The writer goes last, so that it folds the write-ahead log into the file.
        self.reader.close().await;
        self.writer.close().await;
    }
}
