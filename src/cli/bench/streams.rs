//! What an idle event stream costs the server.

use std::io::{Write, stdout};

use anyhow::Context;
use clap::value_parser;
use futures_util::future::try_join_all;
use tonic::Streaming;

use super::child_server::ChildServer;
use super::random_player::new_game;
use crate::cli::client::{Connection, Refused, block_on};
use crate::grpc::pb;

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// How many connections to open
    #[arg(long, default_value_t = 100, value_parser = value_parser!(u16).range(1..))]
    connections: u16,
    /// How many streams to open on each. Every stream watches a game of its own
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = value_parser!(u16).range(1..))]
    streams_each: u16,
}

pub(super) fn run(arguments: &Arguments) -> anyhow::Result<()> {
    block_on(async {
        let server = ChildServer::start("memory".as_ref()).await?;
        let (host, mut games) = (server.connect().await?, Vec::new());
        let empty = server.resident_bytes()?;
        for _ in 0..arguments.connections {
            games.push(try_join_all((0..arguments.streams_each).map(|_| new_game(&host, "9x6".into()))).await?);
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
        writeln!(out, "{} streams over {} connections", streams.len(), arguments.connections)?;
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
