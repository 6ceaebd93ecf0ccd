//! Stored games and tournaments know a bot by the name and the token that it was registered with. This translates
//! between those and the ones that it has now, so that a rename or a new token rewrites nothing.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use crate::engine::text::quote;
use crate::game::{Digest, GameState, Plan, Seat, is_bot_token};
use crate::server::service::cache::lock;
use crate::server::service::{Error, Result, Service};
use crate::server::store::StoredBot;
use crate::tournament::{BotIndex, Entrant, Tournament};

/// No token has this digest.
const NOBODY: Digest = Digest([0; 32]);

/// By the names that they were registered under: the new names of the bots that have been renamed.
#[derive(Clone, Default)]
pub(crate) struct Names(Arc<HashMap<String, String>>);

impl Names {
    pub fn current<'a>(&'a self, registered: &'a str) -> &'a str {
        self.0.get(registered).map_or(registered, String::as_str)
    }

    /// `None` for a name that a bot no longer has.
    pub fn registered<'a>(&'a self, current: &'a str) -> Option<&'a str> {
        let renamed = self.0.iter().find(|(_, new)| *new == current).map(|(old, _)| old.as_str());
        renamed.or(Some(current).filter(|name| !self.0.contains_key(*name)))
    }

    pub fn of_entrant<'a>(&'a self, entrant: &'a Entrant) -> &'a str {
        if entrant.level.is_some() { &entrant.name } else { self.current(&entrant.name) }
    }

    /// A registered bot comes first, in case it has been renamed to what a built-in one is called here.
    pub fn find_entrant(&self, tournament: &Tournament, name: &str) -> Option<BotIndex> {
        let named =
            tournament.plan().entrants.iter().enumerate().filter(|(_, entrant)| self.of_entrant(entrant) == name);
        named.min_by_key(|(_, entrant)| entrant.level.is_some()).map(|(bot, _)| bot)
    }

    pub(in crate::server::service) fn show_in(&self, plan: &Plan, seats: &mut Arc<Vec<Seat>>) {
        for (player, name) in plan.bots().filter_map(|(player, name)| Some((player, self.0.get(name)?))) {
            Arc::make_mut(seats).get_mut(player.index()).into_iter().for_each(|seat| seat.name.clone_from(name));
        }
    }
}

#[derive(Default)]
pub(super) struct Identities {
    /// `None` until they are first read.
    names: Mutex<Option<Names>>,
    /// From a token that works to its bot's first. A replica keeps none, because another may revoke one at any moment.
    first_tokens: Mutex<HashMap<[u8; 32], Digest>>,
    /// Held from reading the store to keeping what was read, so that a change cannot come between.
    reading: tokio::sync::Mutex<()>,
}

impl Service {
    /// For showing. On a replica they may be a moment behind.
    pub async fn names(&self) -> Names {
        let known = lock(&self.tournaments.identities.names).clone();
        match known {
            Some(names) => names,
            None => Box::pin(self.reload_names()).await.unwrap_or_default(),
        }
    }

    /// With every rename that has been acknowledged anywhere.
    pub async fn latest_names(&self) -> Result<Names> {
        let known = lock(&self.tournaments.identities.names).clone();
        match known {
            _ if self.is_replica() => self.read_names().await,
            Some(names) => Ok(names),
            None => self.reload_names().await,
        }
    }

    async fn read_names(&self) -> Result<Names> {
        match self.store.new_names().await.map_err(Error::from) {
            Err(error) if error.is_damage() => Ok(Names::default()),
            read => Ok(Names(Arc::new(read?.into_iter().collect()))),
        }
    }

    pub(super) async fn reload_names(&self) -> Result<Names> {
        let _reading = self.tournaments.identities.reading.lock().await;
        let names = self.read_names().await?;
        Ok(lock(&self.tournaments.identities.names).insert(names).clone())
    }

    /// After a change to a bot.
    pub(super) async fn forget_identities(&self) {
        let _reading = self.tournaments.identities.reading.lock().await;
        lock(&self.tournaments.identities.first_tokens).clear();
        *lock(&self.tournaments.identities.names) = None;
    }

    pub(in crate::server::service) async fn with_current_names(&self, mut state: GameState) -> GameState {
        if state.setup.plan.bots().next().is_some() {
            self.names().await.show_in(&state.setup.plan, &mut state.seats);
        }
        state
    }

    /// The bot that a caller means by this name.
    pub(super) async fn find_bot(&self, name: &str) -> Result<StoredBot> {
        self.find_bot_among(&self.latest_names().await?, name).await
    }

    async fn find_bot_among(&self, names: &Names, name: &str) -> Result<StoredBot> {
        let registered = names.registered(name).ok_or_else(|| Error::bot_not_found(name))?;
        self.store.bot_named(registered.into()).await?.ok_or_else(|| Error::bot_not_found(name))
    }

    /// The token of a bot's seats, unless it may not be given any.
    pub(super) async fn token_for_entry(&self, names: &Names, name: &str) -> Result<Digest> {
        let bot = self.find_bot_among(names, name).await?;
        let token = bot.first_token.ok_or_else(|| Error::bot_not_found(name))?;
        if bot.is_banned { Err(Error::BotBanned(quote(name))) } else { Ok(token) }
    }

    pub(super) async fn bot_with_token(&self, token: Digest) -> Result<StoredBot> {
        match self.store.bot_with_token(token).await?.ok_or(Error::BotTokenInvalid)? {
            bot if bot.is_banned => Err(Error::BotBanned(quote(bot.new_name.as_ref().unwrap_or(&bot.name)))),
            bot => Ok(bot),
        }
    }

    /// What a game knows a caller's token as.
    pub async fn seat_token(&self, text: &str) -> Result<Option<Digest>> {
        let Some(token) = (!text.is_empty()).then(|| Digest::of(text)) else { return Ok(None) };
        if !is_bot_token(text) {
            return Ok(Some(token));
        }
        let known = lock(&self.tournaments.identities.first_tokens).get(&token.0).copied();
        match known {
            Some(first) => Ok(Some(first)),
            None => Box::pin(self.read_first_token(token)).await.map(Some),
        }
    }

    async fn read_first_token(&self, token: Digest) -> Result<Digest> {
        let identities = &self.tournaments.identities;
        let reading = if self.is_replica() { None } else { Some(identities.reading.lock().await) };
        match self.bot_with_token(token).await.map(|bot| bot.first_token.unwrap_or(NOBODY)) {
            Ok(first) if reading.is_some() => Ok(*lock(&identities.first_tokens).entry(token.0).or_insert(first)),
            Err(Error::BotTokenInvalid) => Ok(NOBODY),
            // A damaged page of bots must not cost them their games.
            Err(error) if error.is_damage() => Ok(token),
            read => read,
        }
    }
}
