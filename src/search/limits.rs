//! What a caller asks of a search.

use std::time::Duration;

use chain_reaction_engine::{Cell, Level, Position};

use crate::clock::TimeBudget;
use crate::{OpponentModel, Tuning};

const LAST_ANCHORED_LEVEL: u32 = 9;

/// When a search stops, and what it reports. It stops at the first limit that it reaches.
///
/// With one thread and no limit on time, the same limits and position give the same result on every machine.
///
/// ```
/// # use chain_reaction_search as chain_reaction;
/// use std::time::Duration;
///
/// use chain_reaction::Limits;
///
/// let three_best = Limits::depth(6).with_time(Duration::from_millis(200)).with_lines(3);
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Limits {
    pub(crate) depth: u32,
    pub(crate) nodes: u64,
    pub(crate) time: Option<TimeBudget>,
    pub(crate) level: Option<Level>,
    /// MultiPV: how many of the best moves to score exactly.
    pub(crate) lines: usize,
    pub(crate) threads: usize,
    pub(crate) seed: u64,
    /// Search this move alone. It must be legal.
    pub(crate) only: Option<Cell>,
    pub(crate) tuning: Tuning,
}

impl Limits {
    /// No search goes deeper.
    pub const MAX_DEPTH: u32 = 100;
    const MAX_THREADS: usize = 256;

    /// No limit at all, to be narrowed.
    #[doc(hidden)]
    pub const NONE: Self = Self {
        depth: Self::MAX_DEPTH,
        nodes: u64::MAX,
        time: None,
        level: None,
        lines: 1,
        threads: 1,
        seed: 0,
        only: None,
        tuning: Tuning::PLAY,
    };

    /// Visit this many positions.
    pub fn nodes(nodes: u64) -> Self {
        Self::NONE.with_nodes(nodes)
    }

    /// Look this many moves ahead, from 1 to [`MAX_DEPTH`](Self::MAX_DEPTH).
    pub fn depth(depth: u32) -> Self {
        Self::NONE.with_depth(depth)
    }

    /// Think for this long.
    pub fn time(time: Duration) -> Self {
        Self::NONE.with_time(time)
    }

    /// Take a share of the time that the mover has left, so that it lasts for the game.
    pub fn clock(left: Duration, increment: Duration) -> Self {
        Self::NONE.with_clock(left, increment)
    }

    /// Play as an engine seat of this level does. The result has one line. Levels 1 to 5 make mistakes at random, so
    /// give each move a [seed](Self::with_seed) of its own.
    pub fn level(level: Level) -> Self {
        let limits = Self { level: Some(level), ..Self::NONE };
        limits.with_tuning(if limits.is_anchored() { Tuning::LEVELS } else { Tuning::PLAY })
    }

    /// Whether this is one of the levels whose strength stays the same from release to release.
    pub(crate) fn is_anchored(&self) -> bool {
        self.level.is_some_and(|level| level.number() <= LAST_ANCHORED_LEVEL)
    }

    /// Also stop after this many positions.
    pub fn with_nodes(self, nodes: u64) -> Self {
        Self { nodes, ..self }
    }

    /// Also stop at this depth.
    pub fn with_depth(self, depth: u32) -> Self {
        Self { depth: depth.clamp(1, Self::MAX_DEPTH), ..self }
    }

    /// Also stop after this long, in place of any earlier time or clock.
    pub fn with_time(self, time: Duration) -> Self {
        Self { time: Some(TimeBudget::Fixed(time)), ..self }
    }

    /// Also stop after a share of the mover's time, in place of any earlier time or clock.
    pub fn with_clock(self, left: Duration, increment: Duration) -> Self {
        Self { time: Some(TimeBudget::Clock { left, increment }), ..self }
    }

    /// Rank this many of the best moves, instead of one.
    pub fn with_lines(self, lines: usize) -> Self {
        Self { lines: lines.max(1), ..self }
    }

    /// Search on this many threads, from 1 to 256. With three or more players in the game, it uses one.
    pub fn with_threads(self, threads: usize) -> Self {
        Self { threads: threads.clamp(1, Self::MAX_THREADS), ..self }
    }

    /// Make the random choices with this seed instead of 0: among moves that look alike, and a level's mistakes.
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Search with other margins, to compare them in a match.
    #[doc(hidden)]
    pub fn with_tuning(self, tuning: Tuning) -> Self {
        Self { tuning, ..self }
    }

    /// The search visits no more positions than this.
    #[doc(hidden)]
    pub fn most_nodes(&self) -> u64 {
        self.level.map_or(u64::MAX, crate::max_nodes).min(self.nodes)
    }

    /// How many threads a search of this position can use.
    #[doc(hidden)]
    pub fn threads_in(&self, position: &Position) -> usize {
        if self.is_monte_carlo_in(position) { 1 } else { self.threads }
    }

    pub(crate) fn is_monte_carlo_in(&self, position: &Position) -> bool {
        position.players_left() > 2 && self.tuning.opponents == OpponentModel::Selfish
    }
}
