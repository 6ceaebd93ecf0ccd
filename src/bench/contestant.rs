//! The players of `bench match`.

use std::str::FromStr;
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};

use crate::api::{Credentials, Target};
use crate::engine::{Cell, Level, Player, Position};
use crate::offline::thinker::{Setup, Thinker};

const STYLES: &str = "give random, orbs, level=N, or any of ms=N,nodes=N,depth=N,threads=N,weights=FILE,server=ADDRESS";

#[derive(Clone)]
pub(crate) enum Style {
    Random,
    /// Looks two moves ahead and counts orbs.
    Orbs,
    Search(Box<Setup>),
}

impl FromStr for Style {
    type Err = String;

    /// clap shows only an error's first message, so the causes are put in it.
    fn from_str(text: &str) -> Result<Self, String> {
        match text {
            "random" => Ok(Self::Random),
            "orbs" => Ok(Self::Orbs),
            _ => read_setup(text).map(|setup| Self::Search(setup.into())).map_err(|error| format!("{error:#}")),
        }
    }
}

fn read_setup(text: &str) -> anyhow::Result<Setup> {
    let mut setup = Setup::default();
    for setting in text.split(',') {
        let (key, value) = setting.split_once('=').context(STYLES)?;
        let (key, value) = (key.trim(), value.trim());
        let number = || {
            let number = value.parse::<u32>().ok().filter(|&number| number > 0);
            number.with_context(|| format!("{key} takes a number from 1"))
        };
        match key {
            "level" => setup.level = Some(Level::try_from(number()?).context("level")?),
            "ms" => setup.time_ms = Some(number()?),
            "nodes" => setup.nodes = Some(number()?.into()),
            "depth" => setup.depth = Some(number()?),
            "threads" => setup.threads = Some(number()?.min(64)),
            "weights" => setup.add_weights(value.as_ref())?,
            "server" => setup.server = Some(Target { address: value.into(), credentials: Credentials::default() }),
            _ => setup.tune(key, value).context(format!("{STYLES}, and tuning values"))?,
        }
    }
    let Setup { time_ms, nodes, depth, threads, .. } = setup;
    let has_limits = time_ms.or(depth).or(threads).is_some() || nodes.is_some();
    ensure!(
        setup.level.is_none() || !has_limits,
        "a level sets its own limits: leave out ms, nodes, depth and threads"
    );
    ensure!(setup.is_bounded(), "a search needs ms, nodes or depth");
    Ok(setup)
}

enum Mind {
    Random,
    Orbs,
    Search(Box<Thinker>),
}

pub(super) struct Contestant {
    mind: Mind,
    moves: u32,
    time: Duration,
}

impl Contestant {
    /// For games from `start`. The credentials are for a server, if the style names one.
    pub fn new(style: Style, start: &Position, credentials: &Credentials) -> anyhow::Result<Self> {
        let mind = match style {
            Style::Random => Mind::Random,
            Style::Orbs => Mind::Orbs,
            Style::Search(mut setup) => {
                setup.check_weights(start)?;
                setup.server.iter_mut().for_each(|server| server.credentials = credentials.clone());
                Mind::Search(Thinker::new(*setup)?.into())
            }
        };
        Ok(Self { mind, moves: 0, time: Duration::ZERO })
    }

    pub fn milliseconds_a_move(&self) -> f64 {
        1000.0 * self.time.as_secs_f64() / f64::from(self.moves.max(1))
    }

    /// A move and, from a search, its win probability.
    pub fn choose(&mut self, position: &Position, rng: &mut fastrand::Rng) -> anyhow::Result<(Cell, Option<f32>)> {
        let (began, seed) = (Instant::now(), rng.u64(..));
        let mut shuffled = || {
            let mut moves: Vec<_> = position.legal_moves().collect();
            rng.shuffle(&mut moves);
            moves
        };
        let choice = match &mut self.mind {
            Mind::Random => (shuffled()[0], None),
            Mind::Orbs => (count_orbs(position, &shuffled())?, None),
            Mind::Search(thinker) => thinker.think(position, None, seed)?,
        };
        (self.moves, self.time) = (self.moves + 1, self.time + began.elapsed());
        Ok(choice)
    }
}

/// The first move that leaves the best lead in orbs after the next player's most damaging reply.
fn count_orbs(position: &Position, moves: &[Cell]) -> anyhow::Result<Cell> {
    let me = position.running()?;
    let (mut best, mut best_lead) = (moves[0], i32::MIN);
    for &cell in moves {
        let child = position.after(cell)?;
        let mut worst = if child.winner().is_some() { i32::MAX } else { lead(&child, me) - 1 };
        // A reply that does not burst costs one orb of the lead, and nothing more.
        for reply in
            child.legal_moves().filter(|&reply| Some(child.orbs(reply) + 1) == child.board().critical_mass(reply))
        {
            if worst <= best_lead {
                break;
            }
            worst = worst.min(lead(&child.after(reply)?, me));
        }
        if worst > best_lead {
            (best, best_lead) = (cell, worst);
        }
    }
    Ok(best)
}

fn lead(position: &Position, player: Player) -> i32 {
    position.players().map(|owner| position.orb_count(owner) as i32 * if owner == player { 1 } else { -1 }).sum()
}
