//! The play clock, and taking out players whose time has run out by it.
//!
//! The store keeps the play clock. While a game's clock runs, servers write a tick several times a second, and the
//! play clock gains the time between two ticks only if they are close. So it stands still while no server can write,
//! and for a grace after that, in which the players reconnect.

use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use tokio::task::JoinSet;

use super::cache::lock;
use super::log::milliseconds;
use super::{Error, Reader, Result, Service, now_ms};
use crate::game::{GameId, GameState};
use crate::server::logging::throttled;
use crate::server::store::{OutageRule, Tick};

const TICK_INTERVAL: Duration = Duration::from_millis(200);
/// A tick older than this is renewed before the clock is read.
const FRESH: Duration = Duration::from_millis(350);
/// A silence this long is an outage.
const OUTAGE_MS: u32 = 750;
/// A client that is refused waits about this long before its first retry, and longer the longer that goes on.
const LEAST_GRACE_MS: u32 = 2000;
const DEADLINES_A_READ: usize = 256;
const MAX_TIMEOUTS_AT_ONCE: usize = 4096;

#[derive(Default)]
pub(super) struct PlayClock {
    /// The last tick: when it was sent, and what the play clock read.
    tick: Mutex<Option<(Instant, Tick)>>,
    ticking: tokio::sync::Mutex<()>,
    /// Whether this server has ticked since it started, or found that no clock runs.
    has_caught_up: AtomicBool,
}

impl PlayClock {
    fn read_if_newer_than(&self, age: Duration) -> Option<Tick> {
        let (sent, Tick { clock_ms, pause_ms }) = (*lock(&self.tick))?;
        let since_ms = Some(sent.elapsed()).filter(|since| *since < age)?.as_millis() as u64;
        Some(Tick {
            clock_ms: clock_ms + since_ms.saturating_sub(pause_ms),
            pause_ms: pause_ms.saturating_sub(since_ms),
        })
    }

    pub fn last_tick_ms(&self) -> u64 {
        lock(&self.tick).map_or(0, |(_, tick)| tick.clock_ms)
    }
}

impl Service {
    /// Reads the play clock. It fails while the store does, so nobody loses on a guess.
    pub(super) async fn clock_ms(&self) -> Result<u64> {
        Ok(self.read_clock(FRESH).await?.clock_ms)
    }

    async fn read_clock(&self, age: Duration) -> Result<Tick> {
        if self.config.is_frozen {
            return Ok(self.store.tick(now_ms(), OutageRule::default()).await?);
        }
        match self.play_clock.read_if_newer_than(age) {
            Some(tick) => Ok(tick),
            None => Box::pin(self.tick(age)).await,
        }
    }

    async fn tick(&self, age: Duration) -> Result<Tick> {
        let _ticking = self.play_clock.ticking.lock().await;
        if let Some(tick) = self.play_clock.read_if_newer_than(age) {
            return Ok(tick);
        }
        // Nobody ticks while no clock runs, so that silence earns no grace.
        let was_idle = self.play_clock.read_if_newer_than(FRESH).is_none() && self.deadlines(1).await?.is_empty();
        let most_pause_ms = if was_idle { 0 } else { milliseconds(self.config.outage_grace) };
        let rule = match self.play_clock.has_caught_up.load(Relaxed) {
            // A restart has cut this server's connections, however short it was, and whatever other replicas did.
            false => OutageRule { gap_ms: 0, least_pause_ms: most_pause_ms, most_pause_ms },
            true => OutageRule { gap_ms: OUTAGE_MS, least_pause_ms: LEAST_GRACE_MS, most_pause_ms },
        };
        let sent = Instant::now();
        let tick = self.store.tick(now_ms(), rule).await?;
        *lock(&self.play_clock.tick) = Some((sent, tick));
        self.play_clock.has_caught_up.store(true, Relaxed);
        Ok(tick)
    }

    /// At least the soonest `count` of them, without those of damaged games.
    async fn deadlines(&self, count: usize) -> Result<Vec<(GameId, u64)>> {
        let mut deadlines = self.store.next_deadlines((count + self.damaged.count()) as u32).await?;
        deadlines.retain(|(id, _)| !self.damaged.contains(id));
        Ok(deadlines)
    }

    /// The same state, with the time that is left at this moment and the names that its bots have now.
    pub(super) async fn as_of_now(&self, mut state: GameState) -> GameState {
        if state.deadline_ms().is_some() {
            let last_tick = |_| Tick { clock_ms: self.play_clock.last_tick_ms(), pause_ms: 0 };
            let tick = self.read_clock(FRESH).await.unwrap_or_else(last_tick);
            state.clock_pause_ms = tick.pause_ms as u32;
            // An engine seat pays for its search when it moves, and nothing while it waits for a thread.
            if state.engine_to_move().is_none()
                && let Some(clocks) = &mut state.clocks
            {
                clocks.advance(tick.clock_ms);
            }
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
        let deadlines = self.deadlines(DEADLINES_A_READ + busy.len()).await?;
        if deadlines.is_empty() {
            self.play_clock.has_caught_up.store(true, Relaxed);
            return Ok((Vec::new(), TICK_INTERVAL));
        }
        let Tick { clock_ms: now_ms, pause_ms } = self.read_clock(TICK_INTERVAL / 2).await?;
        let (overdue, coming) =
            deadlines.split_at(deadlines.partition_point(|(_, deadline_ms)| *deadline_ms <= now_ms));
        let until_next = coming.first().map(|(_, deadline_ms)| Duration::from_millis(deadline_ms - now_ms + pause_ms));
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
