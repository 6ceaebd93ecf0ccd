//! The SQL for tournaments.

use async_trait::async_trait;
use deadpool_postgres::Object;
use tokio_postgres::Row;

use super::columns::{array, count, expect, game_id, json, time, to_json, tournament_id};
use super::pool::{Values, query};
use super::{PostgresStore, bots, games};
use crate::game::{Digest, GameId, TournamentId};
use crate::store::{
    Change, GameKey, Sighting, StoreResult, StoredBot, TournamentKey, TournamentStore, TournamentSummary,
    TournamentWrite,
};
use crate::tournament::{Entry, Progress, Setup};

/// Returns the tournament's id if the write has landed.
async fn append(client: &mut Object, key: TournamentKey, write: TournamentWrite) -> StoreResult<Option<TournamentId>> {
    let TournamentWrite { sequence, entries, progress, started, finished } = write;
    let db = client.transaction().await?;
    // First, because its lock makes directors take turns.
    let sql = "UPDATE tournaments SET active = $2, progress = $3 WHERE key = $1 RETURNING id";
    let Some(tournament) = query(&db, sql, &[&key.0, &progress.is_active(), &to_json(&progress)]).await?.pop() else {
        return Ok(None);
    };
    let sql = "INSERT INTO tournament_entries SELECT $1, $2::integer + place - 1, at_ms, action
               FROM unnest($3::bigint[], $4::text[]) WITH ORDINALITY e (at_ms, action, place)
               ON CONFLICT DO NOTHING RETURNING sequence";
    let (times, actions) = (array(&entries, |it| it.at_ms.cast_signed()), array(&entries, |it| to_json(&it.action)));
    if query(&db, sql, &[&key.0, &sequence.cast_signed(), &times, &actions]).await?.len() < entries.len() {
        return Ok(None);
    }
    for (game, bots) in &started {
        let game = expect(games::create(&db, game, Some(key)).await?, "a free id for a tournament's game")?;
        if !bots.is_empty() {
            query(&db, "INSERT INTO bot_games SELECT $1, unnest($2::text[])", &[&game.0, bots]).await?;
        }
    }
    if !finished.is_empty() {
        let sql = "DELETE FROM bot_games WHERE game = ANY(ARRAY(SELECT key FROM games WHERE id = ANY($1)))";
        query(&db, sql, &[&array(&finished, |(game, _)| game.as_str())]).await?;
        bots::rate(&db, &array(&finished, |(_, places)| places.as_slice())).await?;
    }
    db.commit().await?;
    tournament_id(&tournament, 0).map(Some)
}

fn summary(row: &Row) -> StoreResult<TournamentSummary> {
    let (key, id) = (TournamentKey(row.get(0)), tournament_id(row, 1)?);
    Ok(TournamentSummary { key, id, name: row.get(2), created_ms: time(row, 3), progress: json(row, 4)? })
}

#[async_trait]
impl TournamentStore for PostgresStore {
    async fn register_bot(&self, name: String, token: Digest) -> StoreResult<()> {
        bots::register(&self.pool, &name, token).await
    }

    async fn bot_named(&self, name: String) -> StoreResult<Option<StoredBot>> {
        // No name has one, and PostgreSQL would take it for a fault.
        if name.contains('\0') {
            return Ok(None);
        }
        Ok(bots::select(&self.pool, "WHERE name = $1", &[&name]).await?.pop())
    }

    async fn bot_with_token(&self, token: Digest) -> StoreResult<Option<StoredBot>> {
        Ok(bots::select(&self.pool, "WHERE token = $1", &[&token.0.as_slice()]).await?.pop())
    }

    async fn ladder(&self, skip: u32, limit: u32) -> StoreResult<Vec<StoredBot>> {
        let clauses = "ORDER BY mean - 1.96 * deviation DESC, name OFFSET $1 LIMIT $2";
        bots::select(&self.pool, clauses, &[&i64::from(skip), &i64::from(limit)]).await
    }

    async fn note_sighting(&self, names: Vec<String>, sighting: Sighting) -> StoreResult<()> {
        bots::note_sighting(&self.pool, &names, sighting).await
    }

    async fn games_of_bot(&self, name: String) -> StoreResult<Vec<GameId>> {
        let sql = "SELECT (SELECT id FROM games WHERE key = game) FROM bot_games WHERE bot = $1 ORDER BY game";
        self.pool.query(sql, &[&name]).await?.iter().map(|row| game_id(row, 0)).collect()
    }

    async fn count_illegal_move(&self, game: GameKey, name: String, sequence: u32) -> StoreResult<u32> {
        let sql = "UPDATE bot_games
                   SET illegal_moves = CASE illegal_sequence WHEN $3 THEN illegal_moves + 1 ELSE 1 END,
                       illegal_sequence = $3
                   WHERE game = $1 AND bot = $2 AND illegal_sequence <= $3 RETURNING illegal_moves";
        Ok(self
            .pool
            .query(sql, &[&game.0, &name, &sequence.cast_signed()])
            .await?
            .first()
            .map_or(0, |row| count(row, 0)))
    }

    async fn create_tournament(&self, id: TournamentId, setup: Setup, progress: Progress) -> StoreResult<()> {
        let sql = "WITH created AS (
                       INSERT INTO tournaments VALUES (DEFAULT, $1, $2, $3, $4, $5, $6)
                       ON CONFLICT DO NOTHING RETURNING key
                   )
                   INSERT INTO tournament_setups SELECT key, $7 FROM created";
        let (plan, created_ms, is_active) = (&setup.plan, setup.created_ms.cast_signed(), progress.is_active());
        let (id, progress, setup) = (id.as_str(), to_json(&progress), to_json(&setup));
        let row: Values<'_> = &[&id, &plan.name, &created_ms, &plan.forbid_analysis, &is_active, &progress, &setup];
        self.pool.query(sql, row).await.map(drop)
    }

    async fn load_tournament(&self, id: TournamentId) -> StoreResult<Option<(TournamentKey, Setup)>> {
        let sql = "SELECT key, setup FROM tournaments JOIN tournament_setups ON tournament = key WHERE id = $1";
        let found = self.pool.query(sql, &[&id.as_str()]).await?.pop();
        found.map(|row| Ok((TournamentKey(row.get(0)), json(&row, 1)?))).transpose()
    }

    async fn tournament_entries(&self, key: TournamentKey, after: u32, limit: u32) -> StoreResult<Vec<Entry>> {
        let sql = "SELECT at_ms, action FROM tournament_entries WHERE tournament = $1 AND sequence > $2
                   ORDER BY sequence LIMIT $3";
        let rows = self.pool.query(sql, &[&key.0, &after.cast_signed(), &i64::from(limit)]).await?;
        rows.iter().map(|row| Ok(Entry { at_ms: time(row, 0), action: json(row, 1)? })).collect()
    }

    async fn append_to_tournament(&self, key: TournamentKey, write: TournamentWrite) -> StoreResult<bool> {
        let landed = self.pool.run(|client| Box::pin(append(client, key, write))).await?;
        Ok(landed.map(|id| self.outbox.announce(Change::Tournament(id))).is_some())
    }

    async fn list_tournaments(&self, before: Option<TournamentKey>, limit: u32) -> StoreResult<Vec<TournamentSummary>> {
        let sql =
            "SELECT key, id, name, created_ms, progress FROM tournaments WHERE key < $1 ORDER BY key DESC LIMIT $2";
        let before = before.map_or(i64::MAX, |key| key.0);
        self.pool.query(sql, &[&before, &i64::from(limit)]).await?.iter().map(summary).collect()
    }

    async fn active_tournaments(&self) -> StoreResult<Vec<TournamentId>> {
        let rows = self.pool.query("SELECT id FROM tournaments WHERE active", &[]).await?;
        rows.iter().map(|row| tournament_id(row, 0)).collect()
    }

    async fn is_analysis_forbidden(&self) -> StoreResult<bool> {
        Ok(!self.pool.query("SELECT FROM tournaments WHERE active AND forbids_analysis", &[]).await?.is_empty())
    }
}
