//! The SQL for lists of games. Each game is read by itself, so that a damaged one spoils no other.

use std::collections::HashMap;

use rusqlite::{Connection, OptionalExtension, Result, Row};

use super::results;
use super::rows::{id_of, is_damage, json};
use crate::game::{GameFilter, GameSummary, TOURNAMENT_LABEL};
use crate::server::paging::Cursor;
use crate::server::store::{GameIndex, Listed, status_name, with_creator};

/// The ply and the time of a game's last entry.
type Latest = (u32, i64);

pub(super) fn game_keys(db: &Connection, index: &GameIndex, before: Cursor, limit: u32) -> Result<Vec<Cursor>> {
    let key = |row: &Row<'_>| row.get(0);
    match index {
        GameIndex::Listed => {
            let sql =
                "SELECT key FROM games INDEXED BY listed_games WHERE listed AND key < ? ORDER BY key DESC LIMIT ?";
            db.prepare_cached(sql)?.query_map((before, limit), key)?.collect()
        }
        GameIndex::Status(status) => {
            let sql = "SELECT key FROM games WHERE status = ? AND listed = 1 AND key < ? ORDER BY key DESC LIMIT ?";
            db.prepare_cached(sql)?.query_map((status_name(*status), before, limit), key)?.collect()
        }
        GameIndex::Label(name, value) => {
            let sql = "SELECT game FROM labels WHERE name = ? AND value = ? AND game < ? ORDER BY game DESC LIMIT ?";
            db.prepare_cached(sql)?.query_map((name, value, before, limit), key)?.collect()
        }
        GameIndex::Player([name, other]) => {
            let sql = "SELECT game FROM seat_names WHERE name = ?1 AND game < ?3 UNION
                       SELECT game FROM seat_names WHERE name = ?2 AND game < ?3 ORDER BY game DESC LIMIT ?4";
            db.prepare_cached(sql)?.query_map((name, other, before, limit), key)?.collect()
        }
    }
}

pub(super) fn summaries(db: &Connection, keys: &[Cursor], filter: &GameFilter, limit: u32) -> Result<Vec<Listed>> {
    let mut in_tail = db.prepare_cached("SELECT game, ply, at_ms FROM tail ORDER BY rowid")?;
    let in_tail = in_tail.query_map([], |row| Ok((row.get(0)?, (row.get(1)?, row.get(2)?))))?;
    let in_tail = in_tail.collect::<Result<HashMap<Cursor, Latest>>>()?;
    let listed = |&key: &Cursor| match summary(db, key, filter, in_tail.get(&key).copied()) {
        Ok(summary) => summary.map(|summary| Ok(Listed { key, id: Some(summary.id.clone()), summary: Ok(summary) })),
        Err(error) if is_damage(&error) => {
            Some(id_of(db, key).map(|id| Listed { key, id, summary: Err(error.into()) }))
        }
        Err(error) => Some(Err(error)),
    };
    keys.iter().filter_map(listed).take(limit as usize).collect()
}

fn summary(db: &Connection, key: Cursor, filter: &GameFilter, in_tail: Option<Latest>) -> Result<Option<GameSummary>> {
    for (name, value) in &filter.labels {
        let sql = "SELECT 1 FROM labels WHERE game = ? AND name = ? AND value = ?";
        if !db.prepare_cached(sql)?.exists((key, name, value))? {
            return Ok(None);
        }
    }
    if let Some([name, other]) = &filter.player
        && !db
            .prepare_cached("SELECT 1 FROM seat_names WHERE game = ? AND +name IN (?, ?)")?
            .exists((key, name, other))?
    {
        return Ok(None);
    }
    // A game from an earlier release may have a tournament's label without being one of its games.
    let sql = "SELECT id, setup, standing, tournament IS NOT NULL FROM games WHERE key = ?1 AND listed AND (?2 IS NULL OR status = ?2)
               AND (tournament IS NOT NULL OR NOT EXISTS (SELECT 1 FROM tournaments WHERE id = ?3))";
    let values = (key, filter.status.map(status_name), filter.labels.get(TOURNAMENT_LABEL));
    let header = |row: &Row<'_>| Ok((row.get(0)?, with_creator(json(row, 1)?, row.get(3)?), json(row, 2)?));
    let Some((id, setup, standing)) = db.prepare_cached(sql)?.query_one(values, header).optional()? else {
        return Ok(None);
    };
    let latest = match in_tail {
        Some(latest) => Some(latest),
        None => {
            let sql = "SELECT ply, at_ms FROM entries WHERE game = ? ORDER BY sequence DESC LIMIT 1";
            db.prepare_cached(sql)?.query_one([key], |row| row.try_into()).optional()?
        }
    };
    let (ply, updated_ms) = latest.map_or((0, setup.created_ms), |(ply, at_ms)| (ply, at_ms.cast_unsigned()));
    let struck = if setup.creator.tournament_id().is_some() { results::struck_reason(db, &id)? } else { None };
    Ok(Some(GameSummary { id, setup, standing, ply, updated_ms, struck }))
}
