//! The bots of a tournament that are programs on this machine.

use std::cell::LazyCell;
use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use futures_util::future::join_all;
use futures_util::{TryStreamExt, future};
use tokio::sync::{Mutex, mpsc};

use super::standby::{Standby, first_move_time};
use super::{Organiser, failed_starts};
use crate::api::pb;
use crate::runner::bot::{FailedStart, Fault, Holds, Host, Log, Pool, Program, Protocol, Restart};
use crate::system::say;
use crate::tournament::Plan;

/// The database, the listeners and our own connection, with a few to spare.
const FILES_FOR_THE_SERVER: usize = 14;
/// A first start that takes longer lets the next bot go ahead, since it may never end.
const TURN_AT_A_CORE: Duration = Duration::from_secs(2);

pub(super) struct LocalBots {
    /// By name.
    pools: Vec<(String, Arc<Pool>)>,
    pub host: Arc<Host>,
    pub holds: Holds,
    standby: Option<Standby>,
    failed_starts: Mutex<mpsc::Receiver<FailedStart>>,
}

/// A name of any kind as part of a file's name. The bot's number keeps two such apart, and finds it for the hand-outs.
fn log_name(at: usize, name: &str) -> String {
    let safe: String =
        name.chars().take(40).map(|letter| if letter.is_alphanumeric() { letter } else { '_' }).collect();
    format!("{}-{safe}.log", at + 1)
}

impl LocalBots {
    /// Starts their first processes. `programs` is by entrant.
    pub async fn start(
        plan: &Plan,
        programs: Vec<Option<Result<Program>>>,
        logs: &Path,
        idle_processes: Option<u32>,
    ) -> Result<Self> {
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
        let long_lived = programs.iter().filter(|(_, program)| program.protocol == Protocol::Lines).count();
        let standby = Standby::new(plan, long_lived, idle_processes);
        let (report, failed_starts) = mpsc::channel(plan.concurrency as usize);
        let start = async |(at, program): (usize, Program)| {
            let name = &plan.entrants[at].name;
            let path = logs.join(log_name(at, name));
            let pool = Pool::new(
                program,
                Log::open_with_games(path.clone())?,
                host.clone(),
                most,
                Restart::WithHold(holds.clone()),
            );
            pool.report_failed_starts_to(report.clone());
            // One broken bot is no reason to keep the others waiting: it loses its games.
            let warm_up = async {
                let wanted = if let Some(standby) = &standby {
                    start_in_turn(&pool, name, &host).await?;
                    standby.reserve(name, &pool)
                } else {
                    pool.start_first(name).await?;
                    // A bot that would spend much of its time on starting gets all its processes ahead of play.
                    if pool.start_time() > first_move_time(plan, name) / 4 { most } else { usual }
                };
                // The first few may as well stay, within the limit.
                if wanted == 0 && standby.as_ref().is_some_and(|standby| at >= standby.idle) {
                    pool.stop_idle(1);
                }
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
        Ok(Self { pools, host, holds, standby, failed_starts: Mutex::new(failed_starts) })
    }

    /// Looks after their processes while the tournament is played. Returns only if the server refuses that for good.
    pub async fn attend(&self, organiser: &Organiser<'_>) -> Result<()> {
        let standby = async {
            match &self.standby {
                Some(standby) => standby.keep(organiser, &self.pools, &self.holds).await,
                None => future::pending().await,
            }
        };
        let mut reports = self.failed_starts.lock().await;
        tokio::select! {
            refused = standby => refused,
            () = failed_starts::settle(&mut reports, organiser, &self.pools) => Ok(()),
        }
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

/// So that many bots are neither all in memory at once, nor timed while they slow each other down.
async fn start_in_turn(pool: &Pool, name: &str, host: &Host) -> Result<(), Fault> {
    let core = host.cores.acquire().await;
    let mut starting = std::pin::pin!(pool.start_first(name));
    if let Ok(started) = tokio::time::timeout(TURN_AT_A_CORE, &mut starting).await {
        return started;
    }
    drop(core);
    starting.await
}
