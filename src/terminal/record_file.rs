//! Moving a game's record between a server and a file.

use std::fs;
use std::io::{self, ErrorKind, stdin};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use uuid::Uuid;

use crate::api::Connection;
use crate::api::call;
use crate::api::in_time;
use crate::api::pb;
use crate::system::AtomicFile;
use crate::system::input::{read_file, read_text};

#[derive(Clone)]
pub(super) struct RecordFile {
    pub path: PathBuf,
    pub may_replace: bool,
}

impl RecordFile {
    /// Finds the likely faults while there is still no game to lose.
    pub fn checked(path: &Path, may_replace: bool) -> Result<Self> {
        let (name, folder) = (path.display(), path.parent().filter(|folder| *folder != Path::new("")));
        ensure!(path != Path::new("-"), "the game itself is on standard output: name a file");
        ensure!(!path.is_dir(), "{name} is a folder: name a file");
        ensure!(may_replace || !path.exists(), "{name} exists: choose another name, or add --force to replace it");
        ensure!(folder.is_none_or(Path::is_dir), "cannot write {name}: its folder does not exist");
        let file = Self { path: path.into(), may_replace };
        if !file.is_device() {
            AtomicFile::beside(path).with_context(|| format!("cannot write {name}"))?;
        }
        Ok(file)
    }

    /// Such as `/dev/stdout` or a pipe, which must be written to and not replaced.
    fn is_device(&self) -> bool {
        self.may_replace && self.path.metadata().is_ok_and(|about| !about.is_file())
    }

    /// A write that fails leaves an earlier record as it was.
    fn try_to_write(&self, record: &str) -> io::Result<()> {
        if self.is_device() {
            return fs::write(&self.path, record);
        }
        let path = self.path.canonicalize().unwrap_or_else(|_| self.path.clone());
        let file = AtomicFile::beside(&path)?.with(record)?;
        if self.may_replace { file.replace(&path) } else { file.create(&path) }
    }

    pub fn write(&self, record: &str) -> Result<()> {
        match self.try_to_write(record) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => bail!("{} exists already", self.path.display()),
            written => written.with_context(|| format!("cannot write {}", self.path.display())),
        }
    }
}

pub(super) async fn export(connection: &Connection, game_id: &str) -> Result<String> {
    let request = pb::ExportGameRequest { game_id: game_id.into() };
    Ok(in_time(call!(connection.games().export_game(request))).await?.record)
}

/// `-` is standard input.
pub(super) fn read(path: &Path) -> Result<String> {
    if path == Path::new("-") { read_text(stdin().lock(), "standard input") } else { read_file(path) }
}

pub(super) async fn import(connection: &Connection, request: pb::ImportGameRequest) -> Result<pb::ImportGameResponse> {
    let request = pb::ImportGameRequest { request_id: Uuid::new_v4().to_string(), ..request };
    in_time(call!(connection.games().import_game(request))).await
}
