//! Following a game. A watcher is only a cursor into the log, and a notification only wakes it: however far behind
//! it falls, it misses nothing, holds nobody up and queues nothing.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::watch;

use super::cache::{Followed, Loaded, Slot};
use super::log::state_after;
use super::{Error, Reader, Result, Service};
use crate::engine::WaveDetail;
use crate::game::{Caller, Entry, Event, GameId, GameState};
use crate::server::store::GameKey;

pub(crate) enum Update<E> {
    Event(E),
    Heartbeat,
}

/// What a watcher is to be told next: the start of the game, or one entry of its log.
#[derive(Clone)]
pub(crate) struct Step {
    before: GameState,
    entry: Option<Entry>,
    /// The watcher knows the events up to this one.
    after: u32,
}

/// Steps with the same key have the same events.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct StepKey {
    game: GameId,
    /// Tells it from a deleted game that had its id.
    salt: u64,
    after: u32,
}

impl Step {
    pub fn key(&self) -> StepKey {
        let after = self.after.max(self.entry.as_ref().map_or(0, |entry| entry.sequence - 1));
        StepKey { game: self.before.id.clone(), salt: self.before.setup.salt, after }
    }

    /// Whether its events take only microseconds and kilobytes.
    pub fn is_quick(&self) -> bool {
        self.entry.as_ref().is_none_or(|entry| self.before.is_quick(entry))
    }

    /// Its events, and the state to give to [`Watcher::advance`].
    pub fn narrate(self, detail: WaveDetail) -> Result<(Vec<Event>, GameState)> {
        let mut state = self.before;
        let mut events = match &self.entry {
            Some(entry) => state.narrate(entry, detail)?,
            None => vec![state.started_event()],
        };
        events.retain(|event| event.sequence > self.after);
        Ok((events, state))
    }
}

pub(crate) struct Watcher {
    service: Arc<Service>,
    /// Keeps the game in memory, so that writers reach `changes`.
    slot: Arc<Slot>,
    changes: watch::Receiver<Option<Loaded>>,
    key: GameKey,
    /// The game after `length` entries.
    cursor: GameState,
    length: usize,
    /// The last event that has been told.
    after: u32,
    heartbeat: Duration,
}

impl Service {
    /// The watcher stays silent no longer than `heartbeat`, nor than the server's own interval.
    pub async fn watch(
        self: &Arc<Self>,
        caller: &Caller,
        id: &GameId,
        after: u32,
        heartbeat: Duration,
    ) -> Result<Watcher> {
        let Followed { slot, changes } = self.follow(Reader::Onlooker(caller), id).await?;
        let (key, last, length) = slot.read(|key, game| (key, game.state().last_sequence, game.length_at(after)))?;
        if after > last {
            return Err(Error::SequenceAhead { after: after.into(), last: last.into() });
        }
        let cursor = self.with_current_names(state_after(caller, &slot, key, length).await?).await;
        let heartbeat = heartbeat.min(self.config.heartbeat);
        Ok(Watcher { service: self.clone(), slot, changes, key, cursor, length, after, heartbeat })
    }
}

impl Watcher {
    /// Gives the same step until [`Self::advance`] is called. `None` after the game's last event.
    pub async fn next(&mut self) -> Result<Option<Update<Box<Step>>>> {
        loop {
            if self.cursor.is_over() {
                return Ok(None);
            } else if self.service.stopping.is_cancelled() {
                return Err(Error::ShuttingDown);
            } else if let Some(step) = self.ready_step()? {
                return Ok(Some(Update::Event(step)));
            }
            tokio::select! {
                _ = self.changes.changed() => {}
                () = self.service.stopping.cancelled() => {}
                () = tokio::time::sleep(self.heartbeat) => return Ok(Some(Update::Heartbeat)),
            }
        }
    }

    /// The next step, if there is no need to wait for it.
    pub fn ready_step(&mut self) -> Result<Option<Box<Step>>> {
        let step = |entry| Box::new(Step { before: self.cursor.clone(), entry, after: self.after });
        match &*self.changes.borrow_and_update() {
            _ if self.after == 0 => Ok(Some(step(None))),
            Some(loaded) if loaded.key == self.key => {
                Ok(loaded.game.log().get(self.length).map(|entry| step(Some(entry.clone()))))
            }
            _ if self.service.damaged.contains(&self.slot.id) => Err(Error::GameDamaged),
            _ => Err(Error::GameNotFound),
        }
    }

    /// Goes past the step that led to this state.
    pub fn advance(&mut self, state: GameState) {
        self.length += usize::from(self.after > 0);
        (self.after, self.cursor) = (state.last_sequence, state);
    }
}
