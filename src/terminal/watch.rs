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
use crate::terminal::games::game_id;
use crate::terminal::route::{Remote, Route};
use crate::terminal::words::with_reason;
use crate::terminal::{Appearance, Session};

pub(crate) struct Options {
    pub game: Reference,
    pub tournament: Option<String>,
    pub replay: bool,
    pub remote: Remote,
    pub appearance: Appearance,
}

pub(crate) fn run(options: &Options) -> Result<()> {
    block_on(async {
        let (connection, _) = options.remote.connect(Route::of(&options.game)).await?;
        let game_id = game_id(&connection, &options.game.name, options.tournament.as_deref()).await?;
        let request = pb::GetGameRequest { game_id, ..Default::default() };
        let pb::GetGameResponse { game, struck_reason, .. } = call!(connection.games().get_game(request)).await?;
        let game =
            if options.replay { at_its_start(&connection, request.game_id).await? } else { game.unwrap_or_default() };
        let was_over = game.status() == pb::GameStatus::Finished;
        let session = Session { is_replay: options.replay, ..Session::watching(connection, game) };
        session.show(&options.appearance).await.result?;
        if let Some(reason) = struck_reason {
            say!("{}", with_reason("This result was struck from its tournament", &reason));
        }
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
