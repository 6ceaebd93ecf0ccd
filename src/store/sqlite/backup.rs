//! Copying a database that a server may be writing to.

use std::path::Path;

use anyhow::{Context, ensure};

use super::open;

/// Writes the database as it is at one moment to a new file, which appears only once it is whole and on disk.
pub(crate) fn back_up(database: &Path, destination: &Path) -> anyhow::Result<()> {
    let source = open::check_exists(database).and_then(|()| open::for_reading(database));
    let source = source.with_context(|| format!("cannot read {}", database.display()))?;
    let destination = std::path::absolute(destination)?;
    ensure!(!destination.exists(), "{} exists already: choose another name", destination.display());
    let write = || {
        let folder = destination.parent().context("it is not a file")?;
        let partial = tempfile::Builder::new().suffix(".partial").tempfile_in(folder)?;
        source.execute("VACUUM INTO ?", [partial.path().to_str().context("its path is not UTF-8")?])?;
        partial.as_file().sync_all()?;
        partial.persist_noclobber(&destination)?;
        #[cfg(unix)]
        std::fs::File::open(folder)?.sync_all()?;
        anyhow::Ok(())
    };
    write().with_context(|| format!("cannot write {}", destination.display()))
}
