//! A fixed set of threads for searches.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, mpsc};

use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};

use super::{Error, Result};

type Job = Box<dyn FnOnce() + Send>;

pub(super) struct SearchPool {
    /// Waiting is done here, where it is fair and where a caller who leaves gives up their place at once.
    idle: Arc<Semaphore>,
    jobs: mpsc::SyncSender<Job>,
}

/// A thread that is reserved for one search.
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
            std::thread::Builder::new().name(name.into()).spawn(move || {
                yield_to_calls();
                while let Some(job) = inbox.lock().ok().and_then(|inbox| inbox.recv().ok()) {
                    // The panic has been printed, and the caller sees that no answer came.
                    let _ = catch_unwind(AssertUnwindSafe(job));
                }
            })?;
        }
        Ok(Self { idle: Arc::new(Semaphore::new(threads)), jobs })
    }

    pub async fn reserve(&self) -> Result<Reserved<'_>> {
        let permit = self.idle.clone().acquire_owned().await.map_err(|_| Error::ShuttingDown)?;
        Ok(Reserved { pool: self, permit })
    }
}

impl Reserved<'_> {
    /// Runs `work`, which can ask whether the caller has left.
    pub async fn run<T: Send + 'static>(self, work: impl FnOnce(&dyn Fn() -> bool) -> T + Send + 'static) -> Result<T> {
        let (reply, answer) = oneshot::channel();
        let permit = self.permit;
        let job = move || {
            let result = work(&|| reply.is_closed());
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
