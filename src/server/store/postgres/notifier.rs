//! The connection on which replicas tell each other what they wrote, and which shows whether the database is there.
//!
//! News goes out after its commit, in batches: a NOTIFY inside each write would make all commits take turns.

use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use tokio::sync::{broadcast, mpsc, watch};
use tokio::time::error::Elapsed;
use tokio::time::{MissedTickBehavior, timeout};
use tokio_postgres::Client;

use super::connector::Connector;
use super::pool::{Pool, SESSION};
use super::session::{self, Session};
use super::{pooler, schema};
use crate::game::{GameId, TournamentId};
use crate::server::store::Change;

/// Changes past this many, unsent or unread, are dropped. Replicas poll as well.
pub(super) const BACKLOG: usize = 8192;
/// Each takes 26 bytes, and a notification must stay under 8,000.
const CHANGES_A_NOTIFICATION: usize = 300;
const CHECK_INTERVAL: Duration = Duration::from_millis(500);
/// A database that is silent for this long is away.
const LONGEST_SILENCE: Duration = Duration::from_secs(5);
const RECONNECT_INTERVAL: Duration = Duration::from_millis(200);

/// Where writers leave their news.
#[derive(Clone)]
pub(super) struct Outbox(pub mpsc::Sender<Change>);

impl Outbox {
    pub fn announce(&self, change: Change) {
        let _ = self.0.try_send(change);
    }
}

pub(super) struct Notifier {
    pub connector: Connector,
    pub outbox: mpsc::Receiver<Change>,
    pub received: broadcast::Sender<Change>,
    pub is_reachable: watch::Sender<bool>,
    pub pools: Vec<Pool>,
}

impl Notifier {
    pub async fn run(mut self) {
        let mut last_cause = String::new();
        loop {
            let Err(error) = self.connect_and_relay().await;
            let cause = format!("{error:#}");
            if self.is_reachable.send_replace(false) {
                tracing::error!(error = cause, "the database is away");
            } else if cause != last_cause {
                tracing::warn!(error = cause, "the database is still away");
            }
            last_cause = cause;
            self.connector.start_over(error.is::<Elapsed>());
            // They would count against a limit on connections while the next ones are made.
            self.pools.iter().for_each(Pool::drop_idle_connections);
            tokio::time::sleep(RECONNECT_INTERVAL).await;
        }
    }

    async fn connect_and_relay(&mut self) -> Result<std::convert::Infallible> {
        let Session { client, mut notifications, driver } = self.connector.open().await?;
        // PostgreSQL's own mark of the sender would not do, because a pooler in between changes it.
        let (received, signature) = (self.received.clone(), format!("{:x}", uuid::Uuid::new_v4().as_u64_pair().1));
        let listen = async {
            while let Some(news) = notifications.recv().await {
                if let Some((_, changes)) = news.payload().split_once(' ').filter(|(from, _)| *from != signature) {
                    changes.split(' ').filter_map(decode).for_each(|change| drop(received.send(change)));
                }
            }
            driver.await??;
            bail!("it closed the connection")
        };
        tokio::select! {
            biased;
            failed = listen => failed,
            failed = self.send_and_check(&client, &signature) => failed,
        }
    }

    async fn send_and_check(&mut self, client: &Client, signature: &str) -> Result<std::convert::Infallible> {
        with_timeout(client.batch_execute(&format!("{SESSION}; LISTEN chain_reaction"))).await?;
        let notify = with_timeout(client.prepare("SELECT pg_notify('chain_reaction', $1)")).await?;
        let backend = with_timeout(pooler::backend(client)).await?;
        let (mut checks, mut changes) = (tokio::time::interval(CHECK_INTERVAL), Vec::new());
        checks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            tokio::select! {
                biased;
                _ = checks.tick() => {
                    ensure!(with_timeout(pooler::backend(client)).await? == backend, "a pooler has changed our backend");
                    with_timeout(session::check_writable(client)).await?;
                    with_timeout(schema::check(client)).await?;
                    if !*self.is_reachable.borrow() {
                        self.pools.iter().for_each(Pool::drop_idle_connections);
                        self.is_reachable.send_replace(true);
                        tracing::info!("the database is back");
                    }
                }
                1.. = self.outbox.recv_many(&mut changes, CHANGES_A_NOTIFICATION) => {
                    let payload = changes.drain(..).fold(signature.to_owned(), encode);
                    with_timeout(client.execute(&notify, &[&payload])).await?;
                }
            }
        }
    }
}

async fn with_timeout<T>(work: impl Future<Output = Result<T, impl Into<anyhow::Error>>>) -> Result<T> {
    timeout(LONGEST_SILENCE, work).await.context("it does not answer")?.map_err(Into::into)
}

fn encode(payload: String, change: Change) -> String {
    match change {
        Change::Game(id) => payload + " g" + id.as_str(),
        Change::Tournament(id) => payload + " t" + id.as_str(),
        Change::Bots => payload + " b",
    }
}

fn decode(word: &str) -> Option<Change> {
    match word.split_at_checked(1)? {
        ("g", id) => GameId::parse(id).map(Change::Game),
        ("t", id) => TournamentId::parse(id).map(Change::Tournament),
        ("b", "") => Some(Change::Bots),
        _ => None,
    }
}
