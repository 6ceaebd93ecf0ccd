//! The tournament file. Every refusal names its line.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use serde::Deserialize;
use toml::de::DeTable;

use super::bot_keys::{BotKeys, Defaults, Listed, SubmissionKeys, Submissions, submission_keys};
use super::openings;
use super::seeding::SeedingKeys;
use crate::engine::Position;
use crate::engine::text::quote;
use crate::game::InvalidField;
use crate::game::clock_text;
use crate::system::input;
use crate::tournament::{Entrant, Format, Plan, Sprt};

pub(super) const FORMATS: [(&str, Format); 4] = [
    ("round-robin", Format::RoundRobin),
    ("gauntlet", Format::Gauntlet),
    ("swiss", Format::Swiss),
    ("knockout", Format::Knockout),
];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Keys {
    name: Option<String>,
    format: Option<String>,
    board: Option<String>,
    players: Option<u32>,
    games: Option<u32>,
    rounds: Option<u32>,
    clock: Option<String>,
    lag: Option<String>,
    absence: Option<String>,
    openings: Option<String>,
    #[serde(default)]
    opening_moves: u32,
    #[serde(default)]
    seed: u64,
    concurrency: Option<u32>,
    bot_concurrency: Option<u32>,
    #[serde(default)]
    forbid_analysis: bool,
    sprt: Option<SprtKeys>,
    #[serde(default)]
    sandbox: bool,
    memory: Option<String>,
    idle_processes: Option<u32>,
    #[serde(default, deserialize_with = "submission_keys")]
    submissions: Option<SubmissionKeys>,
    seeding: Option<SeedingKeys>,
    #[serde(default)]
    bot: Vec<BotKeys>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SprtKeys {
    elo0: f64,
    elo1: f64,
    alpha: Option<f64>,
    beta: Option<f64>,
}

/// What the file says. Who plays is for a `Lineup` to settle.
pub(super) struct TournamentFile {
    pub source: Source,
    /// A plan with no entrants, and with its defaults still to be filled in.
    pub settings: Plan,
    pub bots: Vec<Listed>,
    pub submissions: Option<Submissions>,
    pub seeding: Option<SeedingKeys>,
    pub sandbox: bool,
    pub idle_processes: Option<u32>,
    /// The list of openings, and the line of each.
    opening_lines: Option<(PathBuf, Vec<usize>)>,
}

pub(super) struct Source {
    pub path: PathBuf,
    text: String,
}

/// The name alone, which is all that it takes to find the tournament.
pub(super) fn read_name(path: &Path) -> Result<String> {
    let source = Source::read(path)?;
    Ok(source.name(&source.keys()?))
}

impl TournamentFile {
    pub fn read(path: &Path) -> Result<Self> {
        let source = Source::read(path)?;
        let keys = source.keys()?;
        let mut settings = Plan::new(source.name(&keys), source.start(&keys)?, Vec::new());
        source.settings(&keys, &mut settings)?;
        let defaults = Defaults {
            start: &settings.start,
            lag_ms: settings.clock.lag_ms,
            memory: source.memory("memory", &keys.memory)?,
        };
        let bots =
            keys.bot.iter().enumerate().map(|(at, bot)| source.bot(at, bot, &defaults)).collect::<Result<_>>()?;
        let submissions = keys.submissions.as_ref().map(|keys| source.submissions(keys, &defaults)).transpose()?;
        let players = settings.players();
        if keys.seeding.as_ref().and_then(|seeding| seeding.top).is_some_and(|top| (top as usize) < players) {
            return Err(source.refuse("seeding.top", format!("must be at least {players}")));
        }
        let mut opening_lines = None;
        if let Some(list) = keys.openings.as_ref().map(|name| source.folder().join(name)) {
            let (lines, openings) = source.openings(&list)?;
            (opening_lines, settings.openings) = (Some((list, lines)), openings);
        }
        let Keys { seeding, sandbox, idle_processes, .. } = keys;
        Ok(Self { source, settings, bots, submissions, seeding, sandbox, idle_processes, opening_lines })
    }

    /// Whether who plays, or as which version, depends on who the tournament was created with.
    pub fn needs_original_entrants(&self) -> bool {
        let mut commands = self.bots.iter().filter_map(|bot| bot.command.as_ref());
        self.submissions.is_some() || self.seeding.is_some() || commands.any(|one| one.former_version.is_some())
    }

    pub fn builds_folder(&self) -> PathBuf {
        self.source.path.with_extension("builds")
    }

    /// Each entrant comes with which `[[bot]]` it is, if any.
    pub fn plan(&self, entrants: Vec<(Entrant, Option<usize>)>) -> Result<Plan> {
        let (entrants, listed_at): (_, Vec<_>) = entrants.into_iter().unzip();
        let plan =
            Plan { entrants, ..self.settings.clone() }.completed().map_err(|InvalidField { field, problem }| {
                let item = |list: &str| {
                    let (at, rest) = field.strip_prefix(list)?.strip_prefix('[')?.split_once(']')?;
                    Some((at.parse::<usize>().ok()?, rest))
                };
                let who = match (&self.seeding, &self.submissions) {
                    (Some(_), _) => "the bots that are seeded",
                    (_, Some(_)) => "the [[bot]] entries and the submissions that pass",
                    _ => "the [[bot]] entries",
                };
                if let Some(((at, _), (list, lines))) = item("openings").zip(self.opening_lines.as_ref()) {
                    at_line(list, lines[at], format!("the opening {problem}"))
                } else if let Some((at, key)) = item("bots").and_then(|(at, key)| Some((listed_at[at]?, key))) {
                    self.source.refuse(&format!("bot[{at}]{key}"), problem)
                } else if field == "bots" {
                    anyhow!("{}: {who} {problem}", self.source.path.display())
                } else {
                    self.source.refuse(&field, problem)
                }
            })?;
        let least = plan.concurrency * plan.players() as u32;
        if self.idle_processes.is_some_and(|idle| idle < least) {
            let problem = format!("must be at least {least}, which is enough for the games that may begin next");
            return Err(self.source.refuse("idle_processes", problem));
        }
        Ok(plan)
    }
}

fn at_line(path: &Path, line: usize, problem: impl Display) -> anyhow::Error {
    anyhow!("{}, line {line}: {problem}", path.display())
}

impl Source {
    fn read(path: &Path) -> Result<Self> {
        Ok(Self { path: path.into(), text: input::read_file(path)? })
    }

    fn keys(&self) -> Result<Keys> {
        toml::from_str(&self.text).map_err(|error: toml::de::Error| {
            let problem =
                error.message().replace("unknown field", "unknown key").replace("missing field", "missing key");
            let problem = problem
                .replace("expected u32", "expected a whole number")
                .replace("expected u64", "expected a whole number");
            let problem =
                problem.replace("expected a sequence", "expected a list, such as [\"python3\", \"bot.py\"] or [[bot]]");
            let problem: String =
                problem.chars().map(|letter| if letter.is_control() { ' ' } else { letter }).collect();
            let line = input::line_at(self.text.as_bytes(), error.span().map_or(0, |span| span.start));
            let is_pasted =
                self.text.lines().nth(line - 1).is_some_and(|line| line.contains(['\u{a0}', '“', '”', '‘', '’']));
            let hint = if is_pasted { " (the line has curly quotes or a no-break space: type it again)" } else { "" };
            at_line(&self.path, line, problem + hint)
        })
    }

    /// Where a key such as `bot[1].name` is written, or else the table that lacks it.
    fn line_of(&self, key: &str) -> Option<usize> {
        let document = DeTable::parse(&self.text).ok()?.into_inner();
        let mut steps = key.split(['.', '[', ']']).filter(|step| !step.is_empty());
        let mut value = document.get(steps.next()?)?;
        for step in steps {
            let inner = step.parse::<usize>().map_or_else(|_| value.get_ref().get(step), |at| value.get_ref().get(at));
            value = inner.unwrap_or(value);
        }
        Some(input::line_at(self.text.as_bytes(), value.span().start))
    }

    pub fn refuse(&self, key: &str, problem: impl Display) -> anyhow::Error {
        let problem = format!("{} {problem}", key.rsplit('.').next().unwrap_or(key));
        self.line_of(key)
            .map_or_else(|| anyhow!("{}: {problem}", self.path.display()), |line| at_line(&self.path, line, &problem))
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
    }

    fn name(&self, keys: &Keys) -> String {
        let stem = || self.path.file_stem().unwrap_or_default().to_string_lossy();
        keys.name.as_deref().map_or_else(stem, Into::into).trim().into()
    }

    fn start(&self, keys: &Keys) -> Result<Position> {
        let board = keys.board.as_deref().unwrap_or(Plan::DEFAULT_BOARD);
        let read = |key, text: &str| text.parse().map_err(|error| self.refuse(key, format!("cannot be used: {error}")));
        match keys.players {
            None => read("board", board),
            Some(players) => read("players", &format!("{board} players={players}"))
                .map_err(|error| read("board", board).err().unwrap_or(error)),
        }
    }

    fn settings(&self, keys: &Keys, plan: &mut Plan) -> Result<()> {
        // In a plan 0 stands for the default, which is not what anyone who writes it means.
        let count = |key, value| match value {
            Some(0) => Err(self.refuse(key, "must be at least 1")),
            _ => Ok(value.unwrap_or(0)),
        };
        let time = |key, value: &Option<String>| {
            value.as_deref().map(clock_text::milliseconds).transpose().map_err(|problem| self.refuse(key, problem))
        };
        (plan.games, plan.rounds) = (count("games", keys.games)?, count("rounds", keys.rounds)?);
        plan.concurrency = count("concurrency", keys.concurrency)?;
        plan.bot_concurrency = count("bot_concurrency", keys.bot_concurrency)?;
        plan.absence_ms = count("absence", time("absence", &keys.absence)?)?;
        (plan.opening_moves, plan.seed, plan.forbid_analysis) = (keys.opening_moves, keys.seed, keys.forbid_analysis);
        if let Some(format) = &keys.format {
            let letters = |name: &str| name.replace(['-', '_', ' '], "").to_lowercase();
            let unknown =
                || format!("must be one of {}, not {}", FORMATS.map(|(name, _)| name).join(", "), quote(format));
            let known = FORMATS.into_iter().find(|(name, _)| letters(name) == letters(format));
            plan.format = known.ok_or_else(|| self.refuse("format", unknown()))?.1;
        }
        if let Some(clock) = &keys.clock {
            plan.clock = clock_text::clock(clock).map_err(|problem| self.refuse("clock", problem))?;
        }
        plan.clock.checked().map_err(|_| self.refuse("clock", "has times of 30 days at most"))?;
        plan.clock.lag_ms = time("lag", &keys.lag)?.unwrap_or(plan.clock.lag_ms);
        plan.clock.checked().map_err(|_| self.refuse("lag", "is at most 10s"))?;
        let or_default = |rate: Option<f64>| rate.unwrap_or(Sprt::DEFAULT_ERROR_RATE);
        let sprt = |keys: &SprtKeys| Sprt {
            elo0: keys.elo0,
            elo1: keys.elo1,
            alpha: or_default(keys.alpha),
            beta: or_default(keys.beta),
        };
        plan.sprt = keys.sprt.as_ref().map(sprt);
        if plan.sprt.is_some() && keys.games.is_none() {
            return Err(self.refuse("sprt", "needs games, the most that may be played, such as games = 20000"));
        }
        Ok(())
    }

    /// Their lines, and their moves.
    fn openings(&self, list: &Path) -> Result<(Vec<usize>, Vec<Vec<crate::Cell>>)> {
        let text =
            input::read_file(list).map_err(|error| self.refuse("openings", format!("cannot be used: {error:#}")))?;
        match openings::parse(&text).map_err(|(line, problem)| at_line(list, line, problem))? {
            openings if openings.is_empty() => Err(self.refuse("openings", "names a file that has none")),
            openings => Ok(openings.into_iter().unzip()),
        }
    }
}
