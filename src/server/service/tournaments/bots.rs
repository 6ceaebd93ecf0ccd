//! Registering bots, and knowing which are connected.

use std::sync::Arc;

use tokio::sync::watch;

use super::POLL_INTERVAL;
use crate::engine::text::quote;
use crate::game::{Caller, Digest, Secret};
use crate::server::service::cache::lock;
use crate::server::service::create::secret_for;
use crate::server::service::{Error, Quota, Result, Service, now_ms};
use crate::server::store::{BotCounts, LastSeen, NewBot, StoredBot};
use crate::tournament::ladder::{self, Skill};

/// A bot that another server saw this recently counts as connected.
const CONNECTED_FOR_MS: u64 = 2500;

pub(super) fn was_just_seen(seen: Option<LastSeen>) -> bool {
    seen.is_some_and(|seen| now_ms() < seen.at_ms + CONNECTED_FOR_MS)
}

pub(crate) struct BotStatus {
    pub name: String,
    pub skill: Skill,
    pub games: u32,
    pub is_connected: bool,
}

impl Service {
    /// Returns the bot's token too. A retry gets the same one.
    pub async fn register_bot(
        &self,
        creator: Caller,
        name: String,
        request_id: Option<Secret>,
    ) -> Result<(BotStatus, String)> {
        let token = secret_for(request_id).bot_token();
        let BotCounts { total, own } = self.store.count_bots(creator.clone()).await?;
        let (room, is_level) = (self.check_quota(Quota::Bots, total, own), ladder::is_name_of_level(&name));
        if room.is_ok() && !is_level {
            self.store.register_bot(NewBot { name: name.clone(), token: Digest::of(&token), creator }).await?;
        }
        match self.store.bot_with_token(Digest::of(&token)).await? {
            Some(bot) if bot.name == name => return Ok((self.status_of(bot), token)),
            Some(_) => return Err(Error::RequestIdReused),
            None if is_level || self.store.bot_named(name.clone()).await?.is_some() => {
                return Err(Error::bot_name_taken(&name));
            }
            None => room?,
        }
        let taken = self.store.find_lookalike(name.clone()).await?.unwrap_or_default();
        Err(Error::BotNameLooksTaken { name: quote(&name), taken: quote(&taken) })
    }

    pub async fn bot(&self, name: &str) -> Result<BotStatus> {
        Ok(self.status_of(self.store.bot_named(name.into()).await?.ok_or_else(|| Error::bot_not_found(name))?))
    }

    pub async fn ladder(&self, skip: u32, limit: u32) -> Result<Vec<BotStatus>> {
        Ok(self.store.ladder(skip, limit).await?.into_iter().map(|bot| self.status_of(bot)).collect())
    }

    fn status_of(&self, bot: StoredBot) -> BotStatus {
        // A server that has its store to itself knows of every stream.
        let is_connected = self.is_replica() && was_just_seen(bot.seen) || self.is_connected_here(&bot.name);
        BotStatus { name: bot.name, skill: bot.skill, games: bot.games, is_connected }
    }

    pub(super) fn is_connected_here(&self, bot: &str) -> bool {
        lock(&self.tournaments.connections).get(bot).is_some_and(|connection| !connection.is_closed())
    }

    /// The bot is connected for as long as the receiver lives.
    pub(super) fn connect_bot(&self, bot: &str) -> Result<watch::Receiver<()>> {
        let mut connections = lock(&self.tournaments.connections);
        let connection = connections.entry(bot.into()).or_default();
        let limit = self.config.max_streams_per_bot;
        if connection.receiver_count() < limit {
            Ok(connection.subscribe())
        } else {
            Err(Error::TooManyStreams { limit })
        }
    }

    /// Tells a bot's streams to look for new games.
    pub(super) fn wake_bot(&self, bot: &str) {
        if let Some(connection) = lock(&self.tournaments.connections).get(bot) {
            connection.send_replace(());
        }
    }

    /// For other servers, and for this one after a restart.
    pub(super) async fn mark_connected_bots_seen(self: Arc<Self>) {
        loop {
            tokio::time::sleep(POLL_INTERVAL).await;
            let bots: Vec<_> = {
                let mut connections = lock(&self.tournaments.connections);
                connections.retain(|_, connection| !connection.is_closed());
                connections.keys().cloned().collect()
            };
            if !bots.is_empty() {
                // The store has logged any failure.
                let _ = self.mark_seen(bots).await;
            }
        }
    }

    pub(super) async fn mark_seen(&self, bots: Vec<String>) -> Result<()> {
        let seen = LastSeen { at_ms: now_ms(), clock_ms: self.play_clock.last_tick_ms() };
        Ok(self.store.mark_seen(bots, seen).await?)
    }
}
