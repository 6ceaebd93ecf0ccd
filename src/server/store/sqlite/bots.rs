//! The SQL for bots and the ladder.

use rusqlite::{Connection, OptionalExtension, Result, Row, ToSql};

use super::rows::{Json, id_of};
use crate::game::{Caller, Digest, GameId};
use crate::server::store::{BotCounts, GameKey, LastSeen, NewBot, StoredBot};
use crate::tournament::ladder::{self, Skill};
use crate::tournament::lookalike::skeletons;

const SELECT: &str = "SELECT name, token, mean, deviation, games, seen_ms, seen_clock_ms FROM bots";

fn bot(row: &Row<'_>) -> Result<StoredBot> {
    let time = |column| row.get::<_, Option<i64>>(column).map(|time| time.map(i64::cast_unsigned));
    Ok(StoredBot {
        name: row.get(0)?,
        token: row.get::<_, Option<Vec<u8>>>(1)?.and_then(|bytes| bytes.try_into().ok()).map(Digest),
        skill: Skill { mean: row.get(2)?, deviation: row.get(3)? },
        games: row.get(4)?,
        seen: time(5)?.zip(time(6)?).map(|(at_ms, clock_ms)| LastSeen { at_ms, clock_ms }),
    })
}

fn insert(db: &Connection, name: &str, token: Option<Digest>, creator: Option<&str>) -> Result<bool> {
    let sql = "INSERT INTO bots (name, token, mean, deviation, games, creator) VALUES (?, ?, ?, ?, 0, ?) ON CONFLICT DO NOTHING";
    let Skill { mean, deviation } = Skill::default();
    Ok(db.prepare_cached(sql)?.execute((name, token.map(|token| token.0), mean, deviation, creator))? > 0)
}

fn add_skeletons(db: &Connection, name: &str) -> Result<()> {
    let mut add = db.prepare_cached("INSERT INTO bot_skeletons VALUES (?, ?)")?;
    skeletons(name).iter().try_for_each(|skeleton| add.execute((name, skeleton)).map(drop))
}

pub(super) fn register(db: &Connection, bot: &NewBot) -> Result<()> {
    let sql =
        "SELECT name FROM bots WHERE creator IS NULL AND NOT EXISTS (SELECT 1 FROM bot_skeletons WHERE bot = name)";
    let older: Vec<String> = db.prepare_cached(sql)?.query_map([], |row| row.get(0))?.collect::<Result<_>>()?;
    older.iter().try_for_each(|name| add_skeletons(db, name))?;
    if find_lookalike(db, &bot.name)?.is_none() && insert(db, &bot.name, Some(bot.token), Some(bot.creator.as_str()))? {
        add_skeletons(db, &bot.name)?;
    }
    Ok(())
}

pub(super) fn find_lookalike(db: &Connection, name: &str) -> Result<Option<String>> {
    let sql = "SELECT bot FROM bot_skeletons WHERE skeleton IN (SELECT value FROM json_each(?)) LIMIT 1";
    db.prepare_cached(sql)?.query_one([Json(skeletons(name))], |row| row.get(0)).optional()
}

pub(super) fn count(db: &Connection, creator: &Caller) -> Result<BotCounts> {
    let mut count = db.prepare_cached("SELECT count(*), count(*) FILTER (WHERE creator = ?) FROM bots")?;
    count.query_one([creator.as_str()], |row| Ok(BotCounts { total: row.get(0)?, own: row.get(1)? }))
}

pub(super) fn find(db: &Connection, column: &'static str, value: impl ToSql) -> Result<Option<StoredBot>> {
    db.prepare_cached(&format!("{SELECT} WHERE {column} = ?"))?.query_one([value], bot).optional()
}

pub(super) fn ladder(db: &Connection, skip: u32, limit: u32) -> Result<Vec<StoredBot>> {
    let sql = format!("{SELECT} ORDER BY mean - 1.96 * deviation DESC, name LIMIT ? OFFSET ?");
    db.prepare_cached(&sql)?.query_map((limit, skip), bot)?.collect()
}

pub(super) fn mark_seen(db: &Connection, names: &[String], seen: LastSeen) -> Result<()> {
    let mut update = db.prepare_cached("UPDATE bots SET seen_ms = ?, seen_clock_ms = ? WHERE name = ?")?;
    names
        .iter()
        .try_for_each(|name| update.execute((seen.at_ms.cast_signed(), seen.clock_ms.cast_signed(), name)).map(drop))
}

pub(super) fn games_of(db: &Connection, name: &str) -> Result<Vec<GameId>> {
    let mut find = db.prepare_cached("SELECT game FROM bot_games WHERE bot = ? ORDER BY game")?;
    find.query_map([name], |row| id_of(db, row.get(0)?))?.filter_map(Result::transpose).collect()
}

pub(super) fn count_illegal_move(db: &Connection, game: GameKey, name: &str, sequence: u32) -> Result<u32> {
    let sql =
        "UPDATE bot_games SET illegal_moves = iif(illegal_sequence = ?3, illegal_moves + 1, 1), illegal_sequence = ?3
               WHERE game = ?1 AND bot = ?2 AND illegal_sequence <= ?3 RETURNING illegal_moves";
    Ok(db.prepare_cached(sql)?.query_one((game.0, name, sequence), |row| row.get(0)).optional()?.unwrap_or(0))
}

/// A level of the engine joins the ladder with its first game.
pub(super) fn rate(db: &Connection, places: &[(String, u8)]) -> Result<()> {
    let mut table = Vec::new();
    for (name, place) in places {
        insert(db, name, None, None)?;
        table.push((find(db, "name", name)?.map(|bot| bot.skill).unwrap_or_default(), *place));
    }
    let mut update = db.prepare_cached("UPDATE bots SET mean = ?, deviation = ?, games = games + 1 WHERE name = ?")?;
    let mut rated = places.iter().zip(ladder::rate(&table));
    rated.try_for_each(|((name, _), skill)| update.execute((skill.mean, skill.deviation, name)).map(drop))
}
