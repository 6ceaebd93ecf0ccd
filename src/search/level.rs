//! Playing below full strength the way that people do: by looking less far ahead, and by misjudging what is close.

use chain_reaction_engine::Level;

use crate::score::{LOGIT, PROVEN, Score};
use crate::{Analysis, Limits, Line};

/// What holds a level back: its limits, and the noise on its scores.
#[derive(Clone, Copy)]
pub(crate) struct Handicap {
    depth: u32,
    nodes: u64,
    /// MultiPV: how many of the best moves it chooses among.
    choices: usize,
    /// The most noise that is added to a score, in tenths of log-odds.
    error: Score,
}

const fn handicap(depth: u32, nodes: u64, choices: usize, error: Score) -> Handicap {
    Handicap { depth, nodes, choices, error }
}

const HANDICAPS: [Handicap; 10] = [
    handicap(1, 64, 64, 120),
    handicap(1, 64, 32, 25),
    handicap(1, 100, 12, 9),
    handicap(2, 300, 6, 5),
    handicap(4, 1200, 2, 2),
    handicap(Limits::MAX_DEPTH, 3000, 1, 0),
    handicap(Limits::MAX_DEPTH, 10_000, 1, 0),
    handicap(Limits::MAX_DEPTH, 35_000, 1, 0),
    handicap(Limits::MAX_DEPTH, 120_000, 1, 0),
    handicap(Limits::MAX_DEPTH, 400_000, 1, 0),
];

/// A loss looks no worse than this, so the lowest levels can overlook one.
const WORST_SEEN: Score = -2 * LOGIT;

/// The most positions that a level visits for a move.
pub fn max_nodes(level: Level) -> u64 {
    Handicap::of(level).nodes
}

impl Handicap {
    pub fn of(level: Level) -> Self {
        HANDICAPS[level.number() as usize - 1]
    }

    /// The caller's limits, tightened to this level's.
    pub fn narrow(self, limits: &Limits) -> Limits {
        Limits {
            depth: limits.depth.min(self.depth),
            nodes: limits.nodes.min(self.nodes),
            lines: self.choices,
            ..*limits
        }
    }

    /// Keeps only the line that a player of this level picks. No level passes over a forced win that it sees.
    pub fn choose(self, mut analysis: Analysis, seed: u64) -> Analysis {
        if analysis.best_line().score.abs() < PROVEN {
            let (mut rng, half) = (fastrand::Rng::with_seed(seed), self.error * LOGIT / 20);
            let worst = WORST_SEEN + analysis.best_line().score.min(0);
            // Small errors are likelier than large ones.
            let mut noisy = |line: &Line| line.score.max(worst) + rng.i32(-half..=half) + rng.i32(-half..=half);
            analysis.lines.sort_by_cached_key(|line| -noisy(line));
        }
        analysis.lines.truncate(1);
        analysis
    }
}
