//! The SQL for tournaments.

use async_trait::async_trait;
use deadpool_postgres::Object;
use tokio_postgres::Row;

use super::columns::{array, count, expect, game_id, json, time, to_json, tournament_id};
use super::pool::{Values, query};
use super::{PostgresStore, bots, games};
use crate::game::{Caller, Digest, GameId, TournamentId};
use crate::server::paging::{Page, PageRequest};
use crate::server::store::{
    ActiveTournament, BotCounts, Change, GameKey, LastSeen, NewBot, StoreResult, StoredBot, TournamentKey,
    TournamentStore, TournamentWrite, log_damaged_tournament,
};
use crate::tournament::TournamentSummary;
use crate::tournament::{Entry, Progress, Setup};

pub(super) const LOAD: &str =
    "SELECT key, setup FROM tournaments JOIN tournament_setups ON tournament = key WHERE id = $1";
pub(super) const ENTRIES: &str =
    "SELECT at_ms, action FROM tournament_entries WHERE tournament = $1 AND sequence > $2 ORDER BY sequence LIMIT $3";

pub(super) fn entry(row: &Row) -> StoreResult<Entry> {
    Ok(Entry { at_ms: time(row, 0), action: json(row, 1)? })
}

/// Returns the tournament's id if the write has landed.
async fn append(client: &mut Object, key: TournamentKey, write: TournamentWrite) -> StoreResult<Option<TournamentId>> {
    let TournamentWrite { sequence, entries, progress, started, finished } = write;
    let db = client.transaction().await?;
    // First, because its lock makes directors take turns.
    let sql = "UPDATE tournaments SET active = $2, progress = $3, forbids_analysis = forbids_analysis AND $4
               WHERE key = $1 RETURNING id";
    let row: Values<'_> = &[&key.0, &progress.is_active(), &to_json(&progress), &progress.may_forbid_analysis()];
    let Some(tournament) = query(&db, sql, row).await?.pop() else {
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

fn summary(row: &Row) -> StoreResult<(i64, Option<TournamentSummary>)> {
    let id = tournament_id(row, 1)?;
    let progress = json(row, 4).inspect_err(|error| log_damaged_tournament(&id, error)).ok();
    Ok((
        row.get(0),
        progress.map(|progress| TournamentSummary { id, name: row.get(2), created_ms: time(row, 3), progress }),
    ))
}

#[async_trait]
impl TournamentStore for PostgresStore {
    async fn register_bot(&self, bot: NewBot) -> StoreResult<()> {
        self.pool.run(|client| Box::pin(bots::register(client, bot))).await
    }

    async fn find_lookalike(&self, name: String) -> StoreResult<Option<String>> {
        bots::find_lookalike(&self.pool, &name).await
    }

    async fn count_bots(&self, creator: Caller) -> StoreResult<BotCounts> {
        bots::count_registered(&self.pool, &creator).await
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

    async fn mark_seen(&self, names: Vec<String>, seen: LastSeen) -> StoreResult<()> {
        bots::mark_seen(&self.pool, &names, seen).await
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
                       INSERT INTO tournaments VALUES (DEFAULT, $1, $2, $3, $4, $5, $6, $8)
                       ON CONFLICT DO NOTHING RETURNING key
                   )
                   INSERT INTO tournament_setups SELECT key, $7 FROM created";
        let (plan, created_ms, is_active) = (&setup.plan, setup.created_ms.cast_signed(), progress.is_active());
        let creator = setup.creator.as_str();
        let (id, progress, setup) = (id.as_str(), to_json(&progress), to_json(&setup));
        let row: Values<'_> =
            &[&id, &plan.name, &created_ms, &plan.forbid_analysis, &is_active, &progress, &setup, &creator];
        self.pool.query(sql, row).await.map(drop)
    }

    async fn has_tournament(&self, id: TournamentId) -> StoreResult<bool> {
        Ok(!self.pool.query("SELECT FROM tournaments WHERE id = $1", &[&id.as_str()]).await?.is_empty())
    }

    async fn load_tournament(&self, id: TournamentId) -> StoreResult<Option<(TournamentKey, Setup)>> {
        let found = self.pool.query(LOAD, &[&id.as_str()]).await?.pop();
        found.map(|row| Ok((TournamentKey(row.get(0)), json(&row, 1)?))).transpose()
    }

    async fn tournament_entries(&self, key: TournamentKey, after: u32, limit: u32) -> StoreResult<Vec<Entry>> {
        self.pool.query(ENTRIES, &[&key.0, &after.cast_signed(), &i64::from(limit)]).await?.iter().map(entry).collect()
    }

    async fn tournament_lengths(&self, keys: Vec<TournamentKey>) -> StoreResult<Vec<u32>> {
        let sql = "SELECT (SELECT coalesce(max(sequence), 0) FROM tournament_entries WHERE tournament = key)
                   FROM unnest($1::bigint[]) WITH ORDINALITY wanted (key, place) ORDER BY place";
        Ok(array(&self.pool.query(sql, &[&array(&keys, |key| key.0)]).await?, |row| count(row, 0)))
    }

    async fn append_to_tournament(&self, key: TournamentKey, write: TournamentWrite) -> StoreResult<bool> {
        let landed = self.pool.run(|client| Box::pin(append(client, key, write))).await?;
        Ok(landed.map(|id| self.outbox.announce(Change::Tournament(id))).is_some())
    }

    async fn list_tournaments(&self, page: PageRequest) -> StoreResult<Page<TournamentSummary>> {
        let sql =
            "SELECT key, id, name, created_ms, progress FROM tournaments WHERE key < $1 ORDER BY key DESC LIMIT $2";
        let rows = self.pool.query(sql, &[&page.end(), &i64::from(page.rows())]).await?;
        Ok(page.page_of(rows.iter().map(summary).collect::<StoreResult<_>>()?))
    }

    async fn active_tournaments(&self) -> StoreResult<Vec<ActiveTournament>> {
        let rows = self.pool.query("SELECT id, coalesce(creator, '') FROM tournaments WHERE active", &[]).await?;
        let active =
            |row: &Row| Ok(ActiveTournament { id: tournament_id(row, 0)?, creator: row.get::<_, String>(1).into() });
        rows.iter().map(active).collect()
    }

    async fn tournaments_forbidding_analysis(&self) -> StoreResult<Vec<TournamentId>> {
        let rows = self.pool.query("SELECT id FROM tournaments WHERE active AND forbids_analysis", &[]).await?;
        Ok(rows.iter().filter_map(|row| TournamentId::parse(row.get(0))).collect())
    }
}
