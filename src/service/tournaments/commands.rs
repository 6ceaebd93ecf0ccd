//! What an organiser does.

use std::sync::Arc;

use super::Desk;
use crate::game::{Digest, Secret, TournamentId};
use crate::service::create::secret_for;
use crate::service::{Error, Result, Service, now_ms};
use crate::store::{TournamentKey, TournamentSummary};
use crate::tournament::{Command, Plan, Progress, Setup};

/// With 256 games each, their engine seats fit the places that timed games have.
const MAX_ACTIVE: usize = 16;

impl Service {
    /// Returns the organiser's token too. A retry gets the same one.
    pub async fn create_tournament(&self, plan: Plan, request_id: Option<Secret>) -> Result<(Arc<Desk>, String)> {
        let secret = secret_for(request_id);
        let (id, token) = (secret.tournament_id(), secret.organiser_token());
        let desk = match self.tournament(&id).await {
            Err(Error::TournamentNotFound) => {
                let (bot_tokens, salt) = (self.bot_tokens(&plan).await?, uuid::Uuid::new_v4().as_u64_pair().1);
                let setup = Setup {
                    plan: plan.clone(),
                    created_ms: now_ms(),
                    salt,
                    organiser_token: Digest::of(&token),
                    bot_tokens,
                };
                self.store.create_tournament(id.clone(), setup, Progress::before_start(&plan)).await?;
                self.tournament(&id).await?
            }
            found => found?,
        };
        let is_same = *desk.read().plan() == plan;
        if is_same { Ok((desk, token)) } else { Err(Error::RequestIdReused) }
    }

    async fn bot_tokens(&self, plan: &Plan) -> Result<Vec<Option<Digest>>> {
        let mut tokens = vec![None; plan.entrants.len()];
        for (entrant, token) in plan.entrants.iter().zip(&mut tokens).filter(|(entrant, _)| entrant.level.is_none()) {
            let bot = self.store.bot_named(entrant.name.clone()).await?;
            *token = Some(bot.and_then(|bot| bot.token).ok_or_else(|| Error::bot_not_found(&entrant.name))?);
        }
        Ok(tokens)
    }

    pub async fn command_tournament(
        &self,
        id: &TournamentId,
        command: Command,
        token: Option<Digest>,
    ) -> Result<Arc<Desk>> {
        let desk = self.tournament(id).await?;
        let is_change = !desk.read().decide(command, token)?.is_empty();
        if is_change && matches!(command, Command::Start | Command::Resume) {
            let active = self.store.active_tournaments().await?;
            if active.len() >= MAX_ACTIVE && !active.contains(id) {
                return Err(Error::TooManyTournaments { limit: MAX_ACTIVE });
            }
        }
        self.record(&desk, move |tournament| Ok(tournament.decide(command, token)?)).await?;
        self.tournaments.activated.notify_one();
        Ok(desk)
    }

    pub async fn list_tournaments(&self, before: Option<TournamentKey>, limit: u32) -> Result<Vec<TournamentSummary>> {
        Ok(self.store.list_tournaments(before, limit).await?)
    }

    /// Every call that would think for its caller asks this first.
    pub async fn check_analysis_allowed(&self) -> Result<()> {
        if self.store.is_analysis_forbidden().await? { Err(Error::AnalysisForbidden) } else { Ok(()) }
    }
}
