//! Playing the server's own seats. A seat pays only for the time that it searches, so on a busy server it answers later,
//! but plays as well and never runs out of time.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use futures_util::{StreamExt, stream};

use super::cache::Slot;
use super::engine_queue::{Claim, Pace, QueueKey};
use super::lanes::MAX_INLINE_AREA;
use super::log::Timing;
use super::{Error, Reader, Result, Service, now_ms};
use crate::api::Backoff;
use crate::engine::{Cell, Level};
use crate::game::{Controller, GameId, GameState};
use crate::search::{Control, Limits, Searcher, Stop, max_nodes};
use crate::server::logging::throttled;

const SCAN_INTERVAL: Duration = Duration::from_secs(1);
const SCAN_PAGE: u32 = 1024;
/// On a replica each costs a query, which they then share.
const RESUMED_AT_ONCE: usize = 32;
const LAST_INSTANT_LEVEL: u32 = 2;
/// For each 64 squares of the board.
const TIME_PER_NODE: Duration = Duration::from_nanos(800);
/// How long a replica leaves a turn to the one that brought it about, which may have died.
const TAKEOVER_MS: u64 = 1500;

fn engine_turn(slot: &Slot) -> Option<(GameState, Level)> {
    slot.read(|_, game| game.state().engine_to_move().map(|level| (game.state().clone(), level))).ok()?
}

fn is_overdue(state: &GameState) -> bool {
    now_ms().abs_diff(state.updated_ms) >= TAKEOVER_MS
}

fn pace(state: &GameState, level: Level) -> Pace {
    match state.clocks {
        _ if level.number() <= LAST_INSTANT_LEVEL && state.position.board().area() <= MAX_INLINE_AREA => Pace::Instant,
        Some(_) => Pace::Timed,
        None => Pace::Untimed,
    }
}

fn thinking_time(state: &GameState) -> Option<Duration> {
    state.clocks.as_ref().map(|clocks| Duration::from_millis(clocks.thinking_ms().into()))
}

/// How long a search at this level is likely to take.
fn cost(state: &GameState, level: Level) -> Duration {
    let time = TIME_PER_NODE * max_nodes(level) as u32 * state.position.board().area().div_ceil(64) as u32;
    thinking_time(state).filter(|time| !time.is_zero()).map_or(time, |most| time.min(most))
}

impl Service {
    /// Refuses a new game on a clock if its creator's engine seats are already too far behind to keep up with it.
    pub(super) fn admit_engine_seats(&self, state: &GameState) -> Result<Option<Claim<'_>>> {
        let levels = state.seats.iter().filter_map(|seat| match seat.controller {
            Controller::Engine(level) => Some(level),
            _ => None,
        });
        let Some(level) = levels.max().filter(|&level| pace(state, level) == Pace::Timed) else { return Ok(None) };
        let (key, wait) = ((state.setup.creator.clone(), Pace::Timed), self.config.max_engine_wait);
        let claim = self.engine_queue.reserve(key, cost(state, level), wait * self.engine_seats.threads as u32);
        claim.map(Some).ok_or(Error::EngineBusy { limit_ms: wait.as_millis() as usize })
    }

    /// Queues the game if it is the server's turn.
    pub(super) fn wake_engine(self: &Arc<Self>, slot: &Slot) {
        // Only one replica's move could land. This spares the others the search.
        let is_ours = |state| !self.is_replica() || slot.was_changed_here.load(Ordering::Relaxed) || is_overdue(state);
        let Some((state, level)) = engine_turn(slot).filter(|_| !self.config.is_frozen) else { return };
        let key = (state.setup.creator.clone(), pace(&state, level));
        if is_ours(&state) && self.engine_queue.push(&key, &slot.id, cost(&state, level)) {
            self.spawn_until_stopped(self.clone().play_queue(key));
        }
    }

    /// Finds the turns that are in no queue: after a restart, or after another replica has died.
    pub(super) async fn resume_engine_turns(self: Arc<Self>) {
        let mut after = None;
        loop {
            let page = self.store.engine_turns(after, SCAN_PAGE).await.unwrap_or_default();
            after = page.last().filter(|_| page.len() == SCAN_PAGE as usize).map(|(key, _)| *key);
            stream::iter(page).for_each_concurrent(RESUMED_AT_ONCE, |(_, id)| self.resume_engine_turn(id)).await;
            tokio::time::sleep(if after.is_none() { SCAN_INTERVAL } else { SCAN_INTERVAL / 100 }).await;
        }
    }

    async fn resume_engine_turn(self: &Arc<Self>, id: GameId) {
        // A failure has been logged, and the next scan tries again.
        if !self.engine_queue.contains(&id)
            && !self.damaged.contains(&id)
            && let Ok(slot) = self.open(Reader::Server, &id).await
        {
            self.wake_engine(&slot);
        }
    }

    /// Boxed, because it may start another like itself.
    fn play_queue(self: Arc<Self>, key: QueueKey) -> futures_util::future::BoxFuture<'static, ()> {
        Box::pin(async move {
            while let Some((id, claim)) = self.engine_queue.pop(&key) {
                let played = self.play_engine_turn(&id).await;
                drop(claim);
                // The next turn may be the server's too. After a failure, the scan finds the game again.
                if let Ok(slot) = played {
                    self.wake_engine(&slot);
                }
                tokio::task::yield_now().await;
            }
        })
    }

    async fn play_engine_turn(self: &Arc<Self>, id: &GameId) -> Result<Arc<Slot>> {
        let slot = self.open_to_commit(Reader::Server, id).await?;
        if self.is_replica() && slot.read(|_, game| is_overdue(game.state()))? {
            self.refresh(Reader::Server, &slot).await?;
        }
        let Some((state, level)) = engine_turn(&slot) else { return Ok(slot) };
        let (salt, sequence) = (state.setup.salt, state.last_sequence);
        let (cell, time) = self.choose_move(state, level).await?;
        let mut backoff = Backoff::new(Duration::from_millis(100), Duration::from_secs(2));
        loop {
            match self
                .commit_timed(slot.clone(), Timing::Searched(time), move |game| {
                    game.decide_engine_move(salt, sequence, cell)
                })
                .await
            {
                Err(error @ Error::StoreUnavailable(_)) if !self.stopping.is_cancelled() => {
                    throttled!(tracing::warn!(game = %id, %error, "an engine seat will try again"));
                    backoff.wait().await;
                }
                committed => return committed.map(|_| slot),
            }
        }
    }

    /// Also returns how much of its clock the seat has used.
    async fn choose_move(&self, state: GameState, level: Level) -> Result<(Cell, Duration)> {
        let (pace, creator, allowed) = (pace(&state, level), state.setup.creator.clone(), thinking_time(&state));
        // Games differ from one another, and a restart changes nothing.
        let limits = Limits::level(level).with_seed(state.setup.salt.wrapping_add(state.last_sequence.into()));
        let choose = move |searcher: &mut Searcher, _threads, stop: Stop<'_>| {
            let (began, allowed) = (Instant::now(), allowed.unwrap_or(Duration::MAX));
            let stop = || stop() || began.elapsed() >= allowed;
            let analysis = searcher.search_under(&state.position, &limits, Control::until(&stop))?;
            Ok((analysis.best_move(), began.elapsed().min(allowed)))
        };
        match pace {
            Pace::Instant => choose(&mut Searcher::small(), 1, &|| false),
            _ => self.engine_seats.search((creator, pace), 1, None, choose).await?,
        }
    }
}
