//! The players of `bench match`.

use std::str::FromStr;
use std::time::{Duration, Instant};

use anyhow::{Context, bail};

use crate::engine::{Cell, Player, Position};
use crate::search::{Control, Effort, Level, Limits, Rivals, Searcher, Surroundings, TimeLimit};

#[derive(Clone, Debug)]
pub(super) enum Style {
    Random,
    /// Looks two moves ahead and counts orbs.
    Orbs,
    Level(Level),
    Search(Limits, Option<TimeLimit>),
}

impl FromStr for Style {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Self> {
        let (mut limits, mut time) = (Limits::NONE, None);
        for setting in text.split(',') {
            let (key, value) = setting.split_once('=').unwrap_or((setting, ""));
            let number = || {
                value
                    .parse::<u32>()
                    .ok()
                    .filter(|&number| number > 0)
                    .with_context(|| format!("{key} takes a number from 1"))
            };
            match key {
                "random" if text == key => return Ok(Self::Random),
                "orbs" if text == key => return Ok(Self::Orbs),
                "level" if text == setting => return Ok(Self::Level(number()?.try_into().context("level")?)),
                "ms" => time = Some(TimeLimit::fixed(Duration::from_millis(number()?.into()))),
                "nodes" => limits.nodes = number()?.into(),
                "depth" => limits.depth = number()?.min(Limits::MAX_DEPTH),
                "threads" => limits.threads = number()?.min(64) as usize,
                "rivals" => {
                    limits.tuning.rivals = match value {
                        "paranoid" => Rivals::Paranoid,
                        "one-strays" => Rivals::OneStrays,
                        "natural" => Rivals::Natural,
                        _ => bail!("rivals is paranoid, one-strays or natural"),
                    }
                }
                _ => bail!("give random, orbs, level=N, or any of ms=N,nodes=N,depth=N,threads=N,rivals=HOW"),
            }
        }
        let bounded = time.is_some() || limits.nodes < u64::MAX || limits.depth < Limits::MAX_DEPTH;
        anyhow::ensure!(bounded, "a search needs ms, nodes or depth");
        Ok(Self::Search(limits, time))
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
            Style::Level(level) => Some(self.searcher.play(position, level, seed, Control::none())?),
            Style::Search(limits, time) => {
                let surroundings =
                    Surroundings { elapsed: &|| began.elapsed(), interrupted: &|| false, progress: None };
                Some(self.searcher.think(
                    position,
                    Effort::Search { limits: Limits { seed, ..limits }, time },
                    surroundings,
                )?)
            }
            Style::Random | Style::Orbs => None,
        };
        let choice = match analysis {
            Some(analysis) => (analysis.best().cell(), Some(analysis.best().win_probability())),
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
        let mut child = position.clone();
        child.play(cell)?;
        let mut worst = if child.winner().is_some() { i32::MAX } else { lead(&child, me) - 1 };
        // A reply that does not burst costs one orb of the lead, and nothing more.
        for reply in
            child.legal_moves().filter(|&reply| Some(child.orbs(reply) + 1) == child.board().critical_mass(reply))
        {
            if worst <= best_lead {
                break;
            }
            let mut grandchild = child.clone();
            grandchild.play(reply)?;
            worst = worst.min(lead(&grandchild, me));
        }
        if worst > best_lead {
            (best, best_lead) = (cell, worst);
        }
    }
    Ok(best)
}

fn lead(position: &Position, player: Player) -> i32 {
    position.squares().map(|(orbs, owner)| if owner == Some(player) { i32::from(orbs) } else { -i32::from(orbs) }).sum()
}
