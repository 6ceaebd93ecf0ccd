//! Running tournaments, and talking to their bots.

mod bots;
mod challenges;
mod commands;
mod connections;
mod corrections;
mod director;
mod forfeits;
mod identities;
mod ladder;
mod log;
mod standings;
mod turns;
mod watch;

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::Notify;

pub(crate) use bots::BotStatus;
pub(crate) use identities::Names;
pub(crate) use log::CachedTournament;
pub(crate) use standings::Standings;
pub(crate) use turns::{BotUpdate, TurnStream};
pub(crate) use watch::TournamentWatcher;

use super::Service;
use super::cache::lock;
use crate::game::TournamentId;

/// How often to look in the store for what another server may have done, or a failed write may have left.
const POLL_INTERVAL: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(super) struct Tournaments {
    cache: Mutex<log::TournamentCache>,
    /// The bots that have a stream open on this server.
    connections: Mutex<HashMap<String, connections::Connection>>,
    identities: identities::Identities,
    /// Another replica has changed or challenged a bot.
    bots_changed: Notify,
    /// A tournament may need a director.
    activated: Notify,
    admitting: tokio::sync::Mutex<()>,
    /// The active ones that their directors cannot read.
    damaged: Mutex<HashSet<TournamentId>>,
}

impl Service {
    pub(super) fn start_tournaments(self: &Arc<Self>) {
        self.spawn_until_stopped(self.clone().start_directors());
        self.spawn_until_stopped(self.clone().mark_connected_bots_seen());
        self.spawn_until_stopped(self.clone().poll_watched_tournaments());
        self.spawn_until_stopped(self.clone().keep_ratings_current());
        self.spawn_until_stopped(self.clone().end_deserted_challenges());
        if self.is_replica() {
            self.spawn_until_stopped(self.clone().follow_changes_to_bots());
        }
        if let Some(settings) = &self.config.ladder {
            self.spawn_until_stopped(self.clone().run_ladder(settings.clone()));
        }
    }

    /// One query a second, however many watch however many tournaments, makes up for notifications that were lost.
    async fn poll_watched_tournaments(self: Arc<Self>) {
        loop {
            tokio::time::sleep(POLL_INTERVAL).await;
            let watched = lock(&self.tournaments.cache).watched();
            if watched.is_empty() {
                continue;
            }
            // The store has logged any failure.
            let lengths = self.store.tournament_lengths(watched.iter().map(|cached| cached.key).collect()).await;
            for (cached, length) in watched.iter().zip(lengths.unwrap_or_default()) {
                if length > cached.last_sequence() {
                    let _ = self.catch_up(cached).await;
                }
            }
        }
    }

    /// Another replica has written to it.
    pub(super) async fn refresh_notified_tournament(&self, id: &TournamentId) {
        // Bots that are connected here learn of their games from this server's director.
        self.tournaments.activated.notify_one();
        let cached = lock(&self.tournaments.cache).peek(id);
        if let Some(cached) = cached.filter(|cached| cached.changed.receiver_count() > 0) {
            // The next poll makes up for a failure.
            let _ = self.catch_up(&cached).await;
        }
    }
}
