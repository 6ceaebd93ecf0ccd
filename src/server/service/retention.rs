//! Deleting the games in which nothing has happened for longer than they are to be kept.

use std::sync::Arc;
use std::time::Duration;

use super::{Result, Service, now_ms};
use crate::game::Status;
use crate::server::logging::throttled;
use crate::server::store::{Expired, Expiry};

/// Few, because moves wait while SQLite deletes them.
const GAMES_A_STEP: u32 = 64;
const SHORTEST_INTERVAL: Duration = Duration::from_millis(100);
const LONGEST_INTERVAL: Duration = Duration::from_secs(3600);

impl Service {
    pub(super) fn start_retention(self: &Arc<Self>) {
        let games = self.config.games;
        if let Some(period) = games.keep_finished {
            self.spawn_until_stopped(self.clone().keep_expiring(&[Status::Finished], period));
        }
        if let Some(period) = games.keep_abandoned {
            self.spawn_until_stopped(self.clone().keep_expiring(&[Status::Waiting, Status::Running], period));
        }
    }

    async fn keep_expiring(self: Arc<Self>, statuses: &[Status], period: Duration) {
        loop {
            for &status in statuses {
                match self.expire(status, period).await {
                    Ok(0) => {}
                    Ok(games) => tracing::info!(games, ?status, "deleted games that were past their retention"),
                    Err(error) => throttled!(tracing::warn!(%error, "retention will try again")),
                }
            }
            tokio::time::sleep((period / 10).clamp(SHORTEST_INTERVAL, LONGEST_INTERVAL)).await;
        }
    }

    async fn expire(self: &Arc<Self>, status: Status, period: Duration) -> Result<usize> {
        let idle_since_ms = now_ms().saturating_sub(period.as_millis().try_into().unwrap_or(u64::MAX));
        let (mut expiry, mut count) = (Expiry { status, idle_since_ms, after: None, limit: GAMES_A_STEP }, 0);
        loop {
            let Expired { games, next } = self.store.expire(expiry).await?;
            count += games.len();
            for slot in games.iter().filter_map(|id| self.cache.find(id)) {
                // Not simply emptied, because a new game may have taken the id already.
                let _ = self.exclusively(slot, |service, slot| async move { service.reload(&slot).await }).await;
            }
            if next.is_none() {
                break;
            }
            expiry.after = next;
        }
        if count > 0 && status != Status::Finished {
            self.recount_games_soon().await;
        }
        Ok(count)
    }
}
