//! Counting the games that are not finished, to keep within the limit on them.
//!
//! The store is counted now and then. In between, a server knows only of the games that it starts and ends itself.

use std::sync::atomic::{AtomicI64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use tokio::sync::MutexGuard;

use super::{Error, Result, Service};

const RECOUNT_INTERVAL: Duration = Duration::from_secs(60);
const RECOUNT_INTERVAL_FOR_A_REPLICA: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(super) struct Census {
    live: AtomicI64,
    counted: tokio::sync::Mutex<Option<Instant>>,
}

impl Census {
    pub fn add(&self, games: i64) {
        self.live.fetch_add(games, Relaxed);
    }
}

/// Room for one more game. It is given back unless it is kept.
pub(super) struct Place<'a>(Option<&'a Census>);

impl Place<'_> {
    pub fn keep(mut self) {
        self.0 = None;
    }
}

impl Drop for Place<'_> {
    fn drop(&mut self) {
        self.0.inspect(|census| census.add(-1));
    }
}

impl Service {
    /// Counts the store if that is due. Nobody else counts or admits a game while the guard is held.
    async fn fresh_census(&self) -> Result<MutexGuard<'_, Option<Instant>>> {
        let interval = if self.is_replica() { RECOUNT_INTERVAL_FOR_A_REPLICA } else { RECOUNT_INTERVAL };
        let mut counted = self.census.counted.lock().await;
        if counted.is_none_or(|counted| counted.elapsed() >= interval) {
            self.census.live.store(self.store.count_unfinished().await?.cast_signed(), Relaxed);
            *counted = Some(Instant::now());
        }
        Ok(counted)
    }

    pub async fn live_games(&self) -> Result<i64> {
        self.fresh_census().await.map(|_| self.census.live.load(Relaxed))
    }

    pub(super) async fn admit_game(&self) -> Result<Place<'_>> {
        let (census, limit) = (&self.census, self.config.games.max_live);
        let _counted = self.fresh_census().await?;
        if census.live.load(Relaxed) >= limit.into() {
            return Err(Error::TooManyGames { limit });
        }
        census.add(1);
        Ok(Place(Some(census)))
    }

    /// For when games have gone in numbers.
    pub(super) async fn forget_census(&self) {
        *self.census.counted.lock().await = None;
    }
}
