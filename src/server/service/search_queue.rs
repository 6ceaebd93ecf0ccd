//! Shares the search threads between callers, so that a greedy one cannot starve the others.
//!
//! - A free thread goes to the waiting caller who has fewest, and callers who are level take turns.
//! - When the queue is full, a caller with few searches takes the last place of the caller with most.
//! - A search that has had its slice of time stops early if a caller who has no thread is waiting.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use tokio::sync::oneshot;

use super::cache::lock;
use super::{Error, Result};
use crate::server::metrics::{SearchMetrics, timed};

/// `C` tells callers apart.
pub(super) struct SearchQueue<C> {
    state: Arc<Mutex<State<C>>>,
    slice: Duration,
}

struct State<C> {
    idle_threads: usize,
    /// How many searches may wait.
    room: usize,
    /// The caller who was served last is at the end.
    queues: Vec<CallerQueue<C>>,
    next_id: u64,
    metrics: SearchMetrics,
}

/// One caller's searches, oldest first.
struct CallerQueue<C> {
    caller: C,
    waiting: Vec<Waiting>,
    running: Vec<Running>,
}

struct Waiting {
    id: u64,
    wanted_threads: usize,
    start: oneshot::Sender<usize>,
}

struct Running {
    id: u64,
    threads: usize,
    is_giving_way: bool,
}

/// A search's place in the queue, and then its threads. Dropping it gives them up.
pub(super) struct Ticket<C: PartialEq> {
    state: Arc<Mutex<State<C>>>,
    caller: C,
    id: u64,
    slice: Duration,
    start: oneshot::Receiver<usize>,
}

impl<C: Clone + PartialEq> SearchQueue<C> {
    pub fn new(threads: usize, room: usize, slice: Duration, metrics: SearchMetrics) -> Self {
        let state = State { idle_threads: threads, room, queues: Vec::new(), next_id: 0, metrics };
        Self { state: Arc::new(Mutex::new(state)), slice }
    }

    /// Whether [`Self::join`] would succeed now.
    pub fn check_room(&self, caller: &C) -> Result<()> {
        lock(&self.state).find_room(caller).map(drop)
    }

    pub fn join(&self, caller: C, wanted_threads: usize) -> Result<Ticket<C>> {
        let mut state = lock(&self.state);
        if let Some(greediest) = state.find_room(&caller)? {
            state.queues[greediest].waiting.pop();
        }
        let (id, (start, started)) = (state.next_id, oneshot::channel());
        state.next_id += 1;
        let at = state.queue_of(&caller).unwrap_or_else(|| {
            state.queues.push(CallerQueue { caller: caller.clone(), waiting: Vec::new(), running: Vec::new() });
            state.queues.len() - 1
        });
        state.queues[at].waiting.push(Waiting { id, wanted_threads, start });
        state.hand_out_threads();
        Ok(Ticket { state: self.state.clone(), caller, id, slice: self.slice, start: started })
    }
}

impl<C> CallerQueue<C> {
    fn searches(&self) -> usize {
        self.waiting.len() + self.running.len()
    }

    fn threads(&self) -> usize {
        self.running.iter().filter(|search| !search.is_giving_way).map(|search| search.threads).sum()
    }
}

impl<C: PartialEq> State<C> {
    fn queue_of(&self, caller: &C) -> Option<usize> {
        self.queues.iter().position(|queue| queue.caller == *caller)
    }

    fn waiting(&self) -> usize {
        self.queues.iter().map(|queue| queue.waiting.len()).sum()
    }

    fn waiting_queues(&self) -> impl Iterator<Item = (usize, &CallerQueue<C>)> {
        self.queues.iter().enumerate().filter(|(_, queue)| !queue.waiting.is_empty())
    }

    /// `Some` is the queue that has to give up a place first.
    fn find_room(&self, caller: &C) -> Result<Option<usize>> {
        if self.idle_threads > 0 || self.waiting() < self.room {
            return Ok(None);
        }
        let own = self.queue_of(caller).map_or(0, |at| self.queues[at].searches());
        match self.waiting_queues().max_by_key(|(_, queue)| queue.searches()) {
            Some((at, queue)) if queue.searches() > own + 1 => Ok(Some(at)),
            _ => Err(Error::SearchQueueFull { limit: self.room }),
        }
    }

    fn hand_out_threads(&mut self) {
        while self.idle_threads > 0
            && let Some((at, _)) = self.waiting_queues().min_by_key(|(_, queue)| queue.threads())
        {
            let Waiting { id, wanted_threads, start } = self.queues[at].waiting.remove(0);
            let spare = self.idle_threads.saturating_sub(self.waiting());
            let threads = wanted_threads.min(spare).max(1);
            self.idle_threads -= threads;
            self.queues[at].running.push(Running { id, threads, is_giving_way: false });
            let _ = start.send(threads);
        }
        self.metrics.waiting.set(self.waiting() as i64);
        self.metrics.running.set(self.queues.iter().map(|queue| queue.running.len() as i64).sum());
    }
}

impl<C: PartialEq> Ticket<C> {
    /// Waits for the search's turn, and says how many threads it has. Fails if it loses its place.
    async fn threads(&mut self) -> Result<usize> {
        let wait_seconds = lock(&self.state).metrics.wait_seconds.clone();
        let started = timed(&wait_seconds, &mut self.start).await;
        started.map_err(|_| Error::SearchQueueFull { limit: lock(&self.state).room })
    }

    /// Like [`Self::threads`], but `None` if the deadline comes first.
    pub async fn threads_by(&mut self, deadline: Option<Instant>) -> Result<Option<usize>> {
        match deadline {
            Some(instant) => tokio::time::timeout_at(instant.into(), self.threads()).await.ok().transpose(),
            None => self.threads().await.map(Some),
        }
    }

    /// Whether the search, which began at this time, should stop for somebody else. Once true, it stays true.
    pub fn must_give_way(&self, began: Instant) -> bool {
        if began.elapsed() < self.slice {
            return false;
        }
        let mut state = lock(&self.state);
        let Some(at) = state.queue_of(&self.caller) else { return false };
        let starved = state.waiting_queues().filter(|(_, queue)| queue.running.is_empty()).count();
        let relieved =
            state.queues.iter().flat_map(|queue| &queue.running).filter(|search| search.is_giving_way).count();
        let is_wanted =
            starved > relieved && state.queues.iter().all(|queue| queue.threads() <= state.queues[at].threads());
        let State { queues, metrics, .. } = &mut *state;
        let Some(search) = queues[at].running.iter_mut().find(|search| search.id == self.id) else {
            return false;
        };
        if is_wanted && !std::mem::replace(&mut search.is_giving_way, true) {
            metrics.cut_short.inc();
        }
        search.is_giving_way
    }
}

impl<C: PartialEq> Drop for Ticket<C> {
    fn drop(&mut self) {
        let mut state = lock(&self.state);
        let Some(at) = state.queue_of(&self.caller) else { return };
        let mut queue = state.queues.remove(at);
        queue.waiting.retain(|search| search.id != self.id);
        let freed: usize = queue.running.extract_if(.., |search| search.id == self.id).map(|ended| ended.threads).sum();
        state.idle_threads += freed;
        if queue.searches() > 0 {
            let at = if freed > 0 { state.queues.len() } else { at };
            state.queues.insert(at, queue);
        }
        state.hand_out_threads();
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    const GREEDY: u8 = 1;
    const MODEST: u8 = 2;
    const THIRD: u8 = 3;

    fn join(queue: &SearchQueue<u8>, caller: u8, count: usize) -> Vec<Ticket<u8>> {
        (0..count).map(|_| queue.join(caller, 1).unwrap()).collect()
    }

    fn granted(ticket: &mut Ticket<u8>) -> Option<usize> {
        ticket.threads().now_or_never().map(Result::unwrap)
    }

    #[test]
    fn a_free_thread_goes_to_whoever_has_fewest_and_then_round() {
        let queue = SearchQueue::new(1, 8, Duration::MAX, SearchMetrics::default());
        let mut greedy = join(&queue, GREEDY, 4);
        let (mut modest, mut third) = (join(&queue, MODEST, 2), join(&queue, THIRD, 1));

        for turn in [0, 1, 2, 0, 1, 0, 0] {
            let mut ticket = [&mut greedy, &mut modest, &mut third][turn].remove(0);
            assert_eq!(granted(&mut ticket), Some(1));
        }
    }

    #[test]
    fn a_full_queue_is_shared_out_evenly() {
        let queue = SearchQueue::new(1, 5, Duration::MAX, SearchMetrics::default());
        let mut greedy = join(&queue, GREEDY, 6);
        assert!(queue.check_room(&GREEDY).is_err());

        let _modest = join(&queue, MODEST, 3);

        assert!(queue.check_room(&MODEST).is_err() && queue.check_room(&THIRD).is_ok());
        let is_out = |ticket: &mut Ticket<u8>| matches!(ticket.threads().now_or_never(), Some(Err(_)));
        assert_eq!(greedy.iter_mut().map(is_out).collect::<Vec<_>>(), [false, false, false, true, true, true]);
    }

    #[test]
    fn only_as_many_searches_give_way_as_callers_have_none_and_the_greediest_first() {
        let (queue, began) = (SearchQueue::new(4, 8, Duration::ZERO, SearchMetrics::default()), Instant::now());
        let (modest, mut greedy) = (join(&queue, MODEST, 1), join(&queue, GREEDY, 5));
        assert!(!greedy[0].must_give_way(began), "nobody gives way to themselves");

        let mut third = join(&queue, THIRD, 2);

        let asked = [&modest[0], &greedy[0], &greedy[1], &greedy[0]];
        assert_eq!(asked.map(|ticket| ticket.must_give_way(began)), [false, true, false, true]);
        greedy.remove(0);
        assert_eq!((granted(&mut third[0]), greedy[0].must_give_way(began)), (Some(1), false));
    }

    #[test]
    fn a_search_keeps_its_thread_for_its_slice() {
        let queue = SearchQueue::new(1, 8, Duration::from_secs(3600), SearchMetrics::default());
        let (greedy, _modest) = (join(&queue, GREEDY, 1), join(&queue, MODEST, 1));

        assert!(!greedy[0].must_give_way(Instant::now()));
    }

    #[test]
    fn a_search_gets_further_threads_only_if_nobody_waits_for_them() {
        let queue = SearchQueue::new(4, 8, Duration::MAX, SearchMetrics::default());
        let [mut first, mut second] = [GREEDY; 2].map(|caller| queue.join(caller, 64).unwrap());
        let mut modest = queue.join(MODEST, 1).unwrap();
        assert_eq!((granted(&mut first), granted(&mut second)), (Some(4), None));

        drop(first);

        assert_eq!((granted(&mut modest), granted(&mut second)), (Some(1), Some(3)));
        drop((modest, second));
        let state = lock(&queue.state);
        assert_eq!((state.idle_threads, state.queues.len()), (4, 0));
    }
}
