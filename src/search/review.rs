//! Judging the moves of a game.

use crate::score::SEARCH_SHARE_IN_MELEE;
use crate::{Control, Limits, Line, Searcher, Stop};
use chain_reaction_engine::{Cell, IllegalMove, Player, Position, Record, Step};

/// A move that gives away this much of its player's chance of winning is a blunder.
const BLUNDER: f32 = 0.2;

/// Walks through a game's moves, and steps over its resignations and forfeits.
pub struct Review {
    steps: std::vec::IntoIter<Step>,
    position: Position,
    ply: u32,
}

/// One move of a game.
pub struct Turn {
    /// The position before the move.
    pub position: Position,
    /// Who moved.
    pub player: Player,
    /// Where they moved.
    pub cell: Cell,
    /// How many moves have been played, this one included.
    pub ply: u32,
}

impl Review {
    /// The nodes searched for each move, unless the caller says otherwise.
    pub const DEFAULT_NODES: u64 = 50_000;

    /// Starts before the record's first step.
    pub fn new(record: Record) -> Self {
        Self { steps: Vec::from(record.steps()).into_iter(), position: record.start().clone(), ply: 0 }
    }
}

impl Iterator for Review {
    type Item = Turn;

    fn next(&mut self) -> Option<Turn> {
        loop {
            let (step, position) = (self.steps.next()?, self.position.clone());
            step.apply_to(&mut self.position).ok()?;
            if let Step::Move(cell) = step {
                self.ply += 1;
                return Some(Turn { player: position.to_move()?, position, cell, ply: self.ply });
            }
        }
    }
}

/// What the search makes of one move.
pub struct MoveReview {
    /// The move that was played, with its score.
    pub played: Line,
    /// The search's own move, if it is better.
    pub better: Option<Line>,
}

impl MoveReview {
    /// Whether the move gave away much of the win probability that the better one keeps.
    pub fn is_blunder(&self) -> bool {
        let least = if self.played.melee_static_eval.is_some() { BLUNDER * SEARCH_SHARE_IN_MELEE } else { BLUNDER };
        self.better.as_ref().is_some_and(|better| better.win_probability() - self.played.win_probability() >= least)
    }
}

impl Searcher {
    /// Searches `position` for `nodes`, and then the played move to the same depth.
    #[doc(hidden)]
    pub fn review_move(
        &mut self,
        position: &Position,
        played: Cell,
        nodes: u64,
        stop: Stop<'_>,
    ) -> Result<MoveReview, IllegalMove> {
        position.check_move(played)?;
        let limits = Limits { nodes, ..Limits::NONE };
        let mut analysis = self.search_under(position, &limits, Control::until(stop))?;
        let best = analysis.lines.swap_remove(0);
        if best.cell() == played {
            return Ok(MoveReview { played: best, better: None });
        }
        // A proof ends a search early, and says nothing of how deep the other moves need.
        let depth = if best.forced_end().is_some() { limits.depth } else { analysis.depth.max(1) };
        let limits = Limits { only: Some(played), depth, ..limits };
        let played = self.search_under(position, &limits, Control::until(stop))?.lines.swap_remove(0);
        Ok(MoveReview { better: Some(best).filter(|best| best.score > played.score), played })
    }
}
