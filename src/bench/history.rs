//! Whether finished games weigh on a server as they pile up.

use std::io::{Write, stdout};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::ensure;
use futures_util::future::try_join_all;

use super::child_server::ChildServer;
use super::random_player::RandomPlayer;
use crate::api::Connection;
use crate::api::Refused;
use crate::api::pb;
use crate::engine::Position;
use crate::system::block_on;
use crate::system::shutdown_signal;

const PLAYERS: u64 = 50;
const STAGES: u64 = 4;
/// Each time is the median of this many.
const SAMPLES: usize = 9;

pub(crate) struct Options {
    pub start: Position,
    pub games: u64,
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
    let (start, games_each) = (options.start.clone(), options.games.div_ceil(PLAYERS * STAGES));
    writeln!(stdout(), "start-up with no games: {:.1} ms", start_up_ms(db).await?)?;
    let server = ChildServer::start(db.as_ref()).await?;
    let connection = server.connect().await?;
    let mut players: Vec<_> = (0..PLAYERS).map(|seed| RandomPlayer::new(connection.clone(), &start, seed)).collect();
    for stage in 1..=STAGES {
        let play_on = async |player: &mut RandomPlayer| {
            while player.finished_games < stage * games_each {
                player.play().await?;
            }
            anyhow::Ok(())
        };
        try_join_all(players.iter_mut().map(&play_on)).await?;
        let games: u64 = players.iter().map(|player| player.finished_games).sum();
        let (megabytes, page_ms) = (server.resident_bytes()? as f64 / 1e6, page_ms(&connection).await?);
        writeln!(stdout(), "{games} games: {megabytes:.1} MB of memory, {page_ms:.2} ms for a page of ListGames")?;
    }
    server.kill().await?;
    writeln!(stdout(), "start-up with them all: {:.1} ms", start_up_ms(db).await?)?;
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

async fn start_up_ms(db: &Path) -> anyhow::Result<f64> {
    median_ms(async || {
        let began = Instant::now();
        let server = ChildServer::start(db.as_ref()).await?;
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
