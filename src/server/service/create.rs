//! Creating games, safely against retries.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Instant;

use super::cache::{Loaded, Slot};
use super::log::{milliseconds, state_after};
use super::{Error, Lane, Result, Service, now_ms, replay_on};
use crate::engine::{IllegalMove, Player, Step};
use crate::game::{
    Caller, Controller, Credentials, Digest, Game, GameId, GameState, InvalidField, Labels, Plan, Secret, Setup,
    TOURNAMENT_LABEL, TournamentId,
};
use crate::server::metrics::METRICS;
use crate::server::store::NewGame;

/// The caller's request id, or a secret that nobody will send again.
pub(super) fn secret_for(request_id: Option<Secret>) -> Secret {
    request_id.unwrap_or_else(|| Secret(uuid::Uuid::new_v4().into_bytes()))
}

pub(super) fn new_salt() -> u64 {
    uuid::Uuid::new_v4().as_u64_pair().1
}

/// What an imported game's `tournament` label becomes, if that tournament is on this server.
const SOURCE_TOURNAMENT_LABEL: &str = "source_tournament";

impl Service {
    async fn names_a_tournament(&self, labels: &Labels) -> Result<bool> {
        let Some(id) = labels.get(TOURNAMENT_LABEL).and_then(|id| TournamentId::parse(id)) else { return Ok(false) };
        Ok(self.store.has_tournament(id).await?)
    }

    /// Only a tournament's own games may be labelled with its id.
    pub async fn check_tournament_label(&self, labels: &Labels) -> Result<()> {
        if self.names_a_tournament(labels).await? {
            let problem =
                "has \"tournament\" with the id of a tournament, which only its own games may have: use another key";
            return Err(InvalidField::new("labels", problem).into());
        }
        Ok(())
    }

    /// A copy of a tournament's game says where it came from, and does not pass for the game itself.
    pub async fn relabel_copy(&self, labels: &mut Labels) -> Result<()> {
        if self.names_a_tournament(labels).await?
            && let Some(id) = labels.remove(TOURNAMENT_LABEL)
        {
            labels.insert(SOURCE_TOURNAMENT_LABEL.into(), id);
        }
        Ok(())
    }

    /// Creates a game with `steps` already played, or gives a retry its first answer.
    pub async fn create_game(
        self: &Arc<Self>,
        caller: Caller,
        plan: Plan,
        steps: Vec<Step>,
        request_id: Option<Secret>,
    ) -> Result<(GameState, Credentials)> {
        let (secret, plan) = (secret_for(request_id), self.with_registered_names(plan).await?);
        let admission = if steps.is_empty() { Lane::Creations } else { Lane::Imports }.admit(&caller).await?;
        let create = self.exclusively(self.cache.slot(&secret.game_id()), move |service, slot| async move {
            let _admission = admission;
            // Look first, so that a retry is answered even while the store takes no writes.
            if request_id.is_some() && (service.is_replica() || !slot.is_loaded()) {
                service.catch_up_with_store(&slot).await?;
            }
            if !slot.is_loaded() {
                let salt = new_salt();
                let credentials = plan.credentials(secret, salt);
                let codes = plan.start.players().zip(&credentials.join_codes);
                let join_codes = codes.filter_map(|(player, code)| Some((player, code.as_ref()?.digest()))).collect();
                let setup =
                    Setup { creator: caller.clone(), ..Setup::new(plan.clone(), &credentials, salt, steps.len(), 0) };
                let imported = steps.clone();
                match service
                    .insert(&slot, setup, join_codes, move |id, setup| Game::create(id, setup, &imported))
                    .await?
                {
                    Some(state) => return Ok((state, credentials)),
                    None => service.reload(&slot).await?,
                }
            }
            let same =
                slot.read(|key, game| game.was_created_from(&plan, &steps).then(|| (key, game.state().setup.salt)));
            let (key, salt) = same?.ok_or(Error::RequestIdReused)?;
            Ok((state_after(&caller, &slot, key, steps.len()).await?, plan.credentials(secret, salt)))
        });
        let (state, credentials) = create.await?;
        Ok((self.with_current_names(state).await, credentials))
    }

    /// Stamps the setup with the time, and stores the game that `begin` makes of it. `None` if the store has it already.
    pub(super) async fn insert(
        self: &Arc<Self>,
        slot: &Arc<Slot>,
        mut setup: Setup,
        join_codes: Vec<(Player, Digest)>,
        begin: impl FnOnce(GameId, Setup) -> Result<Game, IllegalMove> + Send + 'static,
    ) -> Result<Option<GameState>> {
        // An engine seat would answer for any position, as a suggestion does.
        if setup.plan.seats.iter().any(|seat| matches!(seat.controller, Controller::Engine(_))) {
            self.check_analysis_allowed().await?;
        }
        let (id, board, creator) = (slot.id.clone(), setup.plan.start.board().clone(), setup.creator.clone());
        let clock_ms = if setup.plan.clock.is_some() { self.clock_ms().await? } else { 0 };
        let began = Instant::now();
        let (bot_tokens, bots) = self.admit_challenge(&setup.plan).await?;
        (setup.clock_ms, setup.created_ms) = (clock_ms, now_ms());
        setup.seat_tokens.extend(bot_tokens);
        let game = match setup.imported {
            0 => begin(id, setup),
            _ => replay_on(&board, &creator, move |_| begin(id, setup)).await?,
        };
        let mut game = game?;

        let state = game.state().clone();
        let _engine_time = self.admit_engine_seats(&state)?;
        let reservation = if state.position.winner().is_none() { Some(self.admit_game(&creator).await?) } else { None };
        let (id, setup, log) = (slot.id.clone(), state.setup.clone(), game.log().to_vec());
        let new = NewGame { id, setup, header: (&state).into(), log, join_codes };
        let key = match bots.is_empty() {
            true => self.store.create(new).await.map_err(Error::from),
            false => Box::pin(self.store_challenge(new, bots)).await,
        };
        let key = key.inspect_err(|error| self.damaged.suspect_store(error))?;
        Ok(key.map(|key| {
            METRICS.games_created.inc();
            if let Some(reservation) = reservation {
                reservation.keep();
            }
            slot.was_changed_here.store(true, Ordering::Relaxed);
            game.credit_turn(clock_ms, milliseconds(began.elapsed()));
            self.publish(slot, |content| *content = Some(Loaded { key, game }));
            state
        }))
    }
}
