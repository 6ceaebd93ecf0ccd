//! Searching on a caller's behalf.

use std::time::{Duration, Instant};

use super::{Error, Result, Service, offload};
use crate::engine::Position;
use crate::search::{Limits, Outcome, search};

/// The time for a caller whose deadline comes before a thread is free.
const GLANCE: Duration = Duration::from_millis(1);

impl Service {
    /// Thinks for `time`, counted from when a thread is free, but not past `answer_by`.
    pub async fn suggest(
        &self,
        position: Position,
        limits: Limits,
        time: Duration,
        answer_by: Option<Instant>,
    ) -> Result<Outcome> {
        position.running()?;
        let limit = self.config.search_queue;
        let _place = self.suggestion_places.try_acquire().map_err(|_| Error::SearchQueueFull { limit })?;
        let out_of_time = async {
            match answer_by {
                Some(instant) => tokio::time::sleep_until(instant.into()).await,
                None => std::future::pending().await,
            }
        };
        let outcome = tokio::select! {
            biased;
            thread = self.suggestions.reserve() => {
                let stopping = self.stopping.clone();
                thread?.run(move |caller_left| {
                    let end = Instant::now() + time;
                    let end = answer_by.map_or(end, |answer_by| answer_by.min(end));
                    search(&position, limits, &|| Instant::now() >= end || caller_left() || stopping.is_cancelled())
                }).await?
            }
            () = out_of_time => {
                let end = Instant::now() + GLANCE;
                offload::run(false, move || search(&position, limits, &|| Instant::now() >= end)).await?
            }
        };
        Ok(outcome?)
    }
}
