//! How long a move on one replica takes to reach a watcher on another.

use std::io::{Write, stdout};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use tonic::Streaming;

use super::latency::Calls;
use super::random_player::RandomPlayer;
use crate::api::Connection;
use crate::api::Refused;
use crate::api::Target;
use crate::api::pb;
use crate::api::pb::stream_events_response::Item;
use crate::engine::Position;
use crate::system::block_on;

const TIMEOUT: Duration = Duration::from_secs(30);

type Events = Streaming<pb::StreamEventsResponse>;

pub(crate) struct Options {
    pub server: Target,
    pub watch_server: String,
    pub start: Position,
    pub moves: u32,
    pub json: bool,
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let (mut answered, mut seen) = (Calls::default(), Calls::default());
    block_on(async {
        let mut player = RandomPlayer::new(options.server.connect().await?, &options.start, 1);
        let watcher = Connection::open(&options.watch_server, &options.server.credentials).await?;
        let mut stream = None;
        for _ in 0..options.moves {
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
    if options.json {
        let report = serde_json::json!({ "moves": options.moves, "answered_ms": answered, "seen_ms": seen });
        writeln!(stdout(), "{report}")?;
    } else {
        writeln!(stdout(), "{} moves, each timed from when it was sent", options.moves)?;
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
    tokio::time::timeout(TIMEOUT, read).await.context("the watcher did not see a move")?
}
