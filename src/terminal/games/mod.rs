//! The games that a server keeps.

pub(crate) mod list;
mod number;
pub(crate) mod results;
mod summary;

use std::collections::BTreeMap;
use std::io::{Write, stdout};
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::api::link::{self, Reference};
use crate::api::pb;
use crate::system::say;
use crate::system::{print_document, printable};
use crate::terminal::record_file::{self, RecordFile};
use crate::terminal::route::{Remote, Route};
use crate::terminal::saved_seats::{SavedSeats, SeatFile, by_player};
pub(crate) use number::game_id;

/// To standard output, unless `out` names a file.
pub(crate) async fn export(
    game: &Reference,
    tournament: Option<&str>,
    out: Option<PathBuf>,
    force: bool,
    remote: &Remote,
) -> Result<()> {
    let file = out.filter(|path| path.as_os_str() != "-").map(|path| RecordFile::checked(&path, force)).transpose()?;
    let (connection, _) = remote.connect(Route::of(game)).await?;
    let record = record_file::export(&connection, &game_id(&connection, &game.name, tournament).await?).await?;
    match file {
        Some(file) => file.write(&record),
        None => Ok(print_document(&record)?),
    }
}

pub(crate) async fn import(file: &Path, unlisted: bool, remote: &Remote) -> Result<()> {
    let record = record_file::read(file)?;
    let (connection, route) = remote.connect(None).await?;
    let seat_file = SeatFile::new()?;
    let request = pb::ImportGameRequest { record, unlisted, ..Default::default() };
    let imported = record_file::import(&connection, request).await?;
    let game = imported.game.unwrap_or_default();
    let next_step = if game.status() == pb::GameStatus::Finished {
        format!("It is over. To see it: chain-reaction watch --replay {}", link::to_game(&route.address, &game.id))
    } else {
        let tokens = by_player(imported.seat_tokens);
        let seats = SavedSeats { game_id: game.id.clone(), route, tokens, join_codes: BTreeMap::new() };
        seat_file.keep(&seats)?;
        seats.how_to_resume()
    };
    writeln!(stdout(), "{}", printable(&game.id))?;
    say!("{}", printable(&next_step));
    Ok(())
}
