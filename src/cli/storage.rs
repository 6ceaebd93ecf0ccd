//! The flags that say where games are kept, how many, and for how long.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::service::GameLimits;
use crate::store::{PostgresStore, PostgresUrl, SqliteStore, Store};

#[derive(clap::Args)]
#[group(id = "storage")]
pub(super) struct Arguments {
    /// A SQLite file, a postgres:// URL, or "memory" to keep nothing [default: chain-reaction/games.db in your data
    /// folder]
    #[arg(long, env = "CHAIN_REACTION_DB", hide_env_values = true, value_name = "PATH|URL|memory")]
    db: Option<PathBuf>,
    /// The most connections to PostgreSQL
    #[arg(long, env = "CHAIN_REACTION_DB_CONNECTIONS", value_name = "N", default_value_t = 12)]
    #[arg(value_parser = clap::value_parser!(u16).range(i64::from(PostgresStore::OWN_CONNECTIONS) + 1..=1024))]
    db_connections: u16,
    /// How many games may be unfinished at once
    #[arg(long, env = "CHAIN_REACTION_MAX_LIVE_GAMES", value_name = "N")]
    #[arg(default_value_t = GameLimits::default().max_live, value_parser = clap::value_parser!(u32).range(1..))]
    max_live_games: u32,
    /// Delete a finished game this long after its end, such as 90d [default: never]
    #[arg(long, env = "CHAIN_REACTION_KEEP_FINISHED", value_name = "TIME", value_parser = period)]
    keep_finished: Option<Duration>,
    /// Delete an unfinished game once nothing has happened in it for this long, such as 7d [default: never]
    #[arg(long, env = "CHAIN_REACTION_KEEP_ABANDONED", value_name = "TIME", value_parser = period)]
    keep_abandoned: Option<Duration>,
}

/// Somebody may well write 0 and mean "never", or 6m and mean months, so those are refused.
fn period(text: &str) -> Result<Duration, &'static str> {
    if text.split(|letter: char| !letter.is_alphabetic()).any(|unit| unit.eq_ignore_ascii_case("m")) {
        return Err("m could be minutes or months: write 30min or 90d");
    }
    let period = humantime::parse_duration(text).ok().filter(|period| *period >= Duration::from_secs(1));
    period.ok_or("give a second or more, such as 12h or 90d, or leave the flag out to keep games for ever")
}

impl Arguments {
    pub fn game_limits(&self) -> GameLimits {
        let Self { max_live_games: max_live, keep_finished, keep_abandoned, .. } = *self;
        GameLimits { max_live, keep_finished, keep_abandoned }
    }

    /// Also says where it is, in words that are safe to print.
    pub async fn open(&self) -> Result<(Box<dyn Store>, String)> {
        match Location::parse(self.db.as_deref())? {
            Location::Postgres(url) => {
                let store = PostgresStore::open(&url, self.db_connections).await;
                Ok((Box::new(store.with_context(|| format!("cannot use {url}"))?), url.to_string()))
            }
            location => location.open_unshared(),
        }
    }
}

/// What `--db` names.
pub(super) enum Location {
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
            return Ok(Self::Postgres(Box::new(text.parse().context("cannot use the URL in --db")?)));
        }
        ensure!(!text.contains("password="), "--db takes PostgreSQL as a URL: postgres://USER:PASSWORD@HOST/DATABASE");
        Ok(Self::File(std::path::absolute(db)?))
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
