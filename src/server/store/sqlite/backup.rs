//! Copying a database that a server may be writing to.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rusqlite::{Connection, ErrorCode};
use tempfile::TempDir;

use super::open;
use crate::system::AtomicFile;

/// Writes the database as it is at one moment to a new file, which appears only once it is whole and on disk.
pub(crate) fn back_up(database: &Path, destination: &Path) -> Result<()> {
    let cannot_read = || format!("cannot read {}", database.display());
    open::check_exists(database).with_context(cannot_read)?;
    let destination = std::path::absolute(destination)?;
    let cannot_write = || format!("cannot write {}", destination.display());
    ensure!(!destination.exists(), "{} exists already: choose another name", destination.display());
    let folder = destination.parent().context("it is not a file").with_context(cannot_write)?;
    let copy = AtomicFile::private_in(folder).with_context(cannot_write)?;
    let copy_name = copy.path().to_str().context("its path is not UTF-8").with_context(cannot_write)?;

    let at_rest = copy_if_read_only(database, folder)?;
    let source = read(at_rest.as_ref().map_or(database, |copy| &copy.file));
    let copied = source.with_context(cannot_read)?.execute("VACUUM INTO ?", [copy_name]).map_err(anyhow::Error::from);
    match copied {
        Err(error) if has_code(&error, [ErrorCode::DatabaseCorrupt, ErrorCode::NotADatabase]) => {
            Err(error.context(cannot_read()))
        }
        _ => copied.and_then(|_| Ok(copy.create(&destination)?)).with_context(cannot_write),
    }
}

pub(in crate::server::store) struct TemporaryCopy {
    pub file: PathBuf,
    _folder: TempDir,
}

/// Even to read, SQLite needs files beside the database, and cannot make them in a read-only folder. So a database that
/// is in one is copied to `folder`.
pub(in crate::server::store) fn copy_if_read_only(database: &Path, folder: &Path) -> Result<Option<TemporaryCopy>> {
    open::check_exists(database).with_context(|| format!("cannot read {}", database.display()))?;
    if !read(database).is_err_and(|error| has_code(&error, [ErrorCode::CannotOpen, ErrorCode::ReadOnly])) {
        return Ok(None);
    }
    let cannot_copy = || format!("cannot copy {} to {}", database.display(), folder.display());
    let scratch = TempDir::new_in(folder).with_context(cannot_copy)?;
    let file = scratch.path().join("games.db");
    copy_at_rest(database, &file).with_context(cannot_copy)?;
    Ok(Some(TemporaryCopy { file, _folder: scratch }))
}

fn read(database: &Path) -> Result<Connection> {
    let source = open::for_reading(database)?;
    // SQLite opens nothing until the first query.
    source.query_row("SELECT count(*) FROM sqlite_schema", [], |_| Ok(()))?;
    Ok(source)
}

fn has_code(error: &anyhow::Error, codes: [ErrorCode; 2]) -> bool {
    error.downcast_ref().and_then(rusqlite::Error::sqlite_error_code).is_some_and(|code| codes.contains(&code))
}

/// Copies the file and its write-ahead log byte for byte, which is sound only if nobody writes to them meanwhile.
fn copy_at_rest(database: &Path, copy: &Path) -> Result<()> {
    let database = fs::canonicalize(database)?;
    let files = [(database.clone(), copy.to_owned()), (log_of(&database), log_of(copy))];
    let stamps = || files.each_ref().map(|(file, _)| file.metadata().ok().map(|it| (it.len(), it.modified().ok())));
    let before = stamps();
    for (file, copy) in files.iter().filter(|(file, _)| file.exists()) {
        let mut file = File::open(file).with_context(|| format!("cannot read {}", file.display()))?;
        // `fs::copy` would make the copy read-only too.
        io::copy(&mut file, &mut File::create(copy)?)?;
    }
    ensure!(stamps() == before, "a server is writing to it: run this as a user who can write to its folder");
    Ok(())
}

fn log_of(database: &Path) -> PathBuf {
    let mut name = database.as_os_str().to_owned();
    name.push("-wal");
    name.into()
}
