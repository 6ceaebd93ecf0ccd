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
/// The bytes from 0x80 to 0x9F. The rest are as in Unicode.
const WINDOWS_1252: &str = "€?‚ƒ„…†‡ˆ‰Š‹Œ?Ž??‘’“”•–—˜™š›œ?žŸ";

/// By path within the submission.
pub(super) struct Contents(pub BTreeMap<PathBuf, Vec<u8>>);

impl Contents {
    /// A single file is renamed to `bot`, so that a student's name cannot shadow a module or spoil a class.
    pub fn read(path: &Path) -> io::Result<Self> {
        let (mut files, mut room, mut seen) = (BTreeMap::new(), MAX_BYTES, Vec::new());
        let mut pending = vec![path.to_owned()];
        while let Some(next) = pending.pop() {
            // A link could lead to a neighbour's work, and a pipe would never end.
            let kind = next.symlink_metadata()?.file_type();
            if kind.is_dir() {
                for entry in fs::read_dir(&next)? {
                    let entry = entry?;
                    if !is_litter(&entry.file_name().to_string_lossy()) {
                        pending.push(entry.path());
                        seen.push(entry.path());
                    }
                    if seen.len() > MAX_FILES {
                        return Err(io::Error::other(too_many(path, &seen)));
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

    /// Editors on Windows write a byte order mark or Windows-1252, and `javac` refuses both, even in a comment.
    pub fn recode_java(&mut self) {
        let letter = |&byte: &u8| {
            byte.checked_sub(0x80).and_then(|at| WINDOWS_1252.chars().nth(at.into())).unwrap_or(byte.into())
        };
        for (_, bytes) in self.0.iter_mut().filter(|(path, _)| ending_of(path) == "java") {
            let source = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
            let text: String = str::from_utf8(source).map_or_else(|_| source.iter().map(letter).collect(), Into::into);
            *bytes = text.into_bytes();
        }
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

/// Names the folder that has most of the entries `seen` in `root`, within any that only wrap the rest.
fn too_many(root: &Path, seen: &[PathBuf]) -> String {
    let (problem, mut top) = (format!("it has more than {MAX_FILES} files"), root.to_owned());
    loop {
        let mut counts = BTreeMap::<_, usize>::new();
        for first in seen.iter().filter_map(|path| path.strip_prefix(&top).ok()?.iter().next()) {
            *counts.entry(first).or_default() += 1;
        }
        match counts.iter().max_by_key(|(_, count)| **count).map(|(name, count)| (top.join(name), *count)) {
            Some((wrapper, _)) if counts.len() == 1 => top = wrapper,
            Some((fullest, count)) if count > MAX_FILES / 10 => {
                let folder = format!("{}/", fullest.strip_prefix(root).unwrap_or(&fullest).display());
                return format!("{problem}, and at least {} are in {folder:?}", count - 1);
            }
            _ => return problem,
        }
    }
}

fn name_alone(path: &Path, bytes: &[u8]) -> PathBuf {
    let ending = ending_of(path);
    let class = if ending == "java" { recipe::java_class(&String::from_utf8_lossy(bytes)) } else { None };
    Path::new(class.as_deref().unwrap_or("bot")).with_extension(ending)
}
