//! What callers do with a game that exists.

use std::sync::Arc;

use super::create::secret_for;
use super::{Error, Result, Service, offload};
use crate::engine::{Forfeit, Player, Record};
use crate::game::{Digest, Game, GameId, GameState, JoinCode, Move, Refusal, Secret};
use crate::store::{GameKey, GameQuery, Summary};

pub(crate) struct Joined {
    pub state: GameState,
    pub player: Player,
    pub seat_token: String,
}

impl Service {
    pub async fn game(self: &Arc<Self>, id: &GameId) -> Result<GameState> {
        let state = self.open(id).await?.read(|_, game| game.state().clone())?;
        Ok(self.as_of_now(state).await)
    }

    pub async fn play(self: &Arc<Self>, id: &GameId, request: Move) -> Result<GameState> {
        let token = request.token;
        let played = self.commit(self.open_to_commit(id).await?, move |game| game.decide_move(&request)).await;
        if matches!(played, Err(Error::Refused(Refusal::Illegal(_)))) {
            Box::pin(self.note_illegal_move(id, token)).await?;
        }
        played
    }

    pub async fn resign(
        self: &Arc<Self>,
        id: &GameId,
        token: Option<Digest>,
        fault: Option<Forfeit>,
    ) -> Result<GameState> {
        let state = self.commit(self.open_to_commit(id).await?, move |game| game.decide_resign(token, fault)).await?;
        Ok(self.as_of_now(state).await)
    }

    pub async fn join(self: &Arc<Self>, code: &JoinCode, name: String, request_id: Option<Secret>) -> Result<Joined> {
        let (key, id, player) = self.store.find_seat(code.digest()).await?.ok_or(Error::JoinCodeNotFound)?;
        let slot = self.open(&id).await?;
        // The game may be deleted, and another take its id, at any moment. Its key and its salt tell them apart.
        let salt = slot.read(|found, game| (found == key).then(|| game.state().setup.salt))?;
        let salt = salt.ok_or(Error::JoinCodeNotFound)?;
        // From the joiner's own secret, so the host cannot work it out.
        let seat_token = secret_for(request_id).seat_token(salt, player);
        let token = Digest::of(&seat_token);
        let decide = move |game: &Game| match game.state().setup.salt == salt {
            true => Ok(game.decide_join(player, &name, token)?),
            false => Err(Error::JoinCodeNotFound),
        };
        let state = self.commit(slot, decide).await?;
        Ok(Joined { state: self.as_of_now(state).await, player, seat_token })
    }

    pub async fn delete(self: &Arc<Self>, id: &GameId, token: Option<Digest>) -> Result<()> {
        self.exclusively(self.open(id).await?, move |service, slot| async move {
            let key = slot.read(|key, game| game.require_host(token).map(|()| key))??;
            service.store.delete(key).await?;
            if slot.read(|_, game| game.state().position.winner().is_none())? {
                service.census.add(-1);
            }
            service.publish(&slot, |content| *content = None);
            Ok(())
        })
        .await
    }

    pub async fn game_record(self: &Arc<Self>, id: &GameId) -> Result<Record> {
        let game = self.open(id).await?.read(|_, game| game.clone())?;
        let board = game.state().position.board().clone();
        Ok(offload(&board, move || game.record()).await??)
    }

    /// A page of games, and where the next one starts if there is one.
    pub async fn list(&self, mut query: GameQuery) -> Result<(Vec<Summary>, Option<GameKey>)> {
        let page_size = query.limit as usize;
        query.limit += 1;
        let mut games = self.store.list(query).await?;
        let more = games.len() > page_size;
        games.truncate(page_size);
        let next = games.last().filter(|_| more).map(|last| last.key);
        Ok((games, next))
    }
}
