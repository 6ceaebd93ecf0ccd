//! The games in which it is the server's turn. Each creator has queues of their own, so one's crowd delays no other's.

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::Mutex;
use std::time::Duration;

use super::cache::lock;
use crate::game::{Caller, GameId};

/// For each queue. Only these games have to be in memory, and their moves share a commit.
const TURNS_AT_ONCE: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Pace {
    /// A move takes less time than handing it to a search thread would.
    Instant,
    /// Games on a clock do not wait behind games that have all day.
    Timed,
    Untimed,
}

pub(super) type QueueKey = (Caller, Pace);

#[derive(Default)]
struct Queue {
    /// Each with the time that its search is likely to take.
    waiting: VecDeque<(GameId, Duration)>,
    workers: usize,
    /// That time for all the turns that are waiting, being played or reserved.
    backlog: Duration,
}

#[derive(Default)]
struct Queues {
    by_key: HashMap<QueueKey, Queue>,
    /// Waiting or being played.
    games: HashSet<GameId>,
}

#[derive(Default)]
pub(super) struct EngineQueue(Mutex<Queues>);

impl Queues {
    fn reduce_backlog(&mut self, key: &QueueKey, cost: Duration) {
        if let Some(queue) = self.by_key.get_mut(key) {
            queue.backlog -= cost;
            if queue.workers == 0 && queue.backlog.is_zero() {
                self.by_key.remove(key);
            }
        }
    }
}

impl EngineQueue {
    pub fn contains(&self, id: &GameId) -> bool {
        lock(&self.0).games.contains(id)
    }

    /// Adds a game, unless it is there already. Returns whether the caller is to start another worker for the queue.
    pub fn push(&self, key: &QueueKey, id: &GameId, cost: Duration) -> bool {
        let mut queues = lock(&self.0);
        if !queues.games.insert(id.clone()) {
            return false;
        }
        let queue = queues.by_key.entry(key.clone()).or_default();
        queue.waiting.push_back((id.clone(), cost));
        queue.backlog += cost;
        let needs_worker = queue.workers < TURNS_AT_ONCE;
        queue.workers += usize::from(needs_worker);
        needs_worker
    }

    /// A worker's next turn. After `None` it no longer counts as a worker.
    pub fn pop<'a>(&'a self, key: &'a QueueKey) -> Option<(GameId, Claim<'a>)> {
        let mut queues = lock(&self.0);
        let queue = queues.by_key.get_mut(key)?;
        let Some((id, cost)) = queue.waiting.pop_front() else {
            queue.workers -= 1;
            queues.reduce_backlog(key, Duration::ZERO);
            return None;
        };
        Some((id.clone(), Claim { queue: self, key: key.clone(), cost, game: Some(id) }))
    }

    /// Room for a game that is being created, unless the queue already has more than `max_backlog` of work.
    pub fn reserve(&self, key: QueueKey, cost: Duration, max_backlog: Duration) -> Option<Claim<'_>> {
        let mut queues = lock(&self.0);
        let queue = queues.by_key.entry(key.clone()).or_default();
        (queue.backlog <= max_backlog).then(|| {
            queue.backlog += cost;
            Claim { queue: self, key, cost, game: None }
        })
    }
}

/// Part of a queue's backlog, until it is dropped.
pub(super) struct Claim<'a> {
    queue: &'a EngineQueue,
    key: QueueKey,
    cost: Duration,
    game: Option<GameId>,
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        let mut queues = lock(&self.queue.0);
        if let Some(id) = &self.game {
            queues.games.remove(id);
        }
        queues.reduce_backlog(&self.key, self.cost);
    }
}
