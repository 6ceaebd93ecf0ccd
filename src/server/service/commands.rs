//! What callers do with a game that exists.

use std::sync::Arc;
use std::time::Instant;

use super::create::secret_for;
use super::log::Timing;
use super::{Error, Lane, Reader, Result, Service, replay_on};
use crate::engine::{Forfeit, Player, Record};
use crate::game::{Authority, Caller, Digest, Game, GameId, GameState, JoinCode, Move, Refusal, Secret};

pub(crate) struct Joined {
    pub state: GameState,
    pub player: Player,
    pub seat_token: String,
}

impl Service {
    pub async fn game(self: &Arc<Self>, caller: &Caller, id: &GameId) -> Result<GameState> {
        let state = self.open(Reader::Onlooker(caller), id).await?.read(|_, game| game.state().clone())?;
        Ok(self.as_of_now(state).await)
    }

    pub async fn play(
        self: &Arc<Self>,
        caller: &Caller,
        id: &GameId,
        request: Move,
        arrived: Instant,
    ) -> Result<GameState> {
        let (token, timing) = (request.token, Timing::Arrived(arrived));
        let slot = self.open_to_commit(Reader::Player(caller), id).await?;
        let played = self.commit_timed(slot, timing, move |game| game.decide_move(&request)).await;
        if matches!(played, Err(Error::Refused(Refusal::Illegal(_) | Refusal::IndexOffBoard { .. }))) {
            Box::pin(self.note_illegal_move(caller, id, token)).await?;
        }
        Ok(self.with_current_names(played?).await)
    }

    pub async fn abort(
        self: &Arc<Self>,
        caller: &Caller,
        id: &GameId,
        authority: Authority,
        reason: String,
    ) -> Result<GameState> {
        let slot = self.open_to_commit(Reader::Player(caller), id).await?;
        let state = self.commit(slot, move |game| game.decide_abort(authority, &reason)).await?;
        Ok(self.with_current_names(state).await)
    }

    /// Why a correction has struck a game from its tournament, if one has.
    pub async fn struck_reason(self: &Arc<Self>, state: &GameState) -> Result<Option<String>> {
        if state.position.winner().is_none() || state.setup.creator.tournament_id().is_none() {
            return Ok(None);
        }
        Ok(self.store.struck_reason(state.id.clone()).await?)
    }

    pub async fn resign(
        self: &Arc<Self>,
        caller: &Caller,
        id: &GameId,
        token: Option<Digest>,
        fault: Option<Forfeit>,
    ) -> Result<GameState> {
        let slot = self.open_to_commit(Reader::Player(caller), id).await?;
        let state = self.commit(slot, move |game| game.decide_resign(token, fault)).await?;
        Ok(self.as_of_now(state).await)
    }

    /// The game and the player that a code invites to.
    pub async fn invitation(&self, code: &JoinCode) -> Result<(GameId, Player)> {
        let (_, id, player) = self.store.find_seat(code.digest()).await?.ok_or(Error::JoinCodeNotFound)?;
        Ok((id, player))
    }

    pub async fn join(
        self: &Arc<Self>,
        caller: &Caller,
        code: &JoinCode,
        name: String,
        request_id: Option<Secret>,
    ) -> Result<Joined> {
        let (key, id, player) = self.store.find_seat(code.digest()).await?.ok_or(Error::JoinCodeNotFound)?;
        let slot = self.open(Reader::Player(caller), &id).await?;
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

    pub async fn leave(self: &Arc<Self>, caller: &Caller, id: &GameId, token: Option<Digest>) -> Result<GameState> {
        let slot = self.open_to_commit(Reader::Player(caller), id).await?;
        Ok(self.as_of_now(self.commit(slot, move |game| game.decide_leave(token)).await?).await)
    }

    pub async fn delete(
        self: &Arc<Self>,
        caller: &Caller,
        id: &GameId,
        authority: Authority,
        last_sequence: Option<u32>,
    ) -> Result<()> {
        self.delete_if(caller, id, move |game| {
            game.require_host(authority)?;
            let last = game.state().last_sequence;
            if last_sequence.is_some_and(|seen| seen != last) {
                Err(Refusal::Changed { last })
            } else {
                Ok(last_sequence)
            }
        })
        .await
    }

    /// `allow` gives the game's last sequence, if its consent holds only until the next entry.
    pub(super) async fn delete_if(
        self: &Arc<Self>,
        caller: &Caller,
        id: &GameId,
        allow: impl Fn(&Game) -> Result<Option<u32>, Refusal> + Send + Sync + 'static,
    ) -> Result<()> {
        let admission = Lane::Deletions.admit(caller).await?;
        self.exclusively(self.open(Reader::Onlooker(caller), id).await?, move |service, slot| async move {
            let _admission = admission;
            loop {
                let (key, last_sequence) = slot.read(|key, game| allow(game).map(|last| (key, last)))??;
                if service.store.delete(key, last_sequence).await? {
                    break;
                }
                // Another replica has added to it.
                service.catch_up_with_store(&slot).await?;
            }
            let state = slot.read(|_, game| game.state().clone())?;
            if !state.is_over() {
                service.live_games.add(&state.setup.creator, -1);
            }
            service.publish(&slot, |content| *content = None);
            Ok(())
        })
        .await
    }

    pub async fn game_record(self: &Arc<Self>, caller: &Caller, id: &GameId) -> Result<Record> {
        let mut game = self.open(Reader::Onlooker(caller), id).await?.read(|_, game| game.clone())?;
        *game.seats_mut() = self.with_current_names(game.state().clone()).await.seats;
        let board = game.state().position.board().clone();
        Ok(replay_on(&board, caller, move |stop| game.record(stop)).await??)
    }
}
