//! The files of one submission. They are read once, so that what is run is what was summed.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::{ending_of, is_litter, recipe};

const MAX_BYTES: u64 = 64 << 20;
/// Folders count too.
const MAX_FILES: usize = 2000;

/// By path within the submission.
pub(super) struct Contents(pub BTreeMap<PathBuf, Vec<u8>>);

impl Contents {
    /// A single file is renamed to `bot`, so that a student's name cannot shadow a module or spoil a class.
    pub fn read(path: &Path) -> io::Result<Self> {
        let (mut files, mut room, mut count) = (BTreeMap::new(), MAX_BYTES, 0);
        let mut pending = vec![path.to_owned()];
        while let Some(next) = pending.pop() {
            // A link could lead to a neighbour's work, and a pipe would never end.
            let kind = next.symlink_metadata()?.file_type();
            if kind.is_dir() {
                for entry in fs::read_dir(&next)? {
                    let entry = entry?;
                    if !is_litter(&entry.file_name().to_string_lossy()) {
                        pending.push(entry.path());
                        count += 1;
                    }
                    if count > MAX_FILES {
                        return Err(io::Error::other(format!("it has more than {MAX_FILES} files")));
                    }
                }
            } else if kind.is_file() {
                let mut bytes = Vec::new();
                let size = File::open(&next)?.take(room + 1).read_to_end(&mut bytes)?;
                let too_large = || io::Error::other(format!("it is larger than {} MiB", MAX_BYTES >> 20));
                room = room.checked_sub(size as u64).ok_or_else(too_large)?;
                let within = next.strip_prefix(path).ok().filter(|_| next != path);
                files.insert(within.map_or_else(|| name_alone(path, &bytes), Into::into), bytes);
            }
        }
        Ok(Self(files).unwrapped())
    }

    /// An archive often unpacks into a folder within the student's folder.
    fn unwrapped(self) -> Self {
        let mut wrapper = self.0.keys().next().and_then(|first| first.parent()).unwrap_or(Path::new("")).to_owned();
        while !self.0.keys().all(|path| path.starts_with(&wrapper)) {
            wrapper.pop();
        }
        Self(
            self.0
                .into_iter()
                .map(|(path, bytes)| (path.strip_prefix(&wrapper).unwrap_or(&path).into(), bytes))
                .collect(),
        )
    }

    /// Of the names and the bytes, and not of times or permissions.
    pub fn checksum(&self) -> String {
        let mut sum = Sha256::new();
        for (path, bytes) in &self.0 {
            sum.update(format!("{}\0{}\0", path.to_string_lossy().replace('\\', "/"), bytes.len()));
            sum.update(bytes);
        }
        data_encoding::HEXLOWER.encode(&sum.finalize()[..6])
    }

    pub fn write_to(&self, folder: &Path) -> io::Result<()> {
        for (path, bytes) in &self.0 {
            let path = folder.join(path);
            fs::create_dir_all(path.parent().unwrap_or(folder))?;
            // A shell cannot read a script that was saved on Windows.
            match str::from_utf8(bytes) {
                Ok(script) if ending_of(&path) == "sh" || script.starts_with("#!") => {
                    fs::write(&path, script.replace("\r\n", "\n"))?
                }
                _ => fs::write(&path, bytes)?,
            }
            // Archives and uploads lose the permission.
            #[cfg(unix)]
            if recipe::is_executable(bytes) {
                fs::set_permissions(&path, std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
            }
        }
        Ok(())
    }
}

fn name_alone(path: &Path, bytes: &[u8]) -> PathBuf {
    let ending = ending_of(path);
    let class = if ending == "java" { recipe::java_class(&String::from_utf8_lossy(bytes)) } else { None };
    Path::new(class.as_deref().unwrap_or("bot")).with_extension(ending)
}
