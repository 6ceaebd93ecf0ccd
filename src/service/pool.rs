//! A fixed set of threads for searches.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, mpsc};

use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};

use super::{Error, Result};
use crate::search::{Searcher, Stop};

type Job = Box<dyn FnOnce() + Send>;

pub(super) struct SearchPool {
    /// Waiting is done here, where it is fair and where a caller who leaves gives up their place at once.
    idle: Arc<Semaphore>,
    jobs: mpsc::SyncSender<Job>,
    /// The last one put back is taken first: it is the likeliest to know the position, and the others stay small.
    searchers: Arc<Mutex<Vec<Searcher>>>,
}

/// Threads that are reserved for one search.
pub(super) struct Reserved<'a> {
    pool: &'a SearchPool,
    permit: OwnedSemaphorePermit,
}

impl SearchPool {
    pub fn new(name: &str, threads: usize) -> std::io::Result<Self> {
        let (jobs, inbox) = mpsc::sync_channel::<Job>(threads);
        let inbox = Arc::new(Mutex::new(inbox));
        for _ in 0..threads {
            let inbox = inbox.clone();
            std::thread::Builder::new().name(name.into()).stack_size(Searcher::STACK_BYTES).spawn(move || {
                yield_to_calls();
                while let Some(job) = inbox.lock().ok().and_then(|inbox| inbox.recv().ok()) {
                    // The panic has been printed, and the caller sees that no answer came.
                    let _ = catch_unwind(AssertUnwindSafe(job));
                }
            })?;
        }
        Ok(Self { idle: Arc::new(Semaphore::new(threads)), jobs, searchers: Arc::default() })
    }

    /// Waits until this many threads are idle, which must be no more than the pool has. The search runs on one, and
    /// starts helpers of its own in place of the others.
    pub async fn reserve(&self, threads: usize) -> Result<Reserved<'_>> {
        let permit = self.idle.clone().acquire_many_owned(threads as u32).await.map_err(|_| Error::ShuttingDown)?;
        Ok(Reserved { pool: self, permit })
    }
}

impl Reserved<'_> {
    /// Runs `work`, which can ask whether the caller has left.
    pub async fn run<T: Send + 'static>(
        self,
        work: impl FnOnce(&mut Searcher, Stop<'_>) -> T + Send + 'static,
    ) -> Result<T> {
        let (reply, answer) = oneshot::channel();
        let (permit, searchers) = (self.permit, self.pool.searchers.clone());
        let job = move || {
            let mut searcher = searchers.lock().ok().and_then(|mut idle| idle.pop()).unwrap_or_default();
            let result = work(&mut searcher, &|| reply.is_closed());
            if let Ok(mut idle) = searchers.lock() {
                idle.push(searcher);
            }
            drop(permit);
            let _ = reply.send(result);
        };
        self.pool.jobs.try_send(Box::new(job)).map_err(|_| Error::Crashed)?;
        answer.await.map_err(|_| Error::Crashed)
    }
}

/// Lowers this thread's priority, so that a Move gets a core at once. Only Linux has a priority for each thread.
fn yield_to_calls() {
    #[cfg(target_os = "linux")]
    let _ = rustix::process::nice(10);
}
