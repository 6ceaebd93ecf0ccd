//! Writing a file so that it appears whole or not at all, even after a power cut.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use tempfile::{Builder, NamedTempFile};

const SUFFIX: &str = ".partial";

/// A hidden file that is being written, and is deleted unless it gets its real name.
pub(crate) struct AtomicFile(NamedTempFile);

impl AtomicFile {
    /// In the folder of `path`, with the permissions that any new file gets.
    pub fn beside(path: &Path) -> io::Result<Self> {
        let path = std::path::absolute(path)?;
        Builder::new().suffix(SUFFIX).make_in(path.parent().unwrap_or(&path), |path| File::create_new(path)).map(Self)
    }

    /// One that only its owner can read.
    pub fn private_in(folder: &Path) -> io::Result<Self> {
        Builder::new().suffix(SUFFIX).tempfile_in(folder).map(Self)
    }

    /// For a writer that wants a name.
    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn with(mut self, contents: impl AsRef<[u8]>) -> io::Result<Self> {
        self.0.write_all(contents.as_ref()).map(|()| self)
    }

    /// Becomes `path`, or fails with `AlreadyExists`.
    pub fn create(self, path: &Path) -> io::Result<()> {
        self.0.as_file().sync_all()?;
        self.0.persist_noclobber(path)?;
        sync_folder_of(path)
    }

    /// Becomes `path`, with the permissions and the owner of any file that was there.
    pub fn replace(self, path: &Path) -> io::Result<()> {
        let file = self.0.as_file();
        if let Ok(old) = path.metadata() {
            file.set_permissions(old.permissions())?;
            #[cfg(unix)]
            {
                use std::os::unix::fs::{MetadataExt, fchown};
                // Only root can give a file away.
                let _ = fchown(file, Some(old.uid()), Some(old.gid()));
            }
        }
        file.sync_all()?;
        self.0.persist(path)?;
        sync_folder_of(path)
    }
}

/// Makes the new name durable. Windows cannot open a folder, and nor can anybody who may only write to it.
fn sync_folder_of(path: &Path) -> io::Result<()> {
    let folder = std::path::absolute(path)?.parent().and_then(|folder| File::open(folder).ok());
    folder.map_or(Ok(()), |folder| folder.sync_all())
}
