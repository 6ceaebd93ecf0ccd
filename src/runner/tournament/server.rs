//! The server that a tournament is played on: somebody else's, or one inside this process.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::key::Key;
use crate::api::{Connection, Credentials, link};
use crate::game::TournamentId;
use crate::server::store::Store;
use crate::server::{ANY_PORT, EmbeddedServer, ListenOptions, Location};
use crate::tournament::{Action, Status};

/// What the flags say about the server: an embedded one unless `server` is given.
pub(crate) struct ServerChoice {
    pub db: Option<PathBuf>,
    pub server: Option<String>,
    pub credentials: Credentials,
}

impl ServerChoice {
    pub(super) fn db(&self, file: &Path) -> PathBuf {
        self.db.clone().unwrap_or_else(|| file.with_extension("db"))
    }

    pub(super) fn is_in_memory(&self) -> bool {
        self.db.as_ref().is_some_and(|db| db.as_os_str() == "memory")
    }

    /// Whether the server may have this tournament's final results, and can be asked without setting going any clock
    /// that matters. An embedded one cannot be while the tournament is being played, so its database is read first.
    pub(super) async fn may_have_results(&self, file: &Path, name: &str) -> Result<bool> {
        if self.server.is_some() {
            return Ok(true);
        }
        let Location::File(db) = Location::parse(Some(&self.db(file)))? else { return Ok(false) };
        let Ok(key) = db.canonicalize().map(|db| key_path(&db)) else { return Ok(false) };
        let (store, _) = Location::File(db).open_unshared()?;
        let id = Key::read_or_create(&key).map(|key| key.tournament_secret(name).tournament_id());
        let is_being_played = async { is_being_played(&*store, id?).await }.await;
        store.close().await;
        Ok(!is_being_played?)
    }

    pub(super) async fn open(&self, file: &Path, address: &str, listen: &ListenOptions) -> Result<TournamentServer> {
        let Some(address) = self.server.clone() else {
            return TournamentServer::embedded(&self.db(file), address, listen).await;
        };
        let connection = Connection::open(&address, &self.credentials).await?;
        let folder = dirs::data_local_dir().context("you have no data folder to keep the organiser's key in")?;
        let key = Key::read_or_create(&folder.join("chain-reaction/organiser.key"))?;
        let page = Some(format!("{}/", link::origin(&address)));
        Ok(TournamentServer { connection, address, page, key, embedded: None })
    }

    pub(super) async fn open_existing(&self, file: &Path) -> Result<TournamentServer> {
        if self.server.is_none() {
            match Location::parse(Some(&self.db(file)))? {
                Location::File(db) => ensure!(db.exists(), "there is no database {}", db.display()),
                Location::Memory => anyhow::bail!("there is no database in memory yet"),
                // Refused as it is opened.
                Location::Postgres(_) => {}
            }
        }
        self.open(file, ANY_PORT, &ListenOptions::default()).await
    }
}

/// One that was cancelled in mid-game is not, although it is still active.
async fn is_being_played(store: &dyn Store, id: TournamentId) -> Result<bool> {
    const PAGE: u32 = 10_000;
    if store.active_tournaments().await?.iter().all(|other| other.id != id) {
        return Ok(false);
    }
    let Some((key, _)) = store.load_tournament(id).await? else { return Ok(false) };
    let mut read = 0;
    loop {
        let entries = store.tournament_entries(key, read, PAGE).await?;
        if entries.is_empty() {
            return Ok(true);
        } else if entries.iter().any(|entry| entry.action == Action::Status(Status::Cancelled)) {
            return Ok(false);
        }
        read += entries.len() as u32;
    }
}

pub(super) fn key_path(db: &Path) -> PathBuf {
    let mut path = db.as_os_str().to_owned();
    path.push("-key");
    path.into()
}

pub(crate) struct TournamentServer {
    pub connection: Connection,
    pub address: String,
    /// The browser client, unless it is known to be turned off.
    pub(super) page: Option<String>,
    pub(super) key: Key,
    embedded: Option<EmbeddedServer>,
}

impl TournamentServer {
    pub async fn embedded(db: &Path, address: &str, listen: &ListenOptions) -> Result<Self> {
        let server = EmbeddedServer::start(db, address, listen).await?;
        let key = if db.as_os_str() == "memory" {
            Key::random()
        } else {
            Key::read_or_create(&key_path(&db.canonicalize()?))?
        };
        let (connection, address, page) = (server.connection.clone(), server.address.clone(), server.page.clone());
        Ok(Self { connection, address, page, key, embedded: Some(server) })
    }

    pub(super) fn is_embedded(&self) -> bool {
        self.embedded.is_some()
    }

    /// Stops an embedded server, and with it the clocks of its games.
    pub async fn close(self) -> Result<()> {
        let Some(server) = self.embedded else { return Ok(()) };
        drop(self.connection);
        server.stop().await
    }
}
