//! Searching on a caller's behalf.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use tokio::sync::mpsc;

use super::{Error, Result, Service};
use crate::engine::{Cell, Position};
use crate::game::Caller;
use crate::search::Analysis;
use crate::search::Control;
use crate::search::Limits;
use crate::search::MoveReview;
use crate::search::Searcher;
use crate::search::Stop;

/// How long a review that has lost its place waits before it queues again.
const REVIEW_PAUSE: Duration = Duration::from_millis(250);

pub(crate) struct Suggestion {
    pub analysis: Analysis,
    pub time: Duration,
    /// Whether it was stopped before it had done what was asked.
    pub interrupted: bool,
}

pub(crate) struct SearchRequest {
    pub position: Position,
    pub limits: Limits,
    pub answer_by: Option<Instant>,
    /// Gets each finished depth, if it has room.
    pub progress: Option<mpsc::Sender<Suggestion>>,
}

impl SearchRequest {
    fn answer(self, searcher: &mut Searcher, threads: usize, stop: Stop<'_>) -> Result<Suggestion> {
        let (began, was_interrupted) = (Instant::now(), AtomicBool::new(false));
        let interrupted = || stop().then(|| was_interrupted.store(true, Relaxed)).is_some();
        let so_far =
            |analysis| Suggestion { analysis, time: began.elapsed(), interrupted: was_interrupted.load(Relaxed) };
        let mut progress = |analysis: &Analysis| {
            if let Some(progress) = &self.progress {
                let _ = progress.try_send(so_far(analysis.clone()));
            }
        };
        let control = Control { stop: &interrupted, progress: self.progress.is_some().then_some(&mut progress) };
        Ok(so_far(searcher.search_under(&self.position, &self.limits.with_threads(threads), control)?))
    }
}

impl Service {
    pub fn max_search_time(&self) -> Duration {
        self.config.max_search_time
    }

    /// Time is counted from when a thread is free.
    pub async fn suggest(&self, caller: Caller, search: SearchRequest) -> Result<Suggestion> {
        search.position.running()?;
        let (stopping, threads, deadline) =
            (self.stopping.clone(), search.limits.threads_in(&search.position), search.answer_by);
        let answer = self.suggestions.search(caller, threads, deadline, move |searcher, threads, stop| {
            search.answer(searcher, threads, &|| stop() || stopping.is_cancelled())
        });
        answer.await?
    }

    /// A review is refused at its start or not at all.
    pub fn admit_review(&self, caller: &Caller) -> Result<()> {
        self.suggestions.queue.check_room(caller)
    }

    /// Judges one move of a review. It queues anew each time, so that others get their turn.
    pub async fn judge(&self, caller: Caller, position: Position, played: Cell, mut nodes: u64) -> Result<MoveReview> {
        let judge = async {
            loop {
                match self.try_to_judge(caller.clone(), position.clone(), played, nodes).await {
                    // A search that was stopped may have looked at one move deeply and at the other hardly at all.
                    Ok((_, true)) if nodes > 1 => nodes = nodes.div_ceil(4),
                    Err(Error::SearchQueueFull { .. }) => tokio::time::sleep(REVIEW_PAUSE).await,
                    judged => return judged.map(|(verdict, _)| verdict),
                }
            }
        };
        self.stopping.run_until_cancelled(judge).await.ok_or(Error::ShuttingDown)?
    }

    /// Also says whether the search was stopped early.
    async fn try_to_judge(
        &self,
        caller: Caller,
        position: Position,
        played: Cell,
        nodes: u64,
    ) -> Result<(MoveReview, bool)> {
        let judged = self.suggestions.search(caller, 1, None, move |searcher, _, is_over| {
            let was_stopped = AtomicBool::new(false);
            let stop = || is_over().then(|| was_stopped.store(true, Relaxed)).is_some();
            Ok((searcher.review_move(&position, played, nodes, &stop)?, was_stopped.load(Relaxed)))
        });
        judged.await?
    }
}
