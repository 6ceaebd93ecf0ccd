//! Moves a second, beside what the same server and client manage with a call that does nothing.

use std::io::{Write, stdout};
use std::time::{Duration, Instant};

use anyhow::Context;
use futures_util::future::try_join_all;
use tonic_health::pb::HealthCheckRequest;

use super::latency::{Calls, Percentiles};
use super::random_player::RandomPlayer;
use crate::api::Connection;
use crate::api::Refused;
use crate::api::Target;
use crate::api::pb;
use crate::engine::Position;

/// The kinds of call take turns of this length, so that whatever else the machine does slows them alike.
const TURN: Duration = Duration::from_secs(1);
const WARM_UP: Duration = Duration::from_millis(200);

pub(crate) struct Options {
    pub server: Target,
    pub start: Position,
    pub seconds: u16,
    pub in_flight: u16,
    pub connections: u16,
    pub searches: Option<u16>,
    pub json: bool,
}

#[derive(serde::Serialize)]
struct Report {
    moves_per_second: f64,
    health_checks_per_second: f64,
    ratio: f64,
    minimal_moves_per_second: f64,
    minimal_ratio: f64,
    finished_games: u64,
    move_latency_ms: Percentiles,
    minimal_move_latency_ms: Percentiles,
    health_check_latency_ms: Percentiles,
    #[serde(skip_serializing_if = "Option::is_none")]
    move_latency_while_searching_ms: Option<Percentiles>,
}

pub(crate) fn run(options: &Options) -> anyhow::Result<()> {
    // One thread, which leaves the other cores to the server.
    let report = tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(measure(options))?;
    let mut out = stdout().lock();
    if options.json {
        return Ok(writeln!(out, "{}", serde_json::to_string(&report)?)?);
    }
    writeln!(out, "{:.0} moves/s: {}", report.moves_per_second, report.move_latency_ms)?;
    writeln!(out, "{:.0} health checks/s: {}", report.health_checks_per_second, report.health_check_latency_ms)?;
    writeln!(out, "{:.2} of the no-op rate, with {} games finished", report.ratio, report.finished_games)?;
    writeln!(
        out,
        "{:.0} moves/s in the minimal view: {}",
        report.minimal_moves_per_second, report.minimal_move_latency_ms
    )?;
    writeln!(out, "{:.2} of the no-op rate in the minimal view", report.minimal_ratio)?;
    if let Some(latency) = report.move_latency_while_searching_ms {
        writeln!(out, "moves while searching: {latency}")?;
    }
    Ok(())
}

async fn measure(options: &Options) -> anyhow::Result<Report> {
    let start = options.start.clone();
    let connect = |_| options.server.connect();
    let connections = try_join_all((0..options.connections).map(connect)).await?;
    let seats = (0..options.in_flight).zip(connections.iter().cycle());
    let mut players: Vec<_> =
        seats.map(|(seed, connection)| RandomPlayer::new(connection.clone(), &start, seed.into())).collect();
    take_turn(&mut players, Call::Move, WARM_UP, &mut Calls::default()).await?;

    let [mut checks, mut moves, mut minimal_moves, mut crowded_moves] = std::array::from_fn(|_| Calls::default());
    for _ in 0..options.seconds {
        if let Some(count) = options.searches {
            let searches = try_join_all((0..count).map(|_| keep_searching(&connections[0], &start)));
            let moving = async {
                tokio::time::sleep(WARM_UP).await;
                take_turn(&mut players, Call::Move, TURN, &mut crowded_moves).await
            };
            tokio::select! {
                failure = searches => failure.map(drop)?,
                moved = moving => moved?,
            }
            tokio::time::sleep(WARM_UP).await;
        }
        take_turn(&mut players, Call::HealthCheck, TURN, &mut checks).await?;
        take_turn(&mut players, Call::Move, TURN, &mut moves).await?;
        take_turn(&mut players, Call::MinimalMove, TURN, &mut minimal_moves).await?;
    }
    try_join_all(players.iter_mut().map(RandomPlayer::leave)).await?;
    Ok(Report {
        moves_per_second: moves.per_second(),
        health_checks_per_second: checks.per_second(),
        ratio: moves.per_second() / checks.per_second(),
        minimal_moves_per_second: minimal_moves.per_second(),
        minimal_ratio: minimal_moves.per_second() / checks.per_second(),
        minimal_move_latency_ms: minimal_moves.percentiles().context("no move was answered")?,
        finished_games: players.iter().map(|player| player.finished_games).sum(),
        move_latency_ms: moves.percentiles().context("no move was answered")?,
        health_check_latency_ms: checks.percentiles().context("no health check was answered")?,
        move_latency_while_searching_ms: crowded_moves.percentiles(),
    })
}

#[derive(Clone, Copy)]
enum Call {
    HealthCheck,
    Move,
    MinimalMove,
}

/// Has every player make one call after another. Creating games takes its time out of the moves' rate.
async fn take_turn(
    players: &mut Vec<RandomPlayer>,
    call: Call,
    time: Duration,
    calls: &mut Calls,
) -> anyhow::Result<()> {
    let began = Instant::now();
    let keep_calling = move |mut player: RandomPlayer| async move {
        let mut latencies = Vec::new();
        player.view = if matches!(call, Call::MinimalMove) { pb::GameView::Minimal } else { pb::GameView::Unspecified };
        while latencies.is_empty() || began.elapsed() < time {
            latencies.push(match call {
                Call::HealthCheck => check_health(&player.connection).await?,
                Call::Move | Call::MinimalMove => player.play().await?,
            });
        }
        anyhow::Ok((player, latencies))
    };
    for outcome in try_join_all(players.drain(..).map(keep_calling).map(tokio::spawn)).await? {
        let (player, latencies) = outcome?;
        players.push(player);
        calls.latencies.extend(latencies);
    }
    calls.time += began.elapsed();
    Ok(())
}

async fn check_health(connection: &Connection) -> anyhow::Result<Duration> {
    let began = Instant::now();
    connection.health().check(HealthCheckRequest::default()).await.map_err(Refused)?;
    Ok(began.elapsed())
}

/// Ends only by failing.
async fn keep_searching(connection: &Connection, start: &Position) -> anyhow::Result<()> {
    let subject = Some(pb::suggest_move_request::Subject::Notation(start.to_string()));
    let request = pb::SuggestMoveRequest { subject, time_ms: 5000, ..Default::default() };
    loop {
        connection.games().suggest_move(request.clone()).await.map_err(Refused)?;
    }
}
