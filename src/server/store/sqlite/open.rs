//! Recognising, locking, creating and migrating a database file.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read};
use std::path::Path;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};

use super::backfill;

/// Each takes the format one version on. A released one never changes.
const MIGRATIONS: &[&str] = &[include_str!("v1.sql"), include_str!("v2.sql"), include_str!("v3.sql")];
const APPLICATION_ID: i32 = i32::from_be_bytes(*b"ChRx");

#[derive(Debug, thiserror::Error)]
pub(crate) enum OpenError {
    #[error("it is not a chain-reaction database")]
    NotOurs,
    #[error("it is from a newer release (format {0}; this one reads up to {max}); upgrade", max = MIGRATIONS.len())]
    Newer(u32),
    #[error("another chain-reaction process is using it")]
    InUse,
    #[error("it is damaged ({0}): `chain-reaction db check` says where, and \"Damage\" in docs/storage.md what to do")]
    Damaged(rusqlite::Error),
    #[error("{0}")]
    Io(String),
}

impl From<io::Error> for OpenError {
    fn from(error: io::Error) -> Self {
        Self::Io(error.to_string())
    }
}

impl From<rusqlite::Error> for OpenError {
    fn from(error: rusqlite::Error) -> Self {
        if super::rows::is_damage(&error) { Self::Damaged(error) } else { Self::Io(error.to_string()) }
    }
}

/// Returns the lock that keeps other servers out, and the connection.
pub(super) fn for_writing(path: &Path) -> Result<(File, Connection), OpenError> {
    check_header(path)?;
    let path = std::path::absolute(path)?;
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let mut db = Connection::open_with_flags(&path, flags)?;
    // A newer release may have left its version in the write-ahead log only. Refusing it must not fold that in.
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    let lock = lock(&path)?;
    // In WAL mode anything less than FULL can lose acknowledged commits in a power cut.
    db.execute_batch("PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;")?;
    // Before WAL mode, so that a new file's own header says whose it is.
    migrate(&mut db)?;
    db.execute_batch("PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = 67108864;")?;
    // Or emptying the tail would need a temporary file.
    db.pragma_update(None, "temp_store", "memory")?;
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false)?;
    Ok((lock, db))
}

/// Like [`for_writing`], for a database that must exist.
pub(in crate::server::store) fn for_moving(path: &Path) -> Result<(File, Connection), OpenError> {
    check_exists(path)?;
    for_writing(path)
}

pub(super) fn check_exists(path: &Path) -> Result<(), OpenError> {
    if fs::metadata(path)?.len() == 0 { Err(OpenError::NotOurs) } else { check_header(path) }
}

pub(super) fn for_reading(path: &Path) -> Result<Connection, OpenError> {
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    Ok(Connection::open_with_flags(std::path::absolute(path)?, flags)?)
}

pub(super) fn in_memory() -> Result<Connection, OpenError> {
    let mut db = Connection::open_in_memory()?;
    // Each savepoint copies the pages that it changes, in case it has to roll back.
    db.pragma_update(None, "page_size", 1024)?;
    migrate(&mut db)?;
    // This is never committed: there is nothing to keep, and a commit after a page split walks every page in memory.
    db.execute_batch("BEGIN")?;
    Ok(db)
}

/// Reads the header itself, because SQLite may recover or add to a file as soon as it opens it.
fn check_header(path: &Path) -> Result<(), OpenError> {
    let mut header = Vec::new();
    match fs::metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
        Ok(metadata) if !metadata.is_file() => return Err(OpenError::NotOurs),
        _ => File::open(path)?.take(100).read_to_end(&mut header)?,
    };
    if header.is_empty() {
        return Ok(());
    }
    let field = |offset: usize| Some(i32::from_be_bytes(*header.get(offset..)?.first_chunk()?));
    match (header.starts_with(b"SQLite format 3\0"), field(60), field(68)) {
        (true, Some(version), Some(APPLICATION_ID)) => pending_migrations(version as u32).map(drop),
        _ => Err(OpenError::NotOurs),
    }
}

/// A server answers reads from memory, so a second one on the same file would give stale answers.
fn lock(path: &Path) -> Result<File, OpenError> {
    let mut name = fs::canonicalize(path)?.into_os_string();
    name.push("-lock");
    let file = File::options().create(true).truncate(false).write(true).open(name)?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => Err(OpenError::InUse),
        Err(TryLockError::Error(error)) => Err(error.into()),
    }
}

fn pending_migrations(version: u32) -> Result<&'static [&'static str], OpenError> {
    MIGRATIONS.get(version as usize..).ok_or(OpenError::Newer(version))
}

fn migrate(db: &mut Connection) -> Result<(), OpenError> {
    db.pragma_update(None, "foreign_keys", true)?;
    let version = db.pragma_query_value(None, "user_version", |row| row.get(0))?;
    let pending = pending_migrations(version)?;
    let earlier_games = if matches!(version, 1 | 2) { backfill::read(db)? } else { Vec::new() };
    let transaction = db.transaction()?;
    if !pending.is_empty() {
        pending.iter().try_for_each(|migration| transaction.execute_batch(migration))?;
        backfill::write(&transaction, earlier_games)?;
        transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
        transaction.pragma_update(None, "user_version", MIGRATIONS.len() as u32)?;
    }
    Ok(transaction.commit()?)
}
