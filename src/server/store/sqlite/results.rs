//! The SQL for the order in which listed games have ended. There is one writer, so keys are given in that order.

use rusqlite::{Connection, OptionalExtension, Params, Result};

use crate::game::GameId;
use crate::server::paging::Cursor;
use crate::server::store::{GameIndex, GameKey, ResultKey};

/// It does nothing for an unlisted game.
pub(super) fn add(db: &Connection, key: GameKey) -> Result<()> {
    let sql = "INSERT INTO results (game) SELECT key FROM games WHERE key = ? AND listed";
    db.prepare_cached(sql)?.execute([key.0]).map(drop)
}

pub(super) fn strike(db: &Connection, game: &GameId, reason: &str) -> Result<()> {
    let sql = "INSERT INTO results (game, struck) SELECT key, ? FROM games WHERE id = ?";
    db.prepare_cached(sql)?.execute((reason, game.as_str())).map(drop)
}

pub(super) fn struck_reason(db: &Connection, game: &GameId) -> Result<Option<String>> {
    let sql =
        "SELECT struck FROM results WHERE game = (SELECT key FROM games WHERE id = ?) AND struck IS NOT NULL LIMIT 1";
    db.prepare_cached(sql)?.query_one([game.as_str()], |row| row.get(0)).optional()
}

pub(super) fn last(db: &Connection) -> Result<Cursor> {
    let sql = "SELECT ifnull(max(seq), 0) FROM sqlite_sequence WHERE name = 'results'";
    db.prepare_cached(sql)?.query_one([], |row| row.get(0))
}

fn keys(db: &Connection, sql: &str, values: impl Params) -> Result<Vec<ResultKey>> {
    db.prepare_cached(sql)?
        .query_map(values, |row| Ok(ResultKey { sequence: row.get(0)?, game: row.get(1)? }))?
        .collect()
}

pub(super) fn after(db: &Connection, after: Cursor, limit: u32) -> Result<Vec<ResultKey>> {
    keys(db, "SELECT key, game FROM results WHERE key > ? ORDER BY key LIMIT ?", (after, limit))
}

pub(super) fn ends_before(db: &Connection, index: &GameIndex, before: Cursor, limit: u32) -> Result<Vec<ResultKey>> {
    let among = |games: &str| {
        format!(
            "SELECT key, game FROM results INDEXED BY results_by_game
             WHERE game IN ({games}) AND struck IS NULL AND key < ?1 ORDER BY key DESC LIMIT ?2"
        )
    };
    match index {
        GameIndex::Listed | GameIndex::Status(_) => {
            let sql = "SELECT key, game FROM results WHERE key < ? AND struck IS NULL ORDER BY key DESC LIMIT ?";
            keys(db, sql, (before, limit))
        }
        GameIndex::Label(name, value) => {
            keys(db, &among("SELECT game FROM labels WHERE name = ?3 AND value = ?4"), (before, limit, name, value))
        }
        GameIndex::Player([name, other]) => {
            keys(db, &among("SELECT game FROM seat_names WHERE name IN (?3, ?4)"), (before, limit, name, other))
        }
    }
}
