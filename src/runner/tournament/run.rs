//! `tournament run`.

use std::path::PathBuf;
use std::pin::pin;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use tokio::task::JoinSet;

use super::local_bots::LocalBots;
use super::preparation::{Prepared, line_up};
use super::report::{self, Outputs};
use super::stored::{has_ended, has_left, is_over, name_of};
use super::{Organiser, ServerChoice, TournamentFile};
use crate::api::{call, pb};
use crate::runner::bot::{Session, Shortage};
use crate::server::{ANY_PORT, ListenOptions};
use crate::system::{exit_signal, printable, repeated_signal, say};
use crate::tournament::Plan;

const CONNECTED_POLL_INTERVAL: Duration = Duration::from_millis(200);

pub(crate) struct Options {
    pub file: PathBuf,
    pub server: ServerChoice,
    pub listen: Option<String>,
    pub access: ListenOptions,
    pub wait: Duration,
    pub logs: Option<PathBuf>,
    /// For the bots that this run replaces.
    pub reason: String,
    pub outputs: Outputs,
}

impl Options {
    fn logs(&self) -> PathBuf {
        self.logs.clone().unwrap_or_else(|| self.file.with_extension("logs"))
    }

    async fn report(&self, organiser: &Organiser<'_>, time_for_records: Duration) -> Result<()> {
        report::write(organiser, &self.outputs, Some(&self.logs()), time_for_records).await
    }
}

type Sessions = JoinSet<SessionEnd>;

/// A session ends only if the server refuses its bot for good.
struct SessionEnd {
    entrant: usize,
    name_in_file: String,
    token: String,
    result: Result<()>,
}

/// Why a run stops before its tournament is over.
#[derive(Debug, thiserror::Error)]
enum Stop {
    #[error("interrupted")]
    Signal,
    #[error(transparent)]
    Shortage(Shortage),
    #[error("the token of {0} has been reset")]
    TokenReset(String),
}

pub(crate) async fn run(options: Options) -> Result<()> {
    run_until_stopped(&options).await.map_err(|error| match error.downcast_ref::<Stop>() {
        None => error,
        Some(stop) if options.server.is_in_memory() => {
            anyhow!("{stop}; --db memory keeps nothing, so the same command starts again")
        }
        Some(Stop::Signal) => anyhow!("interrupted; the same command carries on from here"),
        Some(stop @ Stop::TokenReset(_)) => anyhow!("{stop}; the same command carries on, or says how to take it back"),
        Some(Stop::Shortage(shortage)) => anyhow!("{shortage}. The same command then carries on from here"),
    })
}

async fn run_until_stopped(options: &Options) -> Result<()> {
    let mut interrupt = pin!(exit_signal()?);
    let file = TournamentFile::read(&options.file)?;
    options.outputs.check(&options.file, &options.server.db(&options.file))?;
    let lineup = unless(interrupt.as_mut(), line_up(&file, options, &options.logs())).await?;
    let prepared = if options.server.exists(&options.file)? {
        let prepare = options.server.without_playing(&options.file, async |server| {
            let organiser = Organiser::new(server, &file.settings.name);
            let prepared = unless(interrupt.as_mut(), Prepared::on(&organiser, &file, lineup, options)).await?;
            if prepared.is_none() {
                say!("{} is over; change its name to play it again", file.settings.name);
                unless(interrupt.as_mut(), options.report(&organiser, Duration::MAX)).await?;
            }
            Ok(prepared)
        });
        prepare.await?
    } else {
        Some(Prepared::new(lineup.plan(&file)?, lineup))
    };
    let Some(Prepared { plan, names_in_file, programs, has_remote_bots }) = prepared else { return Ok(()) };
    let listen = options.listen.as_deref().unwrap_or(if has_remote_bots { "127.0.0.1:50051" } else { ANY_PORT });

    // An embedded server sets the clocks of unfinished games going again, so their bots have to be ready before it.
    let bots =
        unless(interrupt.as_mut(), LocalBots::start(&plan, programs, &options.logs(), file.idle_processes)).await?;
    let server = options.server.open(&options.file, listen, &options.access).await?;
    let organiser = Organiser::new(&server, &plan.name);
    let result = play_and_report(&organiser, &plan, &names_in_file, &bots, options, interrupt).await;
    server.close().await?;
    bots.shut_down().await;
    result
}

async fn unless<T>(interrupt: impl Future<Output = ()>, work: impl Future<Output = Result<T>>) -> Result<T> {
    tokio::select! {
        result = work => result,
        () = interrupt => Err(Stop::Signal.into()),
    }
}

async fn play_and_report(
    organiser: &Organiser<'_>,
    plan: &Plan,
    names_in_file: &[String],
    bots: &LocalBots,
    options: &Options,
    interrupt: impl Future<Output = ()>,
) -> Result<()> {
    let mut sessions = JoinSet::new();
    let to_the_end = async {
        let (tournament, is_resumed) = begin(organiser, plan, names_in_file, bots, &mut sessions, options).await?;
        play(organiser, tournament, is_resumed, bots, &mut sessions, options).await?;
        options.report(organiser, Duration::MAX).await
    };
    let stop = tokio::select! {
        result = to_the_end => match result.map_err(anyhow::Error::downcast) {
            Err(Ok(stop)) => stop,
            result => {
                sessions.shutdown().await;
                return result.map_err(|failure| failure.map_or_else(|error| error, Into::into));
            }
        },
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
    if let Err(error) = unless(repeated_signal(), report_so_far(organiser, options, time)).await {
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

async fn report_so_far(organiser: &Organiser<'_>, options: &Options, time: Duration) -> Result<()> {
    let report = async {
        if organiser.server.is_embedded() {
            organiser.pause().await;
        }
        if organiser.is_there().await { options.report(organiser, time / 2).await } else { Ok(()) }
    };
    tokio::time::timeout(time, report).await.ok().context(report::NO_TIME)?
}

/// Connects the bots that still play, and creates the tournament if it is new. Also says whether it was not.
async fn begin(
    organiser: &Organiser<'_>,
    plan: &Plan,
    names_in_file: &[String],
    bots: &LocalBots,
    sessions: &mut Sessions,
    options: &Options,
) -> Result<(pb::Tournament, bool)> {
    let found = organiser.find().await?;
    let is_resumed = found.is_some();
    if is_resumed {
        say!("resuming {}", plan.name);
    }
    let mut remote = Vec::new();
    for (at, bot) in plan.entrants.iter().enumerate() {
        if bot.level.is_some() || found.as_ref().is_some_and(|tournament| has_left(tournament, at)) {
            continue;
        }
        let (name, address) = (printable(&bot.name), &organiser.server.address);
        match (bots.pool(&bot.name), organiser.server.register(&names_in_file[at]).await?.token) {
            (Some(pool), Some(token)) => {
                let session = Session::open(organiser.server.connection.clone(), token.clone(), pool.clone()).await?;
                let (playing, name_in_file) = (session.play(Some(organiser.id.clone())), names_in_file[at].clone());
                sessions.spawn(async move { SessionEnd { entrant: at, name_in_file, token, result: playing.await } });
            }
            (Some(_), None) => return Err(Stop::TokenReset(name).into()),
            (None, token) => {
                let reset = options.server.command("reset-token", &options.file, Some(&names_in_file[at]));
                match token {
                    Some(token) => say!("{name} dials in at {address}; its token is {token}"),
                    None => say!(
                        "warning: {name} is registered already: whoever did that plays it, at {address}. If its token \
                         is lost, {reset} makes another"
                    ),
                }
                remote.push(at);
            }
        }
    }
    let mut tournament = match found {
        Some(tournament) => tournament,
        None => organiser.create(plan).await?,
    };
    if !absent(organiser, &tournament, remote.clone()).await?.is_empty() {
        // Or a tournament that is being resumed would go through their games without them.
        organiser.pause().await;
        tournament = wait_for(organiser, remote, options.wait).await?;
    }
    Ok((tournament, is_resumed))
}

async fn play(
    organiser: &Organiser<'_>,
    mut tournament: pb::Tournament,
    is_resumed: bool,
    bots: &LocalBots,
    sessions: &mut Sessions,
    options: &Options,
) -> Result<()> {
    organiser.start_or_resume(&tournament).await?;
    if let Some(page) = &organiser.server.page {
        say!("watch it at {page}#/tournaments/{}", organiser.id);
    }
    let follow = async {
        loop {
            organiser.follow_games(&tournament, is_over, |game| bots.note_forfeits(game)).await?;
            // A correction may have opened it again since.
            tournament = organiser.get().await?;
            if is_over(&tournament.progress.unwrap_or_default()) {
                return Ok(());
            }
            organiser.start_or_resume(&tournament).await?;
        }
    };
    let has_been_away = is_resumed && !organiser.server.is_embedded() && !sessions.is_empty();
    let catch_up = async { if has_been_away { bots.note_absences(organiser).await } else { Ok(()) } };
    tokio::select! {
        followed = async { tokio::try_join!(follow, catch_up) } => followed.map(drop),
        failed = bots.attend(organiser) => failed,
        refused = organiser.pause_for(&bots.holds) => refused,
        failed = watch_sessions(organiser, sessions, options) => failed,
    }
}

/// Returns only if the run has to stop. One bot's ban is no reason for that.
async fn watch_sessions(organiser: &Organiser<'_>, sessions: &mut Sessions, options: &Options) -> Result<()> {
    while let Some(ended) = sessions.join_next().await {
        let SessionEnd { entrant, name_in_file, token, result } = ended?;
        let tournament = organiser.get().await?;
        if has_left(&tournament, entrant) {
            continue;
        }
        let name = name_of(&tournament, entrant);
        match organiser.server.register(&name_in_file).await {
            Ok(now) if now.is_banned => {
                let withdraw = options.server.command("withdraw", &options.file, Some(name));
                say!("\nwarning: {} is banned, and loses its games by absence until {withdraw}", printable(name));
            }
            Ok(now) if now.token == Some(token) => return result,
            _ => return Err(Stop::TokenReset(printable(name)).into()),
        }
    }
    std::future::pending().await
}

/// Those of these entrants that still play, and are not connected.
async fn absent(organiser: &Organiser<'_>, tournament: &pb::Tournament, entrants: Vec<usize>) -> Result<Vec<usize>> {
    let (connection, mut absent) = (&organiser.server.connection, Vec::new());
    for at in entrants.into_iter().filter(|&at| !has_left(tournament, at)) {
        let request = pb::GetBotRequest { name: name_of(tournament, at).into() };
        match call!(connection.tournaments().get_bot(request)).await {
            // It has just been renamed.
            Err(refused) if refused.reason() == "BOT_NOT_FOUND" => absent.push(at),
            found => absent.extend(found?.bot.is_none_or(|bot| !bot.connected).then_some(at)),
        }
    }
    Ok(absent)
}

/// Returns the tournament as it then stands, since it may be corrected meanwhile.
async fn wait_for(organiser: &Organiser<'_>, mut missing: Vec<usize>, wait: Duration) -> Result<pb::Tournament> {
    let (began, mut announced) = (Instant::now(), 0);
    loop {
        let tournament = organiser.get().await?;
        missing = absent(organiser, &tournament, missing).await?;
        let names = printable(&missing.iter().map(|&at| name_of(&tournament, at)).collect::<Vec<_>>().join(", "));
        if missing.is_empty() || has_ended(&tournament.progress.unwrap_or_default()) {
            return Ok(tournament);
        } else if began.elapsed() >= wait {
            say!("going ahead without {names}");
            return Ok(tournament);
        } else if std::mem::replace(&mut announced, missing.len()) != missing.len() {
            say!("waiting for {names} to connect");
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
