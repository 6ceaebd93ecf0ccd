//! The SQL for the ladder's ratings and their history. Whatever changes them locks the row of `ladder` first, and then
//! the bots in order of name.

use std::collections::{BTreeMap, BTreeSet};

use deadpool_postgres::{Object, Transaction};
use tokio_postgres::Row;

use super::bots::lock;
use super::columns::{array, count, time};
use super::pool::{Pool, query};
use crate::game::GameId;
use crate::server::paging::{Page, PageRequest};
use crate::server::store::bots::{GAMES_A_RERATING, rate_rows};
use crate::server::store::{RatingChange, StoreResult};
use crate::tournament::ladder::{Rated, Skill};

fn rated(row: &Row) -> Rated {
    Rated {
        skill: Skill { mean: row.get("mean"), deviation: row.get("deviation") },
        games: row.get::<_, i32>("games").cast_unsigned(),
    }
}

/// The means, the deviations and the games, for `unnest`.
fn columns(ratings: &[Rated]) -> (Vec<f64>, Vec<f64>, Vec<i32>) {
    let games = array(ratings, |rated| rated.games.cast_signed());
    (array(ratings, |rated| rated.skill.mean), array(ratings, |rated| rated.skill.deviation), games)
}

/// A bot that had none is left out.
async fn before(db: &Transaction<'_>, bots: &[&str], number: i64) -> StoreResult<BTreeMap<String, Rated>> {
    let sql = "SELECT name, r.* FROM unnest($1::text[]) name CROSS JOIN LATERAL (
                   SELECT mean, deviation, games FROM ratings WHERE bot = name AND (bot, number) < (name, $2)
                   ORDER BY bot DESC, number DESC LIMIT 1
               ) r";
    Ok(query(db, sql, &[&bots, &number]).await?.iter().map(|row| (row.get(0), rated(row))).collect())
}

/// Gives bots the latest ratings of their histories. A level of the engine joins the ladder with its first game.
async fn refresh(db: &Transaction<'_>, bots: &[&str]) -> StoreResult<()> {
    let latest = before(db, bots, i64::MAX).await?;
    let (means, deviations, games) = columns(&array(bots, |&bot| latest.get(bot).copied().unwrap_or_default()));
    let sql = "INSERT INTO bots (name, mean, deviation, games)
               SELECT * FROM unnest($1::text[], $2::float8[], $3::float8[], $4::integer[])
               ON CONFLICT (name) DO UPDATE SET mean = excluded.mean, deviation = excluded.deviation, games = excluded.games";
    lock(db, bots).await?;
    query(db, sql, &[&bots, &means, &deviations, &games]).await.map(drop)
}

fn bots_of(rows: &[(i64, String, u8)]) -> Vec<&str> {
    rows.iter().map(|(_, bot, _)| bot.as_str()).collect::<BTreeSet<_>>().into_iter().collect()
}

/// Rates games in order, given the names and places in each.
pub(super) async fn rate(db: &Transaction<'_>, games: &[(GameId, Vec<(String, u8)>)], at_ms: i64) -> StoreResult<()> {
    let games: Vec<_> = games.iter().filter(|(_, places)| !places.is_empty()).collect();
    if games.is_empty() {
        return Ok(());
    }
    let sql = "UPDATE ladder SET last_number = last_number + $1 RETURNING last_number - $1 + 1";
    let first: i64 = query(db, sql, &[&(games.len() as i64)]).await?[0].get(0);
    let (mut rows, mut ids) = (Vec::new(), Vec::new());
    for (number, (id, places)) in (first..).zip(games) {
        rows.extend(places.iter().map(|(bot, place)| (number, bot.clone(), *place)));
        ids.resize(rows.len(), id.as_str());
    }
    let bots = bots_of(&rows);
    let (means, deviations, games) = columns(&rate_rows(before(db, &bots, first).await?, &rows));
    let sql = "INSERT INTO ratings (at_ms, number, bot, game, place, mean, deviation, games) SELECT $1, *
               FROM unnest($2::bigint[], $3::text[], $4::text[], $5::integer[], $6::float8[], $7::float8[], $8::integer[])";
    let (numbers, names, places) =
        (array(&rows, |row| row.0), array(&rows, |row| &row.1), array(&rows, |row| i32::from(row.2)));
    query(db, sql, &[&at_ms, &numbers, &names, &ids, &places, &means, &deviations, &games]).await?;
    refresh(db, &bots).await
}

pub(super) async fn strike(db: &Transaction<'_>, games: &[&str]) -> StoreResult<()> {
    let sql = "WITH struck AS (DELETE FROM ratings WHERE game = ANY($1) RETURNING number, bot),
               marked AS (UPDATE ladder SET stale_number = least(stale_number, (SELECT min(number) FROM struck)))
               SELECT DISTINCT bot FROM struck";
    query(db, "SELECT FROM ladder FOR UPDATE", &[]).await?;
    refresh(db, &array(&query(db, sql, &[&games]).await?, |row| row.get(0))).await
}

pub(super) async fn rerate(client: &mut Object) -> StoreResult<bool> {
    let db = client.transaction().await?;
    let stale = query(&db, "SELECT stale_number FROM ladder WHERE stale_number IS NOT NULL FOR UPDATE", &[]).await?;
    let Some(from) = stale.first().map(|row| row.get::<_, i64>(0)) else { return Ok(true) };
    let end = from + GAMES_A_RERATING;
    let sql = "SELECT number, bot, place FROM ratings WHERE number >= $1 AND number < $2 ORDER BY 1, 2";
    let rows = array(&query(&db, sql, &[&from, &end]).await?, |row| (row.get(0), row.get(1), count(row, 2) as u8));
    let bots = bots_of(&rows);
    let (means, deviations, games) = columns(&rate_rows(before(&db, &bots, from).await?, &rows));
    let sql = "UPDATE ratings r SET mean = n.mean, deviation = n.deviation, games = n.games
               FROM unnest($1::bigint[], $2::text[], $3::float8[], $4::float8[], $5::integer[]) n (number, bot, mean, deviation, games)
               WHERE r.number = ANY($1) AND r.number = n.number AND r.bot = n.bot";
    query(&db, sql, &[&array(&rows, |row| row.0), &array(&rows, |row| &row.1), &means, &deviations, &games]).await?;
    refresh(&db, &bots).await?;
    let sql = "UPDATE ladder SET stale_number = CASE WHEN $1 <= last_number THEN $1 END RETURNING stale_number IS NULL";
    let is_done = query(&db, sql, &[&end]).await?[0].get(0);
    db.commit().await?;
    Ok(is_done)
}

pub(super) async fn history(pool: &Pool, bot: &str, page: PageRequest) -> StoreResult<Page<RatingChange>> {
    let sql = "SELECT number, game, at_ms, place, mean, deviation, games FROM ratings
               WHERE bot = $1 AND (bot, number) < ($1, $2) ORDER BY bot DESC, number DESC LIMIT $3";
    let change = |row: &Row| {
        let game = row.get::<_, Option<&str>>(1).and_then(GameId::parse);
        (row.get(0), Some(RatingChange { game, at_ms: time(row, 2), place: count(row, 3) as u8, rated: rated(row) }))
    };
    Ok(page.page_of(array(&pool.query(sql, &[&bot, &page.end(), &i64::from(page.rows())]).await?, change)))
}
