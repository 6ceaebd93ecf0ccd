//! How long a move on one replica takes to reach a watcher on another.

use std::io::{Write, stdout};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use tonic::Streaming;

use super::latency::Calls;
use super::random_player::RandomPlayer;
use crate::cli::Start;
use crate::cli::client::{Connection, Credentials, Refused, block_on};
use crate::grpc::pb;
use crate::grpc::pb::stream_events_response::Item;

const PATIENCE: Duration = Duration::from_secs(30);

type Events = Streaming<pb::StreamEventsResponse>;

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// The replica to play on. The finished games stay, labelled source=bench
    #[arg(long, value_name = "HOST:PORT")]
    server: String,
    /// The replica to watch on
    #[arg(long, value_name = "HOST:PORT")]
    watch_server: String,
    #[command(flatten)]
    credentials: Credentials,
    #[command(flatten)]
    start: Start,
    /// How many moves to time, one after another
    #[arg(long, default_value_t = 2000, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    moves: u32,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub(super) fn run(arguments: &Arguments) -> Result<()> {
    let (mut answered, mut seen) = (Calls::default(), Calls::default());
    block_on(async {
        let connect = |address| Connection::open(address, &arguments.credentials);
        let mut player = RandomPlayer::new(connect(&arguments.server).await?, &arguments.start.position()?, 1);
        let watcher = connect(&arguments.watch_server).await?;
        let mut stream = None;
        for _ in 0..arguments.moves {
            let (game, game_id) = player.game().await?;
            let next = game.last_sequence + 1;
            let events = match &mut stream {
                Some(events) if game.ply > 0 => events,
                stream => stream.insert(watch(&watcher, game_id, game.last_sequence).await?),
            };
            let sent = Instant::now();
            let (latency, delay) =
                tokio::try_join!(player.play(), async { wait_for(events, next).await.map(|()| sent.elapsed()) })?;
            answered.latencies.push(latency);
            seen.latencies.push(delay);
        }
        player.leave().await
    })?;

    let (answered, seen) = answered.percentiles().zip(seen.percentiles()).context("no move was played")?;
    if arguments.json {
        let report = serde_json::json!({ "moves": arguments.moves, "answered_ms": answered, "seen_ms": seen });
        writeln!(stdout(), "{report}")?;
    } else {
        writeln!(stdout(), "{} moves, each timed from when it was sent", arguments.moves)?;
        writeln!(stdout(), "answered: {answered}\nseen by the watcher: {seen}")?;
    }
    Ok(())
}

async fn watch(watcher: &Connection, game_id: &str, last_sequence: u32) -> Result<Events> {
    let request = pb::StreamEventsRequest { game_id: game_id.into(), ..Default::default() };
    let events = watcher.games().stream_events(request).await.map_err(Refused);
    let mut events = events.context("cannot watch the game: do both servers use one database?")?.into_inner();
    wait_for(&mut events, last_sequence).await?;
    Ok(events)
}

async fn wait_for(events: &mut Events, sequence: u32) -> Result<()> {
    let read = async {
        loop {
            let message = events.message().await.map_err(Refused)?.context("the stream ended early")?;
            if matches!(message.item, Some(Item::Event(event)) if event.sequence >= sequence) {
                return Ok(());
            }
        }
    };
    tokio::time::timeout(PATIENCE, read).await.context("the watcher did not see a move")?
}
