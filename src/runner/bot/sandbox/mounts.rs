//! Which of the machine's files a sandbox has.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use super::SCRATCH_FOLDERS;
use crate::system::paths::resolve;

const SYSTEM: [&str; 9] = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/nix/store", "/gnu/store"];
/// How the names begin of what programs need from /etc. The rest of it may hold passwords.
const SETTINGS: [&str; 9] = ["alternatives", "ld.so.", "ld-musl", "localtime", "java", "python", "perl", "php", "mono"];
/// Bubblewrap takes 9,000 arguments, and each mount slows every start.
const MAX_MOUNTS: usize = 1000;

/// What a bot must not see, even inside its own folder. None of it need exist yet.
#[derive(Clone, Default)]
pub(crate) struct Hidden {
    /// The organiser's. Each stands for its companions too: a log's `.old`, and a database's `-wal`, `-key` and so on.
    pub secrets: Vec<PathBuf>,
    /// The files and folders of bots. A bot's own folder may be one of these, or lie in one.
    pub neighbours: Vec<PathBuf>,
}

impl Hidden {
    pub(super) fn resolved(&self, shared: &[PathBuf]) -> Self {
        let neighbours = self.neighbours.iter().map(|path| resolve(path)).filter(|path| !shared.contains(path));
        let key = dirs::data_local_dir().map(|folder| folder.join("chain-reaction"));
        let secrets = self.secrets.iter().chain(&key).map(|path| resolve(path));
        Self { secrets: secrets.collect(), neighbours: neighbours.collect() }
    }

    fn has_any_in(&self, folder: &Path) -> bool {
        let mut entries = fs::read_dir(folder).into_iter().flatten().flatten();
        self.secrets.iter().chain(&self.neighbours).any(|path| path != folder && path.starts_with(folder))
            || entries.any(|entry| entry.file_name().to_string_lossy().ends_with(".db-key"))
    }

    fn hides(&self, entry: &Path) -> bool {
        let begins_like = |secret: &PathBuf| {
            let rest = entry.as_os_str().as_encoded_bytes().strip_prefix(secret.as_os_str().as_encoded_bytes());
            matches!(rest, Some(b"" | b".old" | [b'-', ..]))
        };
        self.neighbours.iter().any(|path| path == entry) || self.secrets.iter().any(begins_like) || is_organisers(entry)
    }
}

/// A folder that has one tournament's files often has another's, and a history of everybody's.
fn is_organisers(entry: &Path) -> bool {
    let name = entry.file_name().unwrap_or_default().to_string_lossy();
    let database = ["-key", "-wal", "-shm"].iter().find_map(|ending| name.strip_suffix(ending)).unwrap_or(&name);
    entry.with_file_name(format!("{database}-key")).exists()
        || [".logs", ".builds", ".git"].iter().any(|ending| name.ends_with(ending))
}

enum Mount {
    Read(PathBuf),
    Write(PathBuf),
    Link(PathBuf),
    Folder,
}

pub(super) struct Mounts<'a> {
    hidden: &'a Hidden,
    /// By where they are in the sandbox, which puts a folder before what is in it.
    mounts: BTreeMap<PathBuf, Mount>,
}

pub(super) fn is_in_system(path: &Path) -> bool {
    SYSTEM.iter().chain(&["/etc/alternatives"]).any(|folder| path.starts_with(folder))
}

impl<'a> Mounts<'a> {
    pub fn of_system(hidden: &'a Hidden) -> Result<Self, String> {
        let mut mounts = Self { hidden, mounts: BTreeMap::new() };
        for folder in SYSTEM.map(Path::new) {
            mounts.add(folder, folder)?;
        }
        for entry in fs::read_dir("/etc").into_iter().flatten().flatten() {
            if SETTINGS.iter().any(|start| entry.file_name().to_string_lossy().starts_with(start)) {
                mounts.show(&entry.path())?;
            }
        }
        Ok(mounts)
    }

    /// A bot's folder, or a file that its command names.
    pub fn show_own(&mut self, path: &Path, is_writable: bool) -> Result<(), String> {
        let real = resolve(path);
        if let Some(secret) = self.hidden.secrets.iter().find(|secret| real.starts_with(secret)) {
            return Err(format!("a bot may not see {}, which is the organiser's", secret.display()));
        } else if SCRATCH_FOLDERS.iter().chain(&["/proc"]).any(|own| Path::new(own).starts_with(&real)) {
            return Err(format!("{} cannot be a bot's folder in the sandbox", real.display()));
        } else if is_writable {
            self.mounts.insert(path.into(), Mount::Write(real));
            return Ok(());
        }
        self.show(path)
    }

    /// Whatever `path` leads to, if anything, read-only.
    pub fn show(&mut self, path: &Path) -> Result<(), String> {
        path.canonicalize().map_or(Ok(()), |real| self.add(&real, path))
    }

    pub fn make_folder(&mut self, path: &Path) {
        self.mounts.entry(path.into()).or_insert(Mount::Folder);
    }

    /// A folder with something to hide is put together from its other entries. Covering that thing up instead would
    /// miss a file that is made later, such as a database's key.
    fn add(&mut self, source: &Path, path: &Path) -> Result<(), String> {
        if let Ok(target) = source.read_link() {
            self.mounts.entry(path.into()).or_insert(Mount::Link(target));
        } else if source.is_dir() && self.hidden.has_any_in(source) {
            self.make_folder(path);
            let entries = fs::read_dir(source).map_err(|error| format!("cannot read {}: {error}", source.display()))?;
            for entry in entries.flatten().filter(|entry| !self.hidden.hides(&entry.path())).collect::<Vec<_>>() {
                self.add(&entry.path(), &path.join(entry.file_name()))?;
            }
            if self.mounts.len() > MAX_MOUNTS {
                let folder = source.display();
                return Err(format!("{folder} has over {MAX_MOUNTS} entries beside some that a bot may not see"));
            }
        } else if source.is_dir() || source.is_file() {
            self.mounts.insert(path.into(), Mount::Read(source.into()));
        }
        Ok(())
    }

    pub fn arguments(&self) -> Vec<OsString> {
        let is_whole = |path: &Path| !matches!(self.mounts.get(path), None | Some(Mount::Folder));
        let mut arguments = Vec::new();
        for (path, mount) in &self.mounts {
            let (option, source) = match mount {
                Mount::Write(source) => ("--bind", Some(source)),
                _ if path.ancestors().skip(1).any(is_whole) => continue,
                Mount::Read(source) => ("--ro-bind-try", Some(source)),
                Mount::Link(target) => ("--symlink", Some(target)),
                Mount::Folder => ("--dir", None),
            };
            arguments.push(option.into());
            arguments.extend(source.into_iter().chain([path]).map(OsString::from));
        }
        arguments
    }
}
