//! A server inside another command. It has the default of every flag, whatever variables are set for `serve`.

use std::path::Path;

use anyhow::Result;
use tokio::net::TcpListener;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

use super::grpc::{self, Limits, Listener, Role};
use super::keys::new_key;
use super::listen::Listening;
use super::logging::start_logging;
use super::service::{Config, Service};
use super::{ListenOptions, Location, LogFormat};
use crate::api::{Connection, Credentials, Target};

pub(crate) const ANY_PORT: &str = "127.0.0.1:0";

pub(crate) struct EmbeddedServer {
    /// For this process, which may do anything.
    pub connection: Connection,
    /// How `connection` gets in, for the organiser's other commands.
    pub own: Target,
    /// For everybody else.
    pub address: String,
    /// The browser client, unless it is turned off.
    pub page: Option<String>,
    stop: CancellationToken,
    serving: JoinHandle<Result<()>>,
}

impl EmbeddedServer {
    pub async fn start(db: &Path, address: &str, listen: &ListenOptions) -> Result<Self> {
        Self::start_with(db, address, listen, Config { is_shared: listen.is_shared(), ..Config::DEFAULT }).await
    }

    /// For reading and correcting a database whose bots are not running. No clock runs, and no game starts.
    pub async fn start_frozen(db: &Path) -> Result<Self> {
        Self::start_with(db, ANY_PORT, &ListenOptions::default(), Config { is_frozen: true, ..Config::DEFAULT }).await
    }

    async fn start_with(db: &Path, address: &str, listen: &ListenOptions, config: Config) -> Result<Self> {
        start_logging(tracing::Level::WARN, LogFormat::Text);
        let (secret, own_key) = new_key("organiser".into(), Role::Admin);
        let listening = listen.open(address, Limits::DEFAULT, Some(own_key)).await?;
        let (page, Listening { listener: public, access, web }) = (listening.page(), listening);
        // This process comes in by a port of its own, where no certificate has to be trusted.
        let own = Listener { socket: TcpListener::bind(ANY_PORT).await?, tls: None };
        let (store, _) = Location::parse(Some(db))?.open_unshared()?;
        let address = format!("{}{}", if public.tls.is_some() { "https://" } else { "" }, public.socket.local_addr()?);
        let (own_address, stop) = (own.socket.local_addr()?.to_string(), CancellationToken::new());
        let service = Service::start(store, config)?;
        let serving =
            tokio::spawn(grpc::serve(vec![public, own], access, web, service, stop.clone().cancelled_owned()));
        let own = Target { address: own_address, credentials: Credentials { api_key: Some(secret), tls_ca: None } };
        let connection = Connection::open(&own.address, &own.credentials).await?;
        Ok(Self { connection, own, address, page, stop, serving })
    }

    /// Stops it, and with it the clocks of its games.
    pub async fn stop(self) -> Result<()> {
        drop(self.connection);
        self.stop.cancel();
        self.serving.await?
    }
}
