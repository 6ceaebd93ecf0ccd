//! The play clock, and taking out players whose time has run out by it.
//!
//! The store keeps the play clock. While a game's clock runs, servers write a tick several times a second, and the
//! play clock gains the time between two ticks only if they are close. So it stands still while no server can write.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use tokio::task::JoinSet;

use super::cache::lock;
use super::{Error, Reader, Result, Service, now_ms};
use crate::game::{GameId, GameState};
use crate::server::logging::throttled;

const TICK_INTERVAL: Duration = Duration::from_millis(200);
/// A tick older than this is renewed before the clock is read.
const FRESH: Duration = Duration::from_millis(350);
/// A longer silence is an outage.
const LONGEST_GAP_MS: u64 = 750;
const DEADLINES_A_READ: usize = 256;
const MAX_TIMEOUTS_AT_ONCE: usize = 4096;

#[derive(Default)]
pub(super) struct PlayClock {
    /// The last tick: when it was sent, and what the play clock read.
    tick: Mutex<Option<(Instant, u64)>>,
    ticking: tokio::sync::Mutex<()>,
}

impl PlayClock {
    fn read_if_newer_than(&self, age: Duration) -> Option<u64> {
        let (sent, clock_ms) = (*lock(&self.tick))?;
        Some(sent.elapsed()).filter(|since| *since < age).map(|since| clock_ms + since.as_millis() as u64)
    }

    pub fn last_tick_ms(&self) -> u64 {
        lock(&self.tick).map_or(0, |(_, clock_ms)| clock_ms)
    }
}

impl Service {
    /// Reads the play clock. It fails while the store does, so nobody loses on a guess.
    pub(super) async fn clock_ms(&self) -> Result<u64> {
        self.clock_ms_within(FRESH).await
    }

    async fn clock_ms_within(&self, age: Duration) -> Result<u64> {
        if self.config.is_frozen {
            return Ok(self.store.tick(now_ms(), 0).await?);
        } else if let Some(clock_ms) = self.play_clock.read_if_newer_than(age) {
            return Ok(clock_ms);
        }
        let _ticking = self.play_clock.ticking.lock().await;
        if let Some(clock_ms) = self.play_clock.read_if_newer_than(age) {
            return Ok(clock_ms);
        }
        let sent = Instant::now();
        let clock_ms = self.store.tick(now_ms(), LONGEST_GAP_MS).await?;
        *lock(&self.play_clock.tick) = Some((sent, clock_ms));
        Ok(clock_ms)
    }

    /// The same state, with the time that is left at this moment and the names that its bots have now.
    pub(super) async fn as_of_now(&self, mut state: GameState) -> GameState {
        // An engine seat pays for its search when it moves, and nothing while it waits for a thread.
        let is_running = state.deadline_ms().is_some() && state.engine_to_move().is_none();
        if let Some(clocks) = state.clocks.as_mut().filter(|_| is_running) {
            clocks.advance(self.clock_ms().await.unwrap_or_else(|_| self.play_clock.last_tick_ms()));
        }
        self.with_current_names(state).await
    }

    /// Each timeout has a task of its own, so that a game which is slow to load delays no other, and no tick.
    pub(super) async fn keep_time(self: Arc<Self>) {
        let (mut tasks, mut busy) = (JoinSet::new(), HashSet::new());
        loop {
            // The store has logged any failure.
            let (overdue, mut wait) = self.find_overdue(&busy).await.unwrap_or((Vec::new(), TICK_INTERVAL));
            if overdue.len() >= DEADLINES_A_READ {
                wait = wait.min(TICK_INTERVAL / 10);
            }
            for id in overdue.into_iter().take(MAX_TIMEOUTS_AT_ONCE - busy.len()) {
                busy.insert(id.clone());
                tasks.spawn(self.clone().time_out(id));
            }
            tokio::time::sleep(wait).await;
            while let Some(Ok(id)) = tasks.try_join_next() {
                busy.remove(&id);
            }
        }
    }

    /// Also returns how long to wait before looking again. A server without running clocks writes nothing.
    async fn find_overdue(&self, busy: &HashSet<GameId>) -> Result<(Vec<GameId>, Duration)> {
        let mut deadlines =
            self.store.next_deadlines((DEADLINES_A_READ + busy.len() + self.damaged.count()) as u32).await?;
        deadlines.retain(|(id, _)| !self.damaged.contains(id));
        if deadlines.is_empty() {
            return Ok((Vec::new(), TICK_INTERVAL));
        }
        let now_ms = self.clock_ms_within(TICK_INTERVAL / 2).await?;
        let (overdue, coming) =
            deadlines.split_at(deadlines.partition_point(|(_, deadline_ms)| *deadline_ms <= now_ms));
        let until_next = coming.first().map(|(_, deadline_ms)| Duration::from_millis(deadline_ms - now_ms));
        let overdue = overdue.iter().map(|(id, _)| id.clone()).filter(|id| !busy.contains(id));
        Ok((overdue.collect(), until_next.map_or(TICK_INTERVAL, |time| time.min(TICK_INTERVAL))))
    }

    /// Every commit looks at the deadline first, so an empty one is enough.
    async fn time_out(self: Arc<Self>, id: GameId) -> GameId {
        let time_out = async {
            self.commit(self.open_to_commit(Reader::Server, &id).await?, |game| Ok::<_, Error>(game.no_change())).await
        };
        if let Err(error) = time_out.await {
            throttled!(tracing::warn!(game = %id, %error, "cannot take out a player whose time has run out"));
        }
        id
    }
}
