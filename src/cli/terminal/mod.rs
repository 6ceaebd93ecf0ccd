//! Showing a game in a terminal and taking its moves, for `play` and `watch`.
//!
//! This is a client like any other and holds no rules: the server says what is legal, and what each wave did.

mod board;
mod clocks;
mod diagram;
mod feed;
mod lines;
mod plain;
mod screen;
mod session;
mod signals;
mod typed;
mod view;
mod words;

use std::env;
use std::io::{IsTerminal, stdin, stdout};
use std::time::Duration;

use anyhow::{Result, anyhow};

use super::client::say;
use super::printable::print_document;
use super::record_file;
pub(super) use session::Session;
use view::View;
pub(super) use words::{board_name, seat_name};

#[derive(clap::Args)]
pub(super) struct Appearance {
    /// Print lines of plain text instead of using the whole screen, as with a pipe, NO_COLOR or TERM=dumb
    #[arg(long)]
    plain: bool,
    /// How long each wave of a cascade is shown; 0 for no animation
    #[arg(long, value_name = "MS", default_value_t = 180, value_parser = clap::value_parser!(u64).range(..=60_000))]
    wave_ms: u64,
}

impl Appearance {
    fn is_full_screen(&self) -> bool {
        let wants_no_colour = env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
        let is_dumb = env::var_os("TERM").is_some_and(|name| name == "dumb");
        stdin().is_terminal() && stdout().is_terminal() && !(self.plain || wants_no_colour || is_dumb)
    }
}

pub(super) struct Ending {
    /// Whether the game was seen to end.
    pub is_over: bool,
    pub result: Result<()>,
}

impl Session {
    /// Runs until the person leaves or a signal comes. The terminal is then as it was.
    pub async fn show(&self, appearance: &Appearance) -> Ending {
        let mut view = match View::of(&self.connection, &self.game).await {
            Ok(view) => view,
            Err(error) => return Ending { is_over: false, result: Err(error) },
        };
        let result = self.show_view(&mut view, appearance).await;
        Ending { is_over: view.winner.is_some(), result }
    }

    /// A further signal gives up. A game that would otherwise be lost is printed instead.
    pub async fn save_on_leaving(&self) -> Result<()> {
        let saved = tokio::select! {
            saved = self.save(None) => saved,
            () = signals::first()? => Err(anyhow!("interrupted")),
        };
        if saved.is_err() && !self.is_kept {
            print_document(&record_file::export(&self.connection, &self.game.id).await?)?;
        }
        saved.map(|saved| say!("{saved}"))
    }

    async fn show_view(&self, view: &mut View, appearance: &Appearance) -> Result<()> {
        let signal = signals::first()?;
        let show = async {
            if !appearance.is_full_screen() {
                return plain::run(self, view).await;
            }
            screen::run(self, view, Duration::from_millis(appearance.wave_ms)).await?;
            plain::leave_behind(self, view)
        };
        tokio::select! {
            result = show => result,
            () = signal => Ok(()),
        }
    }
}
