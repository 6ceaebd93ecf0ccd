//! The terminal client: playing, watching, and listing and moving games.
//!
//! This is a client like any other and holds no rules: the server says what is legal, and what each wave did.

mod board;
mod clocks;
mod diagram;
mod feed;
pub(crate) mod games;
mod lines;
mod plain;
pub(crate) mod play;
mod record_file;
mod route;
mod saved_seats;
mod screen;
mod session;
mod typed;
mod view;
pub(crate) mod watch;
mod words;

use std::env;
use std::io::{IsTerminal, stdin, stdout};
use std::time::Duration;

use anyhow::{Result, anyhow};

use crate::system::exit_signal;
use crate::system::print_document;
use crate::system::say;
pub(crate) use route::Remote;
use session::Session;
use view::View;
use words::{board_name, seat_name};

pub(crate) struct Appearance {
    pub plain: bool,
    pub wave_ms: u64,
}

impl Appearance {
    fn is_full_screen(&self) -> bool {
        let wants_no_colour = env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
        let is_dumb = env::var_os("TERM").is_some_and(|name| name == "dumb");
        stdin().is_terminal() && stdout().is_terminal() && !(self.plain || wants_no_colour || is_dumb)
    }
}

struct Ending {
    /// Whether the game was seen to end.
    pub is_over: bool,
    pub result: Result<()>,
}

impl Session {
    /// Runs until the person leaves or a signal comes. The terminal is then as it was.
    async fn show(&self, appearance: &Appearance) -> Ending {
        let mut view = match View::of(&self.connection, &self.game).await {
            Ok(view) => view,
            Err(error) => return Ending { is_over: false, result: Err(error) },
        };
        let result = self.show_view(&mut view, appearance).await;
        Ending { is_over: view.winner.is_some(), result }
    }

    /// A further signal gives up. A game that would otherwise be lost is printed instead.
    async fn save_on_leaving(&self) -> Result<()> {
        let saved = tokio::select! {
            saved = self.save(None) => saved,
            () = exit_signal()? => Err(anyhow!("interrupted")),
        };
        if saved.is_err() && !self.is_kept {
            print_document(&record_file::export(&self.connection, &self.game.id).await?)?;
        }
        saved.map(|saved| say!("{saved}"))
    }

    async fn show_view(&self, view: &mut View, appearance: &Appearance) -> Result<()> {
        let signal = exit_signal()?;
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
