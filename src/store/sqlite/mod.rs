//! The embedded store.

mod games;
mod open;
mod worker;

use std::fs::File;
use std::path::Path;

use async_trait::async_trait;
use rusqlite::TransactionBehavior;

use super::{GameKey, GameQuery, Header, NewGame, Store, StoreResult, StoredGame, Summary};
use crate::engine::Player;
use crate::game::{Digest, Entry, GameId};
use open::OpenError;
use worker::Worker;

pub(crate) struct SqliteStore {
    writer: Worker,
    /// Has a connection of its own where it can, so that reads never wait for the disk to sync.
    reader: Worker,
    _lock: Option<File>,
}

impl SqliteStore {
    /// Opens the file, or creates it. A file that is not ours to use is left as it is.
    pub fn open(path: &Path) -> Result<Self, OpenError> {
        let (lock, writer) = open::for_writing(path)?;
        Ok(Self {
            reader: Worker::spawn("store-reader", open::for_reading(path)?, TransactionBehavior::Deferred)?,
            writer: Worker::spawn("store-writer", writer, TransactionBehavior::Immediate)?,
            _lock: Some(lock),
        })
    }

    pub fn in_memory() -> Result<Self, OpenError> {
        let writer = Worker::spawn("store", open::in_memory()?, TransactionBehavior::Deferred)?;
        Ok(Self { reader: writer.clone(), writer, _lock: None })
    }
}

#[async_trait]
impl Store for SqliteStore {
    async fn create(&self, game: NewGame) -> StoreResult<Option<GameKey>> {
        self.writer.run(move |db| games::create(db, &game)).await
    }

    async fn append(&self, key: GameKey, entry: Entry, header: Option<Header>) -> StoreResult<bool> {
        self.writer.run(move |db| games::append(db, key, &entry, header.as_ref())).await
    }

    async fn delete(&self, key: GameKey) -> StoreResult<()> {
        self.writer.run(move |db| games::delete(db, key)).await
    }

    async fn load(&self, id: GameId) -> StoreResult<Option<StoredGame>> {
        self.reader.run(move |db| games::load(db, &id)).await
    }

    async fn list(&self, query: GameQuery) -> StoreResult<Vec<Summary>> {
        self.reader.run(move |db| games::list(db, &query)).await
    }

    async fn find_seat(&self, join_code: Digest) -> StoreResult<Option<(GameId, Player)>> {
        self.reader.run(move |db| games::find_seat(db, join_code)).await
    }

    async fn due(&self, now_ms: u64, limit: u32) -> StoreResult<Vec<GameId>> {
        self.reader.run(move |db| games::due(db, now_ms, limit)).await
    }

    async fn close(&self) {
        // The writer goes last, so that it folds the write-ahead log into the file.
        self.reader.close().await;
        self.writer.close().await;
    }
}
