//! The games that a server keeps.

mod list;

use std::collections::BTreeMap;
use std::io::{Write, stdout};
use std::path::PathBuf;

use anyhow::Result;

use super::client::{block_on, say};
use super::kept_seats::{Keeper, KeptSeats, by_player};
use super::link::{self, Reference};
use super::printable::{print_document, printable};
use super::record_file::{self, RecordFile};
use super::route::{Remote, Route};
use crate::grpc::pb;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// List games, newest first
    List(list::Arguments),
    /// Print a game as a text record
    Export(Export),
    /// Store a record as a new game, and print its id. Its seats are yours, to play on with
    Import(Import),
}

#[derive(clap::Args)]
pub(super) struct Export {
    /// The game's id, or its link
    #[arg(value_parser = link::game)]
    game: Reference,
    /// Write it to this file instead
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Replace that file if it exists
    #[arg(long, requires = "out")]
    force: bool,
    #[command(flatten)]
    remote: Remote,
}

#[derive(clap::Args)]
pub(super) struct Import {
    /// The record, or - for standard input
    #[arg(default_value = "-")]
    file: PathBuf,
    /// Leave the game out of the server's list
    #[arg(long)]
    unlisted: bool,
    #[command(flatten)]
    remote: Remote,
}

pub(super) fn run(command: Command) -> Result<()> {
    match command {
        Command::List(arguments) => block_on(list::run(arguments)),
        Command::Export(arguments) => block_on(export(arguments)),
        Command::Import(arguments) => block_on(import(arguments)),
    }
}

async fn export(Export { game, out, force, remote }: Export) -> Result<()> {
    let file = out.filter(|path| path.as_os_str() != "-").map(|path| RecordFile::checked(&path, force)).transpose()?;
    let (connection, _) = remote.connect(Route::of(&game)).await?;
    let record = record_file::export(&connection, &game.name).await?;
    match file {
        Some(file) => file.write(&record),
        None => Ok(print_document(&record)?),
    }
}

async fn import(Import { file, unlisted, remote }: Import) -> Result<()> {
    let record = record_file::read(&file)?;
    let (connection, route) = remote.connect(None).await?;
    let keeper = Keeper::new()?;
    let request = pb::ImportGameRequest { record, unlisted, ..Default::default() };
    let imported = record_file::import(&connection, request).await?;
    let game = imported.game.unwrap_or_default();
    let next_step = if game.status() == pb::GameStatus::Finished {
        format!("It is over. To see it: chain-reaction watch --replay {}", link::to_game(&route.address, &game.id))
    } else {
        let tokens = by_player(imported.seat_tokens);
        let seats = KeptSeats { game_id: game.id.clone(), route, tokens, join_codes: BTreeMap::new() };
        keeper.keep(&seats)?;
        seats.how_to_resume()
    };
    writeln!(stdout(), "{}", printable(&game.id))?;
    say!("{}", printable(&next_step));
    Ok(())
}

/// `KEY=VALUE`
pub(super) fn label(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(key, value)| (key.into(), value.into())).ok_or("write KEY=VALUE, such as event=friday")
}
