//! Writing games' records into folders.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use futures_util::{StreamExt, TryStreamExt, stream};

use super::results::Results;
use super::save;
use crate::api::{Connection, call, pb};
use crate::game::GameId;
use crate::system::say;

const EXPORTS_AT_ONCE: usize = 16;
/// In a game's number.
const MOST_DIGITS: usize = 7;
/// Games that count for nobody are kept apart, so that whoever reads every record in the folder gets the standings.
const ABORTED: &str = "aborted";

pub(super) fn make_folder(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))
}

/// For a hand-out: such as `game-07-ID`, which sorts by number.
pub(super) fn stem(results: &Results, game: &pb::TournamentGame) -> String {
    let digits = results.games.len().max(results.progress.games_total() as usize).to_string().len();
    // The id is a server's word, and must not lead out of the folder.
    let id = game.game_id.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
    format!("game-{:0digits$}-{id}", game.number)
}

/// The files in a folder that have a [`stem`].
pub(super) fn files_of_games(folder: &Path) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().filter_map(|entry| {
        let name = entry.file_name().into_string().ok()?;
        let (_, id) = name.strip_prefix("game-")?.strip_suffix(".txt")?.split_once('-')?;
        GameId::parse(id.split('.').next()?).map(|_| entry.path())
    })
}

/// Passes on the record of each game that is over, unless it has been deleted.
pub(super) async fn for_each(
    connection: &Connection,
    results: &Results,
    write: impl Fn(&pb::TournamentGame, &str) -> Result<()>,
) -> Result<()> {
    let export = async |game: &pb::TournamentGame| {
        let request = pb::ExportGameRequest { game_id: game.game_id.clone() };
        match call!(connection.games().export_game(request)).await {
            // A game may have been aborted because it is damaged.
            Err(refused) if game.aborted || refused.reason() == "GAME_NOT_FOUND" => {
                say!("warning: game {} ({}) has no record: {refused}", game.number, game.game_id);
                Ok(())
            }
            exported => write(game, &exported?.record),
        }
    };
    let games = results.games.iter().filter(|game| game.aborted || !game.places.is_empty());
    stream::iter(games).map(&export).buffer_unordered(EXPORTS_AT_ONCE).try_collect().await
}

pub(super) async fn write(connection: &Connection, results: &Results, folder: &Path) -> Result<()> {
    make_folder(folder)?;
    let aborted = folder.join(ABORTED);
    if results.games.iter().any(|game| game.aborted) {
        make_folder(&aborted)?;
    }
    let digits = results.progress.games_total().to_string().len();
    let write = |game: &pb::TournamentGame, record: &str| {
        let in_folder = |folder: &Path, digits: usize| folder.join(format!("game-{:0digits$}.txt", game.number));
        let path = in_folder(if game.aborted { &aborted } else { folder }, digits);
        save(&path, record)?;
        // An earlier run may have expected another total, or counted a game that has been struck since.
        let is_stale =
            |other: &PathBuf| *other != path && fs::read_to_string(other).is_ok_and(|old| old.contains(&results.id));
        for other in (1..=MOST_DIGITS).map(|digits| in_folder(folder, digits)).filter(is_stale) {
            let _ = fs::remove_file(other);
        }
        Ok(())
    };
    for_each(connection, results, write).await
}
