//! Moving a store from SQLite to PostgreSQL. Apart from where new rows wait, the two have the same tables and columns, so rows
//! go over as they are.

use std::path::Path;
use std::pin::pin;

use anyhow::{Context, Result, bail, ensure};
use rusqlite::Connection;
use tokio_postgres::Transaction;
use tokio_postgres::binary_copy::BinaryCopyInWriter;
use tokio_postgres::types::{ToSql, Type};

use super::{PostgresUrl, postgres, sqlite};

/// Each comes after those that it refers to.
const TABLES: &[&str] = &[
    "games",
    "entries",
    "labels",
    "join_codes",
    "live_games",
    "seat_names",
    "results",
    "result_labels",
    "play_clock",
    "bots",
    "bot_skeletons",
    "bot_games",
    "ratings",
    "ladder",
    "tournaments",
    "tournament_setups",
    "tournament_entries",
];

/// Copies everything or nothing into a database that is empty. Returns how many rows each table got.
pub(crate) async fn import(file: &Path, url: &PostgresUrl) -> Result<Vec<(&'static str, u64)>> {
    let at_rest = sqlite::copy_if_read_only(file, &std::env::temp_dir())?;
    let source = sqlite::for_moving(at_rest.as_ref().map_or(file, |copy| &copy.file));
    let (_lock, source) = source.with_context(|| format!("cannot use {}", file.display()))?;
    let mut client = postgres::prepare(url).await.with_context(|| format!("cannot use {url}"))?;
    let target = client.transaction().await?;
    target
        .batch_execute(&format!(
            "LOCK {} IN EXCLUSIVE MODE; DELETE FROM play_clock; DELETE FROM ladder",
            TABLES.join(", ")
        ))
        .await?;
    let mut counts = Vec::new();
    for &table in TABLES {
        let is_empty = target.query(&format!("SELECT FROM {table} LIMIT 1"), &[]).await?.is_empty();
        ensure!(is_empty, "{url} holds {table} already: import into an empty database");
        counts.push((table, copy(&source, &target, table).await.with_context(|| format!("cannot copy {table}"))?));
    }
    // Page tokens hold keys, so new ones must carry on from the last.
    let mut last_keys = source.prepare("SELECT name, seq FROM sqlite_sequence WHERE seq > 0")?;
    for last_key in last_keys.query_map([], |row| <(String, i64)>::try_from(row))? {
        let (table, key) = last_key?;
        target.execute("SELECT setval(pg_get_serial_sequence($1, 'key'), $2)", &[&table, &key]).await?;
        if table == "results" {
            target.execute("UPDATE last_result SET key = $1", &[&key]).await?;
        }
    }
    target.batch_execute(&format!("ANALYZE {}", TABLES.join(", "))).await?;
    target.commit().await?;
    Ok(counts)
}

async fn copy(source: &Connection, target: &Transaction<'_>, table: &str) -> Result<u64> {
    let shape = target.prepare(&format!("SELECT * FROM {table}")).await?;
    let (names, types): (Vec<_>, Vec<_>) =
        shape.columns().iter().map(|column| (column.name(), column.type_().clone())).unzip();
    let view = if table == "entries" { "log" } else { table };
    let mut read = source.prepare(&format!("SELECT {} FROM {view}", names.join(", ")))?;
    let mut rows = read.query([])?;
    let sink = target.copy_in(&format!("COPY {table} FROM STDIN (FORMAT binary)")).await?;
    let mut writer = pin!(BinaryCopyInWriter::new(sink, &types));
    while let Some(row) = rows.next()? {
        let values = types.iter().enumerate().map(|(column, kind)| value(row, column, kind));
        writer.as_mut().write_raw(values.collect::<Result<Vec<_>>>()?).await?;
    }
    Ok(writer.finish().await?)
}

fn value(row: &rusqlite::Row<'_>, column: usize, kind: &Type) -> Result<Box<dyn ToSql + Sync>> {
    Ok(match *kind {
        Type::BOOL => Box::new(row.get::<_, Option<bool>>(column)?),
        Type::INT4 => Box::new(row.get::<_, Option<i32>>(column)?),
        Type::INT8 => Box::new(row.get::<_, Option<i64>>(column)?),
        Type::FLOAT8 => Box::new(row.get::<_, Option<f64>>(column)?),
        Type::TEXT => Box::new(row.get::<_, Option<String>>(column)?),
        Type::BYTEA => Box::new(row.get::<_, Option<Vec<u8>>>(column)?),
        _ => bail!("a column has the unexpected type {kind}"),
    })
}
