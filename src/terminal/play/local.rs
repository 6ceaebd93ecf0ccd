//! A game on a server inside this process, which keeps nothing.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, ensure};

use super::seat::Occupant;
use super::{Options, play_and_save};
use crate::api::Connection;
use crate::api::pb;
use crate::server::{ANY_PORT, EmbeddedServer, ListenOptions};
use crate::system::say;
use crate::terminal::Session;
use crate::terminal::record_file::{self, RecordFile};
use crate::terminal::saved_seats::by_player;

pub(super) async fn play(options: &Options, save_to: Option<RecordFile>) -> Result<()> {
    ensure!(
        !options.new_game.has(Occupant::Open),
        "an open seat needs a server that the others can reach: start `chain-reaction serve`, and add --server"
    );
    ensure!(!options.new_game.has(Occupant::Bot), "a bot plays on the server that it is connected to: add --server");
    let server = EmbeddedServer::start("memory".as_ref(), ANY_PORT, &ListenOptions::default()).await?;
    let result = play_on(server.connection.clone(), options, save_to).await;
    result.and(server.stop().await)
}

async fn play_on(connection: Connection, options: &Options, save_to: Option<RecordFile>) -> Result<()> {
    let (game, tokens) = match &options.load {
        Some(path) => load(&connection, path, options).await?,
        None => {
            let created = options.new_game.create(&connection, options.name.as_deref()).await?;
            (created.game.unwrap_or_default(), by_player(created.seat_tokens))
        }
    };
    let session = Session { tokens, save_to, is_kept: false, ..Session::watching(connection, game) };
    let ending = play_and_save(&session, &options.appearance).await;
    if let Some(file) = session.saved_in.take().filter(|_| !ending.is_over) {
        let seats: String = session.game.seats.iter().map(seat_flag).collect();
        say!("To play on: chain-reaction play --load {}{seats}", shell_word(&file.path));
    }
    ending.result
}

async fn load(connection: &Connection, path: &Path, options: &Options) -> Result<(pb::Game, BTreeMap<u32, String>)> {
    let request = pb::ImportGameRequest { record: record_file::read(path)?, ..Default::default() };
    // Only the server reads records, so a first copy says how many seats there are to fill.
    let players = record_file::import(connection, request.clone()).await?.seat_tokens.len();
    let seats = options.new_game.seats(players, options.name.as_deref())?;
    let imported = record_file::import(connection, pb::ImportGameRequest { seats, ..request }).await?;
    Ok((imported.game.unwrap_or_default(), by_player(imported.seat_tokens)))
}

fn seat_flag(seat: &pb::Seat) -> String {
    if seat.kind() == pb::SeatKind::Engine { format!(" --seat engine:{}", seat.level) } else { " --seat human".into() }
}

fn shell_word(path: &Path) -> String {
    let text = path.display().to_string();
    let is_bare = text.chars().all(|letter| letter.is_alphanumeric() || "./_-".contains(letter));
    if is_bare { text } else { format!("'{}'", text.replace('\'', r"'\''")) }
}
