//! The engine as a bot on the `lines` protocol, which docs/bots.md describes.

use std::io::{BufRead, Read, Write, stdin, stdout};

use anyhow::{Context, Result, bail, ensure};

use super::thinker::{Clock, Setup, Thinker};
use crate::engine::Position;
use crate::engine::text::{quote, without_bom};
use crate::system::say;

/// The longest line that the runner sends is the legal moves of a 64x64 board, at 24 KiB.
const MAX_LINE_BYTES: u64 = 1 << 20;

/// What has been said of the turn so far.
#[derive(Default)]
struct Turn {
    position: Option<Position>,
    clock: Option<Clock>,
}

struct Bot {
    thinker: Thinker,
    seed: Option<u64>,
    turn: Turn,
    has_played: bool,
}

pub(crate) fn run(setup: Setup, seed: Option<u64>) -> Result<()> {
    let mut bot = Bot { thinker: Thinker::new(setup)?, seed, turn: Turn::default(), has_played: false };
    let mut input = stdin().lock();
    for number in 1u64.. {
        let (mut line, place) = (String::new(), || format!("line {number} of standard input"));
        let length = input.by_ref().take(MAX_LINE_BYTES).read_line(&mut line).with_context(place)?;
        ensure!((length as u64) < MAX_LINE_BYTES, "{} is 1 MiB or longer", place());
        if length == 0 {
            break;
        }
        if let Some(answer) = bot.hear(without_bom(&line).trim()).with_context(place)? {
            writeln!(stdout(), "{answer}")?;
        }
    }
    Ok(())
}

impl Bot {
    fn hear(&mut self, line: &str) -> Result<Option<String>> {
        let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        match word.to_lowercase().as_str() {
            "chainreaction" => return Ok(Some("ready".into())),
            "position" => self.turn.position = Some(rest.parse()?),
            "clock" => self.turn.clock = Some(read_clock(rest)?),
            "go" => return self.play().map(Some),
            _ => {}
        }
        Ok(None)
    }

    fn play(&mut self) -> Result<String> {
        let Turn { position, clock } = std::mem::take(&mut self.turn);
        let position = position.context("go needs a position line before it, such as \"position 9x6\"")?;
        position.running()?;
        let is_first = !std::mem::replace(&mut self.has_played, true);
        if is_first && let Err(error) = self.thinker.setup().check_weights(&position) {
            say!("warning: {error}");
        }
        // A level's mistakes need a seed of their own for each move.
        let stir = |seed: u64, byte: u8| fastrand::Rng::with_seed(seed ^ u64::from(byte)).u64(..);
        let seed = self.seed.map_or_else(|| fastrand::u64(..), |seed| position.to_string().bytes().fold(seed, stir));
        let (cell, _) = self.thinker.think(&position, clock, seed)?;
        Ok(format!("move {} {}", cell.row, cell.col))
    }
}

fn read_clock(text: &str) -> Result<Clock> {
    match text.split_whitespace().map(str::parse).collect::<Vec<_>>()[..] {
        [Ok(left_ms), Ok(increment_ms), ..] => Ok(Clock { left_ms, increment_ms }),
        _ => bail!("clock takes the time left and the increment in whole milliseconds, not {}", quote(text)),
    }
}
