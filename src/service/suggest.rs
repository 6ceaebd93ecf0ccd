//! Searching on a caller's behalf.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use tokio::sync::{SemaphorePermit, mpsc};

use super::{Error, Result, Service, offload};
use crate::engine::{Cell, Position};
use crate::search::{Analysis, Effort, Searcher, Stop, Surroundings, Verdict};

/// No search runs longer, whatever bounds it.
pub(crate) const MAX_SEARCH_TIME: Duration = Duration::from_secs(60);
/// The search for a caller whose deadline comes before a thread is free.
const GLANCE: Duration = Duration::from_millis(1);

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
    /// A place in the queue for searches.
    pub fn admit_search(&self) -> Result<SemaphorePermit<'_>> {
        self.suggestion_places.try_acquire().map_err(|_| Error::SearchQueueFull { limit: self.config.search_queue })
    }

    /// Time is counted from when a thread is free.
    pub async fn suggest(&self, mut question: Question) -> Result<Suggestion> {
        question.position.running()?;
        let _place = self.admit_search()?;
        let most_threads = |question: &mut Question, most: usize| {
            if let Effort::Search { limits, .. } = &mut question.effort {
                limits.threads = limits.threads.min(most);
            }
        };
        most_threads(&mut question, self.config.search_threads);
        let answer_by = question.answer_by;
        let out_of_time = async {
            match answer_by {
                Some(instant) => tokio::time::sleep_until(instant.into()).await,
                None => std::future::pending().await,
            }
        };
        tokio::select! {
            biased;
            threads = self.suggestions.reserve(question.effort.threads()) => {
                let stopping = self.stopping.clone();
                threads?.run(move |searcher, caller_left| {
                    question.answer(searcher, MAX_SEARCH_TIME, &|| caller_left() || stopping.is_cancelled())
                }).await?
            }
            () = out_of_time => {
                most_threads(&mut question, 1);
                let question = Question { answer_by: None, ..question };
                offload::run(false, move || question.answer(&mut Searcher::small(), GLANCE, &|| false)).await?
            }
        }
    }

    /// Judges one move of a review that has been admitted. It queues anew each time, so that others get their turn.
    pub async fn judge(&self, position: Position, played: Cell, nodes: u64) -> Result<Verdict> {
        let judge = async {
            let _place = self.suggestion_places.acquire().await.map_err(|_| Error::ShuttingDown)?;
            let thread = self.suggestions.reserve(1).await?;
            let verdict = thread.run(move |searcher, caller_left| {
                let began = Instant::now();
                searcher.judge(&position, played, nodes, &|| caller_left() || began.elapsed() >= MAX_SEARCH_TIME)
            });
            Ok(verdict.await??)
        };
        self.stopping.run_until_cancelled(judge).await.ok_or(Error::ShuttingDown)?
    }
}
