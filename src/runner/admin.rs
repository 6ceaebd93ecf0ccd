//! What an admin does to bots and games, and which API key made each.

use std::io::{Write, stdout};

use anyhow::{Result, bail};
use serde::Serialize;

use super::ladder::{given, status};
use super::pages::all;
use super::table::{Table, or_blank};
use super::time;
use super::tournament::ServerChoice;
use crate::api::{Connection, call, in_time, pb};
use crate::system::{print_document, printable, say};

pub(crate) async fn update_bot(connection: &Connection, request: pb::UpdateBotRequest) -> Result<()> {
    let bot = in_time(call!(connection.tournaments().update_bot(request))).await?.bot.unwrap_or_default();
    let now = match () {
        () if !request.new_name.is_empty() => format!("now {}", bot.name),
        () if bot.hidden || bot.banned => status(&pb::Bot { hidden: bot.hidden, banned: bot.banned, ..<_>::default() }),
        () => "listed, and may play".into(),
    };
    writeln!(stdout(), "{}", printable(&format!("{} is {now}", request.name)))?;
    if request.banned == Some(true) {
        say!("It loses by absence in any running tournament, until `tournament withdraw` takes it out.");
    }
    Ok(())
}

pub(crate) async fn reset_token(connection: &Connection, name: String) -> Result<()> {
    let request = pb::ResetBotTokenRequest { name, request_id: uuid::Uuid::new_v4().to_string() };
    let token = in_time(call!(connection.tournaments().reset_bot_token(request))).await?.token;
    say!("The old token works no more. Keep this one: it cannot be looked up.");
    Ok(writeln!(stdout(), "{}", printable(&token))?)
}

/// The command that strikes a finished game from its tournament, if it counts in one. Nothing for a damaged game.
async fn way_to_strike(connection: &Connection, place: &ServerChoice, game_id: &str) -> Option<String> {
    let request = pb::GetGameRequest { game_id: game_id.into(), ..Default::default() };
    let found = in_time(call!(connection.games().get_game(request))).await.ok()?;
    let game = found.game?;
    let counts = game.status() == pb::GameStatus::Finished && !game.aborted && found.struck_reason.is_none();
    let tournament = given(&game.tournament_id).filter(|_| counts)?;
    Some(place.command("abort", tournament.as_ref(), Some(game_id)))
}

pub(crate) async fn abort_game(
    connection: &Connection,
    place: &ServerChoice,
    game_id: String,
    reason: String,
) -> Result<()> {
    let request = pb::AbortGameRequest { game_id, token: String::new(), reason, ..Default::default() };
    match in_time(async { Ok(call!(connection.games().abort_game(request)).await) }).await? {
        Err(refused) if refused.reason() == "GAME_OVER" => {
            match way_to_strike(connection, place, &request.game_id).await {
                Some(abort) => bail!("{refused}; {abort} strikes it from its tournament"),
                None => bail!("{refused}"),
            }
        }
        aborted => aborted?,
    };
    Ok(writeln!(stdout(), "game {} is aborted", request.game_id)?)
}

pub(crate) async fn delete_game(connection: &Connection, place: &ServerChoice, game_id: String) -> Result<()> {
    let abort = way_to_strike(connection, place, &game_id).await;
    let request = pb::DeleteGameRequest { game_id, ..Default::default() };
    in_time(call!(connection.games().delete_game(request))).await?;
    writeln!(stdout(), "game {} is deleted", request.game_id)?;
    if let Some(abort) = abort {
        say!("Its result still counts, until {abort} strikes it.");
    }
    Ok(())
}

/// Its keys are promised.
#[derive(Serialize)]
struct Creation {
    key: Option<String>,
    kind: &'static str,
    id: Option<String>,
    name: String,
    create_time: Option<String>,
}

impl Creation {
    fn new(key: &str, kind: &'static str, id: &str, name: String, time: Option<prost_types::Timestamp>) -> Self {
        let [key, id] = [key, id].map(|text| given(text).map(Into::into));
        Self { key, kind, id, name, create_time: time::spell(time) }
    }
}

fn players(seats: &[pb::Seat]) -> String {
    seats.iter().filter_map(|seat| given(&seat.name)).collect::<Vec<_>>().join(", ")
}

pub(crate) struct Creators {
    pub key: Option<String>,
    /// Only this one.
    pub game_id: Option<String>,
    /// Of the latest tournaments, and of the latest games.
    pub limit: u32,
    pub json: bool,
}

pub(crate) async fn print_creators(connection: &Connection, options: Creators) -> Result<()> {
    // First, because it alone is refused to a caller who would otherwise just be shown no keys.
    let (request, limit) = (pb::ListBotsRequest { show_hidden: true, ..Default::default() }, options.limit as usize);
    let bots = all!(connection.tournaments().list_bots(request).bots).await?;
    let mut made = Vec::new();
    if let Some(game_id) = options.game_id {
        let request = pb::GetGameRequest { game_id, ..Default::default() };
        let found = in_time(call!(connection.games().get_game(request))).await?;
        let game = found.game.unwrap_or_default();
        made.push(Creation::new(&found.creator_key, "game", &game.id, players(&game.seats), game.create_time));
    } else {
        made.extend(bots.into_iter().map(|bot| Creation::new(&bot.creator_key, "bot", "", bot.name, None)));
        let request = pb::ListTournamentsRequest::default();
        for it in all!(connection.tournaments().list_tournaments(request).tournaments, limit).await? {
            made.push(Creation::new(&it.creator_key, "tournament", &it.id, it.name, it.create_time));
        }
        for it in all!(connection.games().list_games(pb::ListGamesRequest::default()).games, limit).await? {
            made.push(Creation::new(&it.creator_key, "game", &it.id, players(&it.seats), it.create_time));
        }
    }
    made.retain(|it| options.key.is_none() || it.key == options.key);
    if options.json {
        return Ok(print_document(&format!("{:#}\n", serde_json::json!({ "created": made })))?);
    }
    let table = Table::of(&made)
        .text("key", |it| it.key.as_deref().unwrap_or("(none)"))
        .text("kind", |it| it.kind)
        .text("id", |it| or_blank(it.id.as_ref()))
        .text("created", |it| or_blank(it.create_time.as_ref()))
        .text("name", |it| &it.name);
    Ok(print_document(&table.to_string())?)
}
