//! Keeps long cascades and replays off the async threads.

use tokio::sync::Semaphore;

use super::{Error, Result};
use crate::engine::Board;

/// A whole game on a board of this size replays in less time than a hand-over to another thread takes.
const MAX_INLINE_AREA: usize = 128;
const MAX_INLINE_TEXT: usize = 2048;

/// Tokio's blocking pool would otherwise grow to 512 threads.
static THREADS: Semaphore = Semaphore::const_new(8);
/// Apart from the others, so that no game waits behind a batch.
static BATCH_THREADS: Semaphore = Semaphore::const_new(8);

/// Runs work whose cost grows with the board.
pub(crate) fn offload<T, F>(board: &Board, work: F) -> impl Future<Output = Result<T>> + use<T, F>
where
    T: Send + 'static,
    F: FnOnce() -> T + Send + 'static,
{
    run(board.area() <= MAX_INLINE_AREA, work)
}

/// Runs work whose cost grows with a caller's text.
pub(crate) async fn offload_text<T: Send + 'static>(text: String, work: fn(&str) -> T) -> Result<T> {
    run(text.len() <= MAX_INLINE_TEXT, move || work(&text)).await
}

/// Runs work whose cost grows with a number of positions.
pub(crate) async fn offload_batch<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    run_on(&BATCH_THREADS, work).await
}

pub(super) async fn run<T: Send + 'static>(inline: bool, work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    if inline { Ok(work()) } else { Box::pin(run_on(&THREADS, work)).await }
}

async fn run_on<T: Send + 'static>(
    threads: &'static Semaphore,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T> {
    let thread = threads.acquire().await.map_err(|_| Error::ShuttingDown)?;
    let work = move || {
        let _thread = thread;
        work()
    };
    Ok(tokio::task::spawn_blocking(work).await?)
}
