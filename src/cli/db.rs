use std::io::{Write, stdout};
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};

use crate::server::Location;
use crate::server::store;
use crate::system::{block_on, printable};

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
    /// Replay every game and tournament, and list those that are damaged. It changes nothing, and a server may be running
    Check {
        /// A SQLite file or a postgres:// URL [default: chain-reaction/games.db in your data folder]
        #[arg(long, env = "CHAIN_REACTION_DB", hide_env_values = true, value_name = "PATH|URL")]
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
        Command::Check { db } => {
            let store::Report { games, tournaments, faults } = match Location::parse(db.as_deref())? {
                Location::File(db) => block_on(store::check_sqlite(&db))?,
                Location::Postgres(url) => block_on(store::check_postgres(&url))?,
                Location::Memory => bail!("a store in memory cannot be checked"),
            };
            faults.iter().try_for_each(|fault| writeln!(stdout(), "{}", printable(fault)))?;
            writeln!(stdout(), "checked {games} games and {tournaments} tournaments")?;
            ensure!(faults.is_empty(), "the database is damaged");
        }
        Command::Import { file, db } => {
            let Location::Postgres(url) = Location::parse(Some(&db))? else {
                bail!("--db or CHAIN_REACTION_DB must be a postgres:// URL")
            };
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
