//! The SQL for games. Writes share a transaction, so one that may be refused tries that statement first.

use rusqlite::{Connection, OptionalExtension, Params, Result, Row, params};

use super::results;
use super::rows::{Json, id_of, insert, json, player, try_insert};
use super::tail::Tail;
use crate::engine::Player;
use crate::game::{Digest, Entry, GameId, Standing, Status, StoredAction};
use crate::server::store::{
    Due, Expiry, GameKey, Header, LiveGameCounts, NewGame, OutageRule, StoredGame, Tick, TournamentKey, renamed_seat,
    status_name,
};

const INSERT_ENTRY: &str = "INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?)";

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
        due.deadline_ms.map(u64::cast_signed),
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
    if let Some(creator) = game.live_creator() {
        db.prepare_cached("INSERT INTO live_games VALUES (?, ?)")?.execute((key.0, creator))?;
    }
    game.seat_names().try_for_each(|(player, name)| name_seat(db, key, player, name))?;
    game.log.iter().try_for_each(|entry| insert(db, INSERT_ENTRY, key, entry))?;
    if game.has_listed_result() {
        results::add(db, key)?;
    }
    Ok(Some(key))
}

/// It does nothing for an unlisted game.
pub(super) fn name_seat(db: &Connection, key: GameKey, player: i32, name: &str) -> Result<()> {
    let sql = "INSERT OR REPLACE INTO seat_names SELECT key, ?2, ?3 FROM games WHERE key = ?1 AND listed AND ?3 <> ''";
    db.prepare_cached(sql)?.execute((key.0, player, name)).map(drop)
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
        if standing.status == Status::Finished {
            db.prepare_cached("DELETE FROM live_games WHERE game = ?")?.execute([key.0])?;
            db.prepare_cached("DELETE FROM bot_games WHERE game = ? AND challenge")?.execute([key.0])?;
            results::add(db, key)?;
        }
        if let Some((player, name)) = renamed_seat(entry, standing) {
            db.prepare_cached("DELETE FROM seat_names WHERE game = ? AND player = ?")?.execute((key.0, player))?;
            name_seat(db, key, player, name)?;
        }
    }
    if let Some(due) = due {
        let row = (due.engine_turn, due.deadline_ms.map(u64::cast_signed), key.0);
        db.prepare_cached("UPDATE games SET engine_turn = ?, flag_ms = ? WHERE key = ?")?.execute(row)?;
    }
    Ok(true)
}

pub(super) fn delete(db: &Connection, key: GameKey, last_sequence: Option<u32>) -> Result<bool> {
    let newer = "SELECT 1 FROM log WHERE game = ? AND sequence > ?";
    if last_sequence.is_some() && db.prepare_cached(newer)?.exists((key.0, last_sequence))? {
        return Ok(false);
    }
    db.prepare_cached("DELETE FROM games WHERE key = ?")?.execute([key.0]).map(|_| true)
}

/// Goes to the pages that every new game does, and undoes it.
pub(super) fn try_a_new_game(db: &Connection) -> Result<()> {
    db.execute_batch(
        "SAVEPOINT trial;
         INSERT INTO games VALUES (NULL, 'trial', 0, 1, NULL, 'running', 0, NULL, '', '');
         INSERT INTO live_games VALUES (last_insert_rowid(), '');
         INSERT INTO entries VALUES (last_insert_rowid(), 1, 0, 0, NULL, '');
         DELETE FROM tail WHERE game = last_insert_rowid();
         INSERT INTO results (game) VALUES (last_insert_rowid());
         ROLLBACK TO trial;
         RELEASE trial",
    )
}

pub(super) fn load(db: &Connection, id: &GameId) -> Result<Option<StoredGame>> {
    let mut find = db.prepare_cached("SELECT key, setup, tournament IS NOT NULL FROM games WHERE id = ?")?;
    let found =
        find.query_one([id.as_str()], |row| Ok((GameKey(row.get(0)?), json(row, 1)?, row.get(2)?))).optional()?;
    let Some((key, setup, is_a_tournaments)) = found else { return Ok(None) };
    Ok(Some(StoredGame::new(key, setup, read_entries(db, key, 0)?, is_a_tournaments)))
}

pub(super) fn standing(db: &Connection, id: &GameId) -> Result<Option<Standing>> {
    db.prepare_cached("SELECT standing FROM games WHERE id = ?")?
        .query_one([id.as_str()], |row| json(row, 0))
        .optional()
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
        let StoredAction { action, credit_ms } = json(row, 4)?;
        Ok(Entry { sequence: row.get(0)?, ply: row.get(1)?, at_ms, clock_ms, credit_ms, action })
    };
    db.prepare_cached(sql)?.query_map((key.0, after), entry)?.collect()
}

/// The games that one step of an expiry looks at, and where it goes on.
pub(super) fn old_enough(db: &Connection, expiry: Expiry) -> Result<(Vec<i64>, Option<GameKey>)> {
    let sql = "SELECT key FROM games WHERE status = ?1 AND listed = 0 AND key > ?2 UNION ALL
               SELECT key FROM games WHERE status = ?1 AND listed = 1 AND key > ?2 ORDER BY key LIMIT ?3";
    let values = (status_name(expiry.status), expiry.after.map_or(0, |key| key.0), expiry.limit);
    let mut created = db.prepare_cached("SELECT created_ms FROM games WHERE key = ?")?;
    // A damaged game passes for old, so that the walk goes on past it.
    let with_time = |key: Result<i64>| key.map(|key| (key, created.query_one([key], |row| row.get(0)).unwrap_or(0)));
    let page =
        db.prepare_cached(sql)?.query_map(values, |row| row.get(0))?.map(with_time).collect::<Result<Vec<_>>>()?;
    Ok(expiry.old_enough(&page))
}

pub(super) fn delete_if_idle(db: &Connection, key: i64, idle_since_ms: u64) -> Result<Option<GameId>> {
    let sql = "DELETE FROM games WHERE key = ?1 AND flag_ms IS NULL AND NOT engine_turn
               AND (tournament IS NULL OR EXISTS (
                   SELECT 1 FROM tournaments t WHERE t.key = tournament AND creator = 'ladder' AND NOT active
               ))
               AND NOT EXISTS (SELECT 1 FROM log WHERE game = ?1 AND at_ms >= ?2) RETURNING id";
    db.prepare_cached(sql)?.query_one((key, idle_since_ms.cast_signed()), |row| row.get(0)).optional()
}

pub(super) fn count_live(db: &Connection) -> Result<LiveGameCounts> {
    let sql = "SELECT count(*) FROM games WHERE status IN ('waiting', 'running')";
    let total = db.prepare_cached(sql)?.query_one([], |row| row.get(0))?;
    let mut count = db.prepare_cached("SELECT creator, count(*) FROM live_games GROUP BY creator")?;
    let by_creator = count.query_map([], |row| Ok((row.get::<_, String>(0)?.into(), row.get(1)?)))?;
    Ok(LiveGameCounts { total, by_creator: by_creator.collect::<Result<_>>()? })
}

pub(super) fn find_seat(db: &Connection, join_code: Digest) -> Result<Option<(GameKey, GameId, Player)>> {
    let sql = "SELECT key, id, player FROM join_codes JOIN games ON key = game WHERE digest = ?";
    let seat = |row: &Row<'_>| Ok((GameKey(row.get(0)?), row.get(1)?, player(row, 2)?));
    db.prepare_cached(sql)?.query_one([join_code.0], seat).optional()
}

/// The first `limit` rows whose game can be read, each with that game's id. A row is a key and a number.
fn with_ids(db: &Connection, sql: &str, values: impl Params, limit: u32) -> Result<Vec<(GameId, i64)>> {
    let mut find = db.prepare_cached(sql)?;
    let rows = find.query_map(values, |row| Ok(id_of(db, row.get(0)?)?.zip(Some(row.get(1)?))))?;
    rows.filter_map(Result::transpose).take(limit as usize).collect()
}

pub(super) fn engine_turns(db: &Connection, after: Option<GameKey>, limit: u32) -> Result<Vec<(GameKey, GameId)>> {
    let sql = "SELECT key, key FROM games INDEXED BY games_by_engine_turn WHERE engine_turn AND key > ? ORDER BY key";
    let games = with_ids(db, sql, [after.map_or(0, |key| key.0)], limit)?;
    Ok(games.into_iter().map(|(id, key)| (GameKey(key), id)).collect())
}

pub(super) fn next_deadlines(db: &Connection, limit: u32) -> Result<Vec<(GameId, u64)>> {
    let sql = "SELECT key, flag_ms FROM games WHERE flag_ms IS NOT NULL ORDER BY flag_ms";
    Ok(with_ids(db, sql, [], limit)?.into_iter().map(|(id, deadline_ms)| (id, deadline_ms.cast_unsigned())).collect())
}

pub(super) fn tick(db: &Connection, now_ms: u64, rule: OutageRule) -> Result<Tick> {
    let sql = "UPDATE play_clock SET beat_ms = ?1,
                   clock_ms = clock_ms + iif(?1 - beat_ms BETWEEN 0 AND ?2 - 1, max(?1 - beat_ms - pause_ms, 0), 0),
                   pause_ms = max(
                       pause_ms - max(?1 - beat_ms, 0),
                       iif(?1 - beat_ms BETWEEN 0 AND ?2 - 1, 0, min(max(?1 - beat_ms, ?3), ?4))
                   )
               RETURNING clock_ms, pause_ms";
    let values = (now_ms.cast_signed(), rule.gap_ms, rule.least_pause_ms, rule.most_pause_ms);
    let (clock_ms, pause_ms): (i64, i64) = db.prepare_cached(sql)?.query_one(values, |row| row.try_into())?;
    Ok(Tick { clock_ms: clock_ms.cast_unsigned(), pause_ms: pause_ms.cast_unsigned() })
}
