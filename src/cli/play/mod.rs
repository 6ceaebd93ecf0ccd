//! Playing in the terminal.

mod local;
mod new_game;
mod remote;
mod seat;

use std::path::PathBuf;

use anyhow::Result;

use super::client::block_on;
use super::link::{self, Reference};
use super::record_file::RecordFile;
use super::route::Remote;
use super::terminal::{Appearance, Ending, Session};
use new_game::NewGame;

const EXAMPLES: &str = "\
Examples:
  chain-reaction play                                        against the engine
  chain-reaction play --seat human:Ada --seat human:Bob      two at one keyboard
  chain-reaction play --board '7x7 hex' --players 4          against three engines
  chain-reaction play --server HOST:PORT --seat human --seat open";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_arg("server", describe_server))]
pub(super) struct Arguments {
    #[command(flatten)]
    new_game: NewGame,
    /// Your name, as the others see it
    #[arg(long, conflicts_with = "resume")]
    name: Option<String>,
    /// Take an open seat, by its join code or invitation link
    #[arg(long, value_name = "CODE|LINK", value_parser = link::invitation, conflicts_with_all = NewGame::FLAGS)]
    join: Option<Reference>,
    /// Return to your seats in a game on a server [default: the game where you last took one]
    #[arg(long, value_name = "GAME", value_parser = link::game)]
    #[arg(conflicts_with = "join", conflicts_with_all = NewGame::FLAGS)]
    resume: Option<Option<Reference>>,
    /// Play on from a record, without a server
    #[arg(long, value_name = "FILE", conflicts_with_all = ["join", "resume", "server", "board", "players", "clock"])]
    load: Option<PathBuf>,
    /// Save the game as a record when you leave, finished or not
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Replace that file if it exists
    #[arg(long, requires = "save")]
    force: bool,
    #[command(flatten)]
    remote: Remote,
    #[command(flatten)]
    appearance: Appearance,
}

fn describe_server(flag: clap::Arg) -> clap::Arg {
    flag.help("Play on this server; https://HOST:PORT for TLS [default for a new game: one inside this process]")
}

pub(super) fn run(arguments: &Arguments) -> Result<()> {
    let save_to = arguments.save.as_deref().map(|path| RecordFile::checked(path, arguments.force)).transpose()?;
    if arguments.remote.server.is_some() || arguments.join.is_some() || arguments.resume.is_some() {
        block_on(remote::play(arguments, save_to))
    } else {
        block_on(local::play(arguments, save_to))
    }
}

/// Plays until the person leaves, and then honours `--save`, however that came about.
async fn play_and_save(session: &Session, appearance: &Appearance) -> Ending {
    let mut ending = session.show(appearance).await;
    if session.save_to.is_some()
        && let Err(error) = session.save_on_leaving().await
    {
        ending.result = Err(error.context("the game was not saved"));
    }
    ending
}
