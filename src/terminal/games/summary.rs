//! A game as one line of a table, or as JSON.

use std::time::{Duration, UNIX_EPOCH};

use prost_types::Timestamp;
use serde_json::{Value, json};

use super::number::NUMBER_LABEL;
use crate::api::enum_names::{reason_name, word};
use crate::api::pb;
use crate::system::printable;
use crate::terminal::words::with_reason;
use crate::terminal::{board_name, seat_name};

/// The end of the year 9999, which is as far as RFC 3339 goes.
const LAST_SECOND: u64 = 253_402_300_799;

pub(super) fn heading() -> String {
    aligned(["id", "status", "board", "moves", "updated", "players"].map(String::from))
}

fn aligned([id, status, board, moves, updated, players]: [String; 6]) -> String {
    format!("{id:<24}  {status:<8}  {board:<9}  {moves:>5}  {updated:<20}  {players}")
}

/// Anybody can give a game the label, but only the server a tournament.
fn number(game: &pb::GameSummary) -> Option<u32> {
    game.labels.get(NUMBER_LABEL).filter(|_| !game.tournament_id.is_empty())?.parse().ok()
}

pub(super) fn line(game: &pb::GameSummary) -> String {
    let players = (1..).zip(&game.seats).map(|(player, seat)| {
        let note = match seat.vacant {
            true => " (vacant)",
            false if player == game.winner => " (won)",
            false => "",
        };
        seat_name(player, seat) + note
    });
    let notes = [
        Some(players.collect::<Vec<_>>().join(", ")),
        number(game).map(|number| if game.ladder { "ladder".into() } else { format!("game {number}") }),
        (!game.abort_reason.is_empty()).then(|| with_reason("aborted", &game.abort_reason)),
        game.struck_reason.as_ref().map(|reason| with_reason("struck", reason)),
    ];
    aligned([
        printable(&game.id),
        if game.aborted { "aborted".into() } else { word(game.status().as_str_name(), "GAME_STATUS_") },
        game.board.as_ref().map(board_name).unwrap_or_default(),
        game.ply().to_string(),
        time(game.update_time).unwrap_or_default(),
        notes.into_iter().flatten().collect::<Vec<_>>().join("; "),
    ])
}

fn given(text: &str) -> Option<&str> {
    Some(text).filter(|text| !text.is_empty())
}

/// Its keys are promised.
pub(super) fn object(game: &pb::GameSummary) -> Value {
    let seat = |seat: &pb::Seat| {
        json!({
            "name": seat.name,
            "kind": word(seat.kind().as_str_name(), "SEAT_KIND_"),
            "level": (seat.level != 0).then_some(seat.level),
            "vacant": seat.vacant,
            "out_reason": (seat.out_reason != 0).then(|| reason_name(seat.out_reason())),
        })
    };
    let board = |board: &pb::Board| {
        let holes: Vec<_> = board.holes.iter().map(|hole| [hole.row(), hole.col()]).collect();
        let topology = if board.topology() == pb::Topology::Hex { "hex" } else { "grid" };
        json!({ "rows": board.rows, "cols": board.cols, "topology": topology, "holes": holes })
    };
    json!({
        "id": game.id,
        "status": word(game.status().as_str_name(), "GAME_STATUS_"),
        "board": game.board.as_ref().map(board),
        "seats": game.seats.iter().map(seat).collect::<Vec<_>>(),
        "labels": game.labels,
        "ply": game.ply(),
        "winner": (game.winner != 0).then_some(game.winner),
        "create_time": time(game.create_time),
        "update_time": time(game.update_time),
        "aborted": game.aborted,
        "abort_reason": given(&game.abort_reason),
        "struck": game.struck_reason.is_some(),
        "struck_reason": game.struck_reason.as_deref().and_then(given),
        "tournament_id": given(&game.tournament_id),
        "number": number(game),
        "ladder": game.ladder,
        "creator_key": given(&game.creator_key),
    })
}

fn time(time: Option<Timestamp>) -> Option<String> {
    let seconds = u64::try_from(time?.seconds).ok()?.min(LAST_SECOND);
    Some(humantime::format_rfc3339_seconds(UNIX_EPOCH + Duration::from_secs(seconds)).to_string())
}
