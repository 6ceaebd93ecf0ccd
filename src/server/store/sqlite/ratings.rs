//! The SQL for the ladder's ratings and their history.

use std::collections::{BTreeMap, BTreeSet};

use rusqlite::{Connection, OptionalExtension, Result, Row};

use crate::game::GameId;
use crate::server::paging::{Page, PageRequest};
use crate::server::store::RatingChange;
use crate::server::store::bots::{GAMES_A_RERATING, rate_rows};
use crate::tournament::ladder::{self, Rated, Skill};

fn rated(row: &Row<'_>) -> Result<Rated> {
    Ok(Rated { skill: Skill { mean: row.get(0)?, deviation: row.get(1)? }, games: row.get(2)? })
}

/// A level of the engine joins the ladder with its first game.
fn set(db: &Connection, bot: &str, Rated { skill, games }: Rated) -> Result<()> {
    let sql = "INSERT INTO bots (name, mean, deviation, games) VALUES (?1, ?2, ?3, ?4)
               ON CONFLICT (name) DO UPDATE SET mean = ?2, deviation = ?3, games = ?4";
    db.prepare_cached(sql)?.execute((bot, skill.mean, skill.deviation, games)).map(drop)
}

fn before(db: &Connection, bot: &str, number: i64) -> Result<Rated> {
    let sql = "SELECT mean, deviation, games FROM ratings WHERE bot = ? AND number < ? ORDER BY number DESC LIMIT 1";
    Ok(db.prepare_cached(sql)?.query_one((bot, number), rated).optional()?.unwrap_or_default())
}

pub(super) fn rate(db: &Connection, game: &GameId, places: &[(String, u8)], at_ms: i64) -> Result<()> {
    if places.is_empty() {
        return Ok(());
    }
    let mut bots = BTreeMap::new();
    for (bot, _) in places {
        let mut find = db.prepare_cached("SELECT mean, deviation, games FROM bots WHERE name = ?")?;
        bots.insert(bot.clone(), find.query_one([bot], rated).optional()?.unwrap_or_default());
    }
    let mut next = db.prepare_cached("UPDATE ladder SET last_number = last_number + 1 RETURNING last_number")?;
    let number: i64 = next.query_one([], |row| row.get(0))?;
    for ((bot, place), after) in places.iter().zip(ladder::add_game(&mut bots, places)) {
        let row = (number, bot, game.as_str(), at_ms, place, after.skill.mean, after.skill.deviation, after.games);
        db.prepare_cached("INSERT INTO ratings VALUES (?, ?, ?, ?, ?, ?, ?, ?)")?.execute(row)?;
        set(db, bot, after)?;
    }
    Ok(())
}

pub(super) fn strike(db: &Connection, game: &GameId) -> Result<()> {
    let mut delete = db.prepare_cached("DELETE FROM ratings WHERE game = ? RETURNING number, bot")?;
    let rows = delete.query_map([game.as_str()], |row| row.try_into())?.collect::<Result<Vec<(i64, String)>>>()?;
    for (number, bot) in rows {
        db.prepare_cached("UPDATE ladder SET stale_number = min(ifnull(stale_number, ?1), ?1)")?.execute([number])?;
        set(db, &bot, before(db, &bot, i64::MAX)?)?;
    }
    Ok(())
}

pub(super) fn stale_number(db: &Connection) -> Result<Option<i64>> {
    db.prepare_cached("SELECT stale_number FROM ladder")?.query_one([], |row| row.get(0))
}

pub(super) fn rerate(db: &Connection) -> Result<bool> {
    let Some(from) = stale_number(db)? else { return Ok(true) };
    let (end, sql) = (
        from + GAMES_A_RERATING,
        "SELECT number, bot, place FROM ratings WHERE number >= ? AND number < ? ORDER BY 1, 2",
    );
    let rows = db
        .prepare_cached(sql)?
        .query_map((from, end), |row| row.try_into())?
        .collect::<Result<Vec<(i64, String, u8)>>>()?;
    let bots: BTreeSet<_> = rows.iter().map(|(_, bot, _)| bot).collect();
    let earlier = bots.iter().map(|&bot| Ok((bot.clone(), before(db, bot, from)?))).collect::<Result<_>>()?;
    for ((number, bot, _), Rated { skill, games }) in rows.iter().zip(rate_rows(earlier, &rows)) {
        let sql = "UPDATE ratings SET mean = ?, deviation = ?, games = ? WHERE number = ? AND bot = ?";
        db.prepare_cached(sql)?.execute((skill.mean, skill.deviation, games, number, bot))?;
    }
    bots.iter().try_for_each(|bot| set(db, bot, before(db, bot, i64::MAX)?))?;
    db.prepare_cached("UPDATE ladder SET stale_number = iif(?1 <= last_number, ?1, NULL)")?.execute([end])?;
    Ok(stale_number(db)?.is_none())
}

pub(super) fn history(db: &Connection, bot: &str, page: PageRequest) -> Result<Page<RatingChange>> {
    let sql = "SELECT mean, deviation, games, number, game, at_ms, place FROM ratings WHERE bot = ? AND number < ?
               ORDER BY number DESC LIMIT ?";
    let change = |row: &Row<'_>| {
        let at_ms = row.get::<_, i64>(5)?.cast_unsigned();
        Ok((row.get(3)?, Some(RatingChange { game: row.get(4)?, at_ms, place: row.get(6)?, rated: rated(row)? })))
    };
    Ok(page.page_of(db.prepare_cached(sql)?.query_map((bot, page.end(), page.rows()), change)?.collect::<Result<_>>()?))
}
