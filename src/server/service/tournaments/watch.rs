//! Following a tournament. As with a game, a watcher is only a cursor into the log.

use std::sync::Arc;

use tokio::sync::watch;
use tokio::time::{Instant, sleep_until};

use super::CachedTournament;
use crate::game::{Caller, TournamentId};
use crate::server::service::{Error, Result, Service, Update};

pub(crate) struct TournamentWatcher {
    pub service: Arc<Service>,
    pub cached: Arc<CachedTournament>,
    changes: watch::Receiver<()>,
    sent: u32,
}

impl Service {
    pub async fn watch_tournament(
        self: &Arc<Self>,
        caller: &Caller,
        id: &TournamentId,
        after: u32,
    ) -> Result<TournamentWatcher> {
        let cached = self.open_tournament(caller, id).await?;
        let last = cached.last_sequence();
        if after > last {
            return Err(Error::SequenceAhead { after: after.into(), last: last.into() });
        }
        Ok(TournamentWatcher { service: self.clone(), changes: cached.changed.subscribe(), cached, sent: after })
    }
}

impl TournamentWatcher {
    /// An event is given as its sequence. `None` after the last.
    pub async fn next(&mut self) -> Result<Option<Update<u32>>> {
        let heartbeat = Instant::now() + self.service.config.heartbeat;
        loop {
            self.changes.mark_unchanged();
            // In this order, so that the last events cannot slip in between.
            let is_over = self.cached.read().progress.is_over();
            if self.sent < self.cached.last_sequence() {
                self.sent += 1;
                return Ok(Some(Update::Event(self.sent)));
            } else if is_over {
                return Ok(None);
            }
            tokio::select! {
                _ = self.changes.changed() => {}
                () = sleep_until(heartbeat) => return Ok(Some(Update::Heartbeat)),
                () = self.service.stopping.cancelled() => return Err(Error::ShuttingDown),
            }
        }
    }
}
