//! The SQL for the order in which listed games have ended. There is one writer, so keys are given in that order.

use rusqlite::{Connection, OptionalExtension, Params, Result};

use crate::game::GameId;
use crate::server::paging::Cursor;
use crate::server::store::{GameIndex, GameKey, ResultKey};

/// What a game is listed by. A seat's name is under the empty label.
pub(super) type Labels = Vec<(String, String)>;

/// It does nothing for an unlisted game.
pub(super) fn add(db: &Connection, key: GameKey) -> Result<()> {
    let sql =
        "SELECT name, value FROM labels WHERE game = ?1 UNION ALL SELECT '', name FROM seat_names WHERE game = ?1";
    let labels = db.prepare_cached(sql)?.query_map([key.0], |row| row.try_into())?.collect::<Result<_>>()?;
    add_with(db, key, labels)
}

pub(super) fn add_with(db: &Connection, key: GameKey, labels: Labels) -> Result<()> {
    let sql = "INSERT INTO results (game) SELECT key FROM games WHERE key = ? AND listed";
    if db.prepare_cached(sql)?.execute([key.0])? == 0 {
        return Ok(());
    }
    let (result, mut add) =
        (db.last_insert_rowid(), db.prepare_cached("INSERT OR IGNORE INTO result_labels VALUES (?, ?, ?)")?);
    labels.iter().try_for_each(|(name, value)| add.execute((result, name, value)).map(drop))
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
    let labelled = "
        SELECT result, (SELECT game FROM results WHERE key = result) FROM (
            SELECT result FROM result_labels WHERE name = ?3 AND value = ?4 AND result < ?1 UNION
            SELECT result FROM result_labels WHERE name = ?3 AND value = ?5 AND result < ?1 ORDER BY result DESC LIMIT ?2
        ) ORDER BY result DESC";
    match index {
        GameIndex::Listed | GameIndex::Status(_) => {
            let sql = "SELECT key, game FROM results WHERE key < ? AND struck IS NULL ORDER BY key DESC LIMIT ?";
            keys(db, sql, (before, limit))
        }
        GameIndex::Label(name, value) => keys(db, labelled, (before, limit, name, value, value)),
        GameIndex::Player([name, other]) => keys(db, labelled, (before, limit, "", name, other)),
    }
}
