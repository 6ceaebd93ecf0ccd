//! The embedded store.

mod backfill;
mod backup;
mod bots;
mod check;
mod games;
mod listing;
mod open;
mod ratings;
mod results;
mod rows;
mod tail;
mod tournaments;
mod worker;

use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use async_trait::async_trait;
use futures_util::future::join_all;

use super::{
    Due, Expired, Expiry, GameIndex, GameKey, Listed, LiveGameCounts, NewGame, OutageRule, ResultKey, Sharing, Store,
    StoreError, StoreResult, StoredGame, Tick,
};
use crate::engine::Player;
use crate::game::{Digest, Entry, GameFilter, GameId, Standing};
use crate::server::logging::throttled;
use crate::server::paging::Cursor;
pub(crate) use backup::back_up;
pub(super) use backup::copy_if_read_only;
pub(super) use check::Inspector;
use open::OpenError;
pub(super) use open::for_moving;
use tail::Tail;
use worker::{Grouping, Worker};

pub(crate) struct SqliteStore {
    writer: Worker,
    /// Has a connection of its own where it can, so that reads never wait for the disk to sync.
    reader: Worker,
    /// For lists and counts, so that no game waits behind one.
    lister: Worker,
    /// For deadlines alone.
    timer: Worker,
    /// `None` in memory, where writing a page costs nothing.
    tail: Option<Arc<Tail>>,
    lock: Option<File>,
}

impl SqliteStore {
    /// Opens the file, or creates it. A file that is not ours to use is left as it is.
    pub fn open(path: &Path) -> Result<Self, OpenError> {
        let (lock, writer) = open::for_writing(path)?;
        Ok(Self {
            reader: Worker::spawn("store-reader", open::for_reading(path)?, Grouping::Read)?,
            lister: Worker::spawn("store-lister", open::for_reading(path)?, Grouping::Read)?,
            timer: Worker::spawn("store-timer", open::for_reading(path)?, Grouping::Read)?,
            writer: Worker::spawn("store-writer", writer, Grouping::Commit)?,
            tail: Some(Arc::new(Tail::new())),
            lock: Some(lock),
        })
    }

    /// The same database, as a second server would have it.
    #[cfg(test)]
    pub fn twin(&self) -> Self {
        Self {
            reader: self.reader.clone(),
            lister: self.lister.clone(),
            timer: self.timer.clone(),
            writer: self.writer.clone(),
            tail: self.tail.clone(),
            lock: None,
        }
    }

    pub fn in_memory() -> Result<Self, OpenError> {
        let writer = Worker::spawn("store", open::in_memory()?, Grouping::Savepoint)?;
        let [reader, lister, timer] = [(); 3].map(|()| writer.clone());
        Ok(Self { reader, lister, timer, writer, tail: None, lock: None })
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
        let appended =
            self.writer.run(move |db| games::append(db, tail.as_deref(), key, &entry, standing.as_ref(), due)).await?;
        self.tail.iter().for_each(|tail| tail.flush_if_full(&self.writer));
        Ok(appended)
    }

    async fn delete(&self, key: GameKey, last_sequence: Option<u32>) -> StoreResult<bool> {
        self.writer.run(move |db| games::delete(db, key, last_sequence)).await
    }

    async fn takes_new_games(&self) -> StoreResult<bool> {
        match self.writer.run(games::try_a_new_game).await {
            Err(StoreError::Unreadable(_)) => Ok(false),
            tried => tried.map(|()| true),
        }
    }

    async fn load(&self, id: GameId) -> StoreResult<Option<StoredGame>> {
        self.reader.run(move |db| games::load(db, &id)).await
    }

    async fn entries(&self, key: GameKey, after: u32) -> StoreResult<Option<Vec<Entry>>> {
        self.reader.run(move |db| games::entries(db, key, after)).await
    }

    async fn expire(&self, expiry: Expiry) -> StoreResult<Expired> {
        let (old, next) = self.lister.run(move |db| games::old_enough(db, expiry)).await?;
        let delete = |&key| self.writer.run(move |db| games::delete_if_idle(db, key, expiry.idle_since_ms));
        let mut games = Vec::new();
        for (key, deleted) in old.iter().zip(join_all(old.iter().map(delete)).await) {
            match deleted {
                Err(StoreError::Unreadable(error)) => {
                    throttled!(tracing::error!(key, error, "cannot delete a damaged game"))
                }
                deleted => games.extend(deleted?),
            }
        }
        Ok(Expired { games, next })
    }

    async fn count_live_games(&self) -> StoreResult<LiveGameCounts> {
        self.lister.run(games::count_live).await
    }

    async fn game_keys(&self, index: GameIndex, before: Cursor, limit: u32) -> StoreResult<Vec<Cursor>> {
        self.lister.run(move |db| listing::game_keys(db, &index, before, limit)).await
    }

    async fn summaries(&self, keys: Vec<Cursor>, filter: GameFilter, limit: u32) -> StoreResult<Vec<Listed>> {
        self.lister.run(move |db| listing::summaries(db, &keys, &filter, limit)).await
    }

    async fn last_result(&self) -> StoreResult<Cursor> {
        self.lister.run(results::last).await
    }

    async fn results_after(&self, after: Cursor, limit: u32) -> StoreResult<Vec<ResultKey>> {
        self.lister.run(move |db| results::after(db, after, limit)).await
    }

    async fn ends_before(&self, index: GameIndex, before: Cursor, limit: u32) -> StoreResult<Vec<ResultKey>> {
        self.lister.run(move |db| results::ends_before(db, &index, before, limit)).await
    }

    async fn struck_reason(&self, id: GameId) -> StoreResult<Option<String>> {
        self.reader.run(move |db| results::struck_reason(db, &id)).await
    }

    async fn find_seat(&self, join_code: Digest) -> StoreResult<Option<(GameKey, GameId, Player)>> {
        self.reader.run(move |db| games::find_seat(db, join_code)).await
    }

    async fn engine_turns(&self, after: Option<GameKey>, limit: u32) -> StoreResult<Vec<(GameKey, GameId)>> {
        self.lister.run(move |db| games::engine_turns(db, after, limit)).await
    }

    async fn next_deadlines(&self, limit: u32) -> StoreResult<Vec<(GameId, u64)>> {
        self.timer.run(move |db| games::next_deadlines(db, limit)).await
    }

    async fn tick(&self, now_ms: u64, rule: OutageRule) -> StoreResult<Tick> {
        self.writer.run(move |db| games::tick(db, now_ms, rule)).await
    }

    async fn close(&self) {
        // The writer goes last, so that it folds the write-ahead log into the file.
        for worker in [&self.reader, &self.lister, &self.timer, &self.writer] {
            worker.close().await;
        }
        // Connections may keep the store alive a while, and another server may follow at once.
        if let Some(lock) = &self.lock {
            let _ = lock.unlock();
        }
    }
}
