//! Playing below full strength the way that people do: by looking less far ahead, and by misjudging what is close.

use serde::{Deserialize, Serialize};

use super::score::{LOGIT, PROVEN, Score};
use super::{Analysis, Control, Limits, Line, Searcher};
use crate::engine::{IllegalMove, Position};

struct Habits {
    depth: u32,
    nodes: u64,
    /// How many of the best moves are in the running.
    choices: usize,
    /// The most by which a move is misjudged, in tenths of log-odds.
    error: Score,
}

const fn habits(depth: u32, nodes: u64, choices: usize, error: Score) -> Habits {
    Habits { depth, nodes, choices, error }
}

const LADDER: [Habits; 10] = [
    habits(1, 64, 64, 120),
    habits(1, 64, 32, 25),
    habits(1, 100, 12, 9),
    habits(2, 300, 6, 5),
    habits(4, 1200, 2, 2),
    habits(Limits::MAX_DEPTH, 3000, 1, 0),
    habits(Limits::MAX_DEPTH, 10_000, 1, 0),
    habits(Limits::MAX_DEPTH, 35_000, 1, 0),
    habits(Limits::MAX_DEPTH, 120_000, 1, 0),
    habits(Limits::MAX_DEPTH, 400_000, 1, 0),
];

/// A loss looks no worse than this, so the lowest levels can overlook one.
const WORST_SEEN: Score = -2 * LOGIT;

/// A playing strength from 1 to 10. Levels are bounded by nodes, so they do not depend on the machine or its load.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "u32")]
pub(crate) struct Level(u8);

#[derive(Debug, thiserror::Error)]
#[error("must be 1 to 10, not {0}")]
pub(crate) struct UnknownLevel(u32);

impl TryFrom<u32> for Level {
    type Error = UnknownLevel;

    fn try_from(number: u32) -> Result<Self, UnknownLevel> {
        if (1..=10).contains(&number) { Ok(Self(number as u8)) } else { Err(UnknownLevel(number)) }
    }
}

impl Level {
    pub const DEFAULT: Self = Self(5);

    pub fn number(self) -> u32 {
        self.0.into()
    }
}

impl Searcher {
    /// The move that a player of this level makes, as the only line. No level passes over a forced win that it sees.
    pub fn play(
        &mut self,
        position: &Position,
        level: Level,
        seed: u64,
        control: Control<'_>,
    ) -> Result<Analysis, IllegalMove> {
        let Habits { depth, nodes, choices, error } = LADDER[usize::from(level.0) - 1];
        let limits = Limits { depth, nodes, lines: choices, seed, ..Limits::NONE };
        let mut analysis = self.search(position, &limits, control)?;
        if analysis.best().score.abs() < PROVEN {
            let (mut rng, half) = (fastrand::Rng::with_seed(seed), error * LOGIT / 20);
            let worst = WORST_SEEN + analysis.best().score.min(0);
            // Small errors are likelier than large ones.
            let mut judge = |line: &Line| line.score.max(worst) + rng.i32(-half..=half) + rng.i32(-half..=half);
            analysis.lines.sort_by_cached_key(|line| -judge(line));
        }
        analysis.lines.truncate(1);
        Ok(analysis)
    }
}
