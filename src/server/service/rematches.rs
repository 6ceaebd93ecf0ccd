//! Offering, accepting and declining a rematch. Its id follows from the game before, so two offers make one game.

use std::sync::Arc;

use super::create::new_salt;
use super::{Error, Lane, Reader, Result, Service};
use crate::engine::Player;
use crate::game::{Caller, Digest, Game, GameId, GameState, Refusal, Setup};

pub(crate) struct Rematch {
    pub state: GameState,
    /// By player of the game before: who they are in this one.
    pub players: Vec<Player>,
}

impl Service {
    pub async fn rematch(self: &Arc<Self>, caller: &Caller, id: &GameId) -> Result<Option<Rematch>> {
        let old = self.open(Reader::Onlooker(caller), id).await?.read(|_, game| game.state().clone())?;
        match self.game(caller, &old.rematch_id()).await {
            Err(Error::GameNotFound) => Ok(None),
            state => Ok(Some(Rematch { state: state?, players: old.rematch_players() })),
        }
    }

    pub async fn offer_rematch(
        self: &Arc<Self>,
        caller: &Caller,
        id: &GameId,
        token: Option<Digest>,
    ) -> Result<Rematch> {
        let read = |_, game: &Game| {
            Ok::<_, Refusal>((game.rematch_joins(token)?, game.rematch_setup()?, game.state().clone()))
        };
        let (joins, setup, old) = self.open(Reader::Player(caller), id).await?.read(read)??;
        let (slot, admission) = (self.cache.slot(&old.rematch_id()), Lane::Creations.admit(caller).await?);
        let (setup, first_joins) = (Setup { salt: new_salt(), creator: caller.clone(), ..setup }, joins.clone());
        let create = self.exclusively(slot.clone(), move |service, slot| async move {
            let _admission = admission;
            service.catch_up_with_store(&slot).await?;
            let begin = |id, setup| Game::create_rematch(id, setup, first_joins);
            if !slot.is_loaded() && service.insert(&slot, setup, Vec::new(), begin).await?.is_none() {
                service.reload(&slot).await?;
            }
            slot.read(|_, game| game.state().clone())
        });
        let mut state = create.await?;
        for join in joins {
            state = self.commit(slot.clone(), move |game| game.decide_join(join.player, "", join.token)).await?;
        }
        Ok(Rematch { state: self.as_of_now(state).await, players: old.rematch_players() })
    }

    pub async fn decline_rematch(self: &Arc<Self>, caller: &Caller, id: &GameId, token: Option<Digest>) -> Result<()> {
        let old = self.open(Reader::Player(caller), id).await?;
        let id = old.read(|_, game| game.rematch_to_decline(token))??;
        let unless_begun = |game: &Game| match game.state() {
            state if state.awaited_in_rematch().is_some() => Ok(Some(state.last_sequence)),
            state if state.aborted.is_some() => Err(Refusal::Aborted),
            _ => Err(Refusal::Started),
        };
        match self.delete_if(caller, &id, unless_begun).await {
            Err(Error::GameNotFound) => Ok(()),
            deleted => deleted,
        }
    }
}
