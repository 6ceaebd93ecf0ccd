//! The one path by which a game is added to.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use futures_util::FutureExt;

use super::cache::{Loaded, Slot};
use super::finish::Finish;
use super::{Error, Result, Service, now_ms, offload};
use crate::game::{Action, Decision, Entry, Game, GameState};
use crate::metrics::{METRICS, timed};
use crate::store::{Due, GameKey, Header, StoreError};

const NEVER: u64 = i64::MAX as u64;

impl From<&GameState> for Header {
    fn from(state: &GameState) -> Self {
        let engine_turn = state.engine_to_move().is_some();
        // The server's own move enters its flag if it is late. So a game between engines needs no timer, and no new
        // header for each move, but it still counts as one whose clock runs.
        let due =
            Due { engine_turn, flag_ms: state.flag_ms().map(|flag_ms| if engine_turn { NEVER } else { flag_ms }) };
        Self { standing: state.standing(), due }
    }
}

impl Service {
    /// Changes a slot to what the store now holds, and tells everyone who needs to know.
    pub(super) fn publish(self: &Arc<Self>, slot: &Arc<Slot>, change: impl FnOnce(&mut Option<Loaded>)) {
        // A watcher who arrives later reads the content before waiting, so most moves have nobody to wake.
        slot.content.send_if_modified(|content| {
            change(content);
            slot.is_followed()
        });
        self.cache.note_change(slot);
        self.wake_engine(slot);
    }

    /// Runs `write` alone on a game, and to its end. A cancelled call drops its handler, and that must not come between
    /// a commit and telling the watchers.
    pub(super) async fn exclusively<T, F>(
        self: &Arc<Self>,
        slot: Arc<Slot>,
        write: impl FnOnce(Arc<Self>, Arc<Slot>) -> F + Send + 'static,
    ) -> Result<T>
    where
        T: Send + 'static,
        F: Future<Output = Result<T>> + Send + 'static,
    {
        let writing = slot.writing.clone().lock_owned().await;
        let service = self.clone();
        Finish::new(async move {
            let _writing = writing;
            // A panic must not take the timekeeper or a director with it.
            let result = AssertUnwindSafe(write(service.clone(), slot.clone()))
                .catch_unwind()
                .await
                .unwrap_or(Err(Error::Crashed));
            if matches!(result, Err(Error::Store(StoreError::Unavailable(_)))) {
                service.doubt(slot);
            }
            result
        })
        .await
    }

    /// Does what `decide` says, and returns the state to answer with. A flag that has fallen is entered first, by the
    /// same reading of the clock, so a move that races it has one outcome.
    ///
    /// A replica decides on what it has in memory. If that was behind an append fails; any other answer is checked.
    pub(super) async fn commit<E: Into<Error>>(
        self: &Arc<Self>,
        slot: Arc<Slot>,
        decide: impl Fn(&Game) -> Result<Decision, E> + Send + Sync + 'static,
    ) -> Result<GameState> {
        self.exclusively(slot, move |service, slot| async move {
            // The rare steps are boxed, because every move pays for copying this future.
            let mut is_current = !service.is_replica();
            loop {
                let (key, state) = slot.read(|key, game| (key, game.state().clone()))?;
                let is_timed = state.clocks.is_some() && state.position.winner().is_none();
                let clock_ms = if is_timed { Some(service.clock_ms().await?) } else { None };
                // An engine seat may have been waiting for a replica that died, which is no reason for it to lose.
                let is_excused = service.is_replica() && state.engine_to_move().is_some();
                let is_late = !is_excused && state.flag_ms().is_some_and(|flag_ms| Some(flag_ms) <= clock_ms);
                let action = match state.on_turn() {
                    Some(player) if is_late => {
                        Action::Forfeit(player, Box::pin(service.reason_for_flag(&state)).await?)
                    }
                    _ => match slot.read(|_, game| decide(game).map_err(Into::into))? {
                        Ok(Decision::Append(action)) => action,
                        _ if !is_current => {
                            Box::pin(service.catch_up_with_store(&slot)).await?;
                            is_current = true;
                            continue;
                        }
                        Ok(Decision::Done { length }) => return Box::pin(state_after(&slot, length)).await,
                        Err(refusal) => return Err(refusal),
                    },
                };
                let entry = state.next_entry(action, now_ms(), clock_ms);
                match service.append(&slot, key, state, entry).await? {
                    Some(_) if is_late => {}
                    Some(state) => return Ok(state),
                    // Another replica was first, or a write that seemed to fail has landed after all.
                    None => Box::pin(service.catch_up_with_store(&slot)).await?,
                }
                is_current = true;
            }
        })
        .await
    }

    async fn append(
        self: &Arc<Self>,
        slot: &Arc<Slot>,
        key: GameKey,
        mut state: GameState,
        entry: Entry,
    ) -> Result<Option<GameState>> {
        let (old, board) = (Header::from(&state), state.position.board().clone());
        let (entry, state) = offload(&board, move || state.apply(&entry).map(|()| (entry, state))).await??;

        let Header { standing, due } = Header::from(&state);
        let (standing, due) = ((standing != old.standing).then_some(standing), (due != old.due).then_some(due));
        if !timed(&METRICS.commit_seconds, self.store.append(key, entry.clone(), standing, due)).await? {
            return Ok(None);
        }
        METRICS.games_finished.inc_by(state.position.winner().is_some().into());
        if state.position.winner().is_some() {
            self.census.add(-1);
        }
        slot.was_changed_here.store(true, Ordering::Relaxed);
        self.publish(slot, |content| {
            if let Some(loaded) = content {
                loaded.game.append(entry, state.clone());
            }
        });
        Ok(Some(state))
    }
}

/// The game as it was after `length` entries.
pub(super) async fn state_after(slot: &Slot, length: usize) -> Result<GameState> {
    replay(slot.read(|_, game| game.history(length))?).await
}

pub(super) async fn replay((state, entries): (GameState, Vec<Entry>)) -> Result<GameState> {
    let board = state.position.board().clone();
    offload(&board, move || state.replay(&entries)).await
}
