//! A game on a server that outlasts this process: creating it, joining it, or returning to it.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use uuid::Uuid;

use super::{Options, play_and_save};
use crate::api::Connection;
use crate::api::Refused;
use crate::api::call;
use crate::api::link::{self, Reference};
use crate::api::pb;
use crate::system::printable;
use crate::system::say;
use crate::terminal::Session;
use crate::terminal::record_file::RecordFile;
use crate::terminal::route::Route;
use crate::terminal::saved_seats::{SavedSeats, SeatFile, by_player};

type Seated = (Connection, pb::Game, SavedSeats);

pub(super) async fn play(options: &Options, save_to: Option<RecordFile>) -> Result<()> {
    let (connection, game, seats) = match (&options.join, &options.resume) {
        (Some(invitation), _) => join(options, invitation).await?,
        (_, Some(game)) => resume(options, game.as_ref()).await?,
        _ => create(options).await?,
    };
    let server = &seats.route.address;
    let invitation = |(&player, code): (&u32, &String)| (player, printable(&link::to_invitation(server, code)));
    let invitations = seats.join_codes.iter().map(invitation).collect();
    say!("To watch this game: chain-reaction watch {}", printable(&link::to_game(server, &game.id)));

    let tokens = seats.tokens.clone();
    let session = Session { tokens, invitations, save_to, ..Session::watching(connection, game) };
    let ending = play_and_save(&session, &options.appearance).await;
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

async fn create(options: &Options) -> Result<Seated> {
    let (connection, route) = options.remote.connect(None).await?;
    let seat_file = SeatFile::new()?;
    let created = options.new_game.create(&connection, options.name.as_deref()).await?;
    let game = created.game.unwrap_or_default();
    let (tokens, join_codes) = (by_player(created.seat_tokens), by_player(created.join_codes));
    let seats = SavedSeats { game_id: game.id.clone(), route, tokens, join_codes };
    seat_file.keep(&seats)?;
    Ok((connection, game, seats))
}

async fn join(options: &Options, invitation: &Reference) -> Result<Seated> {
    let (connection, route) = options.remote.connect(Route::of(invitation)).await?;
    let seat_file = SeatFile::new()?;
    let request = pb::JoinGameRequest {
        join_code: invitation.name.clone(),
        name: options.name.clone().unwrap_or_default(),
        request_id: Uuid::new_v4().to_string(),
        ..Default::default()
    };
    let joined = match call!(connection.games().join_game(request)).await {
        Err(refused) if refused.reason() == "SEAT_TAKEN" => {
            bail!("{refused}: if that was you, `chain-reaction play --resume` returns to it")
        }
        answer => answer?,
    };
    let (game, tokens) = (joined.game.unwrap_or_default(), [(joined.player, joined.seat_token)].into());
    let seats = SavedSeats { game_id: game.id.clone(), route, tokens, join_codes: BTreeMap::new() };
    seat_file.keep(&seats)?;
    Ok((connection, game, seats))
}

async fn resume(options: &Options, game: Option<&Reference>) -> Result<Seated> {
    let seats = SavedSeats::find(game.map(|game| game.name.as_str()))?;
    // Tokens go back to where they came from, whatever server a link names.
    let (connection, route) = options.remote.connect(Some(seats.route.clone())).await?;
    let request = pb::GetGameRequest { game_id: seats.game_id.clone(), ..Default::default() };
    let game = match call!(connection.games().get_game(request)).await {
        Err(refused) if refused.reason() == "GAME_NOT_FOUND" => {
            seats.set_aside();
            let (server, game) = (printable(&route.address), printable(&seats.game_id));
            bail!("the server at {server} has no game {game}: it was deleted, or the server has other games now")
        }
        answer => answer?.game.unwrap_or_default(),
    };
    Ok((connection, game, SavedSeats { route, ..seats }))
}
