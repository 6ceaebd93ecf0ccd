//! Moving a game's record between a server and a file.

use std::fs::File;
use std::io::{ErrorKind, Write, stdin};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use uuid::Uuid;

use super::client::{Connection, call};
use super::input::{read_file, read_text};
use crate::grpc::pb;

const EXPORT_TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Clone)]
pub(super) struct RecordFile {
    pub path: PathBuf,
    pub may_replace: bool,
}

impl RecordFile {
    /// Finds the likely faults while there is still no game to lose.
    pub fn checked(path: &Path, may_replace: bool) -> Result<Self> {
        let (name, folder) = (path.display(), path.parent().filter(|folder| *folder != Path::new("")));
        ensure!(!path.is_dir(), "{name} is a folder: name a file");
        ensure!(may_replace || !path.exists(), "{name} exists: choose another name, or add --force to replace it");
        ensure!(folder.is_none_or(Path::is_dir), "cannot write {name}: its folder does not exist");
        Ok(Self { path: path.into(), may_replace })
    }

    pub fn write(&self, record: &str) -> Result<()> {
        let file = if self.may_replace { File::create(&self.path) } else { File::create_new(&self.path) };
        match file.and_then(|mut file| file.write_all(record.as_bytes())) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => bail!("{} exists already", self.path.display()),
            written => written.with_context(|| format!("cannot write {}", self.path.display())),
        }
    }
}

pub(super) async fn export(connection: &Connection, game_id: &str) -> Result<String> {
    let request = pb::ExportGameRequest { game_id: game_id.into() };
    let answer = tokio::time::timeout(EXPORT_TIMEOUT, call!(connection.games().export_game(request))).await;
    Ok(answer.ok().context("the server does not answer")??.record)
}

/// `-` is standard input.
pub(super) fn read(path: &Path) -> Result<String> {
    if path == Path::new("-") { read_text(stdin().lock(), "standard input") } else { read_file(path) }
}

pub(super) async fn import(connection: &Connection, request: pb::ImportGameRequest) -> Result<pb::ImportGameResponse> {
    let request = pb::ImportGameRequest { request_id: Uuid::new_v4().to_string(), ..request };
    Ok(call!(connection.games().import_game(request)).await?)
}
