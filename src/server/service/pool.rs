//! A fixed set of threads for searches, shared between callers by a queue.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, mpsc};
use std::time::{Duration, Instant};

use tokio::sync::oneshot;

use super::cache::lock;
use super::search_queue::SearchQueue;
use super::{Config, Error, Lane, Result};
use crate::game::Caller;
use crate::search::Searcher;
use crate::search::Stop;
use crate::server::metrics::SearchMetrics;
use crate::system::lower_priority;

/// The search for a caller whose deadline comes before a thread is free.
const FALLBACK_SEARCH_TIME: Duration = Duration::from_millis(1);

type Job = Box<dyn FnOnce() + Send>;

pub(super) struct SearchPool<C> {
    pub queue: SearchQueue<C>,
    pub threads: usize,
    /// Never full, because the queue lets in no more searches than there are threads.
    jobs: mpsc::SyncSender<Job>,
    /// The last one put back is taken first: it is the likeliest to know the position, and the others stay small.
    searchers: Arc<Mutex<Vec<Searcher>>>,
    max_search_time: Duration,
}

impl<C: Clone + PartialEq + Send + Sync + 'static> SearchPool<C> {
    /// `room` searches may wait.
    pub fn new(name: &str, room: usize, metrics: SearchMetrics, config: &Config) -> std::io::Result<Self> {
        let threads = config.search_threads();
        let queue = SearchQueue::new(threads, room, config.search_slice, metrics);
        let (jobs, inbox) = mpsc::sync_channel::<Job>(threads);
        let inbox = Arc::new(Mutex::new(inbox));
        for _ in 0..threads {
            let inbox = inbox.clone();
            std::thread::Builder::new().name(name.into()).stack_size(Searcher::STACK_BYTES).spawn(move || {
                lower_priority();
                while let Some(job) = inbox.lock().ok().and_then(|inbox| inbox.recv().ok()) {
                    // The panic has been printed, and the caller sees that no answer came.
                    let _ = catch_unwind(AssertUnwindSafe(job));
                }
            })?;
        }
        Ok(Self { queue, threads, jobs, searchers: Arc::default(), max_search_time: config.max_search_time })
    }

    /// Runs `work` when it is the caller's turn, and tells it how many threads it may use. Its signal says to stop at
    /// the deadline or the server's cap, once the caller has left, and when it has to give way to another.
    pub async fn search<T: Send + 'static>(
        &self,
        caller: C,
        wanted_threads: usize,
        deadline: Option<Instant>,
        work: impl FnOnce(&mut Searcher, usize, Stop<'_>) -> T + Send + 'static,
    ) -> Result<T> {
        let mut ticket = self.queue.join(caller, wanted_threads)?;
        let Some(threads) = ticket.threads_by(deadline).await? else {
            drop(ticket);
            let search_briefly = move |_: Stop<'_>| {
                let end = Instant::now() + FALLBACK_SEARCH_TIME;
                work(&mut Searcher::small(), 1, &|| Instant::now() >= end)
            };
            // The queue's size bounds how many of these there are, so all callers can share one lane.
            return Lane::Positions.run(&Caller::default(), search_briefly).await;
        };
        let ((reply, answer), searchers, at_most) = (oneshot::channel(), self.searchers.clone(), self.max_search_time);
        let job = move || {
            let (mut searcher, began) = (lock(&searchers).pop().unwrap_or_default(), Instant::now());
            let end = deadline.map_or(began + at_most, |deadline| deadline.min(began + at_most));
            let stop = || Instant::now() >= end || reply.is_closed() || ticket.must_give_way(began);
            let result = work(&mut searcher, threads, &stop);
            lock(&searchers).push(searcher);
            drop(ticket);
            let _ = reply.send(result);
        };
        self.jobs.try_send(Box::new(job)).map_err(|_| Error::Crashed)?;
        answer.await.map_err(|_| Error::Crashed)
    }
}
