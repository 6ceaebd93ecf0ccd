//! Where games are kept.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::server::store::{PostgresStore, PostgresUrl, SqliteStore, Store};

/// What `--db` names.
pub(crate) enum Location {
    Memory,
    File(PathBuf),
    Postgres(Box<PostgresUrl>),
}

impl Location {
    /// An error never repeats `db`, which may hold a password.
    pub fn parse(db: Option<&Path>) -> Result<Self> {
        let Some(db) = db else {
            let folder = dirs::data_local_dir().context("you have no data folder: give --db")?;
            return Ok(Self::File(folder.join("chain-reaction/games.db")));
        };
        let text = db.to_string_lossy();
        if text == "memory" {
            return Ok(Self::Memory);
        } else if text.contains("://") || text.starts_with("postgres:") || text.starts_with("postgresql:") {
            return Ok(Self::Postgres(Box::new(
                text.parse().context("cannot use the URL in --db or CHAIN_REACTION_DB")?,
            )));
        }
        ensure!(!text.contains("password="), "--db takes PostgreSQL as a URL: postgres://USER:PASSWORD@HOST/DATABASE");
        Ok(Self::File(std::path::absolute(db)?))
    }

    /// Also says where it is, in words that are safe to print.
    pub async fn open(self, postgres_connections: u16) -> Result<(Box<dyn Store>, String)> {
        let Self::Postgres(url) = self else { return self.open_unshared() };
        let store = PostgresStore::open(&url, postgres_connections).await;
        Ok((Box::new(store.with_context(|| format!("cannot use {url}"))?), url.to_string()))
    }

    /// For a server that has its store to itself.
    pub fn open_unshared(self) -> Result<(Box<dyn Store>, String)> {
        match self {
            Self::Memory => {
                Ok((Box::new(SqliteStore::in_memory()?), "memory: they are lost when the server stops".into()))
            }
            Self::File(path) => {
                let store = SqliteStore::open(&path).with_context(|| format!("cannot use {}", path.display()))?;
                Ok((Box::new(store), path.display().to_string()))
            }
            Self::Postgres(_) => anyhow::bail!("only `serve` runs on PostgreSQL: start it, and give --server"),
        }
    }
}
