//! Long work, during which other Python threads run and Ctrl-C is heard.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use chain_reaction_search::{Searcher, Stop};
use pyo3::prelude::*;

const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

/// Runs `work` without the GIL. Unless it `is_brief` it gets a thread of its own, while this one looks out for signals:
/// so it never waits for the GIL, and has a stack that is enough for any search.
pub(crate) fn wait_for<T: Send>(
    py: Python<'_>,
    is_brief: bool,
    work: impl FnOnce(Stop<'_>) -> T + Send,
) -> PyResult<T> {
    if is_brief {
        return Ok(py.detach(|| work(&|| false)));
    }
    let is_stopped = AtomicBool::new(false);
    let stop = || is_stopped.load(Relaxed);
    py.detach(|| {
        thread::scope(|scope| {
            let (running, ended) = mpsc::channel::<()>();
            let worker = thread::Builder::new().stack_size(Searcher::STACK_BYTES).spawn_scoped(scope, || {
                let _running = running;
                work(&stop)
            })?;
            while ended.recv_timeout(SIGNAL_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                // A daemon thread cannot attach while the interpreter shuts down, and then has no signals to hear.
                let heard = Python::try_attach(|py| py.check_signals());
                heard.unwrap_or(Ok(())).inspect_err(|_| is_stopped.store(true, Relaxed))?;
            }
            Ok(worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })
    })
}
