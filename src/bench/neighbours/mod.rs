//! What one caller's load does to another caller's game and tournament.

mod loads;

use std::io::{Write, stdout};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use tokio_util::sync::CancellationToken;

use super::child_server::ChildServer;
use super::latency::{Calls, Percentiles};
use super::random_player::RandomPlayer;
use crate::api::{Connection, Credentials, Refused, Target, pb};
use crate::server::grpc::Role;
use crate::server::keys::{KeysFile, new_key};
use crate::system::{block_on, lower_priority, shutdown_signal};
pub(crate) use loads::Load;
use loads::Neighbour;

pub(crate) struct Options {
    pub loads: Vec<Load>,
    pub seconds: u16,
    /// Of each load's full size.
    pub percent: u32,
    /// The build that serves, if not this one.
    pub binary: Option<PathBuf>,
    pub folder: PathBuf,
    pub json: bool,
}

#[derive(serde::Serialize)]
struct Report {
    load: &'static str,
    moves: usize,
    /// `None` if the server refused the game, and likewise the tournament.
    move_latency_ms: Option<Percentiles>,
    tournament_games_per_second: Option<f64>,
    /// By anybody, the neighbour's engine seats included.
    games_lost_on_time: usize,
    peak_megabytes: u64,
    neighbour_answered: usize,
    neighbour_failed: usize,
    neighbour_latency_ms: Option<Percentiles>,
}

pub(crate) fn run(options: &Options) -> Result<()> {
    for &load in &options.loads {
        let folder = tempfile::tempdir_in(&options.folder)?;
        let report = block_on(async {
            tokio::select! {
                report = measure(options, load, folder.path()) => report.with_context(|| load.name()),
                () = shutdown_signal()? => Err(anyhow!("interrupted")),
            }
        })?;
        writeln!(stdout(), "{}", if options.json { serde_json::to_string(&report)? } else { describe(&report) })?;
    }
    Ok(())
}

fn describe(report: &Report) -> String {
    let latency = |latency: &Option<Percentiles>| latency.as_ref().map_or("none answered".into(), ToString::to_string);
    let rate = report.tournament_games_per_second.map_or("refused".into(), |rate| format!("{rate:.0} games/s"));
    let Report { load, moves, games_lost_on_time, peak_megabytes, neighbour_answered, neighbour_failed, .. } = report;
    let mut lines = vec![
        format!("{load}: {games_lost_on_time} games lost on time, {peak_megabytes} MB at the peak"),
        format!("  {moves} moves: {}", latency(&report.move_latency_ms)),
        format!("  tournament: {rate}"),
    ];
    if neighbour_answered + neighbour_failed > 0 {
        let latency = latency(&report.neighbour_latency_ms);
        lines.push(format!(
            "  the neighbour's calls: {neighbour_failed} failed, {neighbour_answered} answered: {latency}"
        ));
    }
    lines.join("\n")
}

/// On a new server, which tells the two callers apart by their keys.
async fn measure(options: &Options, load: Load, folder: &Path) -> Result<Report> {
    let (db, keys) = (folder.join("bench.db"), folder.join("keys.txt"));
    let add_key = |name: &str| {
        let (secret, key) = new_key(name.into(), Role::Organise);
        KeysFile::add(&keys, key).map(|()| Credentials { api_key: Some(secret), tls_ca: None })
    };
    let (ours, theirs) = (add_key("ordinary")?, add_key("neighbour")?);
    let program = options.binary.clone().map_or_else(crate::system::own_program, Ok)?;
    let flags = ["--db", db.to_str().context("the folder is not UTF-8")?, "--keys", keys.to_str().unwrap_or_default()];
    let flags: Vec<_> = flags.iter().chain(load.server_flags()).map(AsRef::as_ref).collect();
    let server = ChildServer::start_with(&program, &flags).await?;
    let connection = Connection::open(&server.address, &ours).await?;

    let neighbour =
        Arc::new(Neighbour::new(Target { address: server.address.clone(), credentials: theirs }, options.percent));
    let stop = CancellationToken::new();
    let (time, _stop_on_drop) = (Duration::from_secs(options.seconds.into()), stop.clone().drop_guard());
    let ordinary = async {
        neighbour.is_ready.cancelled().await;
        anyhow::Ok((play(&connection, time).await?, tournament_rate(&connection, time).await?))
    };
    let (mut moves, tournament_games_per_second) = tokio::select! {
        measured = ordinary => measured?,
        failed = apply_load(neighbour.clone(), load, stop.clone()) => return Err(failed),
    };
    let (peak_megabytes, (mut calls, neighbour_failed)) = (server.peak_bytes()? / 1_000_000, neighbour.take_calls());
    stop.cancel();
    Ok(Report {
        load: load.name(),
        moves: moves.latencies.len(),
        move_latency_ms: moves.percentiles(),
        tournament_games_per_second,
        games_lost_on_time: count_timeouts(&connection).await?,
        peak_megabytes,
        neighbour_answered: calls.latencies.len(),
        neighbour_failed,
        neighbour_latency_ms: calls.percentiles(),
    })
}

/// A real neighbour has a machine of their own, so theirs is a thread that takes little from the server or from us.
async fn apply_load(neighbour: Arc<Neighbour>, load: Load, stop: CancellationToken) -> anyhow::Error {
    let (fail, failure) = tokio::sync::oneshot::channel();
    std::thread::spawn(move || {
        lower_priority();
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let ended = runtime.map(|runtime| runtime.block_on(stop.run_until_cancelled(neighbour.apply(load))));
        if let Some(Err(error)) = ended.unwrap_or_else(|error| Some(Err(error.into()))) {
            let _ = fail.send(error);
        }
    });
    failure.await.unwrap_or_else(|_| anyhow!("the load stopped"))
}

/// Plays 12x12 at 500 ms a move, and answers at once.
async fn play(connection: &Connection, time: Duration) -> Result<Calls> {
    let (mut player, mut calls, began) =
        (RandomPlayer::new(connection.clone(), &"12x12".parse()?, 1), Calls::default(), Instant::now());
    player.clock = Some(pb::Clock { move_ms: 500, ..Default::default() });
    while began.elapsed() < time {
        let sent = Instant::now();
        match player.play().await {
            Ok(latency) => calls.latencies.push(latency),
            Err(error) => match error.downcast_ref::<Refused>().map(Refused::reason).as_deref() {
                Some("GAME_OVER") => calls.latencies.push(sent.elapsed()),
                Some("TOO_MANY_GAMES") => break,
                _ => return Err(error),
            },
        }
    }
    player.leave().await.map(|()| calls)
}

/// Eight level-1 bots on 9x6, with 16 games at once.
async fn tournament_rate(connection: &Connection, time: Duration) -> Result<Option<f64>> {
    let settings = pb::TournamentSettings { games: 10_000, concurrency: 16, ..loads::round_robin(8) };
    let began = Instant::now();
    let (tournament_id, token) = match loads::start_tournament(connection, settings).await {
        Err(refused) if refused.reason() == "TOO_MANY_TOURNAMENTS" => return Ok(None),
        started => started?,
    };
    tokio::time::sleep(time).await;
    let paused = connection.tournaments().pause_tournament(pb::PauseTournamentRequest { tournament_id, token }).await;
    let progress = paused.map_err(Refused)?.into_inner().tournament.and_then(|tournament| tournament.progress);
    Ok(Some(f64::from(progress.unwrap_or_default().games_finished()) / began.elapsed().as_secs_f64()))
}

async fn count_timeouts(connection: &Connection) -> Result<usize> {
    let mut request =
        pb::ListGamesRequest { status: pb::GameStatus::Finished.into(), page_size: 100, ..Default::default() };
    let mut count = 0;
    loop {
        let page = connection.games().list_games(request.clone()).await.map_err(Refused)?.into_inner();
        let seats = page.games.iter().flat_map(|game| &game.seats);
        count += seats.filter(|seat| seat.out_reason() == pb::OutReason::Timeout).count();
        if page.next_page_token.is_empty() {
            return Ok(count);
        }
        request.page_token = page.next_page_token;
    }
}
