//! Values into columns, and back.

use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio_postgres::Row;

use crate::game::{GameId, TournamentId};
use crate::server::store::{StoreError, StoreResult};

pub(super) fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("stored forms have only text for keys")
}

pub(super) fn json<T: DeserializeOwned>(row: &Row, column: usize) -> StoreResult<T> {
    serde_json::from_str(row.get(column)).map_err(|error| StoreError::Unreadable(error.to_string()))
}

pub(super) fn expect<T>(value: Option<T>, what: &str) -> StoreResult<T> {
    value.ok_or_else(|| StoreError::Unreadable(format!("not {what}")))
}

pub(super) fn game_id(row: &Row, column: usize) -> StoreResult<GameId> {
    expect(GameId::parse(row.get(column)), "a game id")
}

pub(super) fn tournament_id(row: &Row, column: usize) -> StoreResult<TournamentId> {
    expect(TournamentId::parse(row.get(column)), "a tournament id")
}

pub(super) fn count(row: &Row, column: usize) -> u32 {
    row.get::<_, i32>(column).cast_unsigned()
}

pub(super) fn time(row: &Row, column: usize) -> u64 {
    row.get::<_, i64>(column).cast_unsigned()
}

pub(super) fn optional_time(row: &Row, column: usize) -> Option<u64> {
    row.get::<_, Option<i64>>(column).map(i64::cast_unsigned)
}

/// One field of every item, for `unnest`.
pub(super) fn array<'a, T, U>(items: &'a [T], field: impl Fn(&'a T) -> U) -> Vec<U> {
    items.iter().map(field).collect()
}
