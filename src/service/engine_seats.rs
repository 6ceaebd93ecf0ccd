//! Playing the server's own seats.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use futures_util::{StreamExt, stream};
use tokio::sync::OwnedSemaphorePermit;

use super::cache::Slot;
use super::{Caller, Error, Result, Service, now_ms, offload};
use crate::game::{GameId, GameState};
use crate::search::{Control, Level, Searcher, Stop};

/// Further games wait for the sweep. A place lasts for one move, so that long games cannot keep the others out.
pub(super) const MAX_GAMES_AT_ONCE: usize = 256;
/// Games on a clock have places of their own, because they cannot wait behind games that have all day.
pub(super) const MAX_TIMED_GAMES_AT_ONCE: usize = 4096;
const SWEEP_INTERVAL: Duration = Duration::from_secs(1);
const SWEEP_PAGE: u32 = 1024;
/// On a replica each costs a query, which they then share.
const SWEPT_AT_ONCE: usize = 32;
/// Up to this level a move takes less time than handing it to a search thread would.
const LAST_QUICK_LEVEL: u32 = 2;
/// How long a replica leaves a turn to the one that brought it about, which may have died.
const TAKEOVER_MS: u64 = 1500;

fn engine_turn(slot: &Slot) -> Option<(GameState, Level)> {
    slot.read(|_, game| game.state().engine_to_move().map(|level| (game.state().clone(), level))).ok()?
}

/// Whose share of the threads a game's engine seats come out of. Games of no known creator, such as a tournament's, have
/// one share for those on a clock and one for the rest.
fn sponsor(slot: &Slot, state: &GameState) -> Caller {
    slot.creator.get().copied().unwrap_or(Caller(u64::MAX - u64::from(state.clocks.is_some())))
}

impl Service {
    /// Starts playing if it is the server's turn.
    pub(super) fn wake_engine(self: &Arc<Self>, slot: &Arc<Slot>) {
        let Some(state) = self.turn_to_play(slot) else { return };
        let places = if state.clocks.is_some() { &self.timed_engine_games } else { &self.engine_games };
        let permit = places.clone().try_acquire_owned().ok();
        // One caller's games may hold every place, and the first game of another must not wait for those.
        if permit.is_some()
            || slot.creator.get().is_some_and(|&creator| self.engine_seats.queue.is_busy_without(creator))
        {
            self.start_engine(slot.clone(), permit);
        }
    }

    /// Only one replica's move could land. This spares the others the search.
    fn turn_to_play(&self, slot: &Slot) -> Option<GameState> {
        let (state, _) = engine_turn(slot)?;
        let is_overdue = || now_ms().abs_diff(state.updated_ms) >= TAKEOVER_MS;
        (!self.is_replica() || slot.was_changed_here.load(Ordering::Relaxed) || is_overdue()).then_some(state)
    }

    /// Plays the engine's turn in a game that this server has created without keeping it in memory.
    pub(super) fn adopt(self: &Arc<Self>, slot: &Arc<Slot>) {
        slot.was_changed_here.store(true, Ordering::Relaxed);
        self.wake_engine(slot);
    }

    /// Finds the turns that nothing has started: after a restart, after the store or another replica failed, or among
    /// too many at once.
    pub(super) async fn sweep(self: Arc<Self>) {
        let sweeping = async {
            let mut after = None;
            loop {
                let page = self.store.engine_turns(after, SWEEP_PAGE).await.unwrap_or_default();
                after = page.last().filter(|_| page.len() == SWEEP_PAGE as usize).map(|(key, _)| *key);
                stream::iter(page).for_each_concurrent(SWEPT_AT_ONCE, |(_, id)| self.take_up(id)).await;
                if after.is_none() {
                    tokio::time::sleep(SWEEP_INTERVAL).await;
                }
            }
        };
        self.stopping.run_until_cancelled(sweeping).await;
    }

    async fn take_up(self: &Arc<Self>, id: GameId) {
        if self.cache.find(&id).is_some_and(|slot| slot.engine_is_playing.load(Ordering::SeqCst)) {
            return;
        }
        let Ok(permit) = self.engine_games.clone().acquire_owned().await else { return };
        match self.open(&id).await {
            Ok(slot) if self.turn_to_play(&slot).is_some() => self.start_engine(slot, Some(permit)),
            Ok(_) => {}
            Err(error) => tracing::warn!(game = %id, %error, "cannot load a game that is due"),
        }
    }

    fn start_engine(self: &Arc<Self>, slot: Arc<Slot>, permit: Option<OwnedSemaphorePermit>) {
        if slot.engine_is_playing.swap(true, Ordering::SeqCst) {
            return;
        }
        let service = self.clone();
        tokio::spawn(async move {
            let played = service.stopping.run_until_cancelled(service.play_engine_turn(&slot)).await;
            slot.engine_is_playing.store(false, Ordering::SeqCst);
            drop(permit);
            match played {
                // The next turn may be the server's too.
                Some(Ok(())) => service.wake_engine(&slot),
                None | Some(Err(Error::GameNotFound)) => {}
                // The store may have closed under it.
                Some(Err(_)) if service.stopping.is_cancelled() => {}
                Some(Err(error)) => tracing::warn!(game = %slot.id, %error, "an engine seat will try again"),
            }
        });
    }

    async fn play_engine_turn(self: &Arc<Self>, slot: &Arc<Slot>) -> Result<()> {
        if let Some((state, level)) = engine_turn(slot) {
            let (salt, sequence) = (state.setup.salt, state.last_sequence);
            // Games differ from one another, and a restart changes nothing.
            let seed = salt.wrapping_add(sequence.into());
            let sponsor = sponsor(slot, &state);
            let GameState { position, clocks, .. } = self.as_of_now(state).await;
            let board = position.board().clone();
            let choose = move |searcher: &mut Searcher, _threads, stop: Stop<'_>| {
                searcher.play(&position, level, seed, Control::until(stop)).map(|analysis| analysis.best().cell())
            };
            let cell = if level.number() <= LAST_QUICK_LEVEL {
                offload(&board, move || choose(&mut Searcher::small(), 1, &|| false)).await??
            } else {
                // The wait for a thread counts against this time, as it does on the clock.
                let deadline = clocks.map(|clocks| Instant::now() + Duration::from_millis(clocks.thinking_ms().into()));
                self.engine_seats.search(sponsor, 1, deadline, choose).await??
            };
            self.commit(slot.clone(), move |game| game.decide_engine_move(salt, sequence, cell)).await?;
        }
        Ok(())
    }
}
