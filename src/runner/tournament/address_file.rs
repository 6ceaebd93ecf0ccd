//! How other commands reach the server of a `tournament run`, which keeps them out of its database.
//!
//! The run holds a lock on the file, so one that a killed run has left behind is not believed.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};

use crate::api::{Credentials, Target};
use crate::system::AtomicFile;

const POLL_INTERVAL: Duration = Duration::from_millis(250);

/// It is removed on drop.
pub(super) struct AddressFile {
    path: PathBuf,
    _lock: File,
}

impl AddressFile {
    /// Only its owner can read it, because it holds an admin's key.
    pub fn create(path: PathBuf, target: &Target) -> Result<Self> {
        let text = format!("{} {}\n", target.address, target.credentials.api_key.as_deref().unwrap_or_default());
        let create = || {
            let _ = fs::remove_file(&path);
            let file = AtomicFile::private_in(path.parent().unwrap_or(&path))?.with(text)?;
            let lock = File::open(file.path())?;
            lock.lock_shared()?;
            file.create(&path).map(|()| lock)
        };
        Ok(Self { _lock: create().with_context(|| format!("cannot write {}", path.display()))?, path })
    }
}

impl Drop for AddressFile {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

/// `None` if no run is under way.
pub(super) fn read(path: &Path) -> Option<Target> {
    let Err(TryLockError::WouldBlock) = File::open(path).ok()?.try_lock() else { return None };
    let text = fs::read_to_string(path).ok()?;
    let (address, key) = text.trim().split_once(' ')?;
    Some(Target { address: address.into(), credentials: Credentials { api_key: Some(key.into()), tls_ca: None } })
}

pub(super) async fn until_run_ends(path: &Path, address: &str) {
    while read(path).is_some_and(|target| target.address == address) {
        tokio::time::sleep(POLL_INTERVAL).await;
    }
}
