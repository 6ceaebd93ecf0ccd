//! The players of `bench match`.

use std::str::FromStr;
use std::time::{Duration, Instant};

use anyhow::{Context, bail};

use crate::engine::Level;
use crate::engine::{Cell, Player, Position};
use crate::search::{Limits, OpponentModel, Searcher, Tuning};

#[derive(Clone, Debug)]
pub(crate) enum Style {
    Random,
    /// Looks two moves ahead and counts orbs.
    Orbs,
    Search(Limits),
}

impl FromStr for Style {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Self> {
        let (mut limits, mut is_bounded) = (Limits::NONE, false);
        for setting in text.split(',') {
            let (key, value) = setting.split_once('=').unwrap_or((setting, ""));
            let number = || {
                value
                    .parse::<u32>()
                    .ok()
                    .filter(|&number| number > 0)
                    .with_context(|| format!("{key} takes a number from 1"))
            };
            is_bounded |= matches!(key, "ms" | "nodes" | "depth");
            match key {
                "random" if text == key => return Ok(Self::Random),
                "orbs" if text == key => return Ok(Self::Orbs),
                "level" if text == setting => {
                    return Ok(Self::Search(Limits::level(Level::try_from(number()?).context("level")?)));
                }
                "ms" => limits = limits.with_time(Duration::from_millis(number()?.into())),
                "nodes" => limits = limits.with_nodes(number()?.into()),
                "depth" => limits = limits.with_depth(number()?),
                "threads" => limits = limits.with_threads(number()?.min(64) as usize),
                "rivals" => {
                    let opponents = match value {
                        "paranoid" => OpponentModel::Paranoid,
                        "one-strays" => OpponentModel::BestReply,
                        "natural" => OpponentModel::Policy,
                        _ => bail!("rivals is paranoid, one-strays or natural"),
                    };
                    limits = limits.with_tuning(Tuning { opponents, ..Tuning::PLAY });
                }
                _ => bail!("give random, orbs, level=N, or any of ms=N,nodes=N,depth=N,threads=N,rivals=HOW"),
            }
        }
        anyhow::ensure!(is_bounded, "a search needs ms, nodes or depth");
        Ok(Self::Search(limits))
    }
}

pub(super) struct Contestant {
    style: Style,
    searcher: Searcher,
    moves: u32,
    time: Duration,
}

impl Contestant {
    pub fn new(style: Style) -> Self {
        Self { style, searcher: Searcher::default(), moves: 0, time: Duration::ZERO }
    }

    pub fn milliseconds_a_move(&self) -> f64 {
        1000.0 * self.time.as_secs_f64() / f64::from(self.moves.max(1))
    }

    /// A move and, from a search, its win probability.
    pub fn choose(&mut self, position: &Position, rng: &mut fastrand::Rng) -> anyhow::Result<(Cell, Option<f32>)> {
        let (began, seed) = (Instant::now(), rng.u64(..));
        let analysis = match self.style {
            Style::Search(limits) => Some(self.searcher.search(position, &limits.with_seed(seed))?),
            Style::Random | Style::Orbs => None,
        };
        let choice = match analysis {
            Some(analysis) => (analysis.best_move(), Some(analysis.best_line().win_probability())),
            None => {
                let mut moves: Vec<_> = position.legal_moves().collect();
                rng.shuffle(&mut moves);
                (if matches!(self.style, Style::Orbs) { count_orbs(position, &moves)? } else { moves[0] }, None)
            }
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
