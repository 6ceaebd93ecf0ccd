//! Playing the server's own seats.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use tokio::sync::OwnedSemaphorePermit;

use super::cache::Slot;
use super::{Error, Result, Service, now_ms};
use crate::game::GameState;
use crate::search::{Level, search};

/// Further games wait for the sweep. A place lasts for one move, so that long games cannot keep the others out.
pub(super) const MAX_GAMES_AT_ONCE: usize = 256;
const SWEEP_INTERVAL: Duration = Duration::from_secs(1);

fn engine_turn(slot: &Slot) -> Option<(GameState, Level)> {
    slot.read(|_, game| game.state().engine_to_move().map(|level| (game.state().clone(), level))).ok()?
}

impl Service {
    /// Starts playing if it is the server's turn.
    pub(super) fn wake_engine(self: &Arc<Self>, slot: &Arc<Slot>) {
        if engine_turn(slot).is_some()
            && let Ok(permit) = self.engine_games.clone().try_acquire_owned()
        {
            self.start_engine(slot.clone(), permit);
        }
    }

    /// Finds the turns that nothing has started: after a restart, after the store failed, or among too many at once.
    pub(super) async fn sweep(self: Arc<Self>) {
        let sweeping = async {
            loop {
                let due = self.store.due(now_ms(), 4 * MAX_GAMES_AT_ONCE as u32).await.unwrap_or_default();
                for id in due {
                    let Ok(permit) = self.engine_games.clone().acquire_owned().await else { return };
                    match self.open(&id).await {
                        Ok(slot) => self.start_engine(slot, permit),
                        Err(error) => tracing::warn!(game = %id, %error, "cannot load a game that is due"),
                    }
                }
                tokio::time::sleep(SWEEP_INTERVAL).await;
            }
        };
        self.stopping.run_until_cancelled(sweeping).await;
    }

    fn start_engine(self: &Arc<Self>, slot: Arc<Slot>, permit: OwnedSemaphorePermit) {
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
                Some(Err(error)) => tracing::warn!(game = %slot.id, %error, "an engine seat will try again"),
            }
        });
    }

    async fn play_engine_turn(self: &Arc<Self>, slot: &Arc<Slot>) -> Result<()> {
        if let Some((state, level)) = engine_turn(slot) {
            let (salt, sequence) = (state.setup.salt, state.last_sequence);
            // Games differ from one another, and a restart changes nothing.
            let limits = level.limits(salt.wrapping_add(sequence.into()));
            let thread = self.engine_seats.reserve().await?;
            let outcome = thread.run(move |abandoned| search(&state.position, limits, abandoned)).await??;
            self.commit(slot.clone(), move |game| game.decide_engine_move(salt, sequence, outcome.cell)).await?;
        }
        Ok(())
    }
}
