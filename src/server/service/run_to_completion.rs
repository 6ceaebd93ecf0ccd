//! Work that has to reach its end even if its caller leaves.

use std::pin::Pin;
use std::task::{Context, Poll};

use tokio::runtime::Handle;
use tracing::Instrument;

/// Runs in its caller's task, and in one of its own if it is dropped first. Spawning every write costs a good part of
/// what a move does.
pub(crate) struct RunToCompletion<F: Future<Output: Send> + Send + 'static>(Option<Pin<Box<F>>>);

impl<F: Future<Output: Send> + Send + 'static> RunToCompletion<F> {
    pub fn new(work: F) -> Self {
        Self(Some(Box::pin(work)))
    }
}

impl<F: Future<Output: Send> + Send + 'static> Future for RunToCompletion<F> {
    type Output = F::Output;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<F::Output> {
        // Taken out, so that work which panics is not run again.
        let mut work = self.0.take().expect("a future is not polled after its end");
        let poll = work.as_mut().poll(context);
        self.0 = poll.is_pending().then_some(work);
        poll
    }
}

impl<F: Future<Output: Send> + Send + 'static> Drop for RunToCompletion<F> {
    fn drop(&mut self) {
        if let Some(work) = self.0.take()
            && let Ok(runtime) = Handle::try_current()
        {
            runtime.spawn(work.in_current_span());
        }
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;
    use tokio::sync::oneshot;

    use super::*;

    #[tokio::test]
    async fn work_that_is_dropped_half_way_carries_on() {
        let ((commit, committed), (tell, told)) = (oneshot::channel(), oneshot::channel());
        let work = RunToCompletion::new(async { tell.send(committed.await.unwrap()) });

        assert!(work.now_or_never().is_none());
        commit.send(7).unwrap();

        assert_eq!(told.await, Ok(7));
    }
}
