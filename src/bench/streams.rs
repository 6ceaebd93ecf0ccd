//! What an idle event stream costs the server.

use std::io::{Write, stdout};

use anyhow::Context;
use futures_util::future::try_join_all;
use futures_util::{StreamExt, TryStreamExt, stream};
use tonic::Streaming;

use super::child_server::ChildServer;
use super::random_player::new_game;
use crate::api::Connection;
use crate::api::Refused;
use crate::api::pb;
use crate::system::block_on;

/// Within the server's limit on one caller's calls.
const CREATED_AT_ONCE: usize = 1024;

pub(crate) struct Options {
    pub connections: u16,
    pub streams_each: u16,
}

pub(crate) fn run(options: &Options) -> anyhow::Result<()> {
    block_on(async {
        let server = ChildServer::start("memory".as_ref()).await?;
        let (host, mut games) = (server.connect().await?, Vec::new());
        let empty = server.resident_bytes()?;
        for _ in 0..options.connections {
            let created = stream::iter(0..options.streams_each).map(|_| new_game(&host, "9x6".into(), None));
            games.push(created.buffer_unordered(CREATED_AT_ONCE).try_collect::<Vec<_>>().await?);
        }
        let with_games = server.resident_bytes()?;

        let mut streams = Vec::new();
        for games in games {
            let connection = server.connect().await?;
            streams.extend(try_join_all(games.into_iter().map(|(game, _)| watch(connection.clone(), game.id))).await?);
        }
        let with_streams = server.resident_bytes()?;

        let each = |before: u64, after: u64| (after as f64 - before as f64) / 1024.0 / streams.len() as f64;
        let mut out = stdout().lock();
        writeln!(out, "{} streams over {} connections", streams.len(), options.connections)?;
        writeln!(out, "{:.1} KiB a stream, with its share of a connection", each(with_games, with_streams))?;
        writeln!(out, "{:.1} KiB a game, with its rows in the database", each(empty, with_games))?;
        Ok(writeln!(out, "{} MB in all", with_streams / 1_000_000)?)
    })
}

/// A stream that has sent all there is.
async fn watch(
    connection: Connection,
    game_id: String,
) -> anyhow::Result<(Connection, Streaming<pb::StreamEventsResponse>)> {
    let request = pb::StreamEventsRequest { game_id, ..Default::default() };
    let mut stream = connection.games().stream_events(request).await.map_err(Refused)?.into_inner();
    stream.message().await.map_err(Refused)?.context("a stream ended before its first event")?;
    Ok((connection, stream))
}
