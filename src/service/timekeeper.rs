//! The play clock, and flagging players by it.
//!
//! The store keeps the play clock. While a game's clock runs, servers write a beat several times a second, and the
//! play clock gains the time between two beats only if they are close. So it stands still while no server can write.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use futures_util::future::join_all;

use super::cache::lock;
use super::{Error, Result, Service, now_ms};
use crate::game::{GameId, GameState};

const BEAT_INTERVAL: Duration = Duration::from_millis(200);
/// A beat older than this is renewed before the clock is read.
const FRESH: Duration = Duration::from_millis(350);
/// A longer silence is an outage.
const LONGEST_GAP_MS: u64 = 750;
const FLAGS_AT_ONCE: u32 = 256;

#[derive(Default)]
pub(super) struct PlayClock {
    /// The last beat: when it was sent, and what the play clock read.
    beat: Mutex<Option<(Instant, u64)>>,
    beating: tokio::sync::Mutex<()>,
}

impl PlayClock {
    fn read_if_newer_than(&self, age: Duration) -> Option<u64> {
        let (sent, clock_ms) = (*lock(&self.beat))?;
        Some(sent.elapsed()).filter(|since| *since < age).map(|since| clock_ms + since.as_millis() as u64)
    }

    pub fn last_beat_ms(&self) -> u64 {
        lock(&self.beat).map_or(0, |(_, clock_ms)| clock_ms)
    }
}

impl Service {
    /// Reads the play clock. It fails while the store does, so nobody is flagged on a guess.
    pub(super) async fn clock_ms(&self) -> Result<u64> {
        self.clock_ms_within(FRESH).await
    }

    async fn clock_ms_within(&self, age: Duration) -> Result<u64> {
        if let Some(clock_ms) = self.play_clock.read_if_newer_than(age) {
            return Ok(clock_ms);
        }
        let _beating = self.play_clock.beating.lock().await;
        if let Some(clock_ms) = self.play_clock.read_if_newer_than(age) {
            return Ok(clock_ms);
        }
        let sent = Instant::now();
        let clock_ms = self.store.beat(now_ms(), LONGEST_GAP_MS).await?;
        *lock(&self.play_clock.beat) = Some((sent, clock_ms));
        Ok(clock_ms)
    }

    /// The same state, with the time that is left at this moment.
    pub(super) async fn as_of_now(&self, mut state: GameState) -> GameState {
        if let Some(clocks) = state.clocks.as_mut().filter(|clocks| clocks.flag_ms().is_some()) {
            clocks.advance(self.clock_ms().await.unwrap_or_else(|_| self.play_clock.last_beat_ms()));
        }
        state
    }

    pub(super) async fn keep_time(self: Arc<Self>) {
        let keeping = async {
            loop {
                // The store has logged any failure.
                tokio::time::sleep(self.flag_overdue().await.unwrap_or(BEAT_INTERVAL)).await;
            }
        };
        self.stopping.run_until_cancelled(keeping).await;
    }

    /// Returns how long to wait. A server without running clocks writes nothing.
    async fn flag_overdue(self: &Arc<Self>) -> Result<Duration> {
        let flags = self.store.next_flags(FLAGS_AT_ONCE).await?;
        if flags.is_empty() {
            return Ok(BEAT_INTERVAL);
        }
        let now_ms = self.clock_ms_within(BEAT_INTERVAL / 2).await?;
        let (overdue, coming) = flags.split_at(flags.partition_point(|(_, flag_ms)| *flag_ms <= now_ms));
        let flagged = join_all(overdue.iter().map(|(id, _)| self.flag(id))).await;
        if flagged.len() == FLAGS_AT_ONCE as usize && flagged.contains(&true) {
            return Ok(Duration::ZERO);
        }
        Ok(coming
            .first()
            .map_or(BEAT_INTERVAL, |(_, flag_ms)| Duration::from_millis(flag_ms - now_ms).min(BEAT_INTERVAL)))
    }

    /// Every commit looks at the flag first, so an empty one is enough.
    async fn flag(self: &Arc<Self>, id: &GameId) -> bool {
        let flagged =
            async { self.commit(self.open_to_commit(id).await?, |game| Ok::<_, Error>(game.no_change())).await };
        flagged.await.inspect_err(|error| tracing::warn!(game = %id, %error, "cannot flag a player")).is_ok()
    }
}
