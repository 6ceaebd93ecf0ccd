//! Reading a database of any format for `db check`, without migrating it.

use async_trait::async_trait;
use tokio_postgres::error::SqlState;
use tokio_postgres::{Client, Row};

use super::columns::json;
use super::connector::Connector;
use super::pool::Values;
use super::{PostgresUrl, entries, schema, tournaments};
use crate::game::{GameId, Standing, TournamentId};
use crate::server::store::check::{Contents, IDS_A_READ};
use crate::server::store::{GameKey, StoreError, StoreResult, StoredGame};
use crate::tournament::{Entry, Setup};

pub(in crate::server::store) struct Inspector(Client);

impl Inspector {
    pub async fn open(url: &PostgresUrl) -> anyhow::Result<Self> {
        let client = schema::connect(&Connector::for_reading(url)).await?;
        schema::check_readable(&client).await?;
        Ok(Self(client))
    }

    async fn query(&self, sql: &str, values: Values<'_>) -> StoreResult<Vec<Row>> {
        self.0.query(sql, values).await.map_err(|error| {
            let is_damage = matches!(error.code(), Some(&SqlState::DATA_CORRUPTED | &SqlState::INDEX_CORRUPTED));
            let cause = format!("{:#}", anyhow::Error::from(error));
            if is_damage { StoreError::Unreadable(cause) } else { StoreError::Unavailable(cause) }
        })
    }
}

#[async_trait]
impl Contents for Inspector {
    async fn ids(&self, table: &'static str, after: String) -> StoreResult<Vec<String>> {
        let sql = format!("SELECT id FROM {table} WHERE id > $1 ORDER BY id LIMIT {IDS_A_READ}");
        Ok(self.query(&sql, &[&after]).await?.iter().map(|row| row.get(0)).collect())
    }

    async fn game(&self, id: GameId) -> StoreResult<Option<(StoredGame, Standing)>> {
        let mut found = self.query("SELECT key, setup, standing FROM games WHERE id = $1", &[&id.as_str()]).await?;
        let Some(row) = found.pop() else { return Ok(None) };
        let key = GameKey(row.get(0));
        let sql = "SELECT game, sequence, ply, at_ms, clock_ms, action FROM entries WHERE game = $1 ORDER BY sequence";
        let log = self.query(sql, &[&key.0]).await?.iter().map(entries::entry).collect::<StoreResult<_>>()?;
        Ok(Some((StoredGame { key, setup: json(&row, 1)?, log }, json(&row, 2)?)))
    }

    async fn tournament(&self, id: TournamentId) -> StoreResult<Option<(Setup, Vec<Entry>)>> {
        let Some(row) = self.query(tournaments::LOAD, &[&id.as_str()]).await?.pop() else { return Ok(None) };
        let log = self.query(tournaments::ENTRIES, &[&row.get::<_, i64>(0), &0, &i64::MAX]).await?;
        Ok(Some((json(&row, 1)?, log.iter().map(tournaments::entry).collect::<StoreResult<_>>()?)))
    }

    /// That takes `pg_amcheck`, and rights that we do not ask for.
    async fn structural_fault(&self) -> StoreResult<Option<String>> {
        Ok(None)
    }
}
