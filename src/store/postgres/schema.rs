//! Creating and migrating the tables, which live in a schema of their own.

use anyhow::{Context, Result, ensure};
use tokio_postgres::Client;

use super::PostgresUrl;
use super::pool::{PATIENCE, SESSION};

/// Each takes the format one version on. A released one never changes.
const MIGRATIONS: &[&str] = &[include_str!("v1.sql")];
const MIGRATION_LOCK: i64 = i64::from_be_bytes(*b"ChainRxn");

/// Connects, and brings the tables up to date. The connection has no time limits.
pub(in crate::store) async fn prepare(url: &PostgresUrl) -> Result<Client> {
    let connected = tokio::time::timeout(PATIENCE, url.config.connect(url.tls.clone())).await;
    let (mut client, connection) = connected.context("it does not answer")??;
    tokio::spawn(connection);
    client.batch_execute(SESSION).await?;
    let encoding: String = client.query_one("SHOW server_encoding", &[]).await?.get(0);
    ensure!(encoding == "UTF8", "its encoding is {encoding}: create it with ENCODING 'UTF8'");
    // Of replicas that start together one migrates, and the others then find nothing to do.
    client.execute("SELECT pg_advisory_lock($1)", &[&MIGRATION_LOCK]).await?;
    migrate(&mut client).await?;
    client.execute("SELECT pg_advisory_unlock($1)", &[&MIGRATION_LOCK]).await?;
    Ok(client)
}

async fn migrate(client: &mut Client) -> Result<()> {
    let db = client.transaction().await?;
    // IF NOT EXISTS would need the right to create them even when they are there.
    let sql = "SELECT to_regnamespace('chain_reaction') IS NULL, to_regclass('chain_reaction.format') IS NULL";
    let missing = db.query_one(sql, &[]).await?;
    if missing.get(0) {
        db.batch_execute("CREATE SCHEMA chain_reaction").await?;
    }
    if missing.get(1) {
        db.batch_execute("CREATE TABLE format (version integer NOT NULL); INSERT INTO format VALUES (0)").await?;
    }
    for migration in pending_migrations(db.client()).await? {
        db.batch_execute(migration).await?;
        db.batch_execute("UPDATE format SET version = version + 1").await?;
    }
    Ok(db.commit().await?)
}

async fn pending_migrations(client: &Client) -> Result<&'static [&'static str]> {
    let version: i32 = client.query_typed_one("SELECT version FROM format", &[]).await?.get(0);
    MIGRATIONS.get(version as usize..).with_context(|| {
        format!("it is from a newer release (format {version}; this one reads up to {}); upgrade", MIGRATIONS.len())
    })
}

/// Fails unless the database answers and still has this release's format.
pub(super) async fn check(client: &Client) -> Result<()> {
    ensure!(pending_migrations(client).await?.is_empty(), "it has gone back to an older format: restart this server");
    Ok(())
}
