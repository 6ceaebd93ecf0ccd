//! The server that a tournament is played on: somebody else's, or one inside this process.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tokio::net::TcpListener;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

use super::key::Key;
use crate::cli::client::Connection;
use crate::cli::serve;
use crate::service::Service;

pub(in crate::cli) const ANY_PORT: &str = "127.0.0.1:0";

#[derive(clap::Args)]
pub(in crate::cli) struct Whereabouts {
    /// The embedded server's SQLite file, or "memory" to keep nothing [default: the tournament file's name with .db]
    #[arg(long, value_name = "PATH|memory", conflicts_with = "server")]
    db: Option<PathBuf>,
    /// Use this server instead of an embedded one
    #[arg(long, value_name = "HOST:PORT")]
    server: Option<String>,
}

impl Whereabouts {
    fn db(&self, file: &Path) -> PathBuf {
        self.db.clone().unwrap_or_else(|| file.with_extension("db"))
    }

    pub(super) async fn open(&self, file: &Path, listen: &str) -> Result<Venue> {
        let Some(address) = self.server.clone() else { return Venue::embedded(self.db(file), listen).await };
        let connection = Connection::open(&address).await?;
        let folder = dirs::data_local_dir().context("you have no data folder to keep the organiser's key in")?;
        let key = Key::read_or_create(&folder.join("chain-reaction/organiser.key"))?;
        Ok(Venue { connection, address, key, embedded: None })
    }

    pub(super) async fn open_existing(&self, file: &Path) -> Result<Venue> {
        ensure!(self.server.is_some() || self.db(file).exists(), "there is no database {}", self.db(file).display());
        self.open(file, ANY_PORT).await
    }
}

pub(in crate::cli) struct Venue {
    pub connection: Connection,
    pub address: String,
    pub(super) key: Key,
    embedded: Option<(CancellationToken, JoinHandle<Result<()>>)>,
}

impl Venue {
    pub async fn embedded(db: PathBuf, listen: &str) -> Result<Self> {
        serve::start_logging(tracing::Level::WARN);
        let listener = TcpListener::bind(listen).await.with_context(|| format!("cannot listen on {listen}"))?;
        let (store, _) = serve::open_store(Some(db.clone()))?;
        let key = if db.as_os_str() == "memory" {
            Key::random()
        } else {
            let mut path = db.canonicalize()?.into_os_string();
            path.push("-key");
            Key::read_or_create(path.as_ref())?
        };
        let (mut address, stop) = (listener.local_addr()?, CancellationToken::new());
        let shown = address.to_string();
        if address.ip().is_unspecified() {
            address.set_ip(if address.is_ipv4() {
                std::net::Ipv4Addr::LOCALHOST.into()
            } else {
                std::net::Ipv6Addr::LOCALHOST.into()
            });
        }
        let service = Service::start(store, serve::default_config()?)?;
        let serving = tokio::spawn(crate::grpc::serve(listener, service, stop.clone().cancelled_owned()));
        Ok(Self {
            connection: Connection::open(&address.to_string()).await?,
            address: shown,
            key,
            embedded: Some((stop, serving)),
        })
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
