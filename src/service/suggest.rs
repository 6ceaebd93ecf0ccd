//! Searching on a caller's behalf.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use tokio::sync::mpsc;

use super::{Caller, Error, Result, Service, offload};
use crate::engine::{Cell, Position};
use crate::search::{Analysis, Effort, Searcher, Stop, Surroundings, Verdict};

/// The search for a caller whose deadline comes before a thread is free.
const GLANCE: Duration = Duration::from_millis(1);
/// How long a review that has lost its place waits before it queues again.
const REVIEW_PAUSE: Duration = Duration::from_millis(250);

pub(crate) struct Suggestion {
    pub analysis: Analysis,
    pub time: Duration,
    /// Whether it was stopped before it had done what was asked.
    pub interrupted: bool,
}

pub(crate) struct Question {
    pub position: Position,
    pub effort: Effort,
    pub answer_by: Option<Instant>,
    /// Gets each finished depth, if it has room.
    pub progress: Option<mpsc::Sender<Suggestion>>,
}

impl Question {
    fn on_threads(mut self, threads: usize) -> Self {
        if let Effort::Search { limits, .. } = &mut self.effort {
            limits.threads = threads;
        }
        self
    }

    fn answer(self, searcher: &mut Searcher, at_most: Duration, cancelled: Stop<'_>) -> Result<Suggestion> {
        let (began, was_interrupted) = (Instant::now(), AtomicBool::new(false));
        let end = self.answer_by.map_or(began + at_most, |answer_by| answer_by.min(began + at_most));
        let interrupted =
            || (Instant::now() >= end || cancelled()).then(|| was_interrupted.store(true, Relaxed)).is_some();
        let so_far =
            |analysis| Suggestion { analysis, time: began.elapsed(), interrupted: was_interrupted.load(Relaxed) };
        let mut progress = |analysis: &Analysis| {
            if let Some(progress) = &self.progress {
                let _ = progress.try_send(so_far(analysis.clone()));
            }
        };
        let surroundings =
            Surroundings { elapsed: &|| began.elapsed(), interrupted: &interrupted, progress: Some(&mut progress) };
        Ok(so_far(searcher.think(&self.position, self.effort, surroundings)?))
    }
}

impl Service {
    pub fn max_search_time(&self) -> Duration {
        self.config.max_search_time
    }

    /// Time is counted from when a thread is free.
    pub async fn suggest(&self, caller: Caller, question: Question) -> Result<Suggestion> {
        question.position.running()?;
        let mut ticket = self.search_queue.join(caller, question.effort.threads())?;
        let Some(threads) = ticket.threads_by(question.answer_by).await? else {
            let question = Question { answer_by: None, ..question.on_threads(1) };
            return offload::run(false, move || question.answer(&mut Searcher::small(), GLANCE, &|| false)).await?;
        };
        let (stopping, at_most) = (self.stopping.clone(), self.config.max_search_time);
        let search = move |searcher: &mut Searcher, caller_left: Stop<'_>| {
            let began = Instant::now();
            let cancelled = || caller_left() || stopping.is_cancelled() || ticket.must_give_way(began);
            question.on_threads(threads).answer(searcher, at_most, &cancelled)
        };
        self.suggestions.reserve(threads).await?.run(search).await?
    }

    /// A review is refused at its start or not at all.
    pub fn admit_review(&self, caller: Caller) -> Result<()> {
        self.search_queue.check_room(caller)
    }

    /// Judges one move of a review. It queues anew each time, so that others get their turn.
    pub async fn judge(&self, caller: Caller, position: Position, played: Cell, mut nodes: u64) -> Result<Verdict> {
        let judge = async {
            loop {
                match self.try_to_judge(caller, position.clone(), played, nodes).await {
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
    ) -> Result<(Verdict, bool)> {
        let (mut ticket, at_most) = (self.search_queue.join(caller, 1)?, self.config.max_search_time);
        let thread = self.suggestions.reserve(ticket.threads().await?).await?;
        let judged = thread.run(move |searcher, caller_left| {
            let (began, was_stopped) = (Instant::now(), AtomicBool::new(false));
            let is_over = || caller_left() || began.elapsed() >= at_most || ticket.must_give_way(began);
            let stop = || is_over().then(|| was_stopped.store(true, Relaxed)).is_some();
            Ok((searcher.judge(&position, played, nodes, &stop)?, was_stopped.load(Relaxed)))
        });
        judged.await?
    }
}
