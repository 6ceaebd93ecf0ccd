//! Connections, and the limits on waiting for them.

use std::time::Duration;

use deadpool_postgres::{Connect, GenericClient, Hook, HookError, Manager, ManagerConfig, Object, PoolError};
use futures_util::future::BoxFuture;
use tokio::sync::watch;
use tokio::task::JoinHandle;
use tokio_postgres::types::ToSql;
use tokio_postgres::{Client, Config, Row};

use super::connector::Connector;
use crate::server::logging::throttled;
use crate::server::store::{StoreError, StoreResult};

/// The longest wait for a connection, and then for an answer.
const TIMEOUT: Duration = Duration::from_secs(10);

/// What every connection relies on, whatever the database's own settings are.
pub(super) const SESSION: &str = "
    SET search_path = chain_reaction;
    SET default_transaction_isolation = 'read committed';
    SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'";

/// The timeouts free the rows that a frozen replica has locked. Every query has an index, and must keep to it even if
/// its plan was made while the tables were still empty.
const SERVING: &str = "
    SET statement_timeout = '10s';
    SET idle_in_transaction_session_timeout = '5s';
    SET enable_seqscan = off;
    SET jit = off";

pub(super) type Values<'a> = &'a [&'a (dyn ToSql + Sync)];

/// Callers are told no more than this, because the cause may name hosts and users.
fn failed(error: impl Into<anyhow::Error>) -> StoreError {
    throttled!(tracing::error!(error = format!("{:#}", error.into()), "a query failed"));
    already_logged()
}

fn already_logged() -> StoreError {
    StoreError::Unavailable("a query failed, and the server's log says why".into())
}

impl From<tokio_postgres::Error> for StoreError {
    fn from(error: tokio_postgres::Error) -> Self {
        failed(error)
    }
}

impl From<PoolError> for StoreError {
    fn from(error: PoolError) -> Self {
        if let PoolError::Backend(_) = error { already_logged() } else { failed(error) }
    }
}

impl Connect for Connector {
    fn connect(&self, _: &Config) -> BoxFuture<'_, Result<(Client, JoinHandle<()>), tokio_postgres::Error>> {
        Box::pin(async {
            let session = self.open().await.map_err(|error| {
                throttled!(tracing::error!(error = format!("{error:#}"), "cannot connect to the database"));
                // The pool takes only the driver's errors, and those have no constructor.
                "?".parse::<Config>().expect_err("it is not a connection string")
            })?;
            Ok((session.client, tokio::spawn(async { drop(session.driver.await) })))
        })
    }
}

pub(super) async fn query(db: &impl GenericClient, sql: &str, values: Values<'_>) -> StoreResult<Vec<Row>> {
    Ok(db.query(&db.prepare_cached(sql).await?, values).await?)
}

#[derive(Clone)]
pub(super) struct Pool {
    connections: deadpool_postgres::Pool,
    is_reachable: watch::Receiver<bool>,
    connection_timeout: Duration,
}

impl Pool {
    pub fn new(connector: &Connector, size: usize, is_reachable: watch::Receiver<bool>) -> anyhow::Result<Self> {
        let set_up = Hook::async_fn(|client: &mut deadpool_postgres::ClientWrapper, _| {
            Box::pin(async { client.batch_execute(&format!("{SESSION}; {SERVING}")).await.map_err(HookError::Backend) })
        });
        let manager = Manager::from_connect(Config::new(), connector.clone(), ManagerConfig::default());
        let connections = deadpool_postgres::Pool::builder(manager).max_size(size).post_create(set_up).build()?;
        // Long enough to give up on a host, or every caller would start with the same one.
        let connection_timeout = TIMEOUT.max(connector.host_timeout() + Duration::from_secs(1));
        Ok(Self { connections, is_reachable, connection_timeout })
    }

    /// Runs one statement, which is its own transaction.
    pub async fn query(&self, sql: &str, values: Values<'_>) -> StoreResult<Vec<Row>> {
        let client = self.connection().await?;
        let rows = self.with_timeout(TIMEOUT, query(&client, sql, values)).await;
        release(client, rows)
    }

    /// Lends a connection to work that takes several statements.
    pub async fn run<T>(&self, work: impl FnOnce(&mut Object) -> BoxFuture<'_, StoreResult<T>>) -> StoreResult<T> {
        let mut client = self.connection().await?;
        let result = self.with_timeout(TIMEOUT, work(&mut client)).await;
        release(client, result)
    }

    /// After an outage they may lead to a machine that is gone, and each would cost a caller the whole wait.
    pub fn drop_idle_connections(&self) {
        self.connections.retain(|_, _| false);
    }

    async fn connection(&self) -> StoreResult<Object> {
        // Boxed, because connecting takes kilobytes that every caller's future would otherwise carry.
        self.with_timeout(self.connection_timeout, async { Ok(Box::pin(self.connections.get()).await?) }).await
    }

    async fn with_timeout<T>(&self, limit: Duration, work: impl Future<Output = StoreResult<T>>) -> StoreResult<T> {
        let mut is_reachable = self.is_reachable.clone();
        tokio::select! {
            biased;
            _ = is_reachable.wait_for(|is_reachable| !is_reachable) => {
                Err(StoreError::Unavailable("the database is away".into()))
            }
            result = tokio::time::timeout(limit, work) => result.map_err(failed)?,
        }
    }
}

/// A connection that has failed may be stuck, so it is closed.
fn release<T>(client: Object, result: StoreResult<T>) -> StoreResult<T> {
    if let Err(StoreError::Unavailable(_)) = result {
        drop(Object::take(client));
    }
    result
}
