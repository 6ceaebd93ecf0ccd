//! Counting the games that are not finished, to keep within the limit on them.
//!
//! The store is counted now and then. In between, a server knows only of the games that it starts and ends itself.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use tokio::sync::MutexGuard;

use super::cache::lock;
use super::{Quota, Result, Service};
use crate::game::Caller;
use crate::server::store::{LiveGameCounts, StoreError};

const RECOUNT_INTERVAL: Duration = Duration::from_secs(60);
const RECOUNT_INTERVAL_FOR_A_REPLICA: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(super) struct LiveGames {
    counts: Mutex<LiveGameCounts>,
    counted: tokio::sync::Mutex<Option<Instant>>,
}

impl LiveGames {
    pub fn add(&self, creator: &Caller, games: i64) {
        let mut counts = lock(&self.counts);
        counts.total += games;
        let own = counts.by_creator.entry(creator.clone()).or_default();
        *own += games;
        if *own <= 0 {
            counts.by_creator.remove(creator);
        }
    }
}

/// Room for one more game. It is given back unless it is kept.
pub(super) struct Reservation<'a>(Option<(&'a LiveGames, &'a Caller)>);

impl Reservation<'_> {
    pub fn keep(mut self) {
        self.0 = None;
    }
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        self.0.inspect(|(games, creator)| games.add(creator, -1));
    }
}

impl Service {
    /// Nobody else counts or admits a game while the guard is held.
    async fn recount_if_due(&self) -> Result<MutexGuard<'_, Option<Instant>>> {
        let interval = if self.is_replica() { RECOUNT_INTERVAL_FOR_A_REPLICA } else { RECOUNT_INTERVAL };
        let mut counted = self.live_games.counted.lock().await;
        if counted.is_none_or(|counted| counted.elapsed() >= interval) {
            match self.store.count_live_games().await {
                // A limit that is too loose does less harm than refusing every game.
                Err(StoreError::Unreadable(error)) => tracing::error!(error, "the live games cannot be counted"),
                counts => *lock(&self.live_games.counts) = counts?,
            }
            *counted = Some(Instant::now());
        }
        Ok(counted)
    }

    pub async fn live_games(&self) -> Result<i64> {
        self.recount_if_due().await.map(|_| lock(&self.live_games.counts).total)
    }

    pub(super) async fn admit_game<'a>(&'a self, creator: &'a Caller) -> Result<Reservation<'a>> {
        let _counted = self.recount_if_due().await?;
        {
            let counts = lock(&self.live_games.counts);
            self.check_quota(Quota::LiveGames, counts.total, counts.by_creator.get(creator).copied().unwrap_or(0))?;
        }
        self.live_games.add(creator, 1);
        Ok(Reservation(Some((&self.live_games, creator))))
    }

    /// For when games have gone in numbers.
    pub(super) async fn recount_games_soon(&self) {
        *self.live_games.counted.lock().await = None;
    }
}
