//! Where a bot's stderr goes, with notes on what it did wrong.

use std::fs::{self, File};
use std::io::{self, Write, stderr};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Context;

/// A full log is set aside as `.old`, in place of the one before. The end is kept because that is where a crash is.
const MAX_FILE_BYTES: u64 = 256 << 10;

#[derive(Clone)]
pub(in crate::cli) struct Log(Option<Arc<Mutex<CappedFile>>>);

struct CappedFile {
    path: PathBuf,
    file: File,
    size: u64,
}

fn append_to(path: &Path) -> io::Result<File> {
    File::options().create(true).append(true).open(path)
}

impl CappedFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        if self.size + bytes.len() as u64 > MAX_FILE_BYTES {
            let mut old = self.path.clone().into_os_string();
            old.push(".old");
            fs::rename(&self.path, old)?;
            (self.file, self.size) = (append_to(&self.path)?, 0);
        }
        self.size += bytes.len() as u64;
        self.file.write_all(bytes)
    }
}

impl Log {
    pub fn stderr() -> Self {
        Self(None)
    }

    pub fn open(path: PathBuf) -> anyhow::Result<Self> {
        let file = append_to(&path).with_context(|| format!("cannot write {}", path.display()))?;
        // A device or a pipe could not be set aside.
        anyhow::ensure!(file.metadata()?.is_file(), "{} is not an ordinary file", path.display());
        Ok(Self(Some(Arc::new(Mutex::new(CappedFile { size: file.metadata()?.len(), path, file })))))
    }

    /// A log that cannot be written is no reason to lose a game.
    pub(super) fn write(&self, bytes: &[u8]) {
        let _ = match &self.0 {
            Some(file) => file.lock().unwrap_or_else(PoisonError::into_inner).write(bytes),
            None => stderr().write_all(bytes),
        };
    }

    pub fn note(&self, text: impl std::fmt::Display) {
        self.write(format!("[chain-reaction] {text}\n").as_bytes());
    }
}
