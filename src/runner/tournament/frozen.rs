//! A frozen server that another can follow in the same process.
//!
//! `EmbeddedServer::start_frozen` cannot be followed: it starts logging, which can be done only once, and may still hold
//! the database's lock when it has stopped.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use tokio_util::sync::CancellationToken;

use crate::api::{Connection, Credentials};
use crate::server::grpc::{self, Limits, Role};
use crate::server::keys::new_key;
use crate::server::service::{Config, Service};
use crate::server::{ANY_PORT, ListenOptions, Location};

const TIME_TO_LET_GO: Duration = Duration::from_secs(5);
const POLL_INTERVAL: Duration = Duration::from_millis(1);

/// The work is given an admin's connection, and the server's address.
pub(super) async fn with_server<T>(db: &Path, work: impl AsyncFnOnce(Connection, String) -> Result<T>) -> Result<T> {
    let (secret, key) = new_key("organiser".into(), Role::Admin);
    let options = ListenOptions { anonymous_role: Some(Role::Watch), no_web: true, ..ListenOptions::default() };
    let listening = options.open(ANY_PORT, Limits::DEFAULT, Some(key)).await?;
    let (address, stop) = (listening.listener.socket.local_addr()?.to_string(), CancellationToken::new());
    let (store, _) = Location::parse(Some(db))?.open_unshared()?;
    let service = Service::start(store, Config { is_frozen: true, ..Config::DEFAULT })?;
    let stopped = stop.clone().cancelled_owned();
    let serving =
        tokio::spawn(grpc::serve(vec![listening.listener], listening.access, listening.web, service.clone(), stopped));
    let result = match Connection::open(&address, &Credentials { api_key: Some(secret), tls_ca: None }).await {
        Ok(connection) => work(connection, address).await,
        Err(error) => Err(error),
    };
    stop.cancel();
    serving.await??;
    // The lock goes with the service, which the tasks of its connections share until they end.
    let let_go = async {
        while Arc::strong_count(&service) > 1 {
            tokio::time::sleep(POLL_INTERVAL).await;
        }
    };
    let _ = tokio::time::timeout(TIME_TO_LET_GO, let_go).await;
    result
}
