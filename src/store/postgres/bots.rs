//! The SQL for bots and the ladder. Whatever changes several bots locks them in order of name, against deadlocks.

use std::collections::{BTreeMap, BTreeSet};

use deadpool_postgres::Transaction;
use tokio_postgres::Row;

use super::columns::{array, count, optional_time};
use super::pool::{Pool, Values, query};
use crate::game::Digest;
use crate::store::{Sighting, StoreResult, StoredBot};
use crate::tournament::ladder::{self, Skill};

const SELECT: &str = "SELECT name, token, mean, deviation, games, seen_ms, seen_clock_ms FROM bots";

fn bot(row: &Row) -> StoredBot {
    let seen = optional_time(row, 5).zip(optional_time(row, 6));
    StoredBot {
        name: row.get(0),
        token: row.get::<_, Option<&[u8]>>(1).and_then(|bytes| bytes.try_into().ok()).map(Digest),
        skill: Skill { mean: row.get(2), deviation: row.get(3) },
        games: count(row, 4),
        seen: seen.map(|(at_ms, clock_ms)| Sighting { at_ms, clock_ms }),
    }
}

pub(super) async fn select(pool: &Pool, clauses: &str, values: Values<'_>) -> StoreResult<Vec<StoredBot>> {
    Ok(array(&pool.query(&format!("{SELECT} {clauses}"), values).await?, bot))
}

pub(super) async fn register(pool: &Pool, name: &str, token: Digest) -> StoreResult<()> {
    let Skill { mean, deviation } = Skill::default();
    let sql = "INSERT INTO bots VALUES ($1, $2, $3, $4, 0) ON CONFLICT DO NOTHING";
    pool.query(sql, &[&name, &token.0.as_slice(), &mean, &deviation]).await.map(drop)
}

pub(super) async fn note_sighting(pool: &Pool, names: &[String], seen: Sighting) -> StoreResult<()> {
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
