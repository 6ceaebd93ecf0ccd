//! The bots of a tournament that are programs on this machine.

use std::cell::LazyCell;
use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use futures_util::future::join_all;
use futures_util::{TryStreamExt, future};

use super::Organiser;
use crate::api::pb;
use crate::runner::bot::{Holds, Host, Log, Pool, Program, Restart};
use crate::system::say;
use crate::tournament::Plan;

/// The database, the listeners and our own connection, with a few to spare.
const FILES_FOR_THE_SERVER: usize = 14;

pub(super) struct LocalBots {
    /// By name.
    pools: Vec<(String, Arc<Pool>)>,
    pub host: Arc<Host>,
    pub holds: Holds,
}

/// A name of any kind as part of a file's name. The bot's number keeps two such apart.
fn log_name(at: usize, name: &str) -> String {
    let safe: String =
        name.chars().take(40).map(|letter| if letter.is_alphanumeric() { letter } else { '_' }).collect();
    format!("{}-{safe}.log", at + 1)
}

impl LocalBots {
    /// Starts their first processes. `programs` is by entrant.
    pub async fn start(plan: &Plan, programs: Vec<Option<Result<Program>>>, logs: &Path) -> Result<Self> {
        let programs =
            programs.into_iter().enumerate().filter_map(|(at, program)| Some(program?.map(|program| (at, program))));
        let programs = programs.collect::<Result<Vec<_>>>()?;
        let most = plan.bot_concurrency.min(plan.concurrency) as usize;
        // Each bot has a log or, if it is remote, a connection.
        let other_files = FILES_FOR_THE_SERVER + plan.entrants.iter().filter(|bot| bot.level.is_none()).count();
        let (host, holds) = (Host::new(programs.len() * most, other_files)?, Holds::default());
        if !programs.is_empty() {
            fs::create_dir_all(logs).with_context(|| format!("cannot make {}", logs.display()))?;
        }
        let usual = (plan.concurrency as usize * plan.players()).div_ceil(plan.entrants.len()).min(most);
        // A bot that would spend much of this on starting gets all its processes ahead of play.
        let first_move_time = Duration::from_millis(plan.clock.initial_ms.max(plan.clock.move_ms).into());
        let start = async |(at, program): (usize, Program)| {
            let name = &plan.entrants[at].name;
            let path = logs.join(log_name(at, name));
            let pool =
                Pool::new(program, Log::open(path.clone())?, host.clone(), most, Restart::WithHold(holds.clone()));
            // One broken bot is no reason to keep the others waiting: it loses its games.
            let warm_up = async {
                let began = Instant::now();
                pool.start_first(name).await?;
                let wanted = if began.elapsed() > first_move_time / 4 { most } else { usual };
                pool.warm_up(wanted.saturating_sub(1)).await
            };
            if let Err(fault) = warm_up.await {
                pool.log.note(format_args!("the bot {fault}"));
                say!("warning: {name} {fault}; see {}, or try `chain-reaction bot check`", path.display());
            }
            Ok((name.clone(), pool))
        };
        let pools = tokio::select! {
            pools = join_all(programs.into_iter().map(start)) => pools.into_iter().collect::<Result<_>>()?,
            shortage = host.shortage() => return Err(shortage.into()),
        };
        Ok(Self { pools, host, holds })
    }

    pub fn pool(&self, name: &str) -> Option<&Arc<Pool>> {
        self.pools.iter().find(|(other, _)| other == name).map(|(_, pool)| pool)
    }

    /// A bot's own stream tells of most forfeits first, but only the tournament's is sure to tell of all.
    pub fn note_forfeits(&self, game: &pb::TournamentGame) {
        for (name, reason) in game.bots.iter().zip(game.out_reasons()) {
            self.pool(name).inspect(|pool| pool.log.note_out(&game.game_id, reason, None));
        }
    }

    /// Notes the games that were lost on somebody else's server while this command was not running.
    pub async fn note_absences(&self, organiser: &Organiser<'_>) -> Result<()> {
        let logged: Vec<_> = self.pools.iter().map(|(_, pool)| LazyCell::new(|| pool.log.text())).collect();
        let note = |game: pb::TournamentGame| {
            for ((name, pool), logged) in self.pools.iter().zip(&logged) {
                let was_absent =
                    game.bots.iter().zip(game.out_reasons()).any(|out| out == (name, pb::OutReason::Absent));
                if was_absent && !logged.contains(&game.game_id) {
                    pool.log.note_out(&game.game_id, pb::OutReason::Absent, None);
                }
            }
            future::ok(())
        };
        organiser.finished_games().try_for_each(note).await
    }

    pub async fn shut_down(&self) {
        join_all(self.pools.iter().map(|(_, pool)| pool.shut_down())).await;
    }
}
