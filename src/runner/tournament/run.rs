//! `tournament run`.

use std::path::{Path, PathBuf};
use std::pin::pin;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail};
use tokio::task::JoinSet;

use super::lineup::Lineup;
use super::local_bots::LocalBots;
use super::report::{self, Outputs};
use super::{Organiser, ServerChoice, TournamentFile, original};
use crate::api::call;
use crate::api::pb;
use crate::runner::bot::{Session, Shortage};
use crate::server::{ANY_PORT, ListenOptions};
use crate::system::{exit_signal, repeated_signal, say};
use crate::tournament::Plan;

const CONNECTED_POLL_INTERVAL: Duration = Duration::from_millis(200);

pub(crate) struct Options {
    pub file: PathBuf,
    pub server: ServerChoice,
    pub listen: Option<String>,
    pub access: ListenOptions,
    pub wait: Duration,
    pub logs: Option<PathBuf>,
    pub outputs: Outputs,
}

/// Why a run stops before its tournament is over.
#[derive(Debug, thiserror::Error)]
enum Stop {
    #[error("interrupted")]
    Signal,
    #[error(transparent)]
    Shortage(Shortage),
}

pub(crate) async fn run(options: Options) -> Result<()> {
    run_until_stopped(&options).await.map_err(|error| match error.downcast_ref::<Stop>() {
        None => error,
        Some(stop) if options.server.is_in_memory() => {
            anyhow!("{stop}; --db memory keeps nothing, so the same command starts again")
        }
        Some(Stop::Signal) => anyhow!("interrupted; the same command carries on from here"),
        Some(Stop::Shortage(shortage)) => anyhow!("{shortage}. The same command then carries on from here"),
    })
}

async fn run_until_stopped(options: &Options) -> Result<()> {
    let mut interrupt = pin!(exit_signal()?);
    let file = TournamentFile::read(&options.file)?;
    let db = options.server.db(&options.file);
    options.outputs.check(&[&options.file, &db, &super::server::key_path(&db)])?;
    let logs = options.logs.clone().unwrap_or_else(|| options.file.with_extension("logs"));
    let lineup = unless(interrupt.as_mut(), line_up(&file, options, &logs)).await?;
    let (plan, programs) = (lineup.plan(&file)?, lineup.into_programs());
    let has_remote_bots =
        plan.entrants.iter().zip(&programs).any(|(bot, program)| bot.level.is_none() && program.is_none());
    let listen = options.listen.as_deref().unwrap_or(if has_remote_bots { "127.0.0.1:50051" } else { ANY_PORT });
    // Somebody else's server plays out the last games of a cancelled tournament, with its bots or without.
    let plays_out = options.server.server.is_some() && programs.iter().flatten().all(Result::is_ok);
    let needs_no_bots = |found: &pb::Tournament| is_over(found) || is_cancelled(found) && !plays_out;
    let start_bots = LocalBots::start(&plan, programs, &logs, file.idle_processes);
    let open_server = options.server.open(&options.file, listen, &options.access);

    // An embedded server sets the clocks of unfinished games going again, so their bots have to be ready before it.
    let may_be_over = options.server.may_have_results(&options.file, &plan.name).await?;
    let (mut start_bots, mut bots) = (pin!(start_bots), None);
    if !may_be_over {
        bots = Some(unless(interrupt.as_mut(), &mut start_bots).await?);
    }
    let server = open_server.await?;
    let result = async {
        let organiser = Organiser::new(&server, &plan.name);
        if may_be_over && unless(interrupt.as_mut(), find(&organiser, &plan)).await?.as_ref().is_some_and(needs_no_bots)
        {
            say!("{} is over; change its name to play it again", plan.name);
            return unless(interrupt, report::write(&organiser, &plan, &options.outputs, Duration::MAX)).await;
        }
        let bots = match &mut bots {
            Some(bots) => bots,
            none => none.insert(unless(interrupt.as_mut(), start_bots).await?),
        };
        play_and_report(&organiser, &plan, bots, options, interrupt).await
    };
    let result = result.await;
    server.close().await?;
    if let Some(bots) = bots {
        bots.shut_down().await;
    }
    result
}

/// Settles who plays, and says who does not. A tournament that has begun keeps its entrants.
async fn line_up(file: &TournamentFile, options: &Options, logs: &Path) -> Result<Lineup> {
    let original = if file.needs_original_entrants() {
        original::entrants(&options.server, &options.file, &file.settings.name).await?
    } else {
        None
    };
    let Outputs { csv, html, records, .. } = &options.outputs;
    let ListenOptions { keys, tls_key, .. } = &options.access;
    let given = [csv, html, records, keys, tls_key].into_iter().flatten().cloned();
    let secrets = given.chain([options.server.db(&options.file), logs.into()]).collect();
    let lineup = Lineup::choose(file, original.as_deref(), secrets).await?;
    for (name, reason) in lineup.verdicts.iter().filter_map(|verdict| Some((&verdict.name, verdict.reason.as_ref()?))) {
        match original {
            None => say!("warning: {name} is left out: {reason}"),
            Some(_) => say!("warning: {name} plays on as it last passed, because its submission now fails: {reason}"),
        }
    }
    Ok(lineup)
}

async fn unless<T>(interrupt: impl Future<Output = ()>, work: impl Future<Output = Result<T>>) -> Result<T> {
    tokio::select! {
        result = work => result,
        () = interrupt => Err(Stop::Signal.into()),
    }
}

async fn find(organiser: &Organiser<'_>, plan: &Plan) -> Result<Option<pb::Tournament>> {
    if organiser.server.is_embedded() {
        organiser.check_database(plan).await?;
    }
    organiser.find(plan).await
}

fn is_over(tournament: &pb::Tournament) -> bool {
    let progress = tournament.progress.unwrap_or_default();
    let has_ended = matches!(progress.status(), pb::TournamentStatus::Finished | pb::TournamentStatus::Cancelled);
    has_ended && progress.games_running() == 0
}

fn is_cancelled(tournament: &pb::Tournament) -> bool {
    tournament.progress.unwrap_or_default().status() == pb::TournamentStatus::Cancelled
}

async fn play_and_report(
    organiser: &Organiser<'_>,
    plan: &Plan,
    bots: &LocalBots,
    options: &Options,
    interrupt: impl Future<Output = ()>,
) -> Result<()> {
    let mut sessions = JoinSet::new();
    let to_the_end = async {
        play(organiser, plan, bots, &mut sessions, options.wait).await?;
        report::write(organiser, plan, &options.outputs, Duration::MAX).await
    };
    let stop = tokio::select! {
        result = to_the_end => {
            sessions.shutdown().await;
            return result;
        }
        () = interrupt => Stop::Signal,
        shortage = bots.host.shortage() => Stop::Shortage(shortage),
    };
    bots.holds.confirm();
    let is_embedded = organiser.server.is_embedded();
    if !is_embedded && !sessions.is_empty() {
        finish_running_games(organiser, bots).await?;
    }
    // The bots play on while reports are written. One that has no process cannot, so its clock has to stop soon.
    let time = if is_embedded && matches!(stop, Stop::Shortage(_)) { time_to_spare(plan) } else { Duration::MAX };
    if let Err(error) = unless(repeated_signal(), report_so_far(organiser, plan, &options.outputs, time)).await {
        say!("warning: the reports are incomplete: {error:#}");
    }
    sessions.shutdown().await;
    Err(stop.into())
}

/// A part of what a bot can count on having for a move.
fn time_to_spare(plan: &Plan) -> Duration {
    let clock = plan.clock;
    let for_each_move = clock.move_ms.max(clock.increment_ms);
    let ms = if for_each_move > 0 { for_each_move } else { clock.initial_ms / 20 };
    Duration::from_millis((u64::from(ms) + u64::from(clock.lag_ms)) / 2)
}

async fn report_so_far(organiser: &Organiser<'_>, plan: &Plan, outputs: &Outputs, time: Duration) -> Result<()> {
    let report = async {
        if organiser.server.is_embedded() {
            organiser.pause().await;
        }
        if organiser.is_there().await { report::write(organiser, plan, outputs, time / 2).await } else { Ok(()) }
    };
    tokio::time::timeout(time, report).await.ok().context(report::NO_TIME)?
}

async fn play(
    organiser: &Organiser<'_>,
    plan: &Plan,
    bots: &LocalBots,
    sessions: &mut JoinSet<Result<()>>,
    wait: Duration,
) -> Result<()> {
    let found = find(organiser, plan).await?;
    if found.as_ref().is_some_and(is_over) {
        return Ok(());
    }
    let is_resumed = found.is_some();
    if is_resumed {
        say!("resuming {}", plan.name);
    }
    let mut remote = Vec::new();
    for bot in plan.entrants.iter().filter(|bot| bot.level.is_none()) {
        match (bots.pool(&bot.name), organiser.register(&bot.name).await?) {
            (Some(pool), Some(token)) => {
                let session = Session::open(organiser.server.connection.clone(), token, pool.clone()).await?;
                sessions.spawn(session.play(Some(organiser.id.clone())));
            }
            (Some(_), None) => bail!("the name {:?} is taken on this server: choose another for your bot", bot.name),
            (None, token) => {
                let (name, address) = (&bot.name, &organiser.server.address);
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
    organiser.start_or_resume(&tournament).await?;
    if let Some(page) = &organiser.server.page {
        say!("watch it at {page}#/tournaments/{}", organiser.id);
    }
    let follow = organiser.follow_games(&tournament, |_| false, |game| bots.note_forfeits(game));
    let has_been_away = is_resumed && !organiser.server.is_embedded() && !sessions.is_empty();
    let catch_up = async { if has_been_away { bots.note_absences(organiser).await } else { Ok(()) } };
    tokio::select! {
        followed = async { tokio::try_join!(follow, catch_up) } => followed.map(drop),
        failed = bots.attend(organiser) => failed,
        refused = organiser.pause_for(&bots.holds) => refused,
        Some(failed) = sessions.join_next() => failed?,
    }
}

async fn absent(organiser: &Organiser<'_>, names: Vec<String>) -> Result<Vec<String>> {
    let (connection, mut absent) = (&organiser.server.connection, Vec::new());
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
        tokio::time::sleep(CONNECTED_POLL_INTERVAL).await;
    }
}

/// Somebody else's server keeps its clocks going, so bots that left now would lose every game.
async fn finish_running_games(organiser: &Organiser<'_>, bots: &LocalBots) -> Result<()> {
    say!("\npausing, and finishing the running games; press Ctrl-C again to give them up");
    let finish = async {
        // The end of a hold may still be on its way to the server, and undo the first pause.
        fn is_running(progress: &pb::TournamentProgress) -> bool {
            progress.status() == pb::TournamentStatus::Running
        }
        let is_enough = |progress: &pb::TournamentProgress| progress.games_running() == 0 || is_running(progress);
        while let Some(tournament) = organiser.pause().await {
            if !is_running(&organiser.follow_games(&tournament, is_enough, |game| bots.note_forfeits(game)).await?) {
                break;
            }
        }
        Ok(())
    };
    tokio::select! {
        finished = finish => finished,
        () = repeated_signal() => Ok(()),
    }
}
