//! Where a bot's stderr goes, with notes on what it did wrong.

use std::collections::VecDeque;
use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Write, stderr};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::Context;

use super::game_logs::GameLogs;
use crate::api::enum_names::reason_name;
use crate::api::pb;
use crate::engine::Position;

/// A full log is set aside as `.old`, in place of the one before. The end is kept because that is where a crash is.
const MAX_FILE_BYTES: u64 = 256 << 10;
/// What a log in memory keeps, from its start: a compiler's first error is the one that matters.
const MAX_MEMORY_BYTES: usize = 4 << 10;
/// A forfeit is heard of in more than one way, and this many are remembered so that each is noted once.
const FORFEITS_REMEMBERED: usize = 1024;

#[derive(Clone)]
pub(crate) struct Log(Arc<Mutex<State>>);

struct State {
    sink: Sink,
    games: Option<GameLogs>,
    /// The ids of the latest games whose forfeits are noted.
    forfeits: VecDeque<String>,
}

enum Sink {
    Memory(Vec<u8>),
    Stderr,
    File(CappedFile),
}

struct CappedFile {
    path: PathBuf,
    file: File,
    size: u64,
}

fn append_to(path: &Path) -> io::Result<File> {
    File::options().create(true).append(true).open(path)
}

impl CappedFile {
    fn old_path(&self) -> PathBuf {
        let mut old = self.path.clone().into_os_string();
        old.push(".old");
        old.into()
    }

    fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        let size = self.size + bytes.len() as u64;
        // With no file to be had, the full one goes on for a while, and the next write tries again.
        if size > MAX_FILE_BYTES
            && let Err(error) = self.set_aside()
            && size > 2 * MAX_FILE_BYTES
        {
            return Err(error);
        }
        self.size += bytes.len() as u64;
        self.file.write_all(bytes)
    }

    fn set_aside(&mut self) -> io::Result<()> {
        if self.path.exists() {
            fs::rename(&self.path, self.old_path())?;
        }
        (self.file, self.size) = (append_to(&self.path)?, 0);
        Ok(())
    }
}

impl Log {
    pub fn stderr() -> Self {
        Self::to(Sink::Stderr)
    }

    pub fn in_memory() -> Self {
        Self::to(Sink::Memory(Vec::new()))
    }

    pub fn open(path: PathBuf) -> anyhow::Result<Self> {
        let file = append_to(&path).with_context(|| format!("cannot write {}", path.display()))?;
        // A device or a pipe could not be set aside.
        anyhow::ensure!(file.metadata()?.is_file(), "{} is not an ordinary file", path.display());
        Ok(Self::to(Sink::File(CappedFile { size: file.metadata()?.len(), path, file })))
    }

    /// Like [`Self::open`], and it also keeps what belongs to each game apart.
    pub fn open_with_games(path: PathBuf) -> anyhow::Result<Self> {
        let games = GameLogs::beside(&path);
        Self::open(path).inspect(|log| log.state().games = Some(games))
    }

    fn to(sink: Sink) -> Self {
        Self(Arc::new(Mutex::new(State { sink, games: None, forfeits: VecDeque::new() })))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A log that cannot be written is no reason to lose a game.
    pub(super) fn write(&self, game_id: Option<&str>, bytes: &[u8]) {
        let mut state = self.state();
        if let Some((games, game_id)) = state.games.as_mut().zip(game_id) {
            let _ = games.write(game_id, bytes);
        }
        let _ = match &mut state.sink {
            Sink::Memory(kept) => kept.write_all(&bytes[..bytes.len().min(MAX_MEMORY_BYTES - kept.len())]),
            Sink::Stderr => stderr().write_all(bytes),
            Sink::File(file) => file.write(bytes),
        };
    }

    /// All that is kept, from earlier runs too.
    pub fn text(&self) -> String {
        let bytes = match &self.state().sink {
            Sink::Memory(kept) => kept.clone(),
            Sink::Stderr => Vec::new(),
            Sink::File(file) => [&file.old_path(), &file.path].map(|path| fs::read(path).unwrap_or_default()).concat(),
        };
        String::from_utf8_lossy(&bytes).into()
    }

    pub fn note(&self, text: impl Display) {
        self.note_in(None, text);
    }

    /// In that game's log too.
    pub fn note_in(&self, game_id: Option<&str>, text: impl Display) {
        self.write(game_id, format!("[chain-reaction] {text}\n").as_bytes());
    }

    /// Notes why the bot is out of a game, if that is a forfeit. `at` is the ply and the position, if they are known.
    pub fn note_out(&self, game_id: &str, reason: pb::OutReason, at: Option<(u32, &Position)>) {
        let what = match reason {
            pb::OutReason::Timeout => "ran out of time",
            pb::OutReason::Absent => "was not connected",
            pb::OutReason::Crashed => "crashed",
            pb::OutReason::IllegalMove => "did not answer with a legal move",
            _ => return,
        };
        self.note_forfeit(game_id, reason, what, at);
    }

    /// `what` reads on from "the bot".
    pub(super) fn note_forfeit(
        &self,
        game_id: &str,
        reason: pb::OutReason,
        what: impl Display,
        at: Option<(u32, &Position)>,
    ) {
        {
            let forfeits = &mut self.state().forfeits;
            if forfeits.iter().any(|noted| noted == game_id) {
                return;
            }
            forfeits.truncate(FORFEITS_REMEMBERED - 1);
            forfeits.push_front(game_id.into());
        }
        let (ply, position) = at
            .map(|(ply, position)| (format!(", ply {ply}"), format!(". The position was {position}")))
            .unwrap_or_default();
        self.note_in(
            Some(game_id),
            format_args!("game {game_id}{ply}: the bot {what}, and forfeits ({}){position}", reason_name(reason)),
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_log_that_could_not_be_set_aside_loses_nothing_and_tries_again() {
        let folder = tempfile::tempdir().unwrap();
        let (path, old) = (folder.path().join("bot.log"), folder.path().join("bot.log.old"));
        let log = Log::open(path.clone()).unwrap();
        log.write(None, &vec![b'.'; MAX_FILE_BYTES as usize]);

        fs::create_dir(&old).unwrap();
        log.note("first");
        fs::remove_dir(&old).unwrap();
        log.note("second");

        assert!(log.text().ends_with(".[chain-reaction] first\n[chain-reaction] second\n"));
        assert_eq!(fs::read_to_string(path).unwrap(), "[chain-reaction] second\n");
    }
}
