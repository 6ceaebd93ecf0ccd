//! The server that a tournament is played on: somebody else's, or one inside this process.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

use super::address_file::{self, AddressFile};
use super::key::Key;
use crate::api::{Connection, Credentials, link};
use crate::server::{EmbeddedServer, ListenOptions, Location};
use crate::system::printable;

/// A correction may itself end the run that it went to, and then needs a moment to finish.
const TIME_AFTER_RUN: Duration = Duration::from_secs(3);

/// What the flags say about the server: an embedded one unless `server` is given.
pub(crate) struct ServerChoice {
    pub db: Option<PathBuf>,
    pub server: Option<String>,
    pub credentials: Credentials,
}

/// As it would have to be typed.
pub(super) fn shell_word(text: &str) -> String {
    let is_bare = text.chars().all(|letter| letter.is_alphanumeric() || "./_-:".contains(letter));
    printable(&if is_bare { text.into() } else { format!("'{}'", text.replace('\'', r"'\''")) })
}

impl ServerChoice {
    pub(super) fn db(&self, file: &Path) -> PathBuf {
        self.db.clone().unwrap_or_else(|| file.with_extension("db"))
    }

    pub(super) fn is_in_memory(&self) -> bool {
        self.db.as_ref().is_some_and(|db| db.as_os_str() == "memory")
    }

    /// A command to suggest, for the same tournament on the same server.
    pub(crate) fn command(&self, verb: &str, file: &Path, bot: Option<&str>) -> String {
        let mut words = vec![verb.into(), file.to_string_lossy()];
        words.extend(self.db.iter().flat_map(|db| ["--db".into(), db.to_string_lossy()]));
        words.extend(self.server.iter().flat_map(|server| ["--server".into(), server.into()]));
        words.extend(bot.filter(|bot| bot.starts_with('-')).map(|_| "--").into_iter().chain(bot).map(Into::into));
        let words: Vec<_> = words.iter().map(|word| shell_word(word)).collect();
        format!("`chain-reaction tournament {}`", words.join(" "))
    }

    /// For playing on.
    pub(super) async fn open(&self, file: &Path, address: &str, listen: &ListenOptions) -> Result<TournamentServer> {
        match &self.server {
            Some(address) => self.connect(address).await,
            None => TournamentServer::embedded(&self.db(file), address, listen).await,
        }
    }

    async fn connect(&self, address: &str) -> Result<TournamentServer> {
        let connection = Connection::open(address, &self.credentials).await?;
        let folder = dirs::data_local_dir().context("you have no data folder to keep the organiser's key in")?;
        let key = Key::read_or_create(&folder.join("chain-reaction/organiser.key"))?;
        let page = Some(format!("{}/", link::origin(address)));
        Ok(TournamentServer {
            connection,
            address: address.into(),
            page,
            key,
            is_embedded: false,
            embedded: None,
            address_file: None,
        })
    }

    /// Whether there is anything yet that could hold a tournament.
    pub(super) fn exists(&self, file: &Path) -> Result<bool> {
        Ok(self.server.is_some() || matches!(Location::parse(Some(&self.db(file)))?, Location::File(db) if db.exists()))
    }

    /// Does some work while no bot runs, so an embedded server runs no clock and starts no game.
    pub(super) async fn without_playing<T>(
        &self,
        file: &Path,
        work: impl AsyncFnOnce(&TournamentServer) -> Result<T>,
    ) -> Result<T> {
        let server = match &self.server {
            Some(address) => self.connect(address).await?,
            None => {
                let db = self.db(file);
                match Location::parse(Some(&db))? {
                    Location::File(db) => ensure!(db.exists(), "there is no database {}", db.display()),
                    Location::Memory => bail!("there is no database in memory yet"),
                    // Refused as it is opened.
                    Location::Postgres(_) => {}
                }
                TournamentServer::of(EmbeddedServer::start_frozen(&db).await?, &db)?
            }
        };
        let result = work(&server).await;
        server.close().await.and(result)
    }

    /// Like [`Self::without_playing`], but if a run is using the database, the work goes to that run's server.
    pub(super) async fn with_server<T>(
        &self,
        file: &Path,
        work: impl AsyncFnOnce(&TournamentServer) -> Result<T>,
    ) -> Result<T> {
        let db = self.db(file).canonicalize().ok().filter(|_| self.server.is_none());
        let Some((target, db)) = db.and_then(|db| Some((address_file::read(&address_path(&db))?, db))) else {
            return self.without_playing(file, work).await;
        };
        let (connection, key) = (target.connect().await?, Key::read_or_create(&key_path(&db))?);
        let server = TournamentServer {
            connection,
            address: target.address,
            page: None,
            key,
            is_embedded: false,
            embedded: None,
            address_file: None,
        };
        let run_ends = async {
            address_file::until_run_ends(&address_path(&db), &server.address).await;
            tokio::time::sleep(TIME_AFTER_RUN).await;
        };
        tokio::select! {
            result = work(&server) => result,
            () = run_ends => bail!("the run that was using {} has ended meanwhile: give this command again", db.display()),
        }
    }

    /// For work that is about no tournament, and needs no organiser's key.
    pub async fn with_connection<T>(&self, work: impl AsyncFnOnce(&Connection) -> Result<T>) -> Result<T> {
        match &self.server {
            Some(address) => work(&Connection::open(address, &self.credentials).await?).await,
            None => self.with_server("".as_ref(), async |server| work(&server.connection).await).await,
        }
    }
}

fn beside(db: &Path, ending: &str) -> PathBuf {
    let mut path = db.as_os_str().to_owned();
    path.push(ending);
    path.into()
}

pub(super) fn key_path(db: &Path) -> PathBuf {
    beside(db, "-key")
}

pub(super) fn address_path(db: &Path) -> PathBuf {
    beside(db, "-address")
}

pub(crate) struct TournamentServer {
    pub connection: Connection,
    pub address: String,
    /// The browser client, unless it is known to be turned off.
    pub(super) page: Option<String>,
    pub(super) key: Key,
    is_embedded: bool,
    /// One that is stopped with this.
    embedded: Option<EmbeddedServer>,
    address_file: Option<AddressFile>,
}

impl TournamentServer {
    pub async fn embedded(db: &Path, address: &str, listen: &ListenOptions) -> Result<Self> {
        let server = EmbeddedServer::start(db, address, listen).await?;
        let address_file = match db.as_os_str() == "memory" {
            true => None,
            false => Some(AddressFile::create(address_path(&db.canonicalize()?), &server.own)?),
        };
        Ok(Self { address_file, ..Self::of(server, db)? })
    }

    fn of(server: EmbeddedServer, db: &Path) -> Result<Self> {
        let key = if db.as_os_str() == "memory" {
            Key::random()
        } else {
            Key::read_or_create(&key_path(&db.canonicalize()?))?
        };
        let (connection, address, page) = (server.connection.clone(), server.address.clone(), server.page.clone());
        Ok(Self { connection, address, page, key, is_embedded: true, embedded: Some(server), address_file: None })
    }

    pub(super) fn is_embedded(&self) -> bool {
        self.is_embedded
    }

    /// Stops an embedded server, and with it the clocks of its games.
    pub async fn close(self) -> Result<()> {
        let Some(server) = self.embedded else { return Ok(()) };
        // While the database is still locked, or this could remove the next run's file.
        drop((self.connection, self.address_file));
        server.stop().await
    }
}
