//! Choosing moves. Time and cancellation come in from outside, through [`Control`].

mod clock;
mod effort;
mod level;
mod memo;
mod net;
mod review;
mod root;
mod score;
mod sight;
mod solver;
mod table;
#[cfg(test)]
mod tests;
pub(crate) mod train;
mod tree;
mod tuning;

pub(crate) use clock::TimeLimit;
pub(crate) use effort::{Effort, Surroundings};
pub(crate) use level::Level;
use memo::Memo;
pub(crate) use net::{Kind, Network};
pub(crate) use review::{Review, Verdict};
use score::Score;
pub(crate) use solver::Solver;
use table::Table;
pub(crate) use tuning::{Rivals, Tuning};

use crate::engine::{Cell, IllegalMove, Position};

/// What bounds a search. With one thread, and unless it is `timed` or stopped, these decide its result.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    pub depth: u32,
    pub nodes: u64,
    /// How many of the best moves to score exactly.
    pub lines: usize,
    pub threads: usize,
    /// Chooses among moves that look alike.
    pub seed: u64,
    /// Search this move alone. It must be legal.
    pub only: Option<Cell>,
    /// About how many milliseconds it will be given, if time is what ends it. Its result then depends on the machine
    /// anyway, so it may as well use what earlier searches found.
    pub timed: Option<u64>,
    pub tuning: Tuning,
}

impl Limits {
    pub const MAX_DEPTH: u32 = 100;
    pub const NONE: Self = Self {
        depth: Self::MAX_DEPTH,
        nodes: u64::MAX,
        lines: 1,
        threads: 1,
        seed: 0,
        only: None,
        timed: None,
        tuning: Tuning::PLAY,
    };
}

/// Says whether to give up.
pub(crate) type Stop<'a> = &'a (dyn Fn() -> bool + Sync);

/// The caller's hold on a running search.
pub(crate) struct Control<'a> {
    /// Asked often. Once it says yes, the search answers with what it has.
    pub stop: Stop<'a>,
    /// Told of each finished depth, and asked whether to start another.
    pub deepened: Option<&'a mut dyn FnMut(&Analysis) -> bool>,
}

impl<'a> Control<'a> {
    pub fn until(stop: Stop<'a>) -> Self {
        Self { stop, deepened: None }
    }

    pub fn none() -> Self {
        Self::until(&|| false)
    }
}

/// A move, judged for the player who makes it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Line {
    score: Score,
    /// With three or more players: what the network makes of the position before the move.
    melee_estimate: Option<Score>,
    /// The move, and the play that is expected to follow.
    pub moves: Vec<Cell>,
}

impl Line {
    pub fn cell(&self) -> Cell {
        self.moves[0]
    }

    pub fn win_probability(&self) -> f32 {
        match self.melee_estimate {
            None => score::calibrated_for_duel(self.score),
            Some(estimate) => score::calibrated_for_melee(self.score, estimate),
        }
    }

    /// The proven number of moves, by all players and this one included, until the player has won (positive) or is
    /// out (negative).
    pub fn forced_end(&self) -> Option<i32> {
        score::forced_end(self.score)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Analysis {
    /// Never empty. The first is the move to play.
    pub lines: Vec<Line>,
    pub depth: u32,
    pub nodes: u64,
}

impl Analysis {
    pub fn best(&self) -> &Line {
        &self.lines[0]
    }
}

/// The memory that searches work in.
#[derive(Default)]
pub(crate) struct Searcher {
    table: Table,
    memos: Vec<Memo>,
    /// For a search so short that setting up the usual memory would take longer.
    small: bool,
}

impl Searcher {
    /// Enough for the deepest search on the largest board.
    pub const STACK_BYTES: usize = 8 << 20;

    pub fn small() -> Self {
        Self { small: true, ..Self::default() }
    }

    pub fn search(
        &mut self,
        position: &Position,
        limits: &Limits,
        control: Control<'_>,
    ) -> Result<Analysis, IllegalMove> {
        position.running()?;
        Ok(self.search_with(Network::built_in(Kind::of(position)), position, limits, control))
    }

    /// For a running game. A searcher remembers what networks have said, so give it only one of each kind.
    pub fn search_with(
        &mut self,
        network: &Network,
        position: &Position,
        limits: &Limits,
        mut control: Control<'_>,
    ) -> Analysis {
        const NODES_A_MILLISECOND: u64 = 2000;
        let by_time =
            limits.timed.map_or(u64::MAX, |ms| ms.saturating_mul(NODES_A_MILLISECOND * limits.threads as u64));
        let by_depth = 100u64.saturating_mul(3u64.saturating_pow(limits.depth));
        let nodes = limits.nodes.min(by_time).min(by_depth).min(if self.small { 1000 } else { u64::MAX });
        self.table.prepare(nodes, limits.timed.is_some());
        self.memos.resize_with(limits.threads, Memo::default);
        self.memos.iter_mut().for_each(|memo| memo.prepare(nodes));
        let Self { table, memos, .. } = self;
        position.specialise(root::Deepen { position, network, table, memos, limits, control: &mut control })
    }
}
