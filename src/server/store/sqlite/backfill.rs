//! Indexing the games of formats 1 and 2 by their seats' names and their ends.
//!
//! SQLite takes no more writes in a transaction that has met damage. So they are read first, each by itself, and a damaged
//! game does not stop the upgrade.

use std::collections::HashMap;

use rusqlite::{Connection, Result};

use super::rows::{is_damage, json};
use super::{games, results};
use crate::game::{Standing, Status};
use crate::server::store::GameKey;

pub(super) struct EarlierGame {
    key: GameKey,
    names: Vec<(i32, String)>,
    labels: results::Labels,
    ended_ms: Option<i64>,
}

fn unless_damaged<T>(read: Result<T>) -> Result<Option<T>> {
    match read {
        Err(error) if is_damage(&error) => Ok(None),
        read => read.map(Some),
    }
}

pub(super) fn read(db: &mut Connection) -> Result<Vec<EarlierGame>> {
    let db = db.transaction()?;
    let mut in_tail = HashMap::new();
    if db.table_exists(None, "tail")? {
        let mut find = db.prepare("SELECT game, max(at_ms) FROM tail GROUP BY game")?;
        let rows = find.query_map([], |row| <(i64, i64)>::try_from(row))?.collect();
        in_tail = unless_damaged(rows)?.unwrap_or_default();
    }
    let mut header = db.prepare(
        "SELECT standing, ifnull((SELECT at_ms FROM entries WHERE game = key ORDER BY sequence DESC LIMIT 1), created_ms)
         FROM games WHERE key = ?",
    )?;
    let mut labels = db.prepare("SELECT name, value FROM labels WHERE game = ?")?;
    let (mut keys, mut games) = (db.prepare("SELECT key FROM games INDEXED BY listed_games WHERE listed")?, Vec::new());
    for key in keys.query_map([], |row| row.get::<_, i64>(0))? {
        let Some(key) = unless_damaged(key)? else { break };
        let found = unless_damaged(header.query_one([key], |row| Ok((json::<Standing>(row, 0)?, row.get(1)?))))?;
        let Some((standing, at_ms)) = found else { continue };
        let names = (1..).zip(standing.seats.iter().map(|seat| seat.name.clone())).filter(|(_, name)| !name.is_empty());
        let ended_ms = (standing.status == Status::Finished).then(|| in_tail.get(&key).copied().unwrap_or(at_ms));
        let labels = unless_damaged(labels.query_map([key], |row| row.try_into())?.collect())?.unwrap_or_default();
        games.push(EarlierGame { key: GameKey(key), names: names.collect(), labels, ended_ms });
    }
    Ok(games)
}

pub(super) fn write(db: &Connection, mut games: Vec<EarlierGame>) -> Result<()> {
    games.sort_by_key(|game| game.ended_ms);
    for EarlierGame { key, names, mut labels, ended_ms } in games {
        names.iter().try_for_each(|(player, name)| games::name_seat(db, key, *player, name))?;
        if ended_ms.is_some() {
            labels.extend(names.into_iter().map(|(_, name)| (String::new(), name)));
            results::add_with(db, key, labels)?;
        }
    }
    Ok(())
}
