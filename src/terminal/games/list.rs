//! A server's games as a table, or as JSON.

use std::io::{Write, stdout};
use std::time::{Duration, UNIX_EPOCH};

use anyhow::Result;
use prost_types::Timestamp;
use serde_json::{Value, json};

use crate::api::Target;
use crate::api::call;
use crate::api::enum_names::{reason_name, word};
use crate::api::in_time;
use crate::api::pb;
use crate::system::say;
use crate::system::{print_document, printable};
use crate::terminal::{board_name, seat_name};

/// The end of the year 9999, which is as far as RFC 3339 goes.
const LAST_SECOND: u64 = 253_402_300_799;

pub(crate) struct Options {
    pub status: pb::GameStatus,
    pub labels: Vec<(String, String)>,
    pub limit: u32,
    pub page_token: Option<String>,
    pub json: bool,
    pub server: Target,
}

pub(crate) async fn run(options: Options) -> Result<()> {
    let pb::ListGamesResponse { games, next_page_token } = fetch(&options).await?;
    let next_page_token = Some(next_page_token).filter(|token| !token.is_empty());
    if options.json {
        let list = json!({ "games": games.iter().map(object).collect::<Vec<_>>(), "next_page_token": next_page_token });
        return Ok(print_document(&format!("{list:#}\n"))?);
    }
    if games.is_empty() {
        say!("No games.");
        return Ok(());
    }
    let heading = ["id", "status", "board", "moves", "updated", "players"].map(String::from);
    for [id, status, board, moves, updated, players] in [heading].into_iter().chain(games.iter().map(row)) {
        writeln!(stdout(), "{id:<24}  {status:<8}  {board:<9}  {moves:>5}  {updated:<20}  {players}")?;
    }
    if let Some(token) = next_page_token {
        say!("There are more: raise --limit, or go on with --page-token {}", printable(&token));
    }
    Ok(())
}

/// As many of the server's pages as it takes.
async fn fetch(options: &Options) -> Result<pb::ListGamesResponse> {
    let connection = options.server.connect().await?;
    let mut request = pb::ListGamesRequest {
        page_size: options.limit,
        page_token: options.page_token.clone().unwrap_or_default(),
        status: options.status.into(),
        labels: options.labels.iter().cloned().collect(),
        ..Default::default()
    };
    let mut games = Vec::new();
    loop {
        let page = in_time(call!(connection.games().list_games(request))).await?;
        request.page_size = request.page_size.saturating_sub(page.games.len() as u32);
        games.extend(page.games);
        if request.page_size == 0 || page.next_page_token.is_empty() {
            return Ok(pb::ListGamesResponse { games, next_page_token: page.next_page_token });
        }
        request.page_token = page.next_page_token;
    }
}

fn row(game: &pb::GameSummary) -> [String; 6] {
    let players = (1..).zip(&game.seats).map(|(player, seat)| {
        let note = match seat.vacant {
            true => " (vacant)",
            false if player == game.winner => " (won)",
            false => "",
        };
        seat_name(player, seat) + note
    });
    [
        printable(&game.id),
        word(game.status().as_str_name(), "GAME_STATUS_"),
        game.board.as_ref().map(board_name).unwrap_or_default(),
        game.ply().to_string(),
        time(game.update_time).unwrap_or_default(),
        players.collect::<Vec<_>>().join(", "),
    ]
}

/// Its keys are promised.
fn object(game: &pb::GameSummary) -> Value {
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
    })
}

fn time(time: Option<Timestamp>) -> Option<String> {
    let seconds = u64::try_from(time?.seconds).ok()?.min(LAST_SECOND);
    Some(humantime::format_rfc3339_seconds(UNIX_EPOCH + Duration::from_secs(seconds)).to_string())
}
