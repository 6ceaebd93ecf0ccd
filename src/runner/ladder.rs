//! The lasting ratings: everybody's now, and one bot's over time.

use anyhow::Result;
use serde_json::{Value, json};

use super::pages::all;
use super::table::{Table, or_blank};
use super::time;
use super::tournament::ServerChoice;
use crate::api::pb;
use crate::system::print_document;

/// Whole Elo, and never "-0".
pub(super) fn whole(elo: f64) -> i64 {
    elo.round() as i64
}

pub(super) fn elo(rating: Option<pb::Rating>) -> String {
    or_blank(rating.map(|rating| whole(rating.elo())))
}

pub(super) fn margin(rating: Option<pb::Rating>) -> String {
    or_blank(rating.map(|rating| whole(rating.margin)))
}

/// The API sends a missing text as an empty one.
pub(super) fn given(text: &str) -> Option<&str> {
    Some(text).filter(|text| !text.is_empty())
}

pub(crate) async fn print(choice: &ServerChoice, show_hidden: bool, is_json: bool) -> Result<()> {
    let bots = choice.with_connection(async |connection| {
        let request = pb::ListBotsRequest { show_hidden, ..Default::default() };
        Ok(all!(connection.tournaments().list_bots(request).bots).await?)
    });
    let bots: Vec<_> = (1..).zip(bots.await?).collect();
    if is_json {
        return Ok(print_document(&format!("{:#}\n", json!({ "bots": bots.iter().map(object).collect::<Vec<_>>() })))?);
    }
    let table = Table::of(&bots)
        .number("rank", |(rank, _)| rank)
        .text("name", |(_, bot)| &bot.name)
        .number("games", |(_, bot)| bot.games)
        .number("elo", |(_, bot)| elo(bot.rating))
        .number("±95%", |(_, bot)| margin(bot.rating))
        .note("status", |(_, bot)| status(bot));
    Ok(print_document(&table.to_string())?)
}

pub(super) fn status(bot: &pb::Bot) -> String {
    let flags = [
        (bot.connected, "connected"),
        (bot.ladder, "plays the ladder"),
        (bot.challenges.is_some(), "takes challenges"),
        (bot.hidden, "hidden"),
        (bot.banned, "banned"),
    ];
    let words = flags.into_iter().filter(|(is_so, _)| *is_so).map(|(_, word)| word.to_owned());
    words.chain(time::spell(bot.rest_end_time).map(|end| format!("rests until {end}"))).collect::<Vec<_>>().join(", ")
}

/// Its keys are promised.
fn object((rank, bot): &(u32, pb::Bot)) -> Value {
    json!({
        "rank": rank,
        "name": bot.name,
        "games": bot.games,
        "elo": bot.rating.map(|rating| rating.elo()),
        "elo_margin": bot.rating.map(|rating| rating.margin),
        "connected": bot.connected,
        "ladder": bot.ladder,
        "challenges": bot.challenges.is_some(),
        "rest_end_time": time::spell(bot.rest_end_time),
        "hidden": bot.hidden,
        "banned": bot.banned,
    })
}

pub(crate) async fn print_history(choice: &ServerChoice, name: &str, limit: u32, is_json: bool) -> Result<()> {
    let changes = choice.with_connection(async |connection| {
        let request = pb::ListRatingHistoryRequest { name: name.trim().into(), ..Default::default() };
        Ok(all!(connection.tournaments().list_rating_history(request).changes, limit as usize).await?)
    });
    let changes = changes.await?;
    let place = |change: &pb::RatingChange| Some(change.place).filter(|&place| place > 0);
    if is_json {
        let object = |change: &pb::RatingChange| {
            json!({
                "game_id": given(&change.game_id),
                "time": time::spell(change.time),
                "place": place(change),
                "games": change.games,
                "elo": change.rating.map(|rating| rating.elo()),
                "elo_margin": change.rating.map(|rating| rating.margin),
            })
        };
        let history: Vec<_> = changes.iter().map(object).collect();
        return Ok(print_document(&format!("{:#}\n", json!({ "name": name.trim(), "history": history })))?);
    }
    let table = Table::of(&changes)
        .number("games", |change| change.games)
        .number("elo", |change| elo(change.rating))
        .number("±95%", |change| margin(change.rating))
        .number("place", |change| or_blank(place(change)))
        .text("time", |change| or_blank(time::spell(change.time)))
        .text("game", |change| &change.game_id);
    Ok(print_document(&table.to_string())?)
}
