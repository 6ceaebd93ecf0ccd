//! A game on a server inside this process, which keeps nothing.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, ensure};

use super::stand_in::StandIn;
use super::{Arguments, play_and_save};
use crate::cli::client::{Connection, say};
use crate::cli::kept_seats::by_player;
use crate::cli::record_file::{self, RecordFile};
use crate::cli::terminal::Session;
use crate::cli::tournament::{ANY_PORT, Venue};
use crate::grpc::pb;

pub(super) async fn play(arguments: &Arguments, save_to: Option<RecordFile>) -> Result<()> {
    ensure!(
        !arguments.new_game.has_open_seat(),
        "an open seat needs a server that the others can reach: start `chain-reaction serve`, and add --server"
    );
    let venue = Venue::embedded("memory".into(), ANY_PORT).await?;
    let result = play_on(venue.connection.clone(), arguments, save_to).await;
    result.and(venue.close().await)
}

async fn play_on(connection: Connection, arguments: &Arguments, save_to: Option<RecordFile>) -> Result<()> {
    let mut stand_ins = Vec::new();
    let (game, tokens) = match &arguments.load {
        Some(path) => load(&connection, path, arguments, &mut stand_ins).await?,
        None => {
            let created = arguments.new_game.create(&connection, arguments.name.as_deref()).await?;
            (created.game.unwrap_or_default(), by_player(created.seat_tokens))
        }
    };
    let session = Session { tokens, save_to, is_kept: false, ..Session::watching(connection, game) };
    let ending = play_and_save(&session, &arguments.appearance).await;
    if let Some(file) = session.saved_in.take().filter(|_| !ending.is_over) {
        let seats: String = session.game.seats.iter().map(seat_flag).collect();
        say!("To play on: chain-reaction play --load {}{seats}", shell_word(&file.path));
    }
    ending.result
}

/// Every seat of an imported game is the caller's, so those that are meant for the engine get a stand-in.
async fn load(
    connection: &Connection,
    path: &Path,
    arguments: &Arguments,
    stand_ins: &mut Vec<StandIn>,
) -> Result<(pb::Game, BTreeMap<u32, String>)> {
    let imported = record_file::import(connection, record_file::read(path)?, false).await?;
    let (mut game, mut tokens) = (imported.game.unwrap_or_default(), by_player(imported.seat_tokens));
    let wanted = arguments.new_game.seats(game.seats.len(), None)?;
    for ((player, seat), wanted) in (1..).zip(&mut game.seats).zip(wanted) {
        ensure!(wanted.name.is_empty(), "a record has its own names: leave them out of --seat");
        (seat.kind, seat.level) = (wanted.kind, wanted.level);
        if seat.kind() == pb::SeatKind::Engine {
            let token = tokens.remove(&player).unwrap_or_default();
            stand_ins.push(StandIn::start(connection.clone(), game.id.clone(), player, token, seat.level));
        }
    }
    Ok((game, tokens))
}

fn seat_flag(seat: &pb::Seat) -> String {
    if seat.kind() == pb::SeatKind::Engine { format!(" --seat engine:{}", seat.level) } else { " --seat human".into() }
}

fn shell_word(path: &Path) -> String {
    let text = path.display().to_string();
    let is_bare = text.chars().all(|letter| letter.is_alphanumeric() || "./_-".contains(letter));
    if is_bare { text } else { format!("'{}'", text.replace('\'', r"'\''")) }
}
