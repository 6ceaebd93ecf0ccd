//! Reading a database of any format for `db check`, even while a server writes to it.

use std::path::Path;

use async_trait::async_trait;
use rusqlite::Connection;

use super::worker::{Grouping, Worker};
use super::{games, open, tournaments};
use crate::game::{GameId, Standing, TournamentId};
use crate::server::store::check::{Contents, IDS_A_READ};
use crate::server::store::{StoreError, StoreResult, StoredGame};
use crate::tournament::{Entry, Setup};

pub(in crate::server::store) struct Inspector(Worker);

impl Inspector {
    pub fn open(path: &Path) -> anyhow::Result<Self> {
        let db = open::for_reading(path)?;
        if !db.table_exists(None, "tail")? {
            db.execute_batch("PRAGMA temp_store = memory; CREATE TEMP VIEW log AS SELECT * FROM entries")?;
        }
        Ok(Self(Worker::spawn("check", db, Grouping::Read)?))
    }
}

#[async_trait]
impl Contents for Inspector {
    async fn ids(&self, table: &'static str, after: String) -> StoreResult<Vec<String>> {
        // This reads the index alone, so it also finds those whose rows are lost.
        let sql = format!("SELECT id FROM {table} WHERE id > ? ORDER BY id LIMIT ?");
        self.0
            .run(move |db| db.prepare_cached(&sql)?.query_map((&after, IDS_A_READ), |row| row.get(0))?.collect())
            .await
    }

    async fn game(&self, id: GameId) -> StoreResult<Option<(StoredGame, Standing)>> {
        self.0.run(move |db| Ok(games::load(db, &id)?.zip(games::standing(db, &id)?))).await
    }

    async fn tournament(&self, id: TournamentId) -> StoreResult<Option<(Setup, Vec<Entry>)>> {
        let read = move |db: &Connection| {
            let Some((key, setup)) = tournaments::load(db, &id)? else { return Ok(None) };
            Ok(Some((setup, tournaments::entries(db, key, 0, u32::MAX)?)))
        };
        self.0.run(read).await
    }

    async fn structural_fault(&self) -> StoreResult<Option<String>> {
        match self.0.run(|db| db.query_row("PRAGMA quick_check(1)", [], |row| row.get::<_, String>(0))).await {
            Err(StoreError::Unreadable(fault)) => Ok(Some(fault)),
            verdict => Ok(Some(verdict?).filter(|verdict| verdict != "ok")),
        }
    }
}
