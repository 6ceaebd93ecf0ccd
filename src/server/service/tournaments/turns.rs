//! A bot's stream. It reports the state that each game is in, not a history, so nothing queues up behind a slow bot
//! and a new stream needs no cursor.

use std::collections::HashSet;
use std::sync::Arc;

use futures_util::StreamExt;
use futures_util::future::BoxFuture;
use futures_util::stream::FuturesUnordered;
use tokio::sync::watch;
use tokio::time::{Instant, sleep_until};

use super::connections::covers;
use crate::engine::Player;
use crate::game::{Digest, GameId, GameState};
use crate::server::service::cache::Followed;
use crate::server::service::{Error, Reader, Result, Service};
use crate::server::store::Offer;
use crate::tournament::matchmaking::LadderSettings;

pub(crate) enum BotUpdate {
    Connected { name: String, games: Vec<GameId>, ladder: Option<Box<LadderSettings>> },
    Turn(Box<GameState>, Player),
    GameOver(Box<GameState>, Player),
    Heartbeat,
}

/// One of the bot's games.
struct Seat {
    game: Followed,
    player: Player,
    /// The ply of the last turn that the bot was told of.
    told: Option<u32>,
}

pub(crate) struct TurnStream {
    service: Arc<Service>,
    name: String,
    token: Digest,
    /// What its seats know the token as.
    first_token: Digest,
    offer: Arc<Offer>,
    connection: watch::Receiver<u32>,
    /// What `connection` held when the token was last checked.
    checked: Option<u32>,
    greeting: Option<BotUpdate>,
    /// The games that the store last listed.
    known: HashSet<GameId>,
    waiting: FuturesUnordered<BoxFuture<'static, Option<(Seat, GameState)>>>,
}

impl Service {
    pub async fn turns(self: &Arc<Self>, token: Option<Digest>, offer: Offer) -> Result<TurnStream> {
        let token = token.ok_or(Error::BotTokenMissing)?;
        let (bot, offer) = (self.bot_with_token(token).await?, Arc::new(offer));
        let mut stream = TurnStream {
            service: self.clone(),
            connection: self.connect_bot(&bot.name, &offer)?,
            name: bot.name.clone(),
            token,
            first_token: bot.first_token.unwrap_or(token),
            offer,
            checked: None,
            greeting: None,
            known: HashSet::new(),
            waiting: FuturesUnordered::new(),
        };
        if self.is_replica() || stream.offer.ladder {
            self.mark_seen(vec![bot.name.clone()]).await?;
        }
        let (name, games) = (bot.new_name.unwrap_or(bot.name), stream.follow_new_games().await?);
        stream.greeting = Some(BotUpdate::Connected { name, games, ladder: self.config.ladder.clone().map(Box::new) });
        Ok(stream)
    }
}

impl TurnStream {
    pub async fn next(&mut self) -> Result<BotUpdate> {
        if let Some(greeting) = self.greeting.take() {
            return Ok(greeting);
        }
        let heartbeat = Instant::now() + self.service.config.heartbeat;
        loop {
            tokio::select! {
                Some(news) = self.waiting.next() => {
                    // Or else the game has been deleted.
                    let Some((seat, state)) = news else { continue };
                    let (state, player) = (Box::new(self.service.as_of_now(state).await), seat.player);
                    if state.on_turn() != Some(player) {
                        return Ok(BotUpdate::GameOver(state, player));
                    }
                    self.waiting.push(Box::pin(Seat { told: Some(state.ply), ..seat }.news()));
                    return Ok(BotUpdate::Turn(state, player));
                }
                // Each server's director does this for every new game, wherever it was created.
                _ = self.connection.changed() => {}
                () = sleep_until(heartbeat) => return Ok(BotUpdate::Heartbeat),
                () = self.service.stopping.cancelled() => return Err(Error::ShuttingDown),
            }
            self.follow_new_games().await?;
        }
    }

    /// Returns the games that it has begun to follow. It fails once the token no longer works.
    async fn follow_new_games(&mut self) -> Result<Vec<GameId>> {
        let count = *self.connection.borrow_and_update();
        if self.checked.replace(count) != Some(count) {
            self.service.bot_with_token(self.token).await?;
        }
        let (games, mut new) = (self.service.store.games_of_bot(self.name.clone()).await?, Vec::new());
        for id in games.iter().filter(|id| !self.known.contains(id)) {
            let game = match self.service.follow(Reader::Server, id).await {
                // Its tournament will abort it.
                Err(error) if error.is_damage() => continue,
                game => game?,
            };
            let seat = game
                .slot
                .read(|_, game| game.seat_of(self.first_token).filter(|_| covers(&self.offer, &game.state().setup)));
            if let Ok(Some(player)) = seat {
                self.waiting.push(Box::pin(Seat { game, player, told: None }.news()));
                new.push(id.clone());
            }
        }
        self.known = games.into_iter().collect();
        Ok(new)
    }
}

impl Seat {
    /// Waits for a turn that the bot has not been told of, or for its part in the game to end.
    async fn news(mut self) -> Option<(Self, GameState)> {
        let is_news = |state: &GameState| match state.on_turn() {
            Some(player) if player == self.player => self.told != Some(state.ply),
            Some(_) => !state.position.is_in(self.player),
            None => state.is_over() || !state.position.is_in(self.player),
        };
        let content =
            self.game.changes.wait_for(|content| content.as_ref().is_none_or(|loaded| is_news(loaded.game.state())));
        let state = content.await.ok()?.as_ref()?.game.state().clone();
        Some((self, state))
    }
}
