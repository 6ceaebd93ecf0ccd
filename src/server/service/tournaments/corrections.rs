//! Carrying out an organiser's corrections. The entry in the log comes first. Stopping the games that it names and
//! working out the ladder again follow from the store, so any server can finish them after a crash.

use std::sync::Arc;

use futures_util::future::try_join_all;

use super::{CachedTournament, POLL_INTERVAL};
use crate::game::{Authority, GameId, Refusal};
use crate::server::service::{Error, Reader, Result, RunToCompletion, Service};
use crate::tournament::{Amendment, Outcome, Status};

impl Service {
    /// A finished tournament that then has more to play goes back to `reopened`.
    pub async fn amend_tournament(
        self: &Arc<Self>,
        cached: Arc<CachedTournament>,
        amendment: Amendment,
        reason: String,
        reopened: Status,
    ) -> Result<()> {
        let service = self.clone();
        RunToCompletion::new(async move {
            let may_reopen = reopened == Status::Running && cached.read().progress.status == Status::Finished;
            // A correction is never refused for lack of room: the tournament waits, paused, to be resumed.
            let (place, reopened) = match may_reopen {
                true => match service.admit_tournament(&cached).await {
                    Err(Error::QuotaExceeded(_)) => (None, Status::Paused),
                    place => (Some(place?), reopened),
                },
                false => (None, reopened),
            };
            service.record(&cached, move |it| Ok(it.decide_amendment(&amendment, &reason, reopened)?)).await?;
            drop(place);
            service.tournaments.activated.notify_one();
            service.stop_struck_games(&cached).await?;
            service.rerate().await
        })
        .await
    }

    /// Aborts the running games that count for nobody.
    pub(super) async fn stop_struck_games(self: &Arc<Self>, cached: &Arc<CachedTournament>) -> Result<()> {
        let games: Vec<_> = {
            let tournament = cached.read();
            let struck = |&game: &u32| {
                let (correction, _) = tournament.correction(tournament.games[game as usize].correction?)?;
                Some((game, tournament.game_id(game), correction.reason.clone()))
            };
            tournament.running.iter().filter_map(struck).collect()
        };
        if !games.is_empty() {
            let stop = async |(game, id, reason)| Result::<_>::Ok((game, self.stop_game(id, reason).await?));
            self.record_endings(cached, try_join_all(games.into_iter().map(stop)).await?).await?;
        }
        Ok(())
    }

    /// Returns its outcome, if it has come to its own end first.
    async fn stop_game(self: &Arc<Self>, id: GameId, reason: String) -> Result<Option<Outcome>> {
        let slot = self.cache.slot(&id);
        let abort = async {
            self.refresh(Reader::Server, &slot).await?;
            self.commit(slot.clone(), move |game| game.decide_abort(Authority::Admin, &reason)).await
        };
        match abort.await {
            Ok(_) | Err(Error::GameNotFound) => Ok(None),
            Err(error) if error.is_damage() => Ok(None),
            Err(Error::Refused(Refusal::Illegal(_))) => {
                Ok(slot.read(|_, game| Outcome::of(game.state())).ok().flatten())
            }
            Err(error) => Err(error),
        }
    }

    async fn rerate(&self) -> Result<()> {
        loop {
            match self.store.rerate().await.map_err(Error::from) {
                Ok(false) if self.stopping.is_cancelled() => return Err(Error::ShuttingDown),
                Ok(false) => {}
                // A damaged page of the ladder costs ratings, and not the correction.
                Err(error) if !error.is_damage() => return Err(error),
                _ => return Ok(()),
            }
        }
    }

    /// Finishes what a server that has died left undone.
    pub(super) async fn keep_ratings_current(self: Arc<Self>) {
        loop {
            // The store has logged any failure.
            let _ = self.rerate().await;
            tokio::time::sleep(POLL_INTERVAL).await;
        }
    }
}
