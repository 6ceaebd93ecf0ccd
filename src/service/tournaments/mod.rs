//! Running tournaments, and talking to their bots.

mod bots;
mod commands;
mod desk;
mod director;
mod discipline;
mod turns;
mod watch;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::Notify;

pub(crate) use bots::BotStatus;
pub(crate) use desk::Desk;
pub(crate) use turns::{BotUpdate, TurnStream};
pub(crate) use watch::TournamentWatcher;

use super::Service;

/// How often to look in the store for what another server may have done, or a failed write may have left.
const POLL_INTERVAL: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(super) struct Tournaments {
    desks: Mutex<desk::Desks>,
    /// The bots that have a stream open on this server. Each stream holds a receiver, and is woken for a new game.
    lines: Mutex<HashMap<String, tokio::sync::watch::Sender<()>>>,
    /// A tournament may need a director.
    activated: Notify,
}

impl Service {
    pub(super) fn start_tournaments(self: &Arc<Self>) {
        tokio::spawn(self.stopping.clone().run_until_cancelled_owned(self.clone().appoint_directors()));
        tokio::spawn(self.stopping.clone().run_until_cancelled_owned(self.clone().record_sightings()));
    }
}
