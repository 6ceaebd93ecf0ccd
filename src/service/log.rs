//! The one path by which a game is read from the store or added to.

use std::sync::Arc;

use tracing::Instrument;

use super::cache::{Loaded, Slot};
use super::{Result, Service, now_ms, offload};
use crate::game::{Action, Decision, Game, GameId, GameState, Refusal};
use crate::store::{GameKey, Header, StoredGame};

impl From<&GameState> for Header {
    fn from(state: &GameState) -> Self {
        Self { standing: state.standing(), due_ms: state.due_ms() }
    }
}

impl Service {
    /// The game's slot, loaded if there is such a game.
    pub(super) async fn open(self: &Arc<Self>, id: &GameId) -> Result<Arc<Slot>> {
        let slot = self.cache.slot(id);
        if !slot.is_loaded() {
            let _writing = slot.writing.lock().await;
            if !slot.is_loaded() {
                self.reload(&slot).await?;
            }
        }
        Ok(slot)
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
        let write = write(self.clone(), slot);
        let task = async move {
            let _writing = writing;
            write.await
        };
        tokio::spawn(task.in_current_span()).await?
    }

    /// Does what `decide` says, and returns the state to answer with.
    pub(super) async fn commit(
        self: &Arc<Self>,
        slot: Arc<Slot>,
        decide: impl Fn(&Game) -> Result<Decision, Refusal> + Send + Sync + 'static,
    ) -> Result<GameState> {
        self.exclusively(slot, |service, slot| async move {
            loop {
                let (key, decision) = slot.read(|key, game| (key, decide(game)))?;
                match decision? {
                    Decision::Done { length } => return state_after(&slot, length).await,
                    Decision::Append(action) => match service.append(&slot, key, action).await? {
                        Some(state) => return Ok(state),
                        // A write that seemed to fail has landed after all.
                        None => service.reload(&slot).await?,
                    },
                }
            }
        })
        .await
    }

    async fn append(self: &Arc<Self>, slot: &Arc<Slot>, key: GameKey, action: Action) -> Result<Option<GameState>> {
        let mut state = slot.read(|_, game| game.state().clone())?;
        let (entry, old_header) = (state.next_entry(action, now_ms()), Header::from(&state));
        let board = state.position.board().clone();
        let (entry, state) = offload(&board, move || state.apply(&entry).map(|()| (entry, state))).await??;

        let header = Some(Header::from(&state)).filter(|header| *header != old_header);
        if !self.store.append(key, entry.clone(), header).await? {
            return Ok(None);
        }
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
    let (state, entries) = slot.read(|_, game| game.history(length))?;
    let board = state.position.board().clone();
    offload(&board, move || state.replay(&entries)).await
}
