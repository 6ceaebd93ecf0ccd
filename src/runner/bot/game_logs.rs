//! A bot's stderr for each of its games, in a folder beside its log.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// A file that would pass this keeps its second half, because that is where a crash is.
const MAX_BYTES: usize = 64 << 10;
/// For each bot. The oldest go first.
const MAX_FILES: usize = 1000;
const CUT: &[u8] = b"[chain-reaction] what came before this was dropped\n";

/// Where the bot that has this log keeps that game's. There is no file for a game in which it wrote nothing.
pub(crate) fn game_log_beside(log: &Path, game_id: &str) -> PathBuf {
    // The id is a server's word, and must not lead out of the folder.
    let id = game_id.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
    log.with_extension("").join(format!("{id}.log"))
}

pub(super) struct GameLogs {
    log: PathBuf,
    /// Oldest first.
    files: VecDeque<PathBuf>,
}

impl GameLogs {
    pub fn beside(log: &Path) -> Self {
        let entries = fs::read_dir(log.with_extension("")).into_iter().flatten().flatten();
        let mut files: Vec<_> = entries.map(|entry| entry.path()).collect();
        files.retain(|path| path.extension().is_some_and(|ending| ending == "log"));
        files.sort_by_cached_key(|path| path.metadata().and_then(|file| file.modified()).ok());
        Self { log: log.into(), files: files.into() }
    }

    /// No file stays open, so the games cost none of the limit on open files.
    pub fn write(&mut self, game_id: &str, bytes: &[u8]) -> io::Result<()> {
        let path = game_log_beside(&self.log, game_id);
        if !path.exists() {
            fs::create_dir_all(self.log.with_extension(""))?;
            self.files.push_back(path.clone());
            for oldest in self.files.drain(..self.files.len().saturating_sub(MAX_FILES)) {
                let _ = fs::remove_file(oldest);
            }
        }
        let mut file = File::options().create(true).append(true).open(&path)?;
        if file.metadata()?.len() as usize + bytes.len() <= MAX_BYTES {
            return file.write_all(bytes);
        }
        let all = [&fs::read(&path)?, bytes].concat();
        let kept = [CUT, &all[all.len().saturating_sub(MAX_BYTES / 2)..]].concat();
        // In place, because ext4 sends a file that was emptied straight to the disk.
        let mut file = File::options().write(true).open(&path)?;
        file.write_all(&kept)?;
        file.set_len(kept.len() as u64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_end_of_a_long_game_and_the_latest_games_are_kept() {
        let folder = tempfile::tempdir().unwrap();
        let log = folder.path().join("1-ada.log");
        let mut logs = GameLogs::beside(&log);
        (0..MAX_FILES).for_each(|game| logs.write(&game.to_string(), b"hello").unwrap());
        (0..100).for_each(|_| logs.write("../long", &[b'.'; 1000]).unwrap());
        logs.write("../long", b"last words").unwrap();

        let long = fs::read(folder.path().join("1-ada/___long.log")).unwrap();
        assert!(long.starts_with(CUT) && long.ends_with(b".last words") && long.len() <= MAX_BYTES);
        assert_eq!(["0", "1"].map(|game| game_log_beside(&log, game).exists()), [false, true]);
        GameLogs::beside(&log).write("after a restart", b"hello").unwrap();
        assert_eq!(fs::read_dir(folder.path().join("1-ada")).unwrap().count(), MAX_FILES);
    }
}
