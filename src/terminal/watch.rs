//! Following somebody else's game.

use anyhow::{Result, bail};

use crate::api::Connection;
use crate::api::Refused;
use crate::api::call;
use crate::api::link::Reference;
use crate::api::pb;
use crate::api::pb::event::Kind;
use crate::api::pb::stream_events_response::Item;
use crate::system::block_on;
use crate::system::say;
use crate::terminal::route::{Remote, Route};
use crate::terminal::{Appearance, Session};

pub(crate) struct Options {
    pub game: Reference,
    pub replay: bool,
    pub remote: Remote,
    pub appearance: Appearance,
}

pub(crate) fn run(options: &Options) -> Result<()> {
    block_on(async {
        let (connection, _) = options.remote.connect(Route::of(&options.game)).await?;
        let game_id = options.game.name.clone();
        let game = if options.replay {
            at_its_start(&connection, game_id).await?
        } else {
            let request = pb::GetGameRequest { game_id, ..Default::default() };
            call!(connection.games().get_game(request)).await?.game.unwrap_or_default()
        };
        let was_over = game.status() == pb::GameStatus::Finished;
        let session = Session { is_replay: options.replay, ..Session::watching(connection, game) };
        session.show(&options.appearance).await.result?;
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
