//! The tokens of unfinished games on servers, kept in private files so that leaving a game does not lose its seats.
//!
//! Each game has a folder, with a file for each time that seats in it were taken: one user may join their own game.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::api::link::is_game_id;
use crate::system::AtomicFile;
use crate::system::input::read_file;
use crate::terminal::route::Route;

/// It is stored, so it may only gain optional fields.
#[derive(Serialize, Deserialize)]
pub(super) struct SavedSeats {
    pub game_id: String,
    pub route: Route,
    /// By player.
    pub tokens: BTreeMap<u32, String>,
    /// By player, for the open seats of a game that was created here.
    pub join_codes: BTreeMap<u32, String>,
}

/// A file that only its owner can read. Make it before taking a seat, which cannot be given back if that fails.
pub(super) struct SeatFile(AtomicFile);

impl SeatFile {
    pub fn new() -> Result<Self> {
        let folder = folder()?;
        let file = fs::create_dir_all(&folder).and_then(|()| AtomicFile::private_in(&folder));
        file.map(Self).with_context(|| format!("cannot keep your seat in {}", folder.display()))
    }

    pub fn keep(self, seats: &SavedSeats) -> Result<()> {
        let folder = folder_of(&seats.game_id)?;
        let path = folder.join(format!("{}.json", seats.tokens.keys().next().unwrap_or(&0)));
        let write = || -> Result<()> {
            fs::create_dir_all(&folder)?;
            Ok(self.0.with(serde_json::to_vec(seats)?)?.replace(&path)?)
        };
        write().with_context(|| format!("cannot keep your seat in {}", path.display()))
    }
}

impl SavedSeats {
    /// Every seat that is kept in this game, or else in the game where one was last taken.
    pub fn find(game_id: Option<&str>) -> Result<Self> {
        let folder = match game_id {
            Some(id) => folder_of(id)?,
            None => {
                let games = entries(&folder()?).filter(|path| path.is_dir());
                let newest = games.max_by_key(|path| path.metadata().and_then(|about| about.modified()).ok());
                newest.context("you have no unfinished game on any server")?
            }
        };
        let mut found: Option<Self> = None;
        for path in entries(&folder) {
            let seats: Self =
                serde_json::from_str(&read_file(&path)?).with_context(|| format!("{} is damaged", path.display()))?;
            match &mut found {
                Some(found) => {
                    found.tokens.extend(seats.tokens);
                    found.join_codes.extend(seats.join_codes);
                }
                None => found = Some(seats),
            }
        }
        found.context("you have no seat in this game, or it is over: `chain-reaction watch` shows any game")
    }

    /// For when the game is over. Tokens that stay behind do no harm.
    pub fn forget(&self) {
        let _ = folder_of(&self.game_id).map(fs::remove_dir_all);
    }

    /// Stops it being the latest game. Its tokens stay, because the server may only have the wrong database for now.
    pub fn set_aside(&self) {
        let _ = folder_of(&self.game_id).map(|folder| fs::File::open(folder)?.set_modified(std::time::UNIX_EPOCH));
    }

    pub fn how_to_resume(&self) -> String {
        let key = if self.route.has_key { ", with your API key" } else { "" };
        format!("To play on{key}: chain-reaction play --resume {}", self.game_id)
    }
}

/// What the API lists for each player, without the blanks.
pub(super) fn by_player(secrets: Vec<String>) -> BTreeMap<u32, String> {
    (1..).zip(secrets).filter(|(_, secret)| !secret.is_empty()).collect()
}

fn folder() -> Result<PathBuf> {
    Ok(dirs::data_local_dir().context("you have no data folder to keep your seat in")?.join("chain-reaction/seats"))
}

fn folder_of(game_id: &str) -> Result<PathBuf> {
    ensure!(is_game_id(game_id), "{game_id:?} is not a game's id");
    Ok(folder()?.join(game_id))
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b".")).map(|entry| entry.path())
}
