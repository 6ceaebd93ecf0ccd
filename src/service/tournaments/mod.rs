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
use super::cache::lock;
use crate::game::TournamentId;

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
        self.spawn_until_stopped(self.clone().appoint_directors());
        self.spawn_until_stopped(self.clone().record_sightings());
    }

    /// Another replica has written to it.
    pub(super) async fn hear_of_tournament(&self, id: &TournamentId) {
        // Bots that are connected here learn of their games from this server's director.
        self.tournaments.activated.notify_one();
        let desk = lock(&self.tournaments.desks).peek(id);
        if let Some(desk) = desk.filter(|desk| desk.changed.receiver_count() > 0) {
            // Those who wait on it poll as well.
            let _ = self.catch_up(&desk).await;
        }
    }
}
