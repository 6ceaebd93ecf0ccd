//! Following a game. A watcher is only a cursor into the log, and a notification only wakes it: however far behind
//! it falls, it misses nothing, holds nobody up and queues nothing.

use std::collections::VecDeque;
use std::sync::Arc;

use tokio::sync::watch;

use super::cache::{Followed, Loaded, Slot};
use super::log::replay;
use super::{Error, Result, Service, offload};
use crate::engine::WaveDetail;
use crate::game::{Entry, Event, GameId, GameState};
use crate::store::GameKey;

pub(crate) enum Update<E = Box<Event>> {
    Event(E),
    Heartbeat,
}

pub(crate) struct Watcher {
    service: Arc<Service>,
    /// Keeps the game in memory, so that writers reach `changes`.
    _slot: Arc<Slot>,
    changes: watch::Receiver<Option<Loaded>>,
    key: GameKey,
    /// The game after `length` entries.
    cursor: GameState,
    length: usize,
    /// The events of one entry at most.
    unsent: VecDeque<Event>,
    after: u32,
    detail: WaveDetail,
}

impl Service {
    pub async fn watch(self: &Arc<Self>, id: &GameId, after: u32, detail: WaveDetail) -> Result<Watcher> {
        let Followed { slot, changes } = self.follow(id).await?;
        // In one read, because the game may be deleted and another take its id at any moment.
        let (key, last, length, history) = slot.read(|key, game| {
            let length = game.length_at(after);
            (key, game.state().last_sequence, length, game.history(length))
        })?;
        if after > last {
            return Err(Error::SequenceAhead { after, last });
        }
        let cursor = replay(history).await?;
        let unsent = (after == 0).then(|| cursor.started_event()).into_iter().collect();
        Ok(Watcher { service: self.clone(), _slot: slot, changes, key, cursor, length, unsent, after, detail })
    }
}

impl Watcher {
    /// `None` after the game's last event.
    pub async fn next(&mut self) -> Result<Option<Update>> {
        loop {
            match self.unsent.pop_front() {
                Some(event) if event.sequence > self.after => return Ok(Some(Update::Event(Box::new(event)))),
                Some(_) => continue,
                None if self.cursor.position.winner().is_some() => return Ok(None),
                None if self.service.stopping.is_cancelled() => return Err(Error::ShuttingDown),
                None => {}
            }
            if let Some(entry) = self.next_entry()? {
                // Boxed to keep an idle stream small.
                Box::pin(self.narrate(entry)).await?;
                continue;
            }
            tokio::select! {
                _ = self.changes.changed() => {}
                () = self.service.stopping.cancelled() => {}
                () = tokio::time::sleep(self.service.config.heartbeat) => return Ok(Some(Update::Heartbeat)),
            }
        }
    }

    fn next_entry(&mut self) -> Result<Option<Entry>> {
        match &*self.changes.borrow_and_update() {
            Some(loaded) if loaded.key == self.key => Ok(loaded.game.log().get(self.length).cloned()),
            _ => Err(Error::GameNotFound),
        }
    }

    async fn narrate(&mut self, entry: Entry) -> Result<()> {
        let (mut cursor, detail) = (self.cursor.clone(), self.detail);
        let narrate = move || cursor.narrate(&entry, detail).map(|events| (cursor, events));
        let (cursor, events) = offload(self.cursor.position.board(), narrate).await??;
        (self.cursor, self.unsent) = (cursor, events.into());
        self.length += 1;
        Ok(())
    }
}
