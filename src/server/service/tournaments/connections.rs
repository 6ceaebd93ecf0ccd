//! Knowing which bots are connected, here or on another replica, and which games they ask for.

use std::sync::{Arc, Weak};

use tokio::sync::watch;

use super::POLL_INTERVAL;
use crate::game::Setup;
use crate::server::service::cache::lock;
use crate::server::service::{Error, Result, Service, now_ms};
use crate::server::store::{BotNews, LastSeen, Offer, StoredBot};

/// A bot that another server saw this recently counts as connected.
pub(super) const CONNECTED_FOR_MS: u64 = 2500;

pub(super) fn was_just_seen(seen: Option<LastSeen>) -> bool {
    seen.is_some_and(|seen| now_ms() < seen.at_ms + CONNECTED_FOR_MS)
}

/// Whether a stream that makes this offer is told of this game.
pub(super) fn covers(offer: &Offer, game: &Setup) -> bool {
    if game.is_ladder { offer.ladder } else { offer.challenges.is_some() || !game.is_challenge() }
}

/// One bot's streams on this server.
#[derive(Default)]
pub(super) struct Connection {
    /// Each stream holds a receiver, and is woken for a new game. The number rises when its token may have been revoked.
    wake: watch::Sender<u32>,
    /// Each stream holds its own. Oldest first.
    offers: Vec<Weak<Offer>>,
    news: BotNews,
}

impl Connection {
    /// What its streams ask for together. `None` if they have all ended.
    fn offer(&self) -> Option<Offer> {
        let offers = self.offers.iter().filter_map(Weak::upgrade).map(|offer| Offer::clone(&offer));
        offers.reduce(|old, new| Offer {
            ladder: old.ladder || new.ladder,
            challenges: new.challenges.or(old.challenges),
        })
    }
}

impl Service {
    /// `None` if it is not connected to this server.
    pub(super) fn offer_here(&self, bot: &str) -> Option<Offer> {
        lock(&self.tournaments.connections).get(bot)?.offer()
    }

    /// `None` if it is not connected to any server.
    pub(super) fn offer_of(&self, bot: &StoredBot) -> Option<Offer> {
        // A server that has its store to itself knows of every stream.
        let is_fresh = |seen| self.is_replica() && was_just_seen(seen);
        let stored = bot.offer.as_ref().filter(|(_, seen)| is_fresh(Some(*seen))).map(|(offer, _)| offer.clone());
        match self.offer_here(&bot.name) {
            _ if bot.is_banned => None,
            Some(offer) if offer != Offer::default() => Some(offer),
            here => stored.or(here).or_else(|| is_fresh(bot.seen).then(Offer::default)),
        }
    }

    /// The bot is connected for as long as the offer lives.
    pub(super) fn connect_bot(&self, bot: &str, offer: &Arc<Offer>) -> Result<watch::Receiver<u32>> {
        let mut connections = lock(&self.tournaments.connections);
        let (connection, limit) = (connections.entry(bot.into()).or_default(), self.config.max_streams_per_bot);
        connection.offers.retain(|offer| offer.strong_count() > 0);
        if connection.offers.len() >= limit {
            return Err(Error::TooManyStreams { limit });
        }
        connection.offers.push(Arc::downgrade(offer));
        Ok(connection.wake.subscribe())
    }

    /// Tells a bot's streams to look for new games.
    pub(super) fn wake_bot(&self, bot: &str) {
        lock(&self.tournaments.connections).get(bot).inspect(|connection| connection.wake.send_modify(|_| {}));
    }

    /// Tells a bot's streams to check their tokens too.
    pub(super) fn recheck_streams_of(&self, bot: &str) {
        lock(&self.tournaments.connections)
            .get(bot)
            .inspect(|connection| connection.wake.send_modify(|count| *count += 1));
    }

    fn connected_bots(&self) -> Vec<String> {
        let mut connections = lock(&self.tournaments.connections);
        connections.retain(|_, connection| !connection.wake.is_closed());
        connections.keys().cloned().collect()
    }

    /// For other servers, and for this one after a restart.
    pub(super) async fn mark_connected_bots_seen(self: Arc<Self>) {
        loop {
            tokio::time::sleep(POLL_INTERVAL).await;
            let bots = self.connected_bots();
            if !bots.is_empty() {
                // The store has logged any failure.
                let _ = self.mark_seen(bots).await;
            }
        }
    }

    pub(super) async fn mark_seen(&self, bots: Vec<String>) -> Result<()> {
        let seen = LastSeen { at_ms: now_ms(), clock_ms: self.play_clock.last_tick_ms() };
        let with_offer = |bot: String| {
            let offer = self.offer_here(&bot).filter(|offer| *offer != Offer::default());
            (bot, offer)
        };
        Ok(self.store.mark_seen(bots.into_iter().map(with_offer).collect(), seen).await?)
    }

    pub(in crate::server::service) fn note_change_to_bots(&self) {
        self.tournaments.bots_changed.notify_one();
    }

    /// Passes on what other replicas have done to the bots that are connected here. It polls too, as notifications get lost.
    pub(super) async fn follow_changes_to_bots(self: Arc<Self>) {
        loop {
            let _ = tokio::time::timeout(POLL_INTERVAL, self.tournaments.bots_changed.notified()).await;
            // The store has logged any failure.
            let _ = self.reload_names().await;
            let bots = self.connected_bots();
            let news = if bots.is_empty() { Vec::new() } else { self.store.bot_news(bots).await.unwrap_or_default() };
            let mut connections = lock(&self.tournaments.connections);
            for (bot, news) in news {
                if let Some(connection) = connections.get_mut(&bot).filter(|connection| connection.news != news) {
                    connection.news = news;
                    connection.wake.send_modify(|count| *count += 1);
                }
            }
        }
    }
}
