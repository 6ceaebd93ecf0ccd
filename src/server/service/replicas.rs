//! Keeping up with the other servers that share the store.
//!
//! A call checks the store for itself. This is for those who only wait: watchers, bots and directors.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use tokio::sync::broadcast::Receiver;
use tokio::sync::broadcast::error::{RecvError, TryRecvError};

use super::cache::Slot;
use super::{Reader, Service};
use crate::server::store::Change;

/// News is lost when a server dies straight after its commit, or while the database is away.
const POLL_INTERVAL: Duration = Duration::from_secs(1);
const CHANGES_A_ROUND: usize = 1024;

impl Service {
    /// Whether other servers write to the store too, so that what is in memory may be behind.
    pub(super) fn is_replica(&self) -> bool {
        self.store.sharing().is_some()
    }

    pub(super) fn follow_replicas(self: &Arc<Self>) {
        if let Some(sharing) = self.store.sharing() {
            self.spawn_until_stopped(self.clone().refresh_notified_games(sharing.changes.subscribe()));
            self.spawn_until_stopped(self.clone().refresh_notified_tournaments(sharing.changes.subscribe()));
            self.spawn_until_stopped(self.clone().poll_followed_games());
        }
    }

    async fn refresh_notified_games(self: Arc<Self>, mut changes: Receiver<Change>) {
        while let Some(round) = next_round(&mut changes).await {
            let slots = round.iter().filter_map(|change| match change {
                Change::Game(id) => self.cache.find(id).filter(|slot| slot.is_followed()),
                Change::Tournament(_) | Change::Bots => None,
            });
            self.refresh_all(slots.collect()).await;
        }
    }

    async fn refresh_notified_tournaments(self: Arc<Self>, mut changes: Receiver<Change>) {
        while let Some(round) = next_round(&mut changes).await {
            let tournaments = round.iter().filter_map(|change| match change {
                Change::Tournament(id) => Some(self.refresh_notified_tournament(id)),
                Change::Game(_) | Change::Bots => None,
            });
            if round.contains(&Change::Bots) {
                self.note_change_to_bots();
            }
            join_all(tournaments).await;
        }
    }

    async fn poll_followed_games(self: Arc<Self>) {
        loop {
            tokio::time::sleep(POLL_INTERVAL).await;
            for slots in self.cache.followed().chunks(CHANGES_A_ROUND) {
                self.refresh_all(slots.to_vec()).await;
            }
        }
    }

    /// All at once, so that they share a query. The next poll makes up for any that fail.
    async fn refresh_all(self: &Arc<Self>, slots: Vec<Arc<Slot>>) {
        join_all(slots.iter().map(|slot| self.refresh(Reader::Server, slot))).await;
    }
}

/// Waits for a change, and takes those that have queued up behind it too.
async fn next_round(changes: &mut Receiver<Change>) -> Option<HashSet<Change>> {
    let mut round = match changes.recv().await {
        Ok(change) => HashSet::from([change]),
        Err(RecvError::Lagged(_)) => HashSet::new(),
        Err(RecvError::Closed) => return None,
    };
    for _ in 1..CHANGES_A_ROUND {
        match changes.try_recv() {
            Ok(change) => drop(round.insert(change)),
            Err(TryRecvError::Lagged(_)) => {}
            Err(TryRecvError::Empty | TryRecvError::Closed) => break,
        }
    }
    Some(round)
}
