//! The one path by which a game is read from the store or added to.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use tracing::Instrument;

use super::cache::{Followed, Loaded, Slot};
use super::{Error, Result, Service, now_ms, offload};
use crate::game::{Action, Decision, Entry, Game, GameId, GameState};
use crate::metrics::{METRICS, timed};
use crate::store::{Due, GameKey, Header, StoreError, StoredGame};

const NEVER: u64 = i64::MAX as u64;
const RECHECK_INTERVAL: Duration = Duration::from_millis(500);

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
    /// The game's slot, with every write that has been acknowledged anywhere. It is empty if there is no such game.
    pub(super) async fn open(self: &Arc<Self>, id: &GameId) -> Result<Arc<Slot>> {
        let slot = self.cache.slot(id);
        self.refresh(&slot).await?;
        Ok(slot)
    }

    /// Like [`Self::open`] for a caller of [`Self::commit`], which finds out for itself if a replica is behind.
    pub(super) async fn open_to_commit(self: &Arc<Self>, id: &GameId) -> Result<Arc<Slot>> {
        let slot = self.cache.slot(id);
        if !(self.is_replica() && slot.is_loaded()) {
            self.refresh(&slot).await?;
        }
        Ok(slot)
    }

    /// Like [`Self::open`], for somebody who will wait for changes.
    pub(super) async fn follow(self: &Arc<Self>, id: &GameId) -> Result<Followed> {
        let slot = self.cache.slot(id);
        // First, so that news which comes during the read is not passed over.
        let changes = slot.content.subscribe();
        self.refresh(&slot).await?;
        Ok(Followed { slot, changes })
    }

    pub(super) async fn refresh(self: &Arc<Self>, slot: &Arc<Slot>) -> Result<()> {
        if !slot.is_loaded() {
            let _writing = slot.writing.lock().await;
            if !slot.is_loaded() {
                return self.reload(slot).await;
            }
        }
        if !self.is_replica() {
            self.settle_doubt(slot).await;
            return Ok(());
        }
        // Readers of one game take turns only when there is something new.
        let news = self.read_news(slot).await?;
        if news.as_ref().is_none_or(|(_, entries)| !entries.is_empty()) {
            let _writing = slot.writing.lock().await;
            self.take_in(slot, news).await?;
        }
        Ok(())
    }

    /// Adds what the store has and the slot lacks. The caller holds `slot.writing`.
    pub(super) async fn catch_up_with_store(self: &Arc<Self>, slot: &Arc<Slot>) -> Result<()> {
        self.take_in(slot, self.read_news(slot).await?).await
    }

    /// `None` if the slot holds no game that the store has.
    async fn read_news(&self, slot: &Slot) -> Result<Option<(GameKey, Vec<Entry>)>> {
        let Ok((key, last)) = slot.read(|key, game| (key, game.state().last_sequence)) else { return Ok(None) };
        Ok(self.store.entries(key, last).await?.map(|entries| (key, entries)))
    }

    /// The caller holds `slot.writing`, but need not have while the news was read.
    async fn take_in(self: &Arc<Self>, slot: &Arc<Slot>, news: Option<(GameKey, Vec<Entry>)>) -> Result<()> {
        let (mut state, mut entries) = match (slot.read(|key, game| (key, game.state().clone())), news) {
            (Ok((held, state)), Some((key, entries))) if held == key => (state, entries),
            _ => return self.reload(slot).await,
        };
        entries.retain(|entry| entry.sequence > state.last_sequence);
        if !entries.is_empty() {
            let board = state.position.board().clone();
            let apply =
                move || entries.iter().try_for_each(|entry| state.apply_stored(entry)).map(|()| (entries, state));
            let (entries, state) = offload(&board, apply).await??;
            slot.was_changed_here.store(false, Ordering::Relaxed);
            self.publish(slot, |content| {
                if let Some(loaded) = content {
                    entries.into_iter().for_each(|entry| loaded.game.append(entry, state.clone()));
                }
            });
        }
        Ok(())
    }

    /// Reads the game again if a failed write may have changed it. Says whether the doubt is gone.
    async fn settle_doubt(self: &Arc<Self>, slot: &Arc<Slot>) -> bool {
        if !slot.in_doubt.load(Ordering::SeqCst) {
            return true;
        }
        let _writing = slot.writing.lock().await;
        if slot.in_doubt.load(Ordering::SeqCst)
            && !matches!(self.reload(slot).await, Err(Error::Store(StoreError::Unavailable(_))))
        {
            slot.in_doubt.store(false, Ordering::SeqCst);
        }
        !slot.in_doubt.load(Ordering::SeqCst)
    }

    /// Watchers make no further call that would settle it, so this keeps trying. A replica polls for them anyway.
    fn doubt(self: Arc<Self>, slot: Arc<Slot>) {
        if !self.is_replica() && slot.is_loaded() && !slot.in_doubt.swap(true, Ordering::SeqCst) {
            tokio::spawn(async move {
                while !self.stopping.is_cancelled() && !self.settle_doubt(&slot).await {
                    tokio::time::sleep(RECHECK_INTERVAL).await;
                }
            });
        }
    }

    /// The caller holds `slot.writing`.
    pub(super) async fn reload(self: &Arc<Self>, slot: &Arc<Slot>) -> Result<()> {
        let mut loaded = None;
        if let Some(StoredGame { key, setup, log }) = self.store.load(slot.id.clone()).await? {
            let (id, board) = (slot.id.clone(), setup.plan.start.board().clone());
            loaded = Some(Loaded { key, game: offload(&board, move || Game::restore(id, setup, log)).await?? });
        }
        self.publish(slot, |content| *content = loaded);
        Ok(())
    }

    /// Changes a slot to what the store now holds, and tells everyone who needs to know.
    pub(super) fn publish(self: &Arc<Self>, slot: &Arc<Slot>, change: impl FnOnce(&mut Option<Loaded>)) {
        slot.content.send_modify(change);
        self.cache.note_change(slot);
        self.wake_engine(slot);
    }

    /// Runs `write` alone on a game, in a task of its own. A cancelled call drops its handler, and that must not
    /// come between a commit and telling the watchers.
    pub(super) async fn exclusively<T, F>(
        self: &Arc<Self>,
        slot: Arc<Slot>,
        write: impl FnOnce(Arc<Self>, Arc<Slot>) -> F,
    ) -> Result<T>
    where
        T: Send + 'static,
        F: Future<Output = Result<T>> + Send + 'static,
    {
        let writing = slot.writing.clone().lock_owned().await;
        let (write, service) = (write(self.clone(), slot.clone()), self.clone());
        let task = async move {
            let _writing = writing;
            let result = write.await;
            if matches!(result, Err(Error::Store(StoreError::Unavailable(_)))) {
                service.doubt(slot);
            }
            result
        };
        tokio::spawn(task.in_current_span()).await?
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
        self.exclusively(slot, |service, slot| async move {
            let mut is_current = !service.is_replica();
            loop {
                let (key, state) = slot.read(|key, game| (key, game.state().clone()))?;
                let is_timed = state.clocks.is_some() && state.position.winner().is_none();
                let clock_ms = if is_timed { Some(service.clock_ms().await?) } else { None };
                // An engine seat may have been waiting for a replica that died, which is no reason for it to lose.
                let is_excused = service.is_replica() && state.engine_to_move().is_some();
                let is_late = !is_excused && state.flag_ms().is_some_and(|flag_ms| Some(flag_ms) <= clock_ms);
                let action = match state.on_turn() {
                    Some(player) if is_late => Action::Forfeit(player, service.reason_for_flag(&state).await?),
                    _ => match slot.read(|_, game| decide(game).map_err(Into::into))? {
                        Ok(Decision::Append(action)) => action,
                        _ if !is_current => {
                            service.catch_up_with_store(&slot).await?;
                            is_current = true;
                            continue;
                        }
                        Ok(Decision::Done { length }) => return state_after(&slot, length).await,
                        Err(refusal) => return Err(refusal),
                    },
                };
                let entry = state.next_entry(action, now_ms(), clock_ms);
                match service.append(&slot, key, state, entry).await? {
                    Some(_) if is_late => {}
                    Some(state) => return Ok(state),
                    // Another replica was first, or a write that seemed to fail has landed after all.
                    None => service.catch_up_with_store(&slot).await?,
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
