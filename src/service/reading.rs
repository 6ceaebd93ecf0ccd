//! The one path by which a game is read from the store.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use super::cache::{Followed, Loaded, Slot};
use super::{Error, Result, Service, offload};
use crate::game::{Entry, Game, GameId};
use crate::store::{GameKey, StoreError, StoredGame};

const RECHECK_INTERVAL: Duration = Duration::from_millis(500);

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
        if !slot.is_loaded() || slot.in_doubt.load(Ordering::SeqCst) {
            Box::pin(self.refresh(&slot)).await?;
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
    pub(super) fn doubt(self: Arc<Self>, slot: Arc<Slot>) {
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
}
