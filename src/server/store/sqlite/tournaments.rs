//! The SQL for tournaments.

use std::sync::Arc;

use async_trait::async_trait;
use rusqlite::{Connection, OptionalExtension, Result, Row, params};

use super::rows::{Json, json};
use super::{SqliteStore, games, ratings, results};
use crate::game::TournamentId;
use crate::server::logging::throttled;
use crate::server::paging::{Page, PageRequest};
use crate::server::store::log_damaged_tournament;
use crate::server::store::{
    ActiveTournament, PairedBot, StoreError, StoreResult, TournamentKey, TournamentStore, TournamentWrite,
};
use crate::tournament::TournamentSummary;
use crate::tournament::{Entry, Progress, Setup};

fn create(db: &Connection, id: &TournamentId, setup: &Setup, progress: Progress) -> Result<Option<TournamentKey>> {
    let sql = "INSERT INTO tournaments (id, name, created_ms, forbids_analysis, active, progress, creator)
               VALUES (?, ?, ?, ?, ?, ?, ?)
               ON CONFLICT DO NOTHING";
    let (plan, created_ms) = (&setup.plan, setup.created_ms.cast_signed());
    let row = params![
        id.as_str(),
        plan.name,
        created_ms,
        plan.forbid_analysis,
        progress.is_active(),
        Json(progress),
        setup.creator.as_str()
    ];
    if db.prepare_cached(sql)?.execute(row)? == 0 {
        return Ok(None);
    }
    let key = db.last_insert_rowid();
    db.prepare_cached("INSERT INTO tournament_setups VALUES (?, ?)")?.execute((key, Json(setup)))?;
    Ok(Some(TournamentKey(key)))
}

fn append(db: &Connection, key: TournamentKey, write: &TournamentWrite, is_rated: bool) -> Result<bool> {
    let mut insert = db.prepare_cached("INSERT INTO tournament_entries VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING")?;
    for (sequence, entry) in (write.sequence..).zip(&write.entries) {
        // A log has no gaps, so only the first can be taken.
        if insert.execute((key.0, sequence, entry.at_ms.cast_signed(), Json(&entry.action)))? == 0 {
            return Ok(false);
        }
    }
    let sql =
        "UPDATE tournaments SET active = ?, forbids_analysis = forbids_analysis AND ?, progress = ? WHERE key = ?";
    let row = (write.progress.is_active(), write.progress.may_forbid_analysis(), Json(write.progress), key.0);
    db.prepare_cached(sql)?.execute(row)?;
    for (game, bots) in &write.started {
        let game = games::create(db, game, Some(key))?.ok_or(rusqlite::Error::StatementChangedRows(0))?;
        for bot in bots {
            db.prepare_cached("INSERT INTO bot_games (game, bot) VALUES (?, ?)")?.execute((game.0, bot))?;
        }
    }
    for (game, places) in &write.finished {
        let sql = "DELETE FROM bot_games WHERE game = (SELECT key FROM games WHERE id = ?)";
        db.prepare_cached(sql)?.execute([game.as_str()])?;
        if is_rated {
            ratings::rate(db, game, places, write.at_ms())?;
        }
    }
    for (game, reason) in &write.struck {
        results::strike(db, game, reason)?;
        if is_rated {
            ratings::strike(db, game)?;
        }
    }
    for (bot, has_forfeited) in write.forfeits.iter().filter(|_| is_rated) {
        let sql = "UPDATE bots SET failures = iif(?, failures + 1, 0), failure_ms = ? WHERE name = ?";
        db.prepare_cached(sql)?.execute((has_forfeited, write.at_ms(), bot))?;
    }
    Ok(true)
}

fn create_ladder_pair(
    db: &Connection,
    id: &TournamentId,
    setup: &Setup,
    write: &TournamentWrite,
    bots: &[PairedBot],
) -> Result<bool> {
    for bot in bots {
        let sql = "SELECT 1 FROM bots WHERE name = ? AND last_pair = ?";
        if !db.prepare_cached(sql)?.exists((&bot.name, bot.last_pair))? {
            return Ok(false);
        }
    }
    let Some(key) = create(db, id, setup, write.progress)? else { return Ok(false) };
    for bot in bots {
        let row = (key.0, Json(&bot.opponents), &bot.name);
        db.prepare_cached("UPDATE bots SET last_pair = ?, opponents = ? WHERE name = ?")?.execute(row)?;
    }
    append(db, key, write, true)
}

pub(super) fn load(db: &Connection, id: &TournamentId) -> Result<Option<(TournamentKey, Setup)>> {
    let sql = "SELECT key, setup FROM tournaments JOIN tournament_setups ON tournament = key WHERE id = ?";
    db.prepare_cached(sql)?.query_one([id.as_str()], |row| Ok((TournamentKey(row.get(0)?), json(row, 1)?))).optional()
}

pub(super) fn entries(db: &Connection, key: TournamentKey, after: u32, limit: u32) -> Result<Vec<Entry>> {
    let sql =
        "SELECT at_ms, action FROM tournament_entries WHERE tournament = ? AND sequence > ? ORDER BY sequence LIMIT ?";
    let entry = |row: &Row<'_>| Ok(Entry { at_ms: row.get::<_, i64>(0)?.cast_unsigned(), action: json(row, 1)? });
    db.prepare_cached(sql)?.query_map((key.0, after, limit), entry)?.collect()
}

fn list(db: &Connection, page: PageRequest) -> Result<Page<TournamentSummary>> {
    let sql =
        "SELECT key, id, name, created_ms, progress, ifnull(creator, '') FROM tournaments INDEXED BY listed_tournaments
               WHERE creator IS NOT 'ladder' AND key < ? ORDER BY key DESC LIMIT ?";
    let summary = |row: &Row<'_>| {
        let (id, created_ms): (TournamentId, _) = (row.get(1)?, row.get::<_, i64>(3)?.cast_unsigned());
        let progress = json(row, 4).inspect_err(|error| log_damaged_tournament(&id, error)).ok();
        let (name, creator) = (row.get(2)?, row.get::<_, String>(5)?.into());
        Ok((row.get(0)?, progress.map(|progress| TournamentSummary { id, name, created_ms, progress, creator })))
    };
    Ok(page.page_of(db.prepare_cached(sql)?.query_map((page.end(), page.rows()), summary)?.collect::<Result<_>>()?))
}

#[async_trait]
impl TournamentStore for SqliteStore {
    async fn create_tournament(&self, id: TournamentId, setup: Setup, progress: Progress) -> StoreResult<()> {
        self.writer.run(move |db| create(db, &id, &setup, progress).map(drop)).await
    }

    async fn create_ladder_pair(
        &self,
        id: TournamentId,
        setup: Setup,
        write: TournamentWrite,
        bots: Vec<PairedBot>,
    ) -> StoreResult<bool> {
        self.writer.run(move |db| create_ladder_pair(db, &id, &setup, &write, &bots)).await
    }

    async fn has_tournament(&self, id: TournamentId) -> StoreResult<bool> {
        self.reader
            .run(move |db| db.prepare_cached("SELECT 1 FROM tournaments WHERE id = ?")?.exists([id.as_str()]))
            .await
    }

    async fn load_tournament(&self, id: TournamentId) -> StoreResult<Option<(TournamentKey, Setup)>> {
        self.reader.run(move |db| load(db, &id)).await
    }

    async fn tournament_entries(&self, key: TournamentKey, after: u32, limit: u32) -> StoreResult<Vec<Entry>> {
        self.reader.run(move |db| entries(db, key, after, limit)).await
    }

    async fn tournament_lengths(&self, keys: Vec<TournamentKey>) -> StoreResult<Vec<u32>> {
        let sql = "SELECT ifnull(max(sequence), 0) FROM tournament_entries WHERE tournament = ?";
        let length = move |db: &Connection, key: i64| db.prepare_cached(sql)?.query_one([key], |row| row.get(0));
        self.lister.run(move |db| Ok(keys.iter().map(|key| length(db, key.0).unwrap_or(0)).collect())).await
    }

    async fn append_to_tournament(&self, key: TournamentKey, write: TournamentWrite) -> StoreResult<bool> {
        let write = Arc::new(write);
        let attempt = |is_rated, write: Arc<_>| self.writer.run(move |db| append(db, key, &write, is_rated));
        match attempt(true, write.clone()).await {
            // A damaged page of the ladder costs ratings, and not the tournament.
            Err(StoreError::Unreadable(error)) if !(write.finished.is_empty() && write.struck.is_empty()) => {
                attempt(false, write)
                    .await
                    .inspect(|_| throttled!(tracing::error!(error, "the ladder is damaged, so a game is not rated")))
            }
            appended => appended,
        }
    }

    async fn list_tournaments(&self, page: PageRequest) -> StoreResult<Page<TournamentSummary>> {
        self.lister.run(move |db| list(db, page)).await
    }

    async fn active_tournaments(&self) -> StoreResult<Vec<ActiveTournament>> {
        let sql = "SELECT id, ifnull(creator, '') FROM tournaments WHERE active";
        let active = |row: &Row<'_>| Ok(ActiveTournament { id: row.get(0)?, creator: row.get::<_, String>(1)?.into() });
        self.reader.run(move |db| db.prepare_cached(sql)?.query_map([], active)?.collect()).await
    }

    async fn tournaments_forbidding_analysis(&self) -> StoreResult<Vec<TournamentId>> {
        let sql = "SELECT id FROM tournaments WHERE active AND forbids_analysis";
        self.reader.run(move |db| db.prepare_cached(sql)?.query_map([], |row| row.get(0))?.collect()).await
    }
}
