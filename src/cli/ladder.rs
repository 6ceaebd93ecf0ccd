//! The flags of `serve` for its standing ladder.

use std::time::Duration;

use anyhow::{Result, anyhow};

use crate::game::TimeControl;
use crate::game::clock_text::{clock, milliseconds};
use crate::tournament::Entrant;
use crate::tournament::matchmaking::LadderSettings;

#[derive(clap::Args)]
#[command(next_help_heading = "Standing ladder")]
pub(super) struct Ladder {
    /// Give the bots that ask for it rated pairs of games without end, on this board for two, such as 5x5
    #[arg(long, env = "CHAIN_REACTION_LADDER", value_name = "BOARD")]
    ladder: Option<String>,
    /// Time and increment, or a time for each move, such as 500ms/move
    #[arg(long, env = "CHAIN_REACTION_LADDER_CLOCK", value_name = "CLOCK", default_value = "20s+500ms", value_parser = clock)]
    ladder_clock: TimeControl,
    /// How long a bot is free before its next pair
    #[arg(long, env = "CHAIN_REACTION_LADDER_PAUSE", value_name = "TIME", default_value = "1s", value_parser = milliseconds)]
    ladder_pause: u32,
    /// How many pairs are played at once
    #[arg(long, env = "CHAIN_REACTION_LADDER_CONCURRENCY", value_name = "N", default_value_t = 64)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=1024))]
    ladder_concurrency: u32,
    /// How many random moves each pair begins with
    #[arg(long, env = "CHAIN_REACTION_LADDER_OPENING_MOVES", value_name = "N", default_value_t = 2)]
    ladder_opening_moves: u32,
    /// How long a bot sits out after forfeiting three games in a row; it doubles if that goes on
    #[arg(long, env = "CHAIN_REACTION_LADDER_REST", value_name = "TIME", default_value = "1m", value_parser = milliseconds)]
    ladder_rest: u32,
}

impl Ladder {
    pub fn settings(self) -> Result<Option<LadderSettings>> {
        // A variable in a compose file is often empty.
        let Some(board) = self.ladder.filter(|board| !board.trim().is_empty()) else { return Ok(None) };
        let settings = LadderSettings {
            start: board.parse().map_err(|error| anyhow!("--ladder: {error}"))?,
            clock: self.ladder_clock.checked().map_err(|error| anyhow!("--ladder-clock: {error}"))?,
            opening_moves: self.ladder_opening_moves,
            pause: Duration::from_millis(self.ladder_pause.into()),
            concurrency: self.ladder_concurrency,
            rest: Duration::from_millis(self.ladder_rest.into()),
        };
        let trial = settings.plan(["one", "other"].map(|name| Entrant::new(name.into(), None)), 0);
        trial.map_err(|error| match &*error.field {
            "opening_moves" => anyhow!("--ladder-opening-moves {}", error.problem),
            _ => anyhow!("--ladder {}", error.problem),
        })?;
        Ok(Some(settings))
    }
}
