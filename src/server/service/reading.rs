//! The one path by which a game is read from the store.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use super::cache::{Followed, Loaded, Slot};
use super::lanes::replays_quickly;
use super::{Admission, Error, Lane, Result, Service};
use crate::game::{Caller, Entry, Game, GameId};
use crate::search::Stop;
use crate::server::store::{GameKey, StoredGame};

const RECHECK_INTERVAL: Duration = Duration::from_millis(500);

/// Who wants a game, which decides the queue that it waits in if it has to be loaded.
#[derive(Clone, Copy)]
pub(super) enum Reader<'a> {
    Onlooker(&'a Caller),
    Player(&'a Caller),
    /// Timers, engine seats and tournaments.
    Server,
}

impl Reader<'_> {
    async fn admit(self) -> Result<Option<Admission>> {
        match self {
            Self::Onlooker(caller) => Lane::Loads.admit(caller).await.map(Some),
            Self::Player(caller) => Lane::PlayersLoads.admit(caller).await.map(Some),
            Self::Server => Ok(None),
        }
    }
}

impl Service {
    /// The game's slot, with every write that has been acknowledged anywhere. It is empty if there is no such game.
    pub(super) async fn open(self: &Arc<Self>, reader: Reader<'_>, id: &GameId) -> Result<Arc<Slot>> {
        let slot = self.cache.slot(id);
        self.refresh(reader, &slot).await?;
        Ok(slot)
    }

    /// Like [`Self::open`] for a caller of [`Self::commit`], which finds out for itself if a replica is behind.
    pub(super) async fn open_to_commit(self: &Arc<Self>, reader: Reader<'_>, id: &GameId) -> Result<Arc<Slot>> {
        let slot = self.cache.slot(id);
        if !slot.is_loaded() || slot.in_doubt.load(Ordering::SeqCst) {
            Box::pin(self.refresh(reader, &slot)).await?;
        }
        Ok(slot)
    }

    /// Like [`Self::open`], for somebody who will wait for changes.
    pub(super) async fn follow(self: &Arc<Self>, reader: Reader<'_>, id: &GameId) -> Result<Followed> {
        // First, so that a notification which comes during the read is not passed over.
        let followed = self.cache.slot(id).follow();
        self.refresh(reader, &followed.slot).await?;
        Ok(followed)
    }

    pub(super) async fn refresh(self: &Arc<Self>, reader: Reader<'_>, slot: &Arc<Slot>) -> Result<()> {
        if !slot.is_loaded() {
            let admission = reader.admit().await?;
            let _writing = slot.writing.lock().await;
            if !slot.is_loaded() {
                return self.reload_with(admission, slot).await;
            }
        }
        if !self.is_replica() {
            self.recheck_failed_write(slot).await;
            return Ok(());
        }
        // Readers of one game take turns only when there is something new.
        let news = self.read_new_entries_of(slot).await?;
        if news.as_ref().is_none_or(|(_, entries)| !entries.is_empty()) {
            let _writing = slot.writing.lock().await;
            self.apply_new_entries(slot, news).await?;
        }
        Ok(())
    }

    /// Adds what the store has and the slot lacks. The caller holds `slot.writing`.
    pub(super) async fn catch_up_with_store(self: &Arc<Self>, slot: &Arc<Slot>) -> Result<()> {
        self.apply_new_entries(slot, self.read_new_entries_of(slot).await?).await
    }

    /// `None` if the slot holds no game that the store has.
    async fn read_new_entries_of(self: &Arc<Self>, slot: &Arc<Slot>) -> Result<Option<(GameKey, Vec<Entry>)>> {
        let Ok((key, last)) = slot.read(|key, game| (key, game.state().last_sequence)) else { return Ok(None) };
        let entries = self.store.entries(key, last).await.map_err(Error::from);
        Ok(entries.inspect_err(|error| self.unload_if_damaged(slot, error))?.map(|entries| (key, entries)))
    }

    /// The caller holds `slot.writing`, but need not have while the news was read.
    async fn apply_new_entries(self: &Arc<Self>, slot: &Arc<Slot>, news: Option<(GameKey, Vec<Entry>)>) -> Result<()> {
        let (mut state, mut entries) = match (slot.read(|key, game| (key, game.state().clone())), news) {
            (Ok((held, state)), Some((key, entries))) if held == key => (state, entries),
            _ => return self.reload(slot).await,
        };
        entries.retain(|entry| entry.sequence > state.last_sequence);
        if !entries.is_empty() {
            let (creator, is_quick) = (state.setup.creator.clone(), entries.len() == 1 && state.is_quick(&entries[0]));
            let apply = move |_: Stop<'_>| {
                entries.iter().try_for_each(|entry| state.apply_stored(entry)).map(|()| (entries, state))
            };
            let applied = Lane::Play.run_unless(is_quick, &creator, apply).await?.map_err(Error::from);
            let (entries, state) = applied.inspect_err(|error| self.unload_if_damaged(slot, error))?;
            slot.was_changed_here.store(false, Ordering::Relaxed);
            self.publish(slot, |content| {
                if let Some(loaded) = content {
                    entries.into_iter().for_each(|entry| loaded.game.append(entry, state.clone()));
                }
            });
        }
        Ok(())
    }

    /// Reads the game again if a failed write may have changed it. Says whether memory is now sure to be right.
    async fn recheck_failed_write(self: &Arc<Self>, slot: &Arc<Slot>) -> bool {
        if !slot.in_doubt.load(Ordering::SeqCst) {
            return true;
        }
        let _writing = slot.writing.lock().await;
        if slot.in_doubt.load(Ordering::SeqCst) && !matches!(self.reload(slot).await, Err(Error::StoreUnavailable(_))) {
            slot.in_doubt.store(false, Ordering::SeqCst);
        }
        !slot.in_doubt.load(Ordering::SeqCst)
    }

    /// Watchers make no further call that would settle it, so this keeps trying. A replica polls for them anyway.
    pub(super) fn mark_in_doubt(self: Arc<Self>, slot: Arc<Slot>) {
        if !self.is_replica() && slot.is_loaded() && !slot.in_doubt.swap(true, Ordering::SeqCst) {
            tokio::spawn(async move {
                while !self.stopping.is_cancelled() && !self.recheck_failed_write(&slot).await {
                    tokio::time::sleep(RECHECK_INTERVAL).await;
                }
            });
        }
    }

    /// The caller holds `slot.writing`.
    pub(super) async fn reload(self: &Arc<Self>, slot: &Arc<Slot>) -> Result<()> {
        self.reload_with(None, slot).await
    }

    async fn reload_with(self: &Arc<Self>, admission: Option<Admission>, slot: &Arc<Slot>) -> Result<()> {
        let loaded = self.load(admission, &slot.id).await.inspect_err(|error| self.unload_if_damaged(slot, error))?;
        self.publish(slot, |content| *content = loaded);
        Ok(())
    }

    async fn load(&self, admission: Option<Admission>, id: &GameId) -> Result<Option<Loaded>> {
        let Some(StoredGame { key, setup, log }) = self.store.load(id.clone()).await? else { return Ok(None) };
        let (id, is_quick, creator) = (id.clone(), replays_quickly(setup.plan.start.board()), setup.creator.clone());
        let restore = move |stop: Stop<'_>| Game::restore(id, setup, log.into_iter().take_while(|_| !stop()));
        let game = match admission {
            Some(admission) if !is_quick => admission.run(restore).await,
            _ => Lane::Play.run_unless(is_quick, &creator, restore).await,
        };
        Ok(Some(Loaded { key, game: game?? }))
    }
}
