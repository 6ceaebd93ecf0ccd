//! Registering bots, and knowing which are connected.

use std::sync::Arc;

use tokio::sync::watch;

use super::POLL_INTERVAL;
use crate::game::{Digest, Secret};
use crate::service::cache::lock;
use crate::service::create::secret_for;
use crate::service::{Error, Result, Service, now_ms};
use crate::store::{Sighting, StoredBot};
use crate::tournament::ladder::{self, Skill};

/// A bot that another server saw this recently counts as connected.
const SIGHTING_LASTS_MS: u64 = 2500;

pub(crate) struct BotStatus {
    pub name: String,
    pub skill: Skill,
    pub games: u32,
    pub is_connected: bool,
}

impl Service {
    /// Returns the bot's token too. A retry gets the same one.
    pub async fn register_bot(&self, name: String, request_id: Option<Secret>) -> Result<(BotStatus, String)> {
        if ladder::is_name_of_level(&name) {
            return Err(Error::bot_name_taken(&name));
        }
        let token = secret_for(request_id).bot_token();
        let limit = self.config.max_bots;
        let is_full = !self.store.ladder(limit - 1, 1).await?.is_empty();
        if !is_full {
            self.store.register_bot(name.clone(), Digest::of(&token)).await?;
        }
        match self.store.bot_with_token(Digest::of(&token)).await? {
            Some(bot) if bot.name == name => Ok((self.status_of(bot), token)),
            Some(_) => Err(Error::RequestIdReused),
            None if is_full && self.store.bot_named(name.clone()).await?.is_none() => Err(Error::TooManyBots { limit }),
            None => Err(Error::bot_name_taken(&name)),
        }
    }

    pub async fn bot(&self, name: &str) -> Result<BotStatus> {
        Ok(self.status_of(self.store.bot_named(name.into()).await?.ok_or_else(|| Error::bot_not_found(name))?))
    }

    pub async fn ladder(&self, skip: u32, limit: u32) -> Result<Vec<BotStatus>> {
        Ok(self.store.ladder(skip, limit).await?.into_iter().map(|bot| self.status_of(bot)).collect())
    }

    fn status_of(&self, bot: StoredBot) -> BotStatus {
        let was_just_seen = bot.seen.is_some_and(|seen| now_ms() < seen.at_ms + SIGHTING_LASTS_MS);
        let is_connected = was_just_seen || self.is_connected_here(&bot.name);
        BotStatus { name: bot.name, skill: bot.skill, games: bot.games, is_connected }
    }

    pub(super) fn is_connected_here(&self, bot: &str) -> bool {
        lock(&self.tournaments.lines).get(bot).is_some_and(|line| !line.is_closed())
    }

    /// The bot is connected for as long as the receiver lives.
    pub(super) fn open_line(&self, bot: &str) -> Result<watch::Receiver<()>> {
        let mut lines = lock(&self.tournaments.lines);
        let line = lines.entry(bot.into()).or_default();
        let limit = self.config.max_streams_per_bot;
        if line.receiver_count() < limit { Ok(line.subscribe()) } else { Err(Error::TooManyStreams { limit }) }
    }

    /// Tells a bot's streams to look for new games.
    pub(super) fn ring(&self, bot: &str) {
        if let Some(line) = lock(&self.tournaments.lines).get(bot) {
            line.send_replace(());
        }
    }

    /// For other servers, and for this one after a restart.
    pub(super) async fn record_sightings(self: Arc<Self>) {
        loop {
            tokio::time::sleep(POLL_INTERVAL).await;
            let bots: Vec<_> = {
                let mut lines = lock(&self.tournaments.lines);
                lines.retain(|_, line| !line.is_closed());
                lines.keys().cloned().collect()
            };
            if !bots.is_empty() {
                // The store has logged any failure.
                let _ = self.note_sighting(bots).await;
            }
        }
    }

    pub(super) async fn note_sighting(&self, bots: Vec<String>) -> Result<()> {
        let sighting = Sighting { at_ms: now_ms(), clock_ms: self.play_clock.last_beat_ms() };
        Ok(self.store.note_sighting(bots, sighting).await?)
    }
}
