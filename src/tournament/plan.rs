//! The tournament that an organiser asks for.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::Sprt;
use super::openings::check_opening;
use crate::engine::Level;
use crate::engine::text::quote;
use crate::engine::{Cell, Position};
use crate::game::{InvalidField, TimeControl, check_name};

const MAX_BOTS: usize = 256;
const MAX_GAMES: u64 = 500_000;
const MAX_PAIRINGS: u64 = 50_000;
const MAX_OPENINGS: usize = 10_000;
const MAX_OPENING_MOVES: usize = 32;
pub(super) const MAX_CONCURRENCY: u32 = 256;
const MAX_ROUNDS: u32 = 100;
const DEFAULT_CONCURRENCY: u32 = 4;
const DEFAULT_ABSENCE_MS: u32 = 10_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Format {
    RoundRobin,
    Gauntlet,
    Swiss,
    Knockout,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Entrant {
    pub name: String,
    /// For a built-in bot. Any other is the registered bot of that name.
    pub level: Option<Level>,
    pub version: String,
    /// In place of the tournament's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub clock: Option<TimeControl>,
}

impl Entrant {
    pub fn new(name: String, level: Option<Level>) -> Self {
        Self { name, level, version: String::new(), clock: None }
    }
}

/// Until it has been [`completed`](Self::completed), a count of 0 stands for its default.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Plan {
    pub name: String,
    pub format: Format,
    pub start: Position,
    pub entrants: Vec<Entrant>,
    /// For each pairing.
    pub games: u32,
    pub rounds: u32,
    pub clock: TimeControl,
    pub openings: Vec<Vec<Cell>>,
    /// How long random openings are.
    pub opening_moves: u32,
    pub seed: u64,
    pub concurrency: u32,
    pub bot_concurrency: u32,
    pub absence_ms: u32,
    pub sprt: Option<Sprt>,
    pub forbid_analysis: bool,
}

pub(crate) fn check_bot_name(name: &str) -> Result<(), String> {
    check_name(name)?;
    match name.trim() {
        "" => Err("is missing".into()),
        trimmed if trimmed != name => Err(format!("{} begins or ends with a space", quote(name))),
        _ => Ok(()),
    }
}

fn ensure(holds: bool, field: &str, problem: impl ToString) -> Result<(), InvalidField> {
    if holds { Ok(()) } else { Err(InvalidField::new(field, problem)) }
}

pub(super) fn at_most(field: &str, value: u32, most: u32) -> Result<(), InvalidField> {
    ensure(value <= most, field, format!("is at most {most}, not {value}"))
}

pub(super) fn combinations(of: usize, take: usize) -> u64 {
    let count = (0..take).fold(1, |count: u128, taken| count * of.saturating_sub(taken) as u128 / (taken + 1) as u128);
    count.try_into().unwrap_or(u64::MAX)
}

impl Plan {
    pub const DEFAULT_BOARD: &str = "9x6";
    pub const DEFAULT_CLOCK: TimeControl =
        TimeControl { initial_ms: 60_000, increment_ms: 1000, move_ms: 0, lag_ms: TimeControl::DEFAULT_LAG_MS };

    /// A round robin with every default.
    pub fn new(name: String, start: Position, entrants: Vec<Entrant>) -> Self {
        Self {
            name,
            format: Format::RoundRobin,
            start,
            entrants,
            games: 0,
            rounds: 0,
            clock: Self::DEFAULT_CLOCK,
            openings: Vec::new(),
            opening_moves: 0,
            seed: 0,
            concurrency: 0,
            bot_concurrency: 0,
            absence_ms: 0,
            sprt: None,
            forbid_analysis: false,
        }
    }

    /// Fills in the defaults and checks everything. Errors name fields as the API does.
    pub fn completed(self) -> Result<Self, InvalidField> {
        self.completed_until(&|| false)
    }

    /// Checking the openings plays them all, which can take long. This fails as soon as `stop` says so.
    pub fn completed_until(mut self, stop: &dyn Fn() -> bool) -> Result<Self, InvalidField> {
        let or = |value: u32, default: u32| if value == 0 { default } else { value };
        self.games = or(self.games, self.players() as u32);
        self.concurrency = or(self.concurrency, DEFAULT_CONCURRENCY);
        self.bot_concurrency = or(self.bot_concurrency, self.concurrency);
        self.absence_ms = or(self.absence_ms, DEFAULT_ABSENCE_MS);
        if self.format == Format::Swiss {
            self.rounds = or(self.rounds, self.entrants.len().next_power_of_two().ilog2());
        }
        check_bot_name(&self.name).map_err(|problem| InvalidField::new("name", problem))?;
        ensure(self.start.out().is_empty(), "board", "cannot have players who are already out")?;
        at_most("concurrency", self.concurrency, MAX_CONCURRENCY)?;
        at_most("bot_concurrency", self.bot_concurrency, MAX_CONCURRENCY)?;
        self.check_entrants()?;
        self.check_format()?;
        self.check_openings(stop)?;
        Ok(self)
    }

    /// At each table.
    pub fn players(&self) -> usize {
        self.start.players().len()
    }

    /// Tie-breaks aside.
    pub fn pairing_count(&self) -> u64 {
        let bots = self.entrants.len();
        match self.format {
            Format::RoundRobin => combinations(bots, self.players()),
            Format::Gauntlet => combinations(bots - 1, self.players() - 1),
            Format::Swiss => u64::from(self.rounds) * (bots as u64 / 2),
            Format::Knockout => bots as u64 - 1,
        }
    }

    fn check_entrants(&self) -> Result<(), InvalidField> {
        let (bots, players) = (self.entrants.len(), self.players());
        let problem = format!("must be {players} to {MAX_BOTS} for games of {players} players, not {bots}");
        ensure((players..=MAX_BOTS).contains(&bots), "bots", problem)?;
        let mut names = HashSet::new();
        for (at, Entrant { name, version, .. }) in self.entrants.iter().enumerate() {
            let field = |name| format!("bots[{at}].{name}");
            check_bot_name(name).map_err(|problem| InvalidField::new(field("name"), problem))?;
            check_name(version).map_err(|problem| InvalidField::new(field("version"), problem))?;
            ensure(names.insert(name.to_lowercase()), &field("name"), format!("{} is given twice", quote(name)))?;
        }
        Ok(())
    }

    fn check_format(&self) -> Result<(), InvalidField> {
        let is_paired_by_results = matches!(self.format, Format::Swiss | Format::Knockout);
        let problem = "must be a round robin or a gauntlet for games of more than two players";
        ensure(self.players() == 2 || !is_paired_by_results, "format", problem)?;
        ensure(self.rounds == 0 || self.format == Format::Swiss, "rounds", "is only for a Swiss tournament")?;
        at_most("rounds", self.rounds, MAX_ROUNDS)?;
        let pairings = self.pairing_count();
        let problem = format!("make {pairings} pairings, and {MAX_PAIRINGS} is the most");
        ensure(pairings <= MAX_PAIRINGS, "bots", problem)?;
        let games = pairings * u64::from(self.games);
        ensure(games <= MAX_GAMES, "games", format!("makes {games} games in all, and {MAX_GAMES} is the most"))?;
        if let Some(sprt) = &self.sprt {
            let is_match = self.entrants.len() == 2 && !is_paired_by_results;
            ensure(is_match, "sprt", "needs a round robin or a gauntlet of exactly two bots")?;
            ensure(self.games.is_multiple_of(2), "games", "must be even, because SPRT counts pairs of games")?;
            sprt.check()?;
        }
        Ok(())
    }

    fn check_openings(&self, stop: &dyn Fn() -> bool) -> Result<(), InvalidField> {
        let problem = "cannot be given together with openings";
        ensure(self.openings.is_empty() || self.opening_moves == 0, "opening_moves", problem)?;
        let empty = self.start.board().cells().filter(|&cell| self.start.orbs(cell) == 0).count();
        at_most("opening_moves", self.opening_moves, empty.min(MAX_OPENING_MOVES) as u32)?;
        let count = self.openings.len();
        ensure(count <= MAX_OPENINGS, "openings", format!("are {count}, and {MAX_OPENINGS} is the most"))?;
        for (at, moves) in self.openings.iter().enumerate() {
            let field = format!("openings[{at}]");
            let problem = format!("has {} moves, and {MAX_OPENING_MOVES} is the most", moves.len());
            ensure(moves.len() <= MAX_OPENING_MOVES, &field, problem)?;
            ensure(!stop(), &field, "was not checked in time")?;
            check_opening(&self.start, moves).map_err(|problem| InvalidField::new(field, problem))?;
        }
        Ok(())
    }
}
