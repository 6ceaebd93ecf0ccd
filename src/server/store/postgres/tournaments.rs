//! The SQL for tournaments.

use async_trait::async_trait;
use deadpool_postgres::{GenericClient, Object, Transaction};
use tokio_postgres::Row;

use super::columns::{array, count, expect, json, time, to_json, tournament_id};
use super::pool::{Values, query};
use super::{PostgresStore, bots, games, ratings};
use crate::game::TournamentId;
use crate::server::paging::{Page, PageRequest};
use crate::server::store::{
    ActiveTournament, Change, PairedBot, StoreResult, TournamentKey, TournamentStore, TournamentWrite,
    log_damaged_tournament,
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

async fn create(
    db: &impl GenericClient,
    id: &TournamentId,
    setup: &Setup,
    progress: Progress,
) -> StoreResult<Option<TournamentKey>> {
    let sql = "WITH created AS (
                   INSERT INTO tournaments VALUES (DEFAULT, $1, $2, $3, $4, $5, $6, $8)
                   ON CONFLICT DO NOTHING RETURNING key
               )
               INSERT INTO tournament_setups SELECT key, $7 FROM created RETURNING tournament";
    let (plan, created_ms, is_active) = (&setup.plan, setup.created_ms.cast_signed(), progress.is_active());
    let (id, progress, creator, setup) = (id.as_str(), to_json(&progress), setup.creator.as_str(), to_json(setup));
    let row: Values<'_> =
        &[&id, &plan.name, &created_ms, &plan.forbid_analysis, &is_active, &progress, &setup, &creator];
    Ok(query(db, sql, row).await?.first().map(|row| TournamentKey(row.get(0))))
}

async fn create_ladder_pair(
    client: &mut Object,
    id: TournamentId,
    setup: Setup,
    write: TournamentWrite,
    paired: Vec<PairedBot>,
) -> StoreResult<bool> {
    let (db, names) = (client.transaction().await?, array(&paired, |bot| bot.name.as_str()));
    let Some(key) = create(&db, &id, &setup, write.progress).await? else { return Ok(false) };
    bots::lock(&db, &names).await?;
    let sql = "UPDATE bots b SET last_pair = $1, opponents = p.opponents
               FROM unnest($2::text[], $3::bigint[], $4::text[]) p (name, last_pair, opponents)
               WHERE b.name = ANY($2) AND b.name = p.name AND b.last_pair = p.last_pair RETURNING 1";
    let (pairs, opponents) = (array(&paired, |bot| bot.last_pair), array(&paired, |bot| to_json(&bot.opponents)));
    let are_free = query(&db, sql, &[&key.0, &names, &pairs, &opponents]).await?.len() == paired.len();
    Ok(are_free && append(db, key, write).await?.is_some())
}

/// Commits, and returns the tournament's id, if the write has landed.
async fn append(db: Transaction<'_>, key: TournamentKey, write: TournamentWrite) -> StoreResult<Option<TournamentId>> {
    let (at_ms, TournamentWrite { sequence, entries, progress, started, finished, struck, forfeits }) =
        (write.at_ms(), write);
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
        ratings::rate(&db, &finished, at_ms).await?;
    }
    if !struck.is_empty() {
        let sql = "INSERT INTO new_results (game, struck) SELECT key, reason FROM unnest($1::text[], $2::text[]) s (game, reason)
                   CROSS JOIN LATERAL (SELECT key FROM games WHERE id = game FOR KEY SHARE) g";
        let games = array(&struck, |(game, _)| game.as_str());
        query(&db, sql, &[&games, &array(&struck, |(_, reason)| reason)]).await?;
        ratings::strike(&db, &games).await?;
    }
    // Rating their games has locked these bots.
    for (bot, has_forfeited) in &forfeits {
        let sql =
            "UPDATE bots SET failures = CASE WHEN $1 THEN failures + 1 ELSE 0 END, failure_ms = $2 WHERE name = $3";
        query(&db, sql, &[has_forfeited, &at_ms, bot]).await?;
    }
    db.commit().await?;
    tournament_id(&tournament, 0).map(Some)
}

fn summary(row: &Row) -> StoreResult<(i64, Option<TournamentSummary>)> {
    let (id, creator) = (tournament_id(row, 1)?, row.get::<_, String>(5).into());
    let progress = json(row, 4).inspect_err(|error| log_damaged_tournament(&id, error)).ok();
    Ok((
        row.get(0),
        progress.map(|progress| TournamentSummary {
            id,
            name: row.get(2),
            created_ms: time(row, 3),
            progress,
            creator,
        }),
    ))
}

#[async_trait]
impl TournamentStore for PostgresStore {
    async fn create_tournament(&self, id: TournamentId, setup: Setup, progress: Progress) -> StoreResult<()> {
        self.pool.run(|client| Box::pin(async move { create(client, &id, &setup, progress).await.map(drop) })).await
    }

    async fn create_ladder_pair(
        &self,
        id: TournamentId,
        setup: Setup,
        write: TournamentWrite,
        bots: Vec<PairedBot>,
    ) -> StoreResult<bool> {
        self.pool.run(|client| Box::pin(create_ladder_pair(client, id, setup, write, bots))).await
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
        let landed = self
            .pool
            .run(|client| Box::pin(async move { append(client.transaction().await?, key, write).await }))
            .await?;
        Ok(landed.map(|id| self.outbox.announce(Change::Tournament(id))).is_some())
    }

    async fn list_tournaments(&self, page: PageRequest) -> StoreResult<Page<TournamentSummary>> {
        let sql = "SELECT key, id, name, created_ms, progress, coalesce(creator, '') FROM tournaments
                   WHERE creator IS DISTINCT FROM 'ladder' AND key < $1 ORDER BY key DESC LIMIT $2";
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
