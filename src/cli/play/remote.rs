//! A game on a server that outlasts this process: creating it, joining it, or returning to it.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use uuid::Uuid;

use super::{Arguments, play_and_save};
use crate::cli::client::{Connection, Refused, call, say};
use crate::cli::kept_seats::{Keeper, KeptSeats, by_player};
use crate::cli::link::{self, Reference};
use crate::cli::printable::printable;
use crate::cli::record_file::RecordFile;
use crate::cli::route::Route;
use crate::cli::terminal::Session;
use crate::grpc::pb;

type Seated = (Connection, pb::Game, KeptSeats);

pub(super) async fn play(arguments: &Arguments, save_to: Option<RecordFile>) -> Result<()> {
    let (connection, game, seats) = match (&arguments.join, &arguments.resume) {
        (Some(invitation), _) => join(arguments, invitation).await?,
        (_, Some(game)) => resume(arguments, game.as_ref()).await?,
        _ => create(arguments).await?,
    };
    let server = &seats.route.address;
    let invitation = |(&player, code): (&u32, &String)| (player, printable(&link::to_invitation(server, code)));
    let invitations = seats.join_codes.iter().map(invitation).collect();
    say!("To watch this game: chain-reaction watch {}", printable(&link::to_game(server, &game.id)));

    let tokens = seats.tokens.clone();
    let session = Session { tokens, invitations, save_to, ..Session::watching(connection, game) };
    let ending = play_and_save(&session, &arguments.appearance).await;
    if ending.is_over {
        seats.forget();
    } else if is_gone(&ending.result) {
        seats.set_aside();
    } else {
        let clock = if session.game.clock.is_some() { ", and leaving does not stop its clocks" } else { "" };
        say!("The game stays on the server{clock}.\n{}", seats.how_to_resume());
    }
    ending.result
}

fn is_gone(result: &Result<()>) -> bool {
    let refused = result.as_ref().err().and_then(|error| error.downcast_ref::<Refused>());
    refused.is_some_and(|refused| refused.reason() == "GAME_NOT_FOUND")
}

async fn create(arguments: &Arguments) -> Result<Seated> {
    let (connection, route) = arguments.remote.connect(None).await?;
    let keeper = Keeper::new()?;
    let created = arguments.new_game.create(&connection, arguments.name.as_deref()).await?;
    let game = created.game.unwrap_or_default();
    let (tokens, join_codes) = (by_player(created.seat_tokens), by_player(created.join_codes));
    let seats = KeptSeats { game_id: game.id.clone(), route, tokens, join_codes };
    keeper.keep(&seats)?;
    Ok((connection, game, seats))
}

async fn join(arguments: &Arguments, invitation: &Reference) -> Result<Seated> {
    let (connection, route) = arguments.remote.connect(Route::of(invitation)).await?;
    let keeper = Keeper::new()?;
    let request = pb::JoinGameRequest {
        join_code: invitation.name.clone(),
        name: arguments.name.clone().unwrap_or_default(),
        request_id: Uuid::new_v4().to_string(),
    };
    let joined = match call!(connection.games().join_game(request)).await {
        Err(refused) if refused.reason() == "SEAT_TAKEN" => {
            bail!("{refused}: if that was you, `chain-reaction play --resume` returns to it")
        }
        answer => answer?,
    };
    let (game, tokens) = (joined.game.unwrap_or_default(), [(joined.player, joined.seat_token)].into());
    let seats = KeptSeats { game_id: game.id.clone(), route, tokens, join_codes: BTreeMap::new() };
    keeper.keep(&seats)?;
    Ok((connection, game, seats))
}

async fn resume(arguments: &Arguments, game: Option<&Reference>) -> Result<Seated> {
    let seats = KeptSeats::find(game.map(|game| game.name.as_str()))?;
    // Tokens go back to where they came from, whatever server a link names.
    let (connection, route) = arguments.remote.connect(Some(seats.route.clone())).await?;
    let request = pb::GetGameRequest { game_id: seats.game_id.clone() };
    let game = match call!(connection.games().get_game(request)).await {
        Err(refused) if refused.reason() == "GAME_NOT_FOUND" => {
            seats.set_aside();
            let (server, game) = (printable(&route.address), printable(&seats.game_id));
            bail!("the server at {server} has no game {game}: it was deleted, or the server has other games now")
        }
        answer => answer?.game.unwrap_or_default(),
    };
    Ok((connection, game, KeptSeats { route, ..seats }))
}
