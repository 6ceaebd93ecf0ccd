//! The SQL for tournaments.

use async_trait::async_trait;
use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ValueRef};
use rusqlite::{Connection, OptionalExtension, Result, Row, params};

use super::games::{self, Json, json};
use super::{SqliteStore, bots};
use crate::game::{Digest, GameId, TournamentId};
use crate::store::{
    GameKey, Sighting, StoreResult, StoredBot, TournamentKey, TournamentStore, TournamentSummary, TournamentWrite,
};
use crate::tournament::{Entry, Progress, Setup};

impl FromSql for TournamentId {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        Self::parse(value.as_str()?).ok_or_else(|| FromSqlError::Other("not a tournament id".into()))
    }
}

fn create(db: &Connection, id: &TournamentId, setup: &Setup, progress: Progress) -> Result<()> {
    let sql =
        "INSERT INTO tournaments (id, name, created_ms, forbids_analysis, active, progress) VALUES (?, ?, ?, ?, ?, ?)
               ON CONFLICT DO NOTHING";
    let (plan, created_ms) = (&setup.plan, setup.created_ms.cast_signed());
    let row = params![id.as_str(), plan.name, created_ms, plan.forbid_analysis, progress.is_active(), Json(progress)];
    if db.prepare_cached(sql)?.execute(row)? > 0 {
        let row = (db.last_insert_rowid(), Json(setup));
        db.prepare_cached("INSERT INTO tournament_setups VALUES (?, ?)")?.execute(row)?;
    }
    Ok(())
}

fn append(db: &Connection, key: TournamentKey, write: &TournamentWrite) -> Result<bool> {
    let mut insert = db.prepare_cached("INSERT INTO tournament_entries VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING")?;
    for (sequence, entry) in (write.sequence..).zip(&write.entries) {
        // A log has no gaps, so only the first can be taken.
        if insert.execute((key.0, sequence, entry.at_ms.cast_signed(), Json(&entry.action)))? == 0 {
            return Ok(false);
        }
    }
    let row = (write.progress.is_active(), Json(write.progress), key.0);
    db.prepare_cached("UPDATE tournaments SET active = ?, progress = ? WHERE key = ?")?.execute(row)?;
    for (game, bots) in &write.started {
        let game = games::create(db, game, Some(key))?.ok_or(rusqlite::Error::StatementChangedRows(0))?;
        for bot in bots {
            db.prepare_cached("INSERT INTO bot_games (game, bot) VALUES (?, ?)")?.execute((game.0, bot))?;
        }
    }
    for (game, places) in &write.finished {
        let sql = "DELETE FROM bot_games WHERE game = (SELECT key FROM games WHERE id = ?)";
        db.prepare_cached(sql)?.execute([game.as_str()])?;
        bots::rate(db, places)?;
    }
    Ok(true)
}

fn load(db: &Connection, id: &TournamentId) -> Result<Option<(TournamentKey, Setup)>> {
    let sql = "SELECT key, setup FROM tournaments JOIN tournament_setups ON tournament = key WHERE id = ?";
    db.prepare_cached(sql)?.query_one([id.as_str()], |row| Ok((TournamentKey(row.get(0)?), json(row, 1)?))).optional()
}

fn entries(db: &Connection, key: TournamentKey, after: u32, limit: u32) -> Result<Vec<Entry>> {
    let sql =
        "SELECT at_ms, action FROM tournament_entries WHERE tournament = ? AND sequence > ? ORDER BY sequence LIMIT ?";
    let entry = |row: &Row<'_>| Ok(Entry { at_ms: row.get::<_, i64>(0)?.cast_unsigned(), action: json(row, 1)? });
    db.prepare_cached(sql)?.query_map((key.0, after, limit), entry)?.collect()
}

fn list(db: &Connection, before: Option<TournamentKey>, limit: u32) -> Result<Vec<TournamentSummary>> {
    let sql = "SELECT key, id, name, created_ms, progress FROM tournaments WHERE key < ? ORDER BY key DESC LIMIT ?";
    let summary = |row: &Row<'_>| {
        let (key, created_ms) = (TournamentKey(row.get(0)?), row.get::<_, i64>(3)?.cast_unsigned());
        Ok(TournamentSummary { key, id: row.get(1)?, name: row.get(2)?, created_ms, progress: json(row, 4)? })
    };
    db.prepare_cached(sql)?.query_map((before.map_or(i64::MAX, |key| key.0), limit), summary)?.collect()
}

#[async_trait]
impl TournamentStore for SqliteStore {
    async fn register_bot(&self, name: String, token: Digest) -> StoreResult<()> {
        self.writer.run(move |db| bots::register(db, &name, Some(token))).await
    }

    async fn bot_named(&self, name: String) -> StoreResult<Option<StoredBot>> {
        self.reader.run(move |db| bots::find(db, "name", &name)).await
    }

    async fn bot_with_token(&self, token: Digest) -> StoreResult<Option<StoredBot>> {
        self.reader.run(move |db| bots::find(db, "token", token.0)).await
    }

    async fn ladder(&self, skip: u32, limit: u32) -> StoreResult<Vec<StoredBot>> {
        self.reader.run(move |db| bots::ladder(db, skip, limit)).await
    }

    async fn note_sighting(&self, names: Vec<String>, sighting: Sighting) -> StoreResult<()> {
        self.writer.run(move |db| bots::note_sighting(db, &names, sighting)).await
    }

    async fn games_of_bot(&self, name: String) -> StoreResult<Vec<GameId>> {
        self.reader.run(move |db| bots::games_of(db, &name)).await
    }

    async fn count_illegal_move(&self, game: GameKey, name: String, sequence: u32) -> StoreResult<u32> {
        self.writer.run(move |db| bots::count_illegal_move(db, game, &name, sequence)).await
    }

    async fn create_tournament(&self, id: TournamentId, setup: Setup, progress: Progress) -> StoreResult<()> {
        self.writer.run(move |db| create(db, &id, &setup, progress)).await
    }

    async fn load_tournament(&self, id: TournamentId) -> StoreResult<Option<(TournamentKey, Setup)>> {
        self.reader.run(move |db| load(db, &id)).await
    }

    async fn tournament_entries(&self, key: TournamentKey, after: u32, limit: u32) -> StoreResult<Vec<Entry>> {
        self.reader.run(move |db| entries(db, key, after, limit)).await
    }

    async fn append_to_tournament(&self, key: TournamentKey, write: TournamentWrite) -> StoreResult<bool> {
        self.writer.run(move |db| append(db, key, &write)).await
    }

    async fn list_tournaments(&self, before: Option<TournamentKey>, limit: u32) -> StoreResult<Vec<TournamentSummary>> {
        self.reader.run(move |db| list(db, before, limit)).await
    }

    async fn active_tournaments(&self) -> StoreResult<Vec<TournamentId>> {
        let sql = "SELECT id FROM tournaments WHERE active";
        self.reader.run(move |db| db.prepare_cached(sql)?.query_map([], |row| row.get(0))?.collect()).await
    }

    async fn is_analysis_forbidden(&self) -> StoreResult<bool> {
        let sql = "SELECT 1 FROM tournaments WHERE active AND forbids_analysis";
        self.reader.run(move |db| db.prepare_cached(sql)?.exists([])).await
    }
}
