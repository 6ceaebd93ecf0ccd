//! Waiting for a token's turn.

use std::future::pending;
use std::sync::Arc;
use std::time::Instant;

use super::cache::Followed;
use super::{Error, Reader, Result, Service};
use crate::game::{Caller, Digest, GameId, GameState};

impl Service {
    /// Checks the game and the token, and returns the wait. That ends when the token can move or the game is over, or else
    /// at `until` or a shutdown, with the game as it then stands.
    pub async fn wait_for_turn(
        self: &Arc<Self>,
        caller: &Caller,
        id: &GameId,
        token: Option<Digest>,
        until: Option<Instant>,
    ) -> Result<impl Future<Output = Result<GameState>> + use<>> {
        let (service, Followed { slot, mut changes }) =
            (self.clone(), self.follow(Reader::Onlooker(caller), id).await?);
        let key = slot.read(|key, game| game.needs_no_wait(token).map(|_| key))??;
        Ok(async move {
            let turn = changes
                .wait_for(|content| content.as_ref().is_none_or(|it| it.game.needs_no_wait(token).unwrap_or(true)));
            let deadline = async {
                match until {
                    Some(until) => tokio::time::sleep_until(until.into()).await,
                    None => pending().await,
                }
            };
            tokio::select! {
                _ = turn => {}
                () = deadline => {}
                () = service.stopping.cancelled() => {}
            }
            // The game may be deleted, and another take its id, at any moment.
            match slot.read(|held, game| (held == key).then(|| game.state().clone())) {
                Ok(Some(state)) => Ok(service.as_of_now(state).await),
                _ if service.damaged.contains(&slot.id) => Err(Error::GameDamaged),
                _ => Err(Error::GameNotFound),
            }
        })
    }
}
