//! A folder for each student: their results, and for each game the record and their own stderr.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result};

use super::records::{self, files_of_games, make_folder, stem};
use super::results::Results;
use super::{games, save, standings, text};
use crate::api::{Connection, pb};
use crate::runner::bot::game_log_beside;
use crate::system::{printable, say};

const MAX_NAME_CHARS: usize = 40;

struct Handout {
    folder: PathBuf,
    /// Its logs under every name that it has had.
    logs: Vec<PathBuf>,
}

pub(super) async fn write(
    connection: &Connection,
    results: &Results,
    folder: &Path,
    logs: Option<&Path>,
) -> Result<()> {
    make_folder(folder)?;
    if logs.is_none() {
        say!("warning: the hand-outs have no stderr: give --logs");
    }
    let mut handouts = HashMap::new();
    for (number, bot) in (1..).zip(&results.plan.entrants).filter(|(_, bot)| bot.level.is_none()) {
        let safe = |letter: char| if letter.is_alphanumeric() { letter } else { '_' };
        let name: String = bot.name.chars().take(MAX_NAME_CHARS).map(safe).collect();
        let logs = logs.map(|logs| numbered(logs, number)).unwrap_or_default();
        let handout = Handout { folder: folder.join(format!("{number}-{name}")), logs };
        for former in numbered(folder, number).into_iter().filter(|it| *it != handout.folder) {
            if is_handout_of(&former, results, &bot.name) {
                handout.take_over(&former).with_context(|| format!("cannot move {}", former.display()))?;
            }
        }
        handout.begin(results, &bot.name)?;
        handouts.insert(&bot.name, handout);
    }
    let add = |game: &pb::TournamentGame, record: &str| {
        let mut players = game.bots.iter().filter_map(|bot| handouts.get(bot));
        players.try_for_each(|handout| handout.add(&stem(results, game), &game.game_id, record))
    };
    records::for_each(connection, results, add).await
}

/// A log or a hand-out is named after its bot's number and name, and an admin may change the name. Another tournament's bot may have
/// had the number, but none of its files has the id of one of this tournament's games.
fn numbered(folder: &Path, number: u32) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let own = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(&format!("{number}-")));
    own.map(|entry| entry.path()).filter(|path| path.is_dir()).collect()
}

/// Whether it was written for this bot in this tournament, under whatever name. A copy such as `3-ada.old` was not.
fn is_handout_of(folder: &Path, results: &Results, bot: &str) -> bool {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    let is_our_name =
        name.split_once('-').is_some_and(|(_, name)| name.chars().all(|it| it.is_alphanumeric() || it == '_'));
    let read = |file: &str| fs::read_to_string(folder.join(file)).ok();
    let (Some(summary), Some(games)) = (read("results.txt"), read("games.csv")) else { return false };
    let mut played = results.games.iter().filter(|game| game.bots.iter().any(|name| name == bot));
    is_our_name
        && !folder.is_symlink()
        && summary.starts_with(&format!("{}: ", printable(&results.plan.name)))
        && (games.lines().count() == 1 || played.any(|game| games.contains(&game.game_id)))
}

impl Handout {
    /// What the organiser has added to the former folder moves along, or else stays there.
    fn take_over(&self, former: &Path) -> io::Result<()> {
        if !self.folder.exists() {
            return fs::rename(former, &self.folder);
        }
        files_of_games(former)
            .chain(["results.txt", "games.csv"].map(|file| former.join(file)))
            .try_for_each(fs::remove_file)?;
        let _ = fs::remove_dir(former);
        Ok(())
    }

    fn begin(&self, results: &Results, bot: &str) -> Result<()> {
        make_folder(&self.folder)?;
        // They may be of another tournament, in which this folder was somebody else's.
        files_of_games(&self.folder).try_for_each(fs::remove_file)?;
        let played: Vec<_> = results.games.iter().filter(|game| game.bots.iter().any(|name| name == bot)).collect();
        let rows: Vec<_> = results.standings.iter().filter(|row| row.name == bot).cloned().collect();
        let is_own = |it: &&pb::Correction| it.bot == bot || played.iter().any(|game| game.correction == it.number);
        let list = games::list(&played);
        let parts = [
            text::heading(results),
            standings::table(results, &rows).to_string(),
            games::table(&list).note("your version", |game| game.version_of(bot)).to_string(),
            results.corrections.iter().filter(is_own).map(|it| games::describe(it) + "\n").collect(),
        ];
        save(&self.folder.join("results.txt"), parts.join("\n").trim_end().to_owned() + "\n")?;
        save(&self.folder.join("games.csv"), games::csv(results, &list)?)
    }

    fn add(&self, stem: &str, game_id: &str, record: &str) -> Result<()> {
        save(&self.folder.join(format!("{stem}.txt")), record)?;
        let mut stderr = Vec::new();
        for path in self.logs.iter().map(|log| game_log_beside(log, game_id)) {
            // A link could lead to anybody's.
            if path.symlink_metadata().is_ok_and(|file| file.is_file()) {
                stderr.extend(fs::read(path)?);
            }
        }
        if stderr.is_empty() { Ok(()) } else { save(&self.folder.join(format!("{stem}.stderr.txt")), stderr) }
    }
}
