//! The copies of submissions that are built and run. A student who submits again changes no game that is being played.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use serde::{Deserialize, Serialize};

use super::contents::Contents;
use super::recipe::{JAVAC, Recipe};
use crate::runner::bot::{self, Access, Hidden, Host, Log, Memory, Program, Protocol};
use crate::runner::tournament::bot_keys::{SubmissionKeys, checksum};
use crate::system::AtomicFile;

/// For each student. The oldest go first.
const BUILDS_KEPT: usize = 8;
const MAX_BUILT_BYTES: u64 = 256 << 20;
const MAX_BUILT_FILES: usize = 20_000;
const POLL_INTERVAL: Duration = Duration::from_millis(200);

/// It is noted in a file beside its folder, once it is complete.
#[derive(Serialize, Deserialize)]
pub(in crate::runner::tournament) struct Build {
    #[serde(skip)]
    pub folder: PathBuf,
    /// The checksum of what was submitted.
    pub version: String,
    pub command: Vec<String>,
    pub has_passed: bool,
}

impl Build {
    fn read(folder: PathBuf) -> Option<Self> {
        let build = serde_json::from_slice(&fs::read(folder.with_extension("json")).ok()?).ok()?;
        folder.is_dir().then_some(Self { folder, ..build })
    }

    pub fn save(&self) -> Result<()> {
        let (path, note) = (self.folder.with_extension("json"), serde_json::to_vec(self)?);
        let saved = AtomicFile::beside(&path).and_then(|file| file.with(note)?.replace(&path));
        saved.with_context(|| format!("cannot write {}", path.display()))
    }
}

pub(in crate::runner::tournament) struct Builds<'a> {
    folder: PathBuf,
    keys: &'a SubmissionKeys,
    /// `None` without a sandbox.
    hidden: Option<&'a Hidden>,
    _lock: File,
}

impl<'a> Builds<'a> {
    /// Waits while another command is building there.
    pub async fn open(folder: PathBuf, keys: &'a SubmissionKeys, hidden: Option<&'a Hidden>) -> Result<Self> {
        let lock = fs::create_dir_all(&folder).and_then(|()| File::create(folder.join(".lock")));
        let lock = lock.with_context(|| format!("cannot write in {}", folder.display()))?;
        while matches!(lock.try_lock(), Err(TryLockError::WouldBlock)) {
            tokio::time::sleep(POLL_INTERVAL).await;
        }
        Ok(Self { folder, keys, hidden, _lock: lock })
    }

    /// Newest first.
    fn folders_of(&self, name: &str) -> Vec<PathBuf> {
        let entries = fs::read_dir(self.folder.join(name)).into_iter().flatten().flatten();
        let mut folders: Vec<_> = entries.map(|entry| entry.path()).filter(|path| path.is_dir()).collect();
        let saved = |folder: &PathBuf| folder.with_extension("json").metadata().and_then(|note| note.modified()).ok();
        folders.sort_by_cached_key(|folder| std::cmp::Reverse(saved(folder)));
        folders
    }

    pub fn last_that_passed(&self, name: &str) -> Option<Build> {
        self.folders_of(name).into_iter().filter_map(Build::read).find(|build| build.has_passed)
    }

    /// Copies and builds the submission, unless that has been done. What the build says goes to `log`.
    pub async fn make(&self, name: &str, path: &Path, host: &Arc<Host>, log: &Log) -> Result<Build> {
        let path = path.to_owned();
        let read = move || Contents::read(&path).map(|contents| (contents.checksum(), contents));
        let (version, mut contents) = tokio::task::spawn_blocking(read).await??;
        let (build, command) = match &self.keys.command {
            Some(command) => (self.keys.build.clone(), command.clone()),
            None => Recipe::find(&contents)
                .map(|Recipe { build, command }| (self.keys.build.clone().or(build), command))
                .map_err(anyhow::Error::msg)?,
        };
        let how = checksum(serde_json::json!([build, command, self.keys.env, self.hidden.is_some()]));
        let folder = self.folder.join(name).join(format!("{version}-{}", &how[..4]));
        if let Some(build) = Build::read(folder.clone()) {
            return Ok(build);
        }
        self.make_room(name, &folder);
        if build.as_ref().is_some_and(|words| words.iter().take(JAVAC.len()).eq(JAVAC)) {
            contents.recode_java();
        }
        contents.write_to(&folder).with_context(|| format!("cannot write in {}", folder.display()))?;
        if let Some(words) = build {
            let built = self.build(words, &folder, host, log).await.and_then(|()| {
                ensure!(
                    self.keys.command.is_some()
                        || command != ["./bot"]
                        || ["bot", "bot.exe"].iter().any(|name| folder.join(name).is_file()),
                    "the build made no program called bot: have it write one, as with `-o bot`, or add a run.sh that \
                     starts what it makes"
                );
                Ok(())
            });
            built.inspect_err(|_| drop(fs::remove_dir_all(&folder)))?;
        }
        let build = Build { folder, version, command, has_passed: false };
        build.save().map(|()| build)
    }

    /// The last that passed stays however old it is, because a tournament may be playing it.
    fn make_room(&self, name: &str, new: &Path) {
        let in_use = self.last_that_passed(name).map(|build| build.folder);
        let old = self.folders_of(name).into_iter().filter(|folder| Some(folder) != in_use.as_ref());
        for folder in old.skip(BUILDS_KEPT - 2).chain([new.into()]) {
            let _ = (fs::remove_file(folder.with_extension("json")), fs::remove_dir_all(&folder));
        }
    }

    async fn build(&self, words: Vec<String>, folder: &Path, host: &Arc<Host>, log: &Log) -> Result<()> {
        let program = Program::find(words, Protocol::default(), folder).and_then(|program| {
            let program = program.with_variables(self.keys.env.clone());
            match self.hidden {
                Some(hidden) => program.with_memory(Some(Memory::FOR_BUILDS))?.sandboxed(Access::Write, hidden),
                None => Ok(program),
            }
        });
        let program = program.map_err(|problem| anyhow!("the build cannot be run: {problem}"))?;
        let watch_size = async {
            while check_size(folder).is_ok() {
                tokio::time::sleep(POLL_INTERVAL).await;
            }
            Err(anyhow!(too_large()))
        };
        tokio::select! {
            built = bot::build(&program, host, log) => {
                built.map_err(|problem| anyhow!("the build {problem}"))?;
                check_size(folder)
            }
            too_large = watch_size => too_large,
        }
    }
}

fn too_large() -> String {
    format!("the build made more than {} MiB or {MAX_BUILT_FILES} files", MAX_BUILT_BYTES >> 20)
}

fn check_size(folder: &Path) -> Result<()> {
    let (mut pending, mut bytes, mut files) = (vec![folder.to_owned()], 0, 0);
    while let Some(folder) = pending.pop() {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let Ok(metadata) = entry.metadata() else { continue };
            pending.extend(metadata.is_dir().then(|| entry.path()));
            (bytes, files) = (bytes + metadata.len(), files + 1);
            ensure!(bytes <= MAX_BUILT_BYTES && files <= MAX_BUILT_FILES, too_large());
        }
    }
    Ok(())
}
