//! What an organiser does.

use std::sync::Arc;

use tokio::sync::MutexGuard;

use super::{CachedTournament, Names};
use crate::game::{Authority, Caller, Digest, Secret, TournamentId};
use crate::server::paging::{Page, PageRequest};
use crate::server::service::cache::lock;
use crate::server::service::create::secret_for;
use crate::server::service::run_to_completion::RunToCompletion;
use crate::server::service::{Error, Quota, Result, Service, now_ms};
use crate::server::store::StoreError;
use crate::tournament::TournamentSummary;
use crate::tournament::{Command, Entrant, Plan, Progress, Setup, lookalike};

impl Service {
    /// Returns the organiser's token too. A retry gets the same one.
    pub async fn create_tournament(
        &self,
        creator: Caller,
        mut plan: Plan,
        request_id: Option<Secret>,
    ) -> Result<(Arc<CachedTournament>, String)> {
        let secret = secret_for(request_id);
        let (id, token) = (secret.tournament_id(), secret.organiser_token());
        let (names, as_given) = (self.latest_names().await?, plan.entrants.clone());
        for entrant in plan.entrants.iter_mut().filter(|entrant| entrant.level.is_none()) {
            entrant.name = names.registered(&entrant.name).unwrap_or(&entrant.name).into();
        }
        let cached = match self.open_tournament(&creator, &id).await {
            Err(Error::TournamentNotFound) => {
                lookalike::check_built_in_names(&as_given)?;
                let (bot_tokens, salt) =
                    (self.bot_tokens(&names, &as_given).await?, uuid::Uuid::new_v4().as_u64_pair().1);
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

    async fn bot_tokens(&self, names: &Names, entrants: &[Entrant]) -> Result<Vec<Option<Digest>>> {
        let mut tokens = vec![None; entrants.len()];
        for (entrant, token) in entrants.iter().zip(&mut tokens).filter(|(entrant, _)| entrant.level.is_none()) {
            *token = Some(self.token_for_entry(names, &entrant.name).await?);
        }
        Ok(tokens)
    }

    pub async fn command_tournament(
        self: &Arc<Self>,
        caller: &Caller,
        id: &TournamentId,
        command: Command,
        authority: Authority,
    ) -> Result<Arc<CachedTournament>> {
        let (service, cached) = (self.clone(), self.open_tournament(caller, id).await?);
        cached.read().check_authority(authority)?;
        let is_change = !cached.read().decide(command)?.is_empty();
        RunToCompletion::new(async move {
            let takes_a_place = is_change && matches!(command, Command::Start | Command::Resume);
            let _place = if takes_a_place { Some(service.admit_tournament(&cached).await?) } else { None };
            service.record(&cached, move |tournament| Ok(tournament.decide(command)?)).await?;
            service.tournaments.activated.notify_one();
            Ok(cached)
        })
        .await
    }

    /// No other is admitted while the guard is held.
    pub(super) async fn admit_tournament(&self, cached: &CachedTournament) -> Result<MutexGuard<'_, ()>> {
        let admitting = self.tournaments.admitting.lock().await;
        let mut active = self.store.active_tournaments().await?;
        active.retain(|other| !other.creator.is_ladder() && !lock(&self.tournaments.damaged).contains(&other.id));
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
