//! The games that are in memory: those that some call is using, and the most recently played unfinished ones.

use std::collections::HashMap;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use lru::LruCache;
use tokio::sync::watch;

use super::{Error, Result};
use crate::game::{Game, GameId};
use crate::server::metrics::{Counted, METRICS};
use crate::server::store::GameKey;

/// With the allocator's slack, the process then grows by 128 MB at most.
const MAX_BYTES: usize = 96_000_000;

pub(super) struct Loaded {
    pub key: GameKey,
    pub game: Game,
}

/// The one place in memory for a game, shared by everyone who plays or watches it.
pub(super) struct Slot {
    pub id: GameId,
    /// `None` until it is loaded, and once it is deleted. Changing it wakes the watchers.
    pub content: watch::Sender<Option<Loaded>>,
    /// Held to change `content`, from the decision to the commit.
    pub writing: Arc<tokio::sync::Mutex<()>>,
    /// A write failed, and may have landed all the same.
    pub in_doubt: AtomicBool,
    /// The game's latest change was made by this server, and not by another replica.
    pub was_changed_here: AtomicBool,
    index: Weak<Mutex<Index>>,
    _counted: Counted,
}

impl Slot {
    pub fn read<T>(&self, read: impl FnOnce(GameKey, &Game) -> T) -> Result<T> {
        self.content.borrow().as_ref().map(|loaded| read(loaded.key, &loaded.game)).ok_or(Error::GameNotFound)
    }

    pub fn is_loaded(&self) -> bool {
        self.content.borrow().is_some()
    }

    pub fn follow(self: Arc<Self>) -> Followed {
        Followed { changes: self.content.subscribe(), slot: self }
    }

    pub fn is_followed(&self) -> bool {
        self.content.receiver_count() > 0
    }
}

/// A game that somebody waits on. While this lives, what other replicas write reaches its slot unasked.
pub(super) struct Followed {
    pub slot: Arc<Slot>,
    pub changes: watch::Receiver<Option<Loaded>>,
}

impl Drop for Slot {
    fn drop(&mut self) {
        if let Some(index) = self.index.upgrade() {
            let mut index = lock(&index);
            // A new slot may have taken the id already.
            if index.get(&self.id).is_some_and(|slot| slot.strong_count() == 0) {
                index.remove(&self.id);
            }
        }
    }
}

type Index = HashMap<GameId, Weak<Slot>>;

struct Recent {
    slots: LruCache<GameId, (Arc<Slot>, usize)>,
    bytes: usize,
}

pub(super) struct Cache {
    index: Arc<Mutex<Index>>,
    recent: Mutex<Recent>,
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Default for Cache {
    fn default() -> Self {
        Self { index: Arc::default(), recent: Mutex::new(Recent { slots: LruCache::unbounded(), bytes: 0 }) }
    }
}

impl Cache {
    /// The game's slot, which may be a new and empty one.
    pub fn slot(&self, id: &GameId) -> Arc<Slot> {
        let mut index = lock(&self.index);
        index.get(id).and_then(Weak::upgrade).unwrap_or_else(|| {
            let slot = Arc::new(Slot {
                id: id.clone(),
                content: watch::Sender::new(None),
                writing: Arc::default(),
                in_doubt: AtomicBool::new(false),
                was_changed_here: AtomicBool::new(false),
                index: Arc::downgrade(&self.index),
                _counted: Counted::new(&METRICS.games_in_memory),
            });
            index.insert(id.clone(), Arc::downgrade(&slot));
            slot
        })
    }

    /// The game's slot, if it has one.
    pub fn find(&self, id: &GameId) -> Option<Arc<Slot>> {
        lock(&self.index).get(id).and_then(Weak::upgrade)
    }

    pub fn followed(&self) -> Vec<Arc<Slot>> {
        // The lock goes before any slot does, because dropping a slot takes it.
        let mut slots: Vec<_> = lock(&self.index).values().filter_map(Weak::upgrade).collect();
        slots.retain(|slot| slot.is_followed());
        slots
    }

    /// After a change: keeps an unfinished game in memory, and lets go of any other.
    pub fn note_change(&self, slot: &Arc<Slot>) {
        let bytes = slot.read(|_, game| (!game.state().is_over()).then(|| game.bytes()));
        let mut recent = lock(&self.recent);
        let replaced = match bytes {
            Ok(Some(bytes)) => {
                recent.bytes += bytes;
                recent.slots.put(slot.id.clone(), (slot.clone(), bytes))
            }
            _ => recent.slots.pop(&slot.id),
        };
        recent.bytes -= replaced.map_or(0, |(_, bytes)| bytes);
        while recent.bytes > MAX_BYTES
            && let Some((_, (_, bytes))) = recent.slots.pop_lru()
        {
            recent.bytes -= bytes;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::{Player, Step};
    use crate::game::{Labels, Plan, Secret, Setup};

    fn add_game(cache: &Cache, number: u16, notation: &str, steps: &[Step]) -> Arc<Slot> {
        let secret = Secret(u128::from(number).to_be_bytes());
        let plan = Plan::new(notation.parse().unwrap(), Vec::new(), Labels::new()).unwrap();
        let setup = Setup::new(plan.clone(), &plan.credentials(secret, 0), 0, steps.len(), 0);
        let slot = cache.slot(&secret.game_id());
        let game = Game::create(slot.id.clone(), setup, steps).unwrap();
        slot.content.send_replace(Some(Loaded { key: GameKey(number.into()), game }));
        cache.note_change(&slot);
        slot
    }

    #[test]
    fn a_finished_game_leaves_memory_with_its_last_user_and_a_running_one_stays() {
        let cache = Cache::default();
        let running = add_game(&cache, 1, "9x6", &[]).id.clone();
        let finished = add_game(&cache, 2, "9x6", &[Step::Resign(Player::from_index(0))]);
        assert!(cache.slot(&finished.id).is_loaded());
        drop(finished);
        assert_eq!(lock(&cache.index).keys().collect::<Vec<_>>(), [&running]);
    }

    #[test]
    fn the_least_recently_played_games_leave_when_it_is_full_unless_they_are_in_use() {
        let cache = Cache::default();
        let watched = add_game(&cache, 0, "64x64", &[]);
        let ids: Vec<_> = (1..4000).map(|number| add_game(&cache, number, "64x64", &[]).id.clone()).collect();
        assert_eq!(lock(&cache.index).len(), MAX_BYTES / watched.read(|_, game| game.bytes()).unwrap() + 1);
        assert!(!cache.slot(&ids[0]).is_loaded());
        assert!(cache.slot(&ids[3998]).is_loaded());
        assert!(cache.slot(&watched.id).is_loaded());
    }
}
