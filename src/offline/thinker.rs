//! The engine as `engine` and `bench match` set it up: with its own limits, weights and margins, or as another build.

use std::io::Read;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use tokio::runtime::Runtime;

use crate::api::convert::coordinates;
use crate::api::pb::suggest_move_request::Subject;
use crate::api::{Connection, Refused, Target, pb};
use crate::engine::text::quote;
use crate::engine::{Cell, Level, Position};
use crate::search::{Control, Limits, Network, NetworkKind, OpponentModel, Searcher, Tuning};

/// More than any weights file has.
const MAX_WEIGHTS_BYTES: u64 = 8 << 20;
/// For a turn with neither a limit nor a clock.
const DEFAULT_TIME_MS: u32 = 500;

/// `guess` is the kind of a file that does not say.
pub(crate) fn read_weights(path: &Path, guess: NetworkKind) -> Result<Network> {
    let mut file = Vec::new();
    std::fs::File::open(path)
        .and_then(|source| source.take(MAX_WEIGHTS_BYTES).read_to_end(&mut file))
        .with_context(|| format!("cannot read {}", path.display()))?;
    Network::decode(&file, guess).with_context(|| format!("cannot use {}", path.display()))
}

#[derive(Clone, Default)]
pub(crate) struct Setup {
    pub time_ms: Option<u32>,
    pub depth: Option<u32>,
    pub nodes: Option<u64>,
    pub level: Option<Level>,
    pub threads: Option<u32>,
    pub tuning: Option<Tuning>,
    pub networks: Vec<Arc<Network>>,
    /// Asks this server for each move, instead of searching here.
    pub server: Option<Target>,
}

impl Setup {
    pub fn is_bounded(&self) -> bool {
        self.time_ms.is_some() || self.depth.is_some() || self.nodes.is_some() || self.level.is_some()
    }

    pub fn add_weights(&mut self, path: &Path) -> Result<()> {
        let network = read_weights(path, NetworkKind::Duel)?;
        let kind = network.kind();
        let is_new = self.networks.iter().all(|other| other.kind() != kind);
        ensure!(is_new, "{} is a second {} network: give one of each kind at most", path.display(), kind.name());
        self.networks.push(network.into());
        Ok(())
    }

    /// Sets a margin of the search by its name.
    pub fn tune(&mut self, name: &str, value: &str) -> Result<()> {
        let tuning = self.tuning.get_or_insert(Tuning::PLAY);
        if name == "rivals" {
            tuning.opponents = match value {
                "selfish" => OpponentModel::Selfish,
                "paranoid" => OpponentModel::Paranoid,
                "one-strays" => OpponentModel::BestReply,
                "natural" => OpponentModel::Policy,
                _ => bail!("rivals is selfish, paranoid, one-strays or natural"),
            };
            return Ok(());
        }
        let mut values = tuning.values();
        let Some((_, slot, range)) = values.iter_mut().find(|(known, ..)| *known == name.replace('-', "_")) else {
            let now: Vec<_> = values.iter().map(|(name, value, _)| format!("{name}={value}")).collect();
            bail!("{} is not a tuning value. They are rivals=selfish, {}", quote(name), now.join(", "));
        };
        let number = value.parse().ok().filter(|number| range.contains(number));
        **slot =
            number.with_context(|| format!("{name} takes a whole number from {} to {}", range.start(), range.end()))?;
        Ok(())
    }

    /// Refuses weights that no position of a game from `start` would use, so that a match cannot quietly ignore them.
    pub fn check_weights(&self, start: &Position) -> Result<()> {
        let kind = NetworkKind::of(start);
        let is_used = |other| other == kind || (other, kind) == (NetworkKind::Duel, NetworkKind::Melee);
        match self.networks.iter().map(|network| network.kind()).find(|&other| !is_used(other)) {
            Some(other) => bail!("the weights are for {}, and this game is played with {}", other.name(), kind.name()),
            None => Ok(()),
        }
    }
}

/// The mover's time left, and their increment.
#[derive(Clone, Copy)]
pub(crate) struct Clock {
    pub left_ms: u32,
    pub increment_ms: u32,
}

fn milliseconds(count: u32) -> Duration {
    Duration::from_millis(count.into())
}

pub(crate) struct Thinker {
    setup: Setup,
    searcher: Searcher,
    server: Option<(Runtime, Connection)>,
}

impl Thinker {
    pub fn new(setup: Setup) -> Result<Self> {
        let is_changed = setup.tuning.is_some() || !setup.networks.is_empty();
        ensure!(setup.server.is_none() || !is_changed, "a server searches with its own weights and tuning values");
        ensure!(setup.level.is_none() || setup.tuning.is_none(), "a level has its own tuning values");
        let connect = |target: &Target| {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
            let connection = runtime.block_on(target.connect())?;
            anyhow::Ok((runtime, connection))
        };
        let server = setup.server.as_ref().map(connect).transpose()?;
        Ok(Self { searcher: Searcher::with_networks(setup.networks.clone()), server, setup })
    }

    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    /// A move and its win probability. The clock is shared out only if the set-up has no limit of its own.
    pub fn think(&mut self, position: &Position, clock: Option<Clock>, seed: u64) -> Result<(Cell, Option<f32>)> {
        let Setup { time_ms, depth, nodes, level, threads, tuning, .. } = self.setup;
        let shared_clock = clock.filter(|_| !self.setup.is_bounded());
        let time_ms = time_ms.or((!self.setup.is_bounded() && clock.is_none()).then_some(DEFAULT_TIME_MS));
        if let Some((runtime, connection)) = &self.server {
            let request = pb::SuggestMoveRequest {
                subject: Some(Subject::Notation(position.to_string())),
                time_ms: time_ms.map_or(0, |time| time.min(clock.map_or(time, |clock| clock.left_ms / 2)).max(1)),
                level: level.map_or(0, Level::number),
                seed: Some(seed),
                depth: depth.unwrap_or(0),
                nodes: nodes.unwrap_or(0),
                clock: shared_clock.map(|Clock { left_ms, increment_ms }| pb::TimeLeft { left_ms, increment_ms }),
                lines: 0,
                threads: threads.unwrap_or(0),
            };
            let answer = runtime.block_on(connection.games().suggest_move(request)).map_err(Refused)?.into_inner();
            let cell = coordinates(answer.cell.context("the server gave no move")?).map_err(anyhow::Error::msg)?;
            return Ok((cell, answer.lines.first().and_then(|line| line.win_probability)));
        }

        let limits = level.map_or(Limits::NONE, Limits::level).with_seed(seed);
        let limits = tuning.map_or(limits, |tuning| limits.with_tuning(tuning));
        let limits = limits.with_threads(threads.unwrap_or(1) as usize).with_nodes(nodes.unwrap_or(u64::MAX));
        let limits = limits.with_depth(depth.unwrap_or(Limits::MAX_DEPTH));
        let limits = match (time_ms, shared_clock) {
            (Some(time_ms), _) => limits.with_time(milliseconds(time_ms)),
            (None, Some(clock)) => limits.with_clock(milliseconds(clock.left_ms), milliseconds(clock.increment_ms)),
            (None, None) => limits,
        };
        // A move that falls short of its limits is better than a loss on time.
        let deadline = clock.map(|clock| Instant::now() + milliseconds(clock.left_ms) / 2);
        let is_late = || deadline.is_some_and(|deadline| Instant::now() >= deadline);
        let analysis = self.searcher.search_under(position, &limits, Control::until(&is_late))?;
        Ok((analysis.best_move(), Some(analysis.best_line().win_probability())))
    }
}
