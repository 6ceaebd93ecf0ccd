//! A search as callers ask for it: at a level, or within limits and perhaps a time.

use std::time::Duration;

use super::{Analysis, Control, Level, Limits, Searcher, Stop, TimeLimit};
use crate::engine::{IllegalMove, Position};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Effort {
    Level { level: Level, seed: u64 },
    Search { limits: Limits, time: Option<TimeLimit> },
}

impl Effort {
    pub fn threads(&self) -> usize {
        match self {
            Self::Level { .. } => 1,
            Self::Search { limits, .. } => limits.threads,
        }
    }
}

/// What a search needs from the world outside.
pub(crate) struct Surroundings<'a> {
    /// The time since it began.
    pub elapsed: &'a (dyn Fn() -> Duration + Sync),
    /// Whether to give up before the effort is spent.
    pub interrupted: Stop<'a>,
    /// Told of each finished depth.
    pub progress: Option<&'a mut dyn FnMut(&Analysis)>,
}

impl Searcher {
    pub fn think(
        &mut self,
        position: &Position,
        effort: Effort,
        surroundings: Surroundings<'_>,
    ) -> Result<Analysis, IllegalMove> {
        let Surroundings { elapsed, interrupted, mut progress } = surroundings;
        let (limits, time) = match effort {
            Effort::Level { level, seed } => return self.play(position, level, seed, Control::until(interrupted)),
            Effort::Search { limits, time } => (limits, time),
        };
        let stop = || interrupted() || time.is_some_and(|time| elapsed() >= time.hard);
        let mut deepened = |analysis: &Analysis| {
            progress.iter_mut().for_each(|progress| progress(analysis));
            time.is_none_or(|time| elapsed() < time.soft)
        };
        let by_time_alone = limits.nodes == u64::MAX && limits.depth == Limits::MAX_DEPTH;
        let timed = time.filter(|_| by_time_alone).map(|time| time.hard.as_millis() as u64);
        self.search(position, &Limits { timed, ..limits }, Control { stop: &stop, deepened: Some(&mut deepened) })
    }
}
