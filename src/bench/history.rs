//! Whether finished games weigh on a server as they pile up.

use std::ffi::OsStr;
use std::io::{Write, stdout};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::ensure;
use futures_util::future::try_join_all;
use tokio::sync::watch;

use super::child_server::ChildServer;
use super::ladder_bot;
use super::random_player::RandomPlayer;
use crate::api::Connection;
use crate::api::Refused;
use crate::api::pb;
use crate::engine::Position;
use crate::system::shutdown_signal;
use crate::system::{block_on, own_program};

const PLAYERS: u64 = 50;
const STAGES: u64 = 4;
/// Each time is the median of this many.
const SAMPLES: usize = 9;

pub(crate) struct Options {
    pub start: Position,
    pub games: u64,
    pub on_ladder: bool,
    pub folder: PathBuf,
}

pub(crate) fn run(options: &Options) -> anyhow::Result<()> {
    let folder = tempfile::tempdir_in(&options.folder)?;
    block_on(async {
        let (interrupt, db) = (shutdown_signal()?, folder.path().join("bench.db"));
        tokio::select! {
            measured = measure(options, &db) => measured,
            () = interrupt => Err(anyhow::anyhow!("interrupted")),
        }
    })
}

async fn measure(options: &Options, db: &Path) -> anyhow::Result<()> {
    let (start, games_each) = (options.start.to_string(), options.games.div_ceil(PLAYERS * STAGES));
    let mut flags: Vec<&OsStr> = vec!["--db".as_ref(), db.as_ref()];
    if options.on_ladder {
        flags.extend(["--ladder", &start, "--ladder-pause", "0ms"].map(OsStr::new));
    }
    writeln!(stdout(), "start-up with no games: {:.1} ms", start_up_ms(&flags).await?)?;
    let server = ChildServer::start_with(&own_program()?, &flags).await?;
    let connection = server.connect().await?;
    let report = async |games: u64| {
        let (megabytes, page_ms) = (server.resident_bytes()? as f64 / 1e6, page_ms(&connection).await?);
        anyhow::Ok(writeln!(
            stdout(),
            "{games} games: {megabytes:.1} MB of memory, {page_ms:.2} ms for a page of ListGames"
        )?)
    };
    if options.on_ladder {
        let wins = watch::Sender::new(0);
        let bots = try_join_all((0..2 * PLAYERS).map(|number| ladder_bot::play(&connection, number, &wins)));
        let stages = async {
            for stage in 1..=STAGES {
                let games = *wins.subscribe().wait_for(|&games| games >= stage * games_each * PLAYERS).await?;
                report(games).await?;
            }
            Ok(())
        };
        tokio::select! {
            failed = bots => failed.map(drop),
            reported = stages => reported,
        }?;
    } else {
        let player = |seed| RandomPlayer::new(connection.clone(), &options.start, seed);
        let mut players: Vec<_> = (0..PLAYERS).map(player).collect();
        for stage in 1..=STAGES {
            let play_on = async |player: &mut RandomPlayer| {
                while player.finished_games < stage * games_each {
                    player.play().await?;
                }
                anyhow::Ok(())
            };
            try_join_all(players.iter_mut().map(&play_on)).await?;
            report(players.iter().map(|player| player.finished_games).sum()).await?;
        }
    }
    server.kill().await?;
    writeln!(stdout(), "start-up with them all: {:.1} ms", start_up_ms(&flags).await?)?;
    Ok(writeln!(stdout(), "{} MB on disk", db.metadata()?.len() / 1_000_000)?)
}

async fn median_ms(sample: impl AsyncFn() -> anyhow::Result<Duration>) -> anyhow::Result<f64> {
    let mut times = Vec::new();
    for _ in 0..SAMPLES {
        times.push(sample().await?);
    }
    times.sort_unstable();
    Ok(1000.0 * times[SAMPLES / 2].as_secs_f64())
}

async fn start_up_ms(flags: &[&OsStr]) -> anyhow::Result<f64> {
    median_ms(async || {
        let began = Instant::now();
        let server = ChildServer::start_with(&own_program()?, flags).await?;
        let time = began.elapsed();
        server.kill().await.map(|()| time)
    })
    .await
}

async fn page_ms(connection: &Connection) -> anyhow::Result<f64> {
    median_ms(async || {
        let began = Instant::now();
        let page = connection.games().list_games(pb::ListGamesRequest::default()).await.map_err(Refused)?;
        ensure!(!page.get_ref().games.is_empty(), "the server lists no games");
        Ok(began.elapsed())
    })
    .await
}
