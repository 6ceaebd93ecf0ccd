//! Following somebody else's game.

use anyhow::{Result, bail};

use super::client::{Connection, Refused, block_on, call, say};
use super::link::{self, Reference};
use super::route::{Remote, Route};
use super::terminal::{Appearance, Session};
use crate::grpc::pb;
use crate::grpc::pb::event::Kind;
use crate::grpc::pb::stream_events_response::Item;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The game's id, or its link
    #[arg(value_parser = link::game)]
    game: Reference,
    /// Show it move by move from its start, instead of as it stands
    #[arg(long)]
    replay: bool,
    #[command(flatten)]
    remote: Remote,
    #[command(flatten)]
    appearance: Appearance,
}

pub(super) fn run(arguments: &Arguments) -> Result<()> {
    block_on(async {
        let (connection, _) = arguments.remote.connect(Route::of(&arguments.game)).await?;
        let game_id = arguments.game.name.clone();
        let game = if arguments.replay {
            at_its_start(&connection, game_id).await?
        } else {
            let request = pb::GetGameRequest { game_id };
            call!(connection.games().get_game(request)).await?.game.unwrap_or_default()
        };
        let was_over = game.status() == pb::GameStatus::Finished;
        let session = Session { is_replay: arguments.replay, ..Session::watching(connection, game) };
        session.show(&arguments.appearance).await.result?;
        if was_over {
            say!("--replay shows this game move by move.");
        }
        Ok(())
    })
}

async fn at_its_start(connection: &Connection, game_id: String) -> Result<pb::Game> {
    let request = pb::StreamEventsRequest { game_id, ..Default::default() };
    let mut events = call!(connection.games().stream_events(request)).await?;
    let first = events.message().await.map_err(Refused)?.and_then(|message| message.item);
    let Some(Item::Event(pb::Event { sequence, time_left_ms, kind: Some(Kind::GameStarted(start)), .. })) = first
    else {
        bail!("the server did not send the start of the game");
    };
    let pb::GameStarted { position, seats } = start;
    Ok(pb::Game { id: request.game_id, position, seats, last_sequence: sequence, time_left_ms, ..Default::default() })
}
