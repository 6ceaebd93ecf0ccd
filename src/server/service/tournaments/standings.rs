//! A tournament's standings, which are worked out once for each change however many ask for them.

use std::sync::Arc;

use super::CachedTournament;
use crate::game::Caller;
use crate::server::service::run_to_completion::RunToCompletion;
use crate::server::service::{Lane, Result};
use crate::tournament::{Entrant, Match, Progress, Rating, Row, SprtState, rate};

pub(crate) struct Standings {
    /// Of the last entry that they include.
    sequence: u32,
    /// Best first.
    pub rows: Vec<Row>,
    /// By row.
    pub ratings: Vec<Option<Rating>>,
    pub entrants: Vec<Entrant>,
    pub progress: Progress,
    pub sprt: Option<SprtState>,
    pub bracket: Vec<Match>,
}

impl CachedTournament {
    /// They include every entry that it had when this was called.
    pub async fn standings(self: Arc<Self>) -> Result<Arc<Standings>> {
        let needed = self.last_sequence();
        // Others may be waiting for the result, and the next caller would begin it all again.
        RunToCompletion::new(async move {
            let mut latest = self.standings.lock().await;
            if let Some(standings) = latest.as_ref().filter(|standings| standings.sequence >= needed) {
                return Ok(standings.clone());
            }
            let (caller, cached) = (Caller::tournament(&self.id), self.clone());
            // The director waits while the tournament is read, so that part is not left to a thread of low priority.
            let (mut standings, players) = Lane::Play.run(&caller, move |_| cached.unrated_standings()).await?;
            let fit_ratings = move || {
                standings.ratings = rate(&standings.rows, players);
                Arc::new(standings)
            };
            Ok(latest.insert(Lane::Standings.run(&caller, |_| fit_ratings()).await?).clone())
        })
        .await
    }

    /// Also returns how many play each game.
    fn unrated_standings(&self) -> (Standings, usize) {
        let tournament = self.read();
        let standings = Standings {
            sequence: tournament.log.len() as u32,
            rows: tournament.standings(),
            ratings: Vec::new(),
            entrants: tournament.plan().entrants.clone(),
            progress: tournament.progress,
            sprt: tournament.sprt.clone(),
            bracket: tournament.bracket(),
        };
        (standings, tournament.plan().players())
    }
}
