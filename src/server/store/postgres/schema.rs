//! Creating and migrating the tables, which live in a schema of their own.

use anyhow::{Context, Result, ensure};
use tokio_postgres::Client;
use tokio_postgres::error::SqlState;

use super::PostgresUrl;
use super::connector::Connector;
use super::pool::SESSION;

/// Each takes the format one version on. A released one never changes.
const MIGRATIONS: &[&str] = &[include_str!("v1.sql"), include_str!("v2.sql")];
const MIGRATION_LOCK: i64 = i64::from_be_bytes(*b"ChainRxn");

/// Connects, and brings the tables up to date. The connection has no time limits.
pub(in crate::server::store) async fn prepare(url: &PostgresUrl) -> Result<Client> {
    let mut client = connect(&Connector::new(url)).await?;
    migrate(&mut client).await?;
    Ok(client)
}

/// Changes nothing in the database. The connection has no time limits.
pub(super) async fn connect(connector: &Connector) -> Result<Client> {
    let client = connector.open().await?.into_client();
    client.batch_execute(SESSION).await?;
    let encoding: String = client.query_one("SHOW server_encoding", &[]).await?.get(0);
    ensure!(encoding == "UTF8", "its encoding is {encoding}: create it with ENCODING 'UTF8'");
    Ok(client)
}

pub(super) async fn migrate(client: &mut Client) -> Result<()> {
    let db = client.transaction().await?;
    // Of replicas that start together one migrates, and the others then find nothing to do.
    db.execute("SELECT pg_advisory_xact_lock($1)", &[&MIGRATION_LOCK]).await?;
    let sql = "
        SELECT quote_ident(current_user) AS role, quote_ident(current_database()) AS database,
               (SELECT has_schema_privilege(oid, 'USAGE') FROM pg_namespace WHERE nspname = 'chain_reaction') AS usable,
               (SELECT quote_ident(tableowner) FROM pg_tables
                WHERE schemaname = 'chain_reaction' AND tablename = 'format') AS owner";
    let found = db.query_one(sql, &[]).await?;
    let (role, database): (&str, &str) = (found.get("role"), found.get("database"));
    let owner: Option<&str> = found.get("owner");

    // IF NOT EXISTS would need the right to create them even when they are there.
    match found.get::<_, Option<bool>>("usable") {
        None => advise_if_denied(db.batch_execute("CREATE SCHEMA chain_reaction").await, || {
            format!(
                "the role {role} may not create the schema chain_reaction: run GRANT CREATE ON DATABASE {database} TO \
                 {role}, or CREATE SCHEMA chain_reaction AUTHORIZATION {role}"
            )
        })?,
        Some(is_usable) => ensure!(
            is_usable,
            "the role {role} may not use the schema: run GRANT USAGE, CREATE ON SCHEMA chain_reaction TO {role}"
        ),
    }
    if owner.is_none() {
        let sql = "CREATE TABLE format (version integer NOT NULL); INSERT INTO format VALUES (0)";
        advise_if_denied(db.batch_execute(sql).await, || {
            format!("the role {role} may not create tables: run GRANT CREATE ON SCHEMA chain_reaction TO {role}")
        })?;
    }
    let pending = pending_migrations(advise_if_denied(version(db.client()).await, || missing_rights(role))?)?;
    if !pending.is_empty() {
        // The version is written last: until format 2, a publication forbids updating it.
        let sql = format!("{}\nUPDATE format SET version = {}", pending.join("\n"), MIGRATIONS.len());
        advise_if_denied(db.batch_execute(&sql).await, || {
            format!(
                "the role {role} may not migrate the tables: start this release once as their owner, {}, who needs \
                 CREATE on the schema chain_reaction",
                owner.unwrap_or(role)
            )
        })?;
    }
    db.commit().await?;
    check(client).await
}

/// PostgreSQL's own message names neither the role nor the right that it lacks.
fn advise_if_denied<T>(result: Result<T, tokio_postgres::Error>, advice: impl FnOnce() -> String) -> Result<T> {
    result.map_err(|error| match error.code() {
        Some(&SqlState::INSUFFICIENT_PRIVILEGE) => anyhow::Error::msg(advice()),
        _ => error.into(),
    })
}

fn missing_rights(role: &str) -> String {
    format!(
        "the role {role} may not read and write the tables: run GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN \
         SCHEMA chain_reaction TO {role}"
    )
}

async fn version(client: &Client) -> Result<i32, tokio_postgres::Error> {
    Ok(client.query_typed_one("SELECT version FROM format", &[]).await?.get(0))
}

fn pending_migrations(version: i32) -> Result<&'static [&'static str]> {
    MIGRATIONS.get(version as usize..).with_context(|| {
        format!("it is from a newer release (format {version}; this one reads up to {}); upgrade", MIGRATIONS.len())
    })
}

/// Fails unless it has our tables, in this release's format or an earlier one.
pub(super) async fn check_readable(client: &Client) -> Result<()> {
    pending_migrations(version(client).await.context("cannot find the schema chain_reaction in it")?).map(drop)
}

/// Fails unless the database answers, still has this release's format, and lets our role play games in it.
pub(super) async fn check(client: &Client) -> Result<()> {
    let is_current = pending_migrations(version(client).await?)?.is_empty();
    ensure!(is_current, "it has gone back to an older format: restart this server");
    let sql = "
        SELECT has_any_column_privilege('games', 'INSERT') AND has_any_column_privilege('entries', 'INSERT')
               AND has_any_column_privilege('play_clock', 'UPDATE'), quote_ident(current_user)";
    let rights = client.query_typed_one(sql, &[]).await?;
    ensure!(rights.get::<_, bool>(0), missing_rights(rights.get(1)));
    Ok(())
}
