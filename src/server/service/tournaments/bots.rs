//! Registering bots, reading the ladder, and what an admin does to a bot.

use std::sync::Arc;

use crate::engine::text::quote;
use crate::game::{Caller, Digest, InvalidField, Secret};
use crate::server::paging::{Page, PageRequest};
use crate::server::service::create::secret_for;
use crate::server::service::{Error, Quota, Result, RunToCompletion, Service, now_ms};
use crate::server::store::{BotChange, BotCounts, NewBot, Offer, RatingChange, StoredBot};
use crate::tournament::ladder::{self, Skill};

pub(crate) struct BotStatus {
    /// The one that it has now.
    pub name: String,
    pub creator: Caller,
    pub skill: Skill,
    pub games: u32,
    /// `None` if it is not connected.
    pub offer: Option<Offer>,
    /// While the standing ladder rests it.
    pub rest_end_ms: Option<u64>,
    pub is_hidden: bool,
    pub is_banned: bool,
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
            Some(bot) if bot.name == name || bot.new_name.as_ref() == Some(&name) => Ok((self.status_of(bot), token)),
            Some(_) => Err(Error::RequestIdReused),
            None if is_level || self.store.bot_named(name.clone()).await?.is_some() => {
                Err(Error::bot_name_taken(&name))
            }
            None => Err(room.and(self.refuse_name(&name).await).unwrap_or_else(|error| error)),
        }
    }

    /// Says why the store has not given a name out.
    async fn refuse_name(&self, name: &str) -> Result<Error> {
        // If no name stands in the way, it is the token: a bot had it before a reset.
        let Some(taken) = self.store.find_lookalike(name.into()).await? else { return Ok(Error::RequestIdReused) };
        Ok(match self.latest_names().await?.current(&taken) {
            current if current != taken || taken == name => Error::bot_name_taken(name),
            _ => Error::BotNameLooksTaken { name: quote(name), taken: quote(&taken) },
        })
    }

    pub async fn bot(&self, name: &str) -> Result<BotStatus> {
        Ok(self.status_of(self.find_bot(name).await?))
    }

    pub async fn ladder(&self, skip: u32, limit: u32, with_hidden: bool) -> Result<Vec<BotStatus>> {
        Ok(self.store.ladder(skip, limit, with_hidden).await?.into_iter().map(|bot| self.status_of(bot)).collect())
    }

    pub async fn rating_history(&self, name: &str, page: PageRequest) -> Result<Page<RatingChange>> {
        Ok(self.store.rating_history(self.find_bot(name).await?.name, page).await?)
    }

    fn status_of(&self, bot: StoredBot) -> BotStatus {
        let rest_end_ms = self.config.ladder.as_ref().map(|ladder| ladder.rest_end_ms(bot.failures));
        BotStatus {
            offer: self.offer_of(&bot),
            rest_end_ms: rest_end_ms.filter(|&end_ms| end_ms > now_ms()),
            name: bot.new_name.unwrap_or(bot.name),
            creator: bot.creator,
            skill: bot.skill,
            games: bot.games,
            is_hidden: bot.is_hidden,
            is_banned: bot.is_banned,
        }
    }

    /// An admin gives no `owner`. An address owns nothing, because strangers may share one.
    pub async fn reset_bot_token(
        self: &Arc<Self>,
        owner: Option<&Caller>,
        name: &str,
        request_id: Option<Secret>,
    ) -> Result<(BotStatus, String)> {
        let (bot, token) = (self.find_bot(name).await?, secret_for(request_id).bot_token());
        if owner.is_some_and(|owner| owner.key_name().is_none() || *owner != bot.creator) {
            return Err(Error::NotTheBotsOwner);
        }
        let change = BotChange { token: Some(Digest::of(&token)), ..BotChange::default() };
        Ok((self.change_bot(bot, change).await?.ok_or(Error::RequestIdReused)?, token))
    }

    pub async fn update_bot(self: &Arc<Self>, name: &str, change: BotChange) -> Result<BotStatus> {
        let (bot, new_name) = (self.find_bot(name).await?, change.new_name.clone().unwrap_or_default());
        if ladder::is_name_of_level(&new_name) {
            return Err(Error::bot_name_taken(&new_name));
        }
        match self.change_bot(bot, change).await? {
            Some(status) => Ok(status),
            None => Err(self.refuse_name(&new_name).await?),
        }
    }

    /// `None` if the new name or token is taken.
    async fn change_bot(self: &Arc<Self>, bot: StoredBot, change: BotChange) -> Result<Option<BotStatus>> {
        if bot.token.is_none() && (change.new_name.is_some() || change.token.is_some() || change.is_banned.is_some()) {
            return Err(InvalidField::new("name", "is a level of the engine, which can only be hidden").into());
        }
        let service = self.clone();
        RunToCompletion::new(async move {
            let changed = service.store.change_bot(bot.name.clone(), change).await;
            // A write that fails may have landed.
            service.forget_identities().await;
            service.recheck_streams_of(&bot.name);
            let bot = if changed? { service.store.bot_named(bot.name).await? } else { None };
            Ok(bot.map(|bot| service.status_of(bot)))
        })
        .await
    }
}
