//! What an organiser does.

use std::sync::Arc;

use tokio::sync::MutexGuard;

use super::CachedTournament;
use crate::game::{Caller, Digest, Secret, TournamentId};
use crate::server::paging::{Page, PageRequest};
use crate::server::service::cache::lock;
use crate::server::service::create::secret_for;
use crate::server::service::run_to_completion::RunToCompletion;
use crate::server::service::{Error, Quota, Result, Service, now_ms};
use crate::server::store::StoreError;
use crate::tournament::TournamentSummary;
use crate::tournament::{Command, Plan, Progress, Setup, lookalike};

impl Service {
    /// Returns the organiser's token too. A retry gets the same one.
    pub async fn create_tournament(
        &self,
        creator: Caller,
        plan: Plan,
        request_id: Option<Secret>,
    ) -> Result<(Arc<CachedTournament>, String)> {
        let secret = secret_for(request_id);
        let (id, token) = (secret.tournament_id(), secret.organiser_token());
        let cached = match self.open_tournament(&creator, &id).await {
            Err(Error::TournamentNotFound) => {
                lookalike::check_built_in_names(&plan.entrants)?;
                let (bot_tokens, salt) = (self.bot_tokens(&plan).await?, uuid::Uuid::new_v4().as_u64_pair().1);
                let setup = Setup {
                    plan: plan.clone(),
                    created_ms: now_ms(),
                    salt,
                    organiser_token: Digest::of(&token),
                    bot_tokens,
                    creator,
                };
                self.store.create_tournament(id.clone(), setup, Progress::before_start(&plan)).await?;
                self.tournament(&id).await?
            }
            found => found?,
        };
        let is_same = *cached.read().plan() == plan;
        if is_same { Ok((cached, token)) } else { Err(Error::RequestIdReused) }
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
        self: &Arc<Self>,
        caller: &Caller,
        id: &TournamentId,
        command: Command,
        token: Option<Digest>,
    ) -> Result<Arc<CachedTournament>> {
        let (service, cached) = (self.clone(), self.open_tournament(caller, id).await?);
        let is_change = !cached.read().decide(command, token)?.is_empty();
        RunToCompletion::new(async move {
            let takes_a_place = is_change && matches!(command, Command::Start | Command::Resume);
            let _place = if takes_a_place { Some(service.admit_tournament(&cached).await?) } else { None };
            service.record(&cached, move |tournament| Ok(tournament.decide(command, token)?)).await?;
            service.tournaments.activated.notify_one();
            Ok(cached)
        })
        .await
    }

    /// No other is admitted while the guard is held.
    async fn admit_tournament(&self, cached: &CachedTournament) -> Result<MutexGuard<'_, ()>> {
        let admitting = self.tournaments.admitting.lock().await;
        let mut active = self.store.active_tournaments().await?;
        active.retain(|other| !lock(&self.tournaments.damaged).contains(&other.id));
        let creator = cached.read().setup.creator.clone();
        if active.iter().all(|other| other.id != cached.id) {
            let own = active.iter().filter(|other| other.creator == creator).count();
            self.check_quota(Quota::Tournaments, active.len() as i64, own as i64)?;
        }
        Ok(admitting)
    }

    pub async fn list_tournaments(&self, page: PageRequest) -> Result<Page<TournamentSummary>> {
        Ok(self.store.list_tournaments(page).await?)
    }

    /// Every call that would think for its caller asks this first.
    pub async fn check_analysis_allowed(&self) -> Result<()> {
        // A tournament that cannot be read cannot be cancelled either, so it forbids nothing.
        let forbidding = match self.store.tournaments_forbidding_analysis().await {
            Err(StoreError::Unreadable(_)) => Vec::new(),
            found => found?,
        };
        let is_forbidden = forbidding.iter().any(|id| !lock(&self.tournaments.damaged).contains(id));
        if is_forbidden { Err(Error::AnalysisForbidden) } else { Ok(()) }
    }
}
