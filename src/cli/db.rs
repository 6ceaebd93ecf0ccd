use std::io::{Write, stdout};
use std::path::PathBuf;

use anyhow::{Result, bail};

use super::client::block_on;
use super::storage::Location;
use crate::store;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Copy a SQLite database to a new file, even while a server is using it
    Backup {
        /// The file to create
        file: PathBuf,
        /// The database to copy [default: chain-reaction/games.db in your data folder]
        #[arg(long, env = "CHAIN_REACTION_DB", hide_env_values = true, value_name = "PATH")]
        db: Option<PathBuf>,
    },
    /// Copy everything in a SQLite database into an empty PostgreSQL one
    Import {
        /// The SQLite file, which no server may be using
        file: PathBuf,
        /// The database to fill
        #[arg(long, env = "CHAIN_REACTION_DB", hide_env_values = true, value_name = "URL")]
        db: PathBuf,
    },
}

pub(super) fn run(command: Command) -> Result<()> {
    match command {
        Command::Backup { file, db } => {
            let (db, file) = match Location::parse(db.as_deref())? {
                Location::File(db) => (db, sqlite_file(file)?),
                Location::Postgres(_) => bail!("this backs up SQLite: for PostgreSQL, use pg_dump"),
                Location::Memory => bail!("a store in memory cannot be backed up"),
            };
            store::back_up(&db, &file)?;
            writeln!(stdout(), "copied {} to {}", db.display(), file.display())?;
        }
        Command::Import { file, db } => {
            let Location::Postgres(url) = Location::parse(Some(&db))? else { bail!("--db must be a postgres:// URL") };
            let counts = block_on(store::import(&sqlite_file(file)?, &url))?;
            let counts = counts.iter().filter(|(table, _)| ["games", "tournaments", "bots"].contains(table));
            let counts: Vec<_> = counts.map(|(table, rows)| format!("{table}: {rows}")).collect();
            writeln!(stdout(), "imported into {url}\n{}", counts.join("\n"))?;
        }
    }
    Ok(())
}

/// Catches a URL in the wrong place before any message can repeat it.
fn sqlite_file(file: PathBuf) -> Result<PathBuf> {
    match Location::parse(Some(&file)) {
        Ok(Location::File(file)) => Ok(file),
        _ => bail!("FILE must be the path of a SQLite file"),
    }
}
