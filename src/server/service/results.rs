//! Following the results of all listed games. A watcher is only a cursor into the store's order of them.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{Notify, watch};
use tokio::time::{Instant, sleep_until, timeout};

use super::{Error, Result, Service, Update};
use crate::game::{GameFilter, GameSummary};
use crate::server::paging::Cursor;

const WATCHED_INTERVAL: Duration = Duration::from_millis(50);
const UNWATCHED_INTERVAL: Duration = Duration::from_secs(1);
/// Few, because a stream that nobody reads holds them.
const RESULTS_A_READ: u32 = 16;

#[derive(Default)]
pub(super) struct LastResult {
    sequence: watch::Sender<Cursor>,
    watched: Notify,
}

pub(crate) struct ResultsWatcher {
    service: Arc<Service>,
    last: watch::Receiver<Cursor>,
    /// Every result up to this one has been read.
    read: Cursor,
    unsent: std::vec::IntoIter<(Cursor, Option<GameSummary>)>,
}

impl Service {
    /// One query serves all watchers, and none is missed for want of a notification. Replicas ask even when nobody
    /// watches, because asking is what gives their results an order.
    pub(super) async fn follow_results(self: Arc<Self>) {
        loop {
            let is_watched = !self.results.sequence.is_closed();
            if is_watched || self.is_replica() {
                // The store has logged any failure.
                let _ = self.last_result().await;
            }
            let interval = if is_watched { WATCHED_INTERVAL } else { UNWATCHED_INTERVAL };
            let _ = timeout(interval, self.results.watched.notified()).await;
        }
    }

    async fn last_result(&self) -> Result<Cursor> {
        let last = self.store.last_result().await?;
        self.results.sequence.send_if_modified(|known| std::mem::replace(known, last.max(*known)) < last);
        Ok(last)
    }

    pub async fn watch_results(self: &Arc<Self>, after: u64) -> Result<ResultsWatcher> {
        let last = self.last_result().await?.cast_unsigned();
        if after > last {
            return Err(Error::SequenceAhead { after, last });
        }
        let last = self.results.sequence.subscribe();
        self.results.watched.notify_one();
        Ok(ResultsWatcher { service: self.clone(), last, read: after.cast_signed(), unsent: Default::default() })
    }
}

impl ResultsWatcher {
    pub async fn next(&mut self) -> Result<Update<(Cursor, Box<GameSummary>)>> {
        let heartbeat = Instant::now() + self.service.config.heartbeat;
        loop {
            if let Some(result) = self.unsent.find_map(|(sequence, game)| Some((sequence, Box::new(game?)))) {
                return Ok(Update::Event(result));
            }
            let last = *self.last.borrow_and_update();
            if self.read < last {
                // Boxed, to keep an idle stream small.
                Box::pin(self.read_more(last)).await?;
                continue;
            }
            tokio::select! {
                _ = self.last.changed() => {}
                () = sleep_until(heartbeat) => return Ok(Update::Heartbeat),
                () = self.service.stopping.cancelled() => return Err(Error::ShuttingDown),
            }
        }
    }

    async fn read_more(&mut self, last: Cursor) -> Result<()> {
        let _step = self.service.listing_steps.acquire().await.map_err(|_| Error::ShuttingDown)?;
        let (results, mut games) = (self.service.store.results_after(self.read, RESULTS_A_READ).await?, HashSet::new());
        let results: Vec<_> = results.into_iter().take_while(|result| games.insert(result.game)).collect();
        self.unsent = self.service.summaries_of_results(&results, GameFilter::default()).await?.into_iter();
        // If there are none, their games have been deleted.
        self.read = results.last().map_or(last, |result| result.sequence);
        Ok(())
    }
}
