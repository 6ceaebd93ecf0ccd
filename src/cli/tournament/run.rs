//! `tournament run`.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use futures_util::future::join_all;
use tokio::task::JoinSet;

use super::report::{self, Outputs};
use super::venue::{ANY_PORT, Whereabouts};
use super::{Organiser, TournamentFile};
use crate::cli::bot::{Log, Pool, Program, Session};
use crate::cli::client::{RETRY_PAUSE, call, say};
use crate::cli::serve::{Door, shutdown_signal};
use crate::grpc::pb;
use crate::tournament::Plan;

const INTERRUPTED: &str = "interrupted; the same command carries on from here";

#[derive(clap::Args)]
#[command(mut_args = for_the_embedded_server)]
pub(in crate::cli) struct Arguments {
    /// The tournament, in TOML
    file: PathBuf,
    #[command(flatten)]
    whereabouts: Whereabouts,
    /// Where the embedded server listens [default: 127.0.0.1:50051 if there are remote bots, else a free port]
    #[arg(long, value_name = "HOST:PORT", conflicts_with = "server")]
    listen: Option<String>,
    #[command(flatten)]
    door: Door,
    /// How long to wait for remote bots to connect before going ahead without them
    #[arg(long, value_name = "TIME", default_value = "10m", value_parser = super::text::milliseconds)]
    wait: u32,
    /// The folder for what local bots write to stderr [default: the tournament file's name with .logs]
    #[arg(long, value_name = "FOLDER")]
    logs: Option<PathBuf>,
    #[command(flatten)]
    outputs: Outputs,
}

/// Variables that are set for `serve` are not meant for it.
fn for_the_embedded_server(flag: clap::Arg) -> clap::Arg {
    if Door::FLAGS.contains(&flag.get_id().as_str()) { flag.env(None).conflicts_with("server") } else { flag }
}

/// By entrant: the processes of a bot that runs here.
type Pools = Vec<Option<Arc<Pool>>>;

pub(super) async fn run(arguments: Arguments) -> Result<()> {
    let mut interrupt = std::pin::pin!(shutdown_signal()?);
    let TournamentFile { plan, programs } = TournamentFile::read(&arguments.file)?;
    let db = arguments.whereabouts.db(&arguments.file);
    arguments.outputs.check(&[&arguments.file, &db, &super::venue::key_path(&db)])?;
    let logs = arguments.logs.clone().unwrap_or_else(|| arguments.file.with_extension("logs"));
    // Before the server, which sets the clocks of any unfinished games going again.
    let pools = tokio::select! {
        pools = start_programs(&plan, programs, &logs) => pools?,
        () = &mut interrupt => bail!(INTERRUPTED),
    };
    let has_remote_bots = plan.entrants.iter().zip(&pools).any(|(bot, pool)| bot.level.is_none() && pool.is_none());
    let listen = arguments.listen.as_deref().unwrap_or(if has_remote_bots { "127.0.0.1:50051" } else { ANY_PORT });
    let venue = arguments.whereabouts.open(&arguments.file, listen, &arguments.door).await?;

    let (organiser, mut sessions) = (Organiser::new(&venue, &plan.name), JoinSet::new());
    let play = async {
        play(&organiser, &plan, &pools, &mut sessions, Duration::from_millis(arguments.wait.into())).await?;
        report::write(&organiser, &plan, &arguments.outputs).await
    };
    let result = tokio::select! {
        result = play => Some(result),
        () = interrupt => None,
    };
    if result.is_none() && !venue.is_embedded() && !sessions.is_empty() {
        finish_running_games(&organiser).await?;
    }
    sessions.shutdown().await;
    venue.close().await?;
    join_all(pools.iter().flatten().map(|pool| pool.dismiss())).await;
    result.context(INTERRUPTED)?
}

/// A name of any kind as part of a file's name. The bot's number keeps two such apart.
fn log_name(at: usize, name: &str) -> String {
    let safe: String =
        name.chars().take(40).map(|letter| if letter.is_alphanumeric() { letter } else { '_' }).collect();
    format!("{}-{safe}.log", at + 1)
}

async fn start_programs(plan: &Plan, programs: Vec<Option<Program>>, logs: &Path) -> Result<Pools> {
    if programs.iter().any(Option::is_some) {
        fs::create_dir_all(logs).with_context(|| format!("cannot make {}", logs.display()))?;
    }
    let most = plan.bot_concurrency.min(plan.concurrency) as usize;
    let usual = (plan.concurrency as usize * plan.players()).div_ceil(plan.entrants.len()).min(most);
    // A bot that would spend much of this on starting gets all its processes ahead of play.
    let first_move_time = Duration::from_millis(plan.clock.initial_ms.max(plan.clock.move_ms).into());
    let start = async |(at, program): (usize, Option<Program>)| {
        let Some(program) = program else { return Ok(None) };
        let name = &plan.entrants[at].name;
        let path = logs.join(log_name(at, name));
        let pool = Pool::new(program, Log::open(path.clone())?, most);
        // One broken bot is no reason to keep the others waiting: it loses its games.
        let warm_up = async {
            let began = Instant::now();
            pool.warm_up(usual).await?;
            if began.elapsed() > first_move_time / 4 { pool.warm_up(most).await } else { Ok(()) }
        };
        if let Err(fault) = warm_up.await {
            pool.log.note(format_args!("the bot {fault}"));
            say!("warning: {name} {fault}; see {}, or try `chain-reaction bot check`", path.display());
        }
        Ok(Some(pool))
    };
    join_all(programs.into_iter().enumerate().map(start)).await.into_iter().collect()
}

async fn play(
    organiser: &Organiser<'_>,
    plan: &Plan,
    pools: &Pools,
    sessions: &mut JoinSet<Result<()>>,
    wait: Duration,
) -> Result<()> {
    if organiser.venue.is_embedded() {
        organiser.check_database(plan).await?;
    }
    let found = organiser.find(plan).await?;
    if let Some(progress) = found.as_ref().and_then(|tournament| tournament.progress) {
        let has_ended = matches!(progress.status(), pb::TournamentStatus::Finished | pb::TournamentStatus::Cancelled);
        if has_ended && progress.games_running() == 0 {
            say!("{} is over; change its name to play it again", plan.name);
            return Ok(());
        }
        say!("resuming {}", plan.name);
    }
    let mut remote = Vec::new();
    for (bot, pool) in plan.entrants.iter().zip(pools).filter(|(bot, _)| bot.level.is_none()) {
        match (pool, organiser.register(&bot.name).await?) {
            (Some(pool), Some(token)) => {
                let session = Session::open(organiser.venue.connection.clone(), token, pool.clone()).await?;
                sessions.spawn(session.play(Some(organiser.id.clone())));
            }
            (Some(_), None) => bail!("the name {:?} is taken on this server: choose another for your bot", bot.name),
            (None, token) => {
                let (name, address) = (&bot.name, &organiser.venue.address);
                match token {
                    Some(token) => say!("{name} dials in at {address}; its token is {token}"),
                    None => say!("warning: {name} is registered already: whoever did that plays it, at {address}"),
                }
                remote.push(bot.name.clone());
            }
        }
    }
    let mut tournament = match found {
        Some(tournament) => tournament,
        None => organiser.create(plan).await?,
    };
    if !absent(organiser, remote.clone()).await?.is_empty() {
        // Or a tournament that is being resumed would go through their games without them.
        tournament = organiser.pause().await.unwrap_or(tournament);
        wait_for(organiser, remote, wait).await?;
    }
    organiser.set_going(&tournament).await?;
    if let Some(page) = &organiser.venue.page {
        say!("watch it at {page}#/tournaments/{}", organiser.id);
    }
    tokio::select! {
        followed = organiser.follow(&tournament, |_| false) => followed,
        Some(failed) = sessions.join_next() => failed?,
    }
}

async fn absent(organiser: &Organiser<'_>, names: Vec<String>) -> Result<Vec<String>> {
    let (connection, mut absent) = (&organiser.venue.connection, Vec::new());
    for request in names.into_iter().map(|name| pb::GetBotRequest { name }) {
        if !call!(connection.tournaments().get_bot(request)).await?.bot.is_some_and(|bot| bot.connected) {
            absent.push(request.name);
        }
    }
    Ok(absent)
}

async fn wait_for(organiser: &Organiser<'_>, mut missing: Vec<String>, wait: Duration) -> Result<()> {
    let (began, mut announced) = (Instant::now(), 0);
    loop {
        missing = absent(organiser, missing).await?;
        if missing.is_empty() {
            return Ok(());
        } else if began.elapsed() >= wait {
            say!("going ahead without {}", missing.join(", "));
            return Ok(());
        } else if std::mem::replace(&mut announced, missing.len()) != missing.len() {
            say!("waiting for {} to connect", missing.join(", "));
        }
        tokio::time::sleep(2 * RETRY_PAUSE).await;
    }
}

/// Somebody else's server keeps its clocks going, so bots that left now would lose every game.
async fn finish_running_games(organiser: &Organiser<'_>) -> Result<()> {
    let again = shutdown_signal()?;
    say!("\npausing, and finishing the running games; press Ctrl-C again to give them up");
    let finish = async {
        match organiser.pause().await {
            Some(tournament) => organiser.follow(&tournament, |progress| progress.games_running() == 0).await,
            None => Ok(()),
        }
    };
    tokio::select! {
        finished = finish => finished,
        () = again => Ok(()),
    }
}
