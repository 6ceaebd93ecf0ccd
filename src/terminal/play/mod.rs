//! Playing in the terminal.

mod local;
mod new_game;
mod remote;
mod seat;

use std::path::PathBuf;

use anyhow::Result;

use crate::api::link::Reference;
use crate::system::block_on;
use crate::terminal::record_file::RecordFile;
use crate::terminal::route::Remote;
use crate::terminal::{Appearance, Ending, Session};
pub(crate) use new_game::NewGame;
pub(crate) use seat::{Seat, level};

pub(crate) struct Options {
    pub new_game: NewGame,
    pub name: Option<String>,
    pub join: Option<Reference>,
    pub resume: Option<Option<Reference>>,
    pub load: Option<PathBuf>,
    pub save: Option<PathBuf>,
    pub force: bool,
    pub remote: Remote,
    pub appearance: Appearance,
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let save_to = options.save.as_deref().map(|path| RecordFile::checked(path, options.force)).transpose()?;
    if options.remote.server.is_some() || options.join.is_some() || options.resume.is_some() {
        block_on(remote::play(options, save_to))
    } else {
        block_on(local::play(options, save_to))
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
