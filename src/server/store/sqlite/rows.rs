//! Values into rows, and back.

use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, ValueRef};
use rusqlite::{Connection, ErrorCode, OptionalExtension, Result, Row, ToSql};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::engine::Player;
use crate::game::{Entry, GameId, TournamentId};
use crate::server::logging::throttled;
use crate::server::store::GameKey;

pub(super) struct Json<T>(pub T);

impl<T: Serialize> ToSql for Json<T> {
    fn to_sql(&self, parameter: Assign<'_>) -> Result<()> {
        let text = serde_json::to_string(&self.0);
        parameter.assign_transient_text(text.map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))?)
    }
}

impl<T: DeserializeOwned> FromSql for Json<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        serde_json::from_str(value.as_str()?).map(Self).map_err(FromSqlError::other)
    }
}

impl FromSql for GameId {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        Self::parse(value.as_str()?).ok_or_else(|| FromSqlError::Other("not a game id".into()))
    }
}

impl FromSql for TournamentId {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        Self::parse(value.as_str()?).ok_or_else(|| FromSqlError::Other("not a tournament id".into()))
    }
}

pub(super) fn player(row: &Row<'_>, column: usize) -> Result<Player> {
    let not_one =
        || rusqlite::Error::FromSqlConversionFailure(column, rusqlite::types::Type::Integer, "not a player".into());
    Player::new(row.get(column)?).ok_or_else(not_one)
}

pub(super) fn json<T: DeserializeOwned>(row: &Row<'_>, column: usize) -> Result<T> {
    row.get(column).map(|Json(value)| value)
}

pub(super) fn insert(db: &Connection, sql: &str, key: GameKey, entry: &Entry) -> Result<()> {
    let clock_ms = entry.clock_ms.map(u64::cast_signed);
    let row = (key.0, entry.sequence, entry.ply, entry.at_ms.cast_signed(), clock_ms, Json(entry.stored_action()));
    db.prepare_cached(sql)?.execute(row).map(drop)
}

/// `false` if a constraint refuses the entry.
pub(super) fn try_insert(db: &Connection, sql: &str, key: GameKey, entry: &Entry) -> Result<bool> {
    match insert(db, sql, key, entry) {
        Err(error) if error.sqlite_error_code() == Some(ErrorCode::ConstraintViolation) => Ok(false),
        inserted => inserted.map(|()| true),
    }
}

/// Whether an error says that some stored data is bad, as against the store being unable to work just now.
pub(super) fn is_damage(error: &rusqlite::Error) -> bool {
    use rusqlite::Error::{FromSqlConversionFailure, IntegralValueOutOfRange, InvalidColumnType};
    matches!(error, FromSqlConversionFailure(..) | IntegralValueOutOfRange(..) | InvalidColumnType(..))
        || error.sqlite_error_code() == Some(ErrorCode::DatabaseCorrupt)
}

/// `None` if the game's row is damaged. Queries find keys in an index and then ask this, so that one bad page does not
/// fail them for all the other games.
pub(super) fn id_of(db: &Connection, key: i64) -> Result<Option<GameId>> {
    match db.prepare_cached("SELECT id FROM games WHERE key = ?")?.query_one([key], |row| row.get(0)).optional() {
        Err(error) if is_damage(&error) => {
            throttled!(tracing::error!(key, %error, "a game's row is damaged: `chain-reaction db check` names it"));
            Ok(None)
        }
        found => found,
    }
}
