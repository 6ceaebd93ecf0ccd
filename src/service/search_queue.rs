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
use crate::metrics::{METRICS, timed};

/// Whose share a search comes out of.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Caller(pub u64);

pub(super) struct SearchQueue {
    state: Arc<Mutex<State>>,
    slice: Duration,
}

struct State {
    idle_threads: usize,
    /// How many searches may wait.
    room: usize,
    /// The caller who was served last is at the end.
    lines: Vec<Line>,
    next_id: u64,
    /// The metrics are about callers' own searches.
    is_metered: bool,
}

/// One caller's searches, oldest first.
struct Line {
    caller: Caller,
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
pub(super) struct Ticket {
    state: Arc<Mutex<State>>,
    caller: Caller,
    id: u64,
    slice: Duration,
    start: oneshot::Receiver<usize>,
}

impl SearchQueue {
    pub fn new(threads: usize, room: usize, slice: Duration) -> Self {
        let state = State { idle_threads: threads, room, lines: Vec::new(), next_id: 0, is_metered: true };
        Self { state: Arc::new(Mutex::new(state)), slice }
    }

    /// It refuses nothing, because engine seats limit for themselves how many wait.
    pub fn for_engine_seats(threads: usize, slice: Duration) -> Self {
        let queue = Self::new(threads, usize::MAX, slice);
        lock(&queue.state).is_metered = false;
        queue
    }

    /// Whether others have searches here, and this caller has none.
    pub fn is_busy_without(&self, caller: Caller) -> bool {
        let state = lock(&self.state);
        !state.lines.is_empty() && state.line_of(caller).is_none()
    }

    /// Whether [`Self::join`] would succeed now.
    pub fn check_room(&self, caller: Caller) -> Result<()> {
        lock(&self.state).find_room(caller).map(drop)
    }

    pub fn join(&self, caller: Caller, wanted_threads: usize) -> Result<Ticket> {
        let mut state = lock(&self.state);
        if let Some(greediest) = state.find_room(caller)? {
            state.lines[greediest].waiting.pop();
        }
        let (id, (start, started)) = (state.next_id, oneshot::channel());
        state.next_id += 1;
        let at = state.line_of(caller).unwrap_or_else(|| {
            state.lines.push(Line { caller, waiting: Vec::new(), running: Vec::new() });
            state.lines.len() - 1
        });
        state.lines[at].waiting.push(Waiting { id, wanted_threads, start });
        state.hand_out_threads();
        Ok(Ticket { state: self.state.clone(), caller, id, slice: self.slice, start: started })
    }
}

impl Line {
    fn searches(&self) -> usize {
        self.waiting.len() + self.running.len()
    }

    fn threads(&self) -> usize {
        self.running.iter().filter(|search| !search.is_giving_way).map(|search| search.threads).sum()
    }
}

impl State {
    fn line_of(&self, caller: Caller) -> Option<usize> {
        self.lines.iter().position(|line| line.caller == caller)
    }

    fn waiting(&self) -> usize {
        self.lines.iter().map(|line| line.waiting.len()).sum()
    }

    fn lines_that_wait(&self) -> impl Iterator<Item = (usize, &Line)> {
        self.lines.iter().enumerate().filter(|(_, line)| !line.waiting.is_empty())
    }

    /// `Some` is the line that has to give up a place first.
    fn find_room(&self, caller: Caller) -> Result<Option<usize>> {
        if self.idle_threads > 0 || self.waiting() < self.room {
            return Ok(None);
        }
        let own = self.line_of(caller).map_or(0, |at| self.lines[at].searches());
        match self.lines_that_wait().max_by_key(|(_, line)| line.searches()) {
            Some((at, line)) if line.searches() > own + 1 => Ok(Some(at)),
            _ => Err(Error::SearchQueueFull { limit: self.room }),
        }
    }

    fn hand_out_threads(&mut self) {
        while self.idle_threads > 0
            && let Some((at, _)) = self.lines_that_wait().min_by_key(|(_, line)| line.threads())
        {
            let Waiting { id, wanted_threads, start } = self.lines[at].waiting.remove(0);
            let spare = self.idle_threads.saturating_sub(self.waiting());
            let threads = wanted_threads.min(spare).max(1);
            self.idle_threads -= threads;
            self.lines[at].running.push(Running { id, threads, is_giving_way: false });
            let _ = start.send(threads);
        }
        if self.is_metered {
            METRICS.searches_waiting.set(self.waiting() as i64);
            METRICS.searches_running.set(self.lines.iter().map(|line| line.running.len() as i64).sum());
        }
    }
}

impl Ticket {
    /// Waits for the search's turn, and says how many threads it has. Fails if it loses its place.
    async fn threads(&mut self) -> Result<usize> {
        let (is_metered, start) = (lock(&self.state).is_metered, &mut self.start);
        let started = if is_metered { timed(&METRICS.search_wait_seconds, start).await } else { start.await };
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
        let Some(at) = state.line_of(self.caller) else { return false };
        let starved = state.lines_that_wait().filter(|(_, line)| line.running.is_empty()).count();
        let relieved = state.lines.iter().flat_map(|line| &line.running).filter(|search| search.is_giving_way).count();
        let is_wanted =
            starved > relieved && state.lines.iter().all(|line| line.threads() <= state.lines[at].threads());
        let is_metered = state.is_metered;
        let Some(search) = state.lines[at].running.iter_mut().find(|search| search.id == self.id) else { return false };
        if is_wanted && !std::mem::replace(&mut search.is_giving_way, true) && is_metered {
            METRICS.searches_cut_short.inc();
        }
        search.is_giving_way
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        let mut state = lock(&self.state);
        let Some(at) = state.line_of(self.caller) else { return };
        let mut line = state.lines.remove(at);
        line.waiting.retain(|search| search.id != self.id);
        let freed: usize = line.running.extract_if(.., |search| search.id == self.id).map(|ended| ended.threads).sum();
        state.idle_threads += freed;
        if line.searches() > 0 {
            let at = if freed > 0 { state.lines.len() } else { at };
            state.lines.insert(at, line);
        }
        state.hand_out_threads();
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    const GREEDY: Caller = Caller(1);
    const MODEST: Caller = Caller(2);
    const THIRD: Caller = Caller(3);

    fn join(queue: &SearchQueue, caller: Caller, count: usize) -> Vec<Ticket> {
        (0..count).map(|_| queue.join(caller, 1).unwrap()).collect()
    }

    fn granted(ticket: &mut Ticket) -> Option<usize> {
        ticket.threads().now_or_never().map(Result::unwrap)
    }

    #[test]
    fn a_free_thread_goes_to_whoever_has_fewest_and_then_round() {
        let queue = SearchQueue::new(1, 8, Duration::MAX);
        let mut greedy = join(&queue, GREEDY, 4);
        let (mut modest, mut third) = (join(&queue, MODEST, 2), join(&queue, THIRD, 1));

        for turn in [0, 1, 2, 0, 1, 0, 0] {
            let mut ticket = [&mut greedy, &mut modest, &mut third][turn].remove(0);
            assert_eq!(granted(&mut ticket), Some(1));
        }
    }

    #[test]
    fn a_full_queue_is_shared_out_evenly() {
        let queue = SearchQueue::new(1, 5, Duration::MAX);
        let mut greedy = join(&queue, GREEDY, 6);
        assert!(queue.check_room(GREEDY).is_err());

        let _modest = join(&queue, MODEST, 3);

        assert!(queue.check_room(MODEST).is_err() && queue.check_room(THIRD).is_ok());
        let is_out = |ticket: &mut Ticket| matches!(ticket.threads().now_or_never(), Some(Err(_)));
        assert_eq!(greedy.iter_mut().map(is_out).collect::<Vec<_>>(), [false, false, false, true, true, true]);
    }

    #[test]
    fn only_as_many_searches_give_way_as_callers_have_none_and_the_greediest_first() {
        let (queue, began) = (SearchQueue::new(4, 8, Duration::ZERO), Instant::now());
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
        let queue = SearchQueue::new(1, 8, Duration::from_secs(3600));
        let (greedy, _modest) = (join(&queue, GREEDY, 1), join(&queue, MODEST, 1));

        assert!(!greedy[0].must_give_way(Instant::now()));
    }

    #[test]
    fn a_search_gets_further_threads_only_if_nobody_waits_for_them() {
        let queue = SearchQueue::new(4, 8, Duration::MAX);
        let [mut first, mut second] = [GREEDY; 2].map(|caller| queue.join(caller, 64).unwrap());
        let mut modest = queue.join(MODEST, 1).unwrap();
        assert_eq!((granted(&mut first), granted(&mut second)), (Some(4), None));

        drop(first);

        assert_eq!((granted(&mut modest), granted(&mut second)), (Some(1), Some(3)));
        drop((modest, second));
        let state = lock(&queue.state);
        assert_eq!((state.idle_threads, state.lines.len()), (4, 0));
    }
}
