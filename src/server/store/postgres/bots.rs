//! The SQL for bots and the ladder. Whatever changes several bots locks them in order of name, against deadlocks.

use std::collections::{BTreeMap, BTreeSet};

use deadpool_postgres::{Object, Transaction};
use tokio_postgres::Row;

use super::columns::{array, count, optional_time};
use super::pool::{Pool, Values, query};
use crate::game::{Caller, Digest};
use crate::server::store::{BotCounts, LastSeen, NewBot, StoreResult, StoredBot};
use crate::tournament::ladder::{self, Skill};
use crate::tournament::lookalike::skeletons;

const SELECT: &str = "SELECT name, token, mean, deviation, games, seen_ms, seen_clock_ms FROM bots";

fn bot(row: &Row) -> StoredBot {
    let seen = optional_time(row, 5).zip(optional_time(row, 6));
    StoredBot {
        name: row.get(0),
        token: row.get::<_, Option<&[u8]>>(1).and_then(|bytes| bytes.try_into().ok()).map(Digest),
        skill: Skill { mean: row.get(2), deviation: row.get(3) },
        games: count(row, 4),
        seen: seen.map(|(at_ms, clock_ms)| LastSeen { at_ms, clock_ms }),
    }
}

pub(super) async fn select(pool: &Pool, clauses: &str, values: Values<'_>) -> StoreResult<Vec<StoredBot>> {
    Ok(array(&pool.query(&format!("{SELECT} {clauses}"), values).await?, bot))
}

const LOOKALIKE: &str = "SELECT bot FROM bot_skeletons WHERE skeleton = ANY($1) LIMIT 1";

pub(super) async fn register(client: &mut Object, bot: NewBot) -> StoreResult<()> {
    let db = client.transaction().await?;
    // Registrations take turns, or two names that look alike could both pass the check.
    db.batch_execute("LOCK bot_skeletons IN EXCLUSIVE MODE").await?;
    let sql = "SELECT name FROM bots WHERE creator IS NULL AND NOT EXISTS (SELECT FROM bot_skeletons WHERE bot = name)";
    add_skeletons(&db, &array(&query(&db, sql, &[]).await?, |row| row.get(0))).await?;
    if query(&db, LOOKALIKE, &[&skeletons(&bot.name)]).await?.is_empty() {
        let Skill { mean, deviation } = Skill::default();
        let sql = "INSERT INTO bots (name, token, mean, deviation, games, creator) VALUES ($1, $2, $3, $4, 0, $5)
                   ON CONFLICT DO NOTHING RETURNING name";
        let added =
            query(&db, sql, &[&bot.name, &bot.token.0.as_slice(), &mean, &deviation, &bot.creator.as_str()]).await?;
        add_skeletons(&db, &array(&added, |row| row.get(0))).await?;
    }
    Ok(db.commit().await?)
}

async fn add_skeletons(db: &Transaction<'_>, names: &[String]) -> StoreResult<()> {
    let rows = names.iter().flat_map(|name| skeletons(name).into_iter().map(move |skeleton| (name, skeleton)));
    let (names, skeletons): (Vec<_>, Vec<_>) = rows.unzip();
    query(db, "INSERT INTO bot_skeletons SELECT * FROM unnest($1::text[], $2::text[])", &[&names, &skeletons])
        .await
        .map(drop)
}

pub(super) async fn find_lookalike(pool: &Pool, name: &str) -> StoreResult<Option<String>> {
    Ok(pool.query(LOOKALIKE, &[&skeletons(name)]).await?.first().map(|row| row.get(0)))
}

pub(super) async fn count_registered(pool: &Pool, creator: &Caller) -> StoreResult<BotCounts> {
    let rows =
        pool.query("SELECT count(*), count(*) FILTER (WHERE creator = $1) FROM bots", &[&creator.as_str()]).await?;
    Ok(BotCounts { total: rows[0].get(0), own: rows[0].get(1) })
}

pub(super) async fn mark_seen(pool: &Pool, names: &[String], seen: LastSeen) -> StoreResult<()> {
    let sql = "UPDATE bots SET seen_ms = $2, seen_clock_ms = greatest(seen_clock_ms, $3)
               WHERE name = ANY(ARRAY(SELECT name FROM bots WHERE name = ANY($1) ORDER BY name FOR NO KEY UPDATE))";
    pool.query(sql, &[&names, &seen.at_ms.cast_signed(), &seen.clock_ms.cast_signed()]).await.map(drop)
}

/// Rates games in order, given the names and places in each. A level of the engine joins the ladder with its first.
pub(super) async fn rate(db: &Transaction<'_>, games: &[&[(String, u8)]]) -> StoreResult<()> {
    let hold = "INSERT INTO bots SELECT name, NULL, $2, $3, 0 FROM unnest($1::text[]) name
                ON CONFLICT (name) DO UPDATE SET games = bots.games RETURNING name, mean, deviation, games";
    let update = "UPDATE bots b SET mean = r.mean, deviation = r.deviation, games = r.games
                  FROM unnest($1::text[], $2::float8[], $3::float8[], $4::integer[]) r (name, mean, deviation, games)
                  WHERE b.name = r.name";
    let names: BTreeSet<_> = games.iter().copied().flatten().map(|(name, _)| name).collect();
    let Skill { mean, deviation } = Skill::default();
    let held = query(db, hold, &[&Vec::from_iter(names), &mean, &deviation]).await?;
    let held = held.iter().map(|row| (row.get(0), (Skill { mean: row.get(1), deviation: row.get(2) }, row.get(3))));
    let mut bots: BTreeMap<&str, (Skill, i32)> = held.collect();
    for places in games {
        let rated = ladder::rate(&array(places, |(name, place)| (bots[name.as_str()].0, *place)));
        for ((name, _), skill) in places.iter().zip(rated) {
            bots.entry(name).and_modify(|bot| *bot = (skill, bot.1 + 1));
        }
    }
    let (names, rated): (Vec<_>, Vec<_>) = bots.into_iter().unzip();
    let (means, deviations) = (array(&rated, |(skill, _)| skill.mean), array(&rated, |(skill, _)| skill.deviation));
    query(db, update, &[&names, &means, &deviations, &array(&rated, |(_, games)| *games)]).await.map(drop)
}
