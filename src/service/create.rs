//! Creating games, safely against retries.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::cache::{Loaded, Slot};
use super::log::state_after;
use super::{Caller, Error, Result, Service, now_ms, offload};
use crate::engine::Step;
use crate::game::{Controller, Credentials, Game, GameState, Plan, Secret, Setup};
use crate::metrics::METRICS;
use crate::store::NewGame;

/// The caller's request id, or a secret that nobody will send again.
pub(super) fn secret_for(request_id: Option<Secret>) -> Secret {
    request_id.unwrap_or_else(|| Secret(uuid::Uuid::new_v4().into_bytes()))
}

impl Service {
    /// Creates a game with `steps` already played, or gives a retry its first answer.
    pub async fn create_game(
        self: &Arc<Self>,
        caller: Caller,
        plan: Plan,
        steps: Vec<Step>,
        request_id: Option<Secret>,
    ) -> Result<(GameState, Credentials)> {
        let secret = secret_for(request_id);
        self.exclusively(self.cache.slot(&secret.game_id()), move |service, slot| async move {
            // Look first, so that a retry is answered even while the store takes no writes.
            if request_id.is_some() && (service.is_replica() || !slot.is_loaded()) {
                service.catch_up_with_store(&slot).await?;
            }
            if !slot.is_loaded() {
                // An engine seat would answer for any position, as a suggestion does.
                if plan.seats.iter().any(|seat| matches!(seat.controller, Controller::Engine(_))) {
                    service.check_analysis_allowed().await?;
                }
                let _ = slot.creator.set(caller);
                match service.insert(&slot, secret, plan.clone(), steps.clone()).await? {
                    Some(created) => return Ok(created),
                    None => service.reload(&slot).await?,
                }
            }
            let salt = slot.read(|_, game| game.was_created_from(&plan, &steps).then(|| game.state().setup.salt))?;
            let credentials = plan.credentials(secret, salt.ok_or(Error::RequestIdReused)?);
            Ok((state_after(&slot, steps.len()).await?, credentials))
        })
        .await
    }

    /// `None` if the store has this game already.
    async fn insert(
        self: &Arc<Self>,
        slot: &Arc<Slot>,
        secret: Secret,
        plan: Plan,
        steps: Vec<Step>,
    ) -> Result<Option<(GameState, Credentials)>> {
        let salt = uuid::Uuid::new_v4().as_u64_pair().1;
        let credentials = plan.credentials(secret, salt);
        let codes = plan.start.players().zip(&credentials.join_codes);
        let join_codes = codes.filter_map(|(player, code)| Some((player, code.as_ref()?.digest()))).collect();
        let (id, board) = (slot.id.clone(), plan.start.board().clone());
        let clock_ms = if plan.clock.is_some() { self.clock_ms().await? } else { 0 };
        let setup = Setup { clock_ms, ..Setup::new(plan, &credentials, salt, steps.len(), now_ms()) };
        let game = offload(&board, move || Game::create(id, setup, &steps)).await??;

        let state = game.state().clone();
        let place = if state.position.winner().is_none() { Some(self.admit_game().await?) } else { None };
        let (id, setup, log) = (slot.id.clone(), state.setup.clone(), game.log().to_vec());
        let key = self.store.create(NewGame { id, setup, header: (&state).into(), log, join_codes }).await?;
        Ok(key.map(|key| {
            METRICS.games_created.inc();
            if let Some(place) = place {
                place.keep();
            }
            slot.was_changed_here.store(true, Ordering::Relaxed);
            self.publish(slot, |content| *content = Some(Loaded { key, game }));
            (state, credentials)
        }))
    }
}
