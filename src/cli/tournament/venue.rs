//! The server that a tournament is played on: somebody else's, or one inside this process.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tokio::net::TcpListener;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

use super::key::Key;
use crate::cli::client::{Connection, Credentials};
use crate::cli::keys::new_key;
use crate::cli::link;
use crate::cli::serve::{self, Door, LogFormat, Opened};
use crate::cli::storage::Location;
use crate::grpc::{Listener, Role};
use crate::service::Service;

pub(in crate::cli) const ANY_PORT: &str = "127.0.0.1:0";

#[derive(clap::Args)]
pub(in crate::cli) struct Whereabouts {
    /// The embedded server's SQLite file, or "memory" to keep nothing [default: the tournament file's name with .db]
    #[arg(long, value_name = "PATH|memory", conflicts_with = "server")]
    db: Option<PathBuf>,
    /// Use this server instead of an embedded one; https://HOST:PORT for TLS
    #[arg(long, value_name = "HOST:PORT")]
    server: Option<String>,
    #[command(flatten)]
    credentials: Credentials,
}

impl Whereabouts {
    pub(super) fn db(&self, file: &Path) -> PathBuf {
        self.db.clone().unwrap_or_else(|| file.with_extension("db"))
    }

    pub(super) async fn open(&self, file: &Path, listen: &str, door: &Door) -> Result<Venue> {
        let Some(address) = self.server.clone() else {
            return Venue::embedded_behind(door, self.db(file), listen).await;
        };
        let connection = Connection::open(&address, &self.credentials).await?;
        let folder = dirs::data_local_dir().context("you have no data folder to keep the organiser's key in")?;
        let key = Key::read_or_create(&folder.join("chain-reaction/organiser.key"))?;
        let page = Some(format!("{}/", link::origin(&address)));
        Ok(Venue { connection, address, page, key, embedded: None })
    }

    pub(super) async fn open_existing(&self, file: &Path) -> Result<Venue> {
        if self.server.is_none() {
            match Location::parse(Some(&self.db(file)))? {
                Location::File(db) => ensure!(db.exists(), "there is no database {}", db.display()),
                Location::Memory => anyhow::bail!("there is no database in memory yet"),
                // Refused as it is opened.
                Location::Postgres(_) => {}
            }
        }
        self.open(file, ANY_PORT, &Door::default()).await
    }
}

pub(super) fn key_path(db: &Path) -> PathBuf {
    let mut path = db.as_os_str().to_owned();
    path.push("-key");
    path.into()
}

pub(in crate::cli) struct Venue {
    pub connection: Connection,
    pub address: String,
    /// The browser client, unless it is known to be turned off.
    pub(super) page: Option<String>,
    pub(super) key: Key,
    embedded: Option<(CancellationToken, JoinHandle<Result<()>>)>,
}

impl Venue {
    pub async fn embedded(db: PathBuf, listen: &str) -> Result<Self> {
        Self::embedded_behind(&Door::default(), db, listen).await
    }

    async fn embedded_behind(door: &Door, db: PathBuf, listen: &str) -> Result<Self> {
        serve::start_logging(tracing::Level::WARN, LogFormat::Text);
        let ((config, limits), (secret, own_key)) =
            (serve::default_config()?, new_key("organiser".into(), Role::Organise));
        let opened = door.open(listen, limits, Some(own_key)).await?;
        let (page, Opened { listener: public, access, web }) = (opened.page(), opened);
        // This process comes in by a port of its own, where no certificate has to be trusted.
        let own = Listener { socket: TcpListener::bind(ANY_PORT).await?, tls: None };
        let (store, _) = Location::parse(Some(&db))?.open_unshared()?;
        let key = if db.as_os_str() == "memory" {
            Key::random()
        } else {
            Key::read_or_create(&key_path(&db.canonicalize()?))?
        };
        let address = format!("{}{}", if public.tls.is_some() { "https://" } else { "" }, public.socket.local_addr()?);
        let (own_address, stop) = (own.socket.local_addr()?.to_string(), CancellationToken::new());
        let service = Service::start(store, config)?;
        let serving =
            tokio::spawn(crate::grpc::serve(vec![public, own], access, web, service, stop.clone().cancelled_owned()));
        let connection = Connection::open(&own_address, &Credentials { api_key: Some(secret), tls_ca: None }).await?;
        Ok(Self { connection, address, page, key, embedded: Some((stop, serving)) })
    }

    pub(super) fn is_embedded(&self) -> bool {
        self.embedded.is_some()
    }

    /// Stops an embedded server, and with it the clocks of its games.
    pub async fn close(self) -> Result<()> {
        let Some((stop, serving)) = self.embedded else { return Ok(()) };
        drop(self.connection);
        stop.cancel();
        serving.await?
    }
}
