//! The SQL for games. Writes share a transaction, so one that may be refused tries that statement first.

use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, ValueRef};
use rusqlite::{Connection, ErrorCode, OptionalExtension, Result, Row, ToSql, params};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::tail::{self, Tail};
use crate::engine::Player;
use crate::game::{Digest, Entry, GameId, Setup, Standing, Status};
use crate::store::{
    Due, Expired, Expiry, GameKey, GameQuery, Header, NewGame, StoredGame, Summary, TournamentKey, status_name,
};

const INSERT_ENTRY: &str = "INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?)";

pub(super) struct Json<T>(pub T);

impl<T: Serialize> ToSql for Json<T> {
    fn to_sql(&self, parameter: Assign<'_>) -> Result<()> {
        let text = serde_json::to_string(&self.0);
        parameter.assign_transient_text(text.map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))?)
    }
}

impl<T: DeserializeOwned> FromSql for Json<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        serde_json::from_str(value.as_str()?).map(Self).map_err(FromSqlError::other)
    }
}

impl FromSql for GameId {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        Self::parse(value.as_str()?).ok_or_else(|| FromSqlError::Other("not a game id".into()))
    }
}

impl FromSql for Player {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        Self::new(u32::column_result(value)?).ok_or_else(|| FromSqlError::Other("not a player".into()))
    }
}

pub(super) fn json<T: DeserializeOwned>(row: &Row<'_>, column: usize) -> Result<T> {
    row.get(column).map(|Json(value)| value)
}

pub(super) fn create(db: &Connection, game: &NewGame, tournament: Option<TournamentKey>) -> Result<Option<GameKey>> {
    let (Header { standing, due }, setup) = (&game.header, &game.setup);
    let sql = "INSERT INTO games VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING";
    let row = params![
        game.id.as_str(),
        setup.created_ms.cast_signed(),
        !setup.plan.unlisted,
        tournament.map(|key| key.0),
        status_name(standing.status),
        due.engine_turn,
        due.flag_ms.map(u64::cast_signed),
        Json(standing),
        Json(setup),
    ];
    if db.prepare_cached(sql)?.execute(row)? == 0 {
        return Ok(None);
    }
    let key = GameKey(db.last_insert_rowid());
    for (name, value) in &game.setup.plan.labels {
        db.prepare_cached("INSERT INTO labels VALUES (?, ?, ?)")?.execute((key.0, name, value))?;
    }
    for (player, digest) in &game.join_codes {
        db.prepare_cached("INSERT INTO join_codes VALUES (?, ?, ?)")?.execute((key.0, player.number(), digest.0))?;
    }
    game.log.iter().try_for_each(|entry| insert(db, INSERT_ENTRY, key, entry))?;
    Ok(Some(key))
}

fn insert(db: &Connection, sql: &str, key: GameKey, entry: &Entry) -> Result<()> {
    let clock_ms = entry.clock_ms.map(u64::cast_signed);
    let row = (key.0, entry.sequence, entry.ply, entry.at_ms.cast_signed(), clock_ms, Json(&entry.action));
    db.prepare_cached(sql)?.execute(row).map(drop)
}

/// `false` if a constraint refuses the entry.
pub(super) fn try_insert(db: &Connection, sql: &str, key: GameKey, entry: &Entry) -> Result<bool> {
    match insert(db, sql, key, entry) {
        Err(error) if error.sqlite_error_code() == Some(ErrorCode::ConstraintViolation) => Ok(false),
        inserted => inserted.map(|()| true),
    }
}

pub(super) fn append(
    db: &Connection,
    tail: Option<&Tail>,
    key: GameKey,
    entry: &Entry,
    standing: Option<&Standing>,
    due: Option<Due>,
) -> Result<bool> {
    let is_added = match tail {
        Some(tail) => tail.push(db, key, entry)?,
        None => try_insert(db, INSERT_ENTRY, key, entry)?,
    };
    if !is_added {
        return Ok(false);
    }
    if let Some(standing) = standing {
        let row = (status_name(standing.status), Json(standing), key.0);
        db.prepare_cached("UPDATE games SET status = ?, standing = ? WHERE key = ?")?.execute(row)?;
    }
    if let Some(due) = due {
        let row = (due.engine_turn, due.flag_ms.map(u64::cast_signed), key.0);
        db.prepare_cached("UPDATE games SET engine_turn = ?, flag_ms = ? WHERE key = ?")?.execute(row)?;
    }
    Ok(true)
}

pub(super) fn delete(db: &Connection, key: GameKey) -> Result<()> {
    db.prepare_cached("DELETE FROM games WHERE key = ?")?.execute([key.0]).map(drop)
}

pub(super) fn load(db: &Connection, id: &GameId) -> Result<Option<StoredGame>> {
    let mut find = db.prepare_cached("SELECT key, setup FROM games WHERE id = ?")?;
    let found = find.query_one([id.as_str()], |row| Ok((GameKey(row.get(0)?), json(row, 1)?))).optional()?;
    let Some((key, setup)) = found else { return Ok(None) };
    Ok(Some(StoredGame { key, setup, log: read_entries(db, key, 0)? }))
}

pub(super) fn entries(db: &Connection, key: GameKey, after: u32) -> Result<Option<Vec<Entry>>> {
    let exists = db.prepare_cached("SELECT 1 FROM games WHERE key = ?")?.exists([key.0])?;
    exists.then(|| read_entries(db, key, after)).transpose()
}

fn read_entries(db: &Connection, key: GameKey, after: u32) -> Result<Vec<Entry>> {
    let sql = "SELECT sequence, ply, at_ms, clock_ms, action FROM log WHERE game = ? AND sequence > ? ORDER BY 1";
    let entry = |row: &Row<'_>| {
        let at_ms = row.get::<_, i64>(2)?.cast_unsigned();
        let clock_ms = row.get::<_, Option<i64>>(3)?.map(i64::cast_unsigned);
        Ok(Entry { sequence: row.get(0)?, ply: row.get(1)?, at_ms, clock_ms, action: json(row, 4)? })
    };
    db.prepare_cached(sql)?.query_map((key.0, after), entry)?.collect()
}

pub(super) fn expire(db: &Connection, expiry: Expiry) -> Result<Expired> {
    let page = "SELECT key, created_ms FROM games WHERE status = ?1 AND listed = 0 AND key > ?2 UNION ALL
                SELECT key, created_ms FROM games WHERE status = ?1 AND listed = 1 AND key > ?2 ORDER BY key LIMIT ?3";
    let delete = "DELETE FROM games WHERE key = ?1 AND tournament IS NULL AND flag_ms IS NULL AND NOT engine_turn
                  AND NOT EXISTS (SELECT 1 FROM entries WHERE game = ?1 AND at_ms >= ?2) RETURNING id";
    let values = (status_name(expiry.status), expiry.after.map_or(0, |key| key.0), expiry.limit);
    let page: Vec<(i64, i64)> =
        db.prepare_cached(page)?.query_map(values, |row| row.try_into())?.collect::<Result<_>>()?;
    let (old, next) = expiry.old_enough(&page);
    // `delete` looks for a game's last move in `entries` alone.
    tail::empty(db)?;
    let (mut delete, mut games) = (db.prepare_cached(delete)?, Vec::new());
    for key in old {
        games.extend(
            delete.query_one((key, expiry.idle_since_ms.cast_signed()), |row| row.get::<_, GameId>(0)).optional()?,
        );
    }
    Ok(Expired { games, next })
}

pub(super) fn count_unfinished(db: &Connection) -> Result<u64> {
    let sql = "SELECT count(*) FROM games WHERE status IN ('waiting', 'running')";
    db.prepare_cached(sql)?.query_one([], |row| row.get(0)).map(i64::cast_unsigned)
}

pub(super) fn list(db: &Connection, query: &GameQuery) -> Result<Vec<Summary>> {
    let (before, status) = (query.before.map_or(i64::MAX, |key| key.0), query.status.map(status_name));
    let mut labels = query.labels.iter();
    let mut values: Vec<&dyn ToSql> = Vec::new();

    // Walk the index that has fewest games to skip: finished games pile up, and the others do not.
    let few_by_status = query.status.is_some_and(|status| status != Status::Finished);
    let (source, order) = match (!few_by_status).then(|| labels.next()).flatten() {
        Some((name, value)) => {
            values.extend([name as &dyn ToSql, value]);
            ("labels l CROSS JOIN games g ON g.key = l.game AND l.name = ? AND l.value = ?", "l.game")
        }
        None => ("games g", "g.key"),
    };
    let mut sql = format!(
        "SELECT g.key, g.id, g.setup, g.standing, ifnull(t.ply, e.ply), ifnull(t.at_ms, e.at_ms) FROM {source}
         LEFT JOIN (SELECT game, max(sequence), ply, at_ms FROM tail GROUP BY game) t ON t.game = g.key
         LEFT JOIN entries e ON e.game = g.key AND e.sequence = (SELECT max(sequence) FROM entries WHERE game = g.key)
         WHERE g.listed AND {order} < ?"
    );
    values.push(&before);
    if let Some(status) = &status {
        // Only an equality lets it use the second column of the index.
        sql += " AND g.status = ? AND g.listed = 1";
        values.push(status);
    }
    for (name, value) in labels {
        sql += " AND EXISTS (SELECT 1 FROM labels WHERE game = g.key AND name = ? AND value = ?)";
        values.extend([name as &dyn ToSql, value]);
    }
    sql += &format!(" ORDER BY {order} DESC LIMIT ?");
    values.push(&query.limit);
    db.prepare_cached(&sql)?.query_map(values.as_slice(), summary)?.collect()
}

fn summary(row: &Row<'_>) -> Result<Summary> {
    let setup: Setup = json(row, 2)?;
    Ok(Summary {
        key: GameKey(row.get(0)?),
        id: row.get(1)?,
        standing: json(row, 3)?,
        ply: row.get::<_, Option<u32>>(4)?.unwrap_or(0),
        updated_ms: row.get::<_, Option<i64>>(5)?.map_or(setup.created_ms, i64::cast_unsigned),
        setup,
    })
}

pub(super) fn find_seat(db: &Connection, join_code: Digest) -> Result<Option<(GameKey, GameId, Player)>> {
    let sql = "SELECT key, id, player FROM join_codes JOIN games ON key = game WHERE digest = ?";
    let seat = |row: &Row<'_>| Ok((GameKey(row.get(0)?), row.get(1)?, row.get(2)?));
    db.prepare_cached(sql)?.query_one([join_code.0], seat).optional()
}

pub(super) fn engine_turns(db: &Connection, after: Option<GameKey>, limit: u32) -> Result<Vec<(GameKey, GameId)>> {
    let mut find = db.prepare_cached("SELECT key, id FROM games WHERE engine_turn AND key > ? ORDER BY key LIMIT ?")?;
    find.query_map((after.map_or(0, |key| key.0), limit), |row| Ok((GameKey(row.get(0)?), row.get(1)?)))?.collect()
}

pub(super) fn next_flags(db: &Connection, limit: u32) -> Result<Vec<(GameId, u64)>> {
    let sql = "SELECT id, flag_ms FROM games WHERE flag_ms IS NOT NULL ORDER BY flag_ms LIMIT ?";
    db.prepare_cached(sql)?
        .query_map([limit], |row| Ok((row.get(0)?, row.get::<_, i64>(1)?.cast_unsigned())))?
        .collect()
}

pub(super) fn beat(db: &Connection, now_ms: u64, longest_gap_ms: u64) -> Result<u64> {
    let sql =
        "UPDATE play_clock SET beat_ms = ?1, clock_ms = clock_ms + iif(?1 - beat_ms BETWEEN 0 AND ?2, ?1 - beat_ms, 0)
               RETURNING clock_ms";
    let times = (now_ms.cast_signed(), longest_gap_ms.cast_signed());
    db.prepare_cached(sql)?.query_one(times, |row| row.get(0)).map(i64::cast_unsigned)
}
