//! Keeping a game whose stored data is damaged from holding up the others.

use std::num::NonZero;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use lru::LruCache;
use tokio::sync::{Notify, watch};

use super::cache::lock;
use super::{Error, Service};
use crate::game::GameId;

const REMEMBERED: NonZero<usize> = NonZero::new(10_000).unwrap();
/// After this the game is tried again, in case somebody has repaired it.
const SET_ASIDE_FOR: Duration = Duration::from_secs(60);
const STORE_CHECK_INTERVAL: Duration = Duration::from_secs(1);

pub(super) struct DamagedGames {
    /// Those that timers and engine seats pass over for now.
    set_aside: Mutex<LruCache<GameId, Instant>>,
    found: Notify,
    /// `false` while the damage is to a page that every new game needs.
    is_contained: watch::Sender<bool>,
}

impl Default for DamagedGames {
    fn default() -> Self {
        Self {
            set_aside: Mutex::new(LruCache::sparse(REMEMBERED)),
            found: Notify::new(),
            is_contained: watch::Sender::new(true),
        }
    }
}

impl DamagedGames {
    /// Sets the game aside and logs it, if the error is damage and that has not just been done.
    pub fn note(&self, id: &GameId, error: &Error) {
        self.suspect_store(error);
        if error.is_damage() && !self.contains(id) {
            tracing::error!(game = %id, %error, "a game is damaged: `chain-reaction db check` lists all that are");
            lock(&self.set_aside).put(id.clone(), Instant::now());
        }
    }

    /// If the error is damage, has the store checked for how far it goes.
    pub fn suspect_store(&self, error: &Error) {
        if error.is_damage() {
            self.found.notify_one();
        }
    }

    pub fn contains(&self, id: &GameId) -> bool {
        lock(&self.set_aside).peek(id).is_some_and(|found| found.elapsed() < SET_ASIDE_FOR)
    }

    pub fn count(&self) -> usize {
        lock(&self.set_aside).len()
    }
}

impl Service {
    pub(super) async fn check_store_after_damage(self: Arc<Self>) {
        loop {
            self.damaged.found.notified().await;
            if let Ok(is_contained) = self.store.takes_new_games().await
                && self.damaged.is_contained.send_replace(is_contained)
                && !is_contained
            {
                tracing::error!("a page that every new game needs is damaged: see \"Damage\" in docs/storage.md");
            }
            tokio::time::sleep(STORE_CHECK_INTERVAL).await;
        }
    }

    /// Whether the store is there, and takes new games.
    pub fn readiness(&self) -> watch::Receiver<bool> {
        let sharing = self.store.sharing();
        sharing.map_or_else(|| self.damaged.is_contained.subscribe(), |sharing| sharing.is_reachable.clone())
    }
}
