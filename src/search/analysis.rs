//! What a search finds.

use chain_reaction_engine::Cell;

use crate::score::{self, Score};

/// The result of a search.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Analysis {
    /// Never empty.
    pub(crate) lines: Vec<Line>,
    pub(crate) depth: u32,
    pub(crate) nodes: u64,
}

impl Analysis {
    /// The move to play.
    pub fn best_move(&self) -> Cell {
        self.best_line().cell()
    }

    /// The line that begins with the move to play.
    pub fn best_line(&self) -> &Line {
        &self.lines[0]
    }

    /// The best moves, best first: at least one, and at most as many as [`Limits::with_lines`](crate::Limits::with_lines)
    /// asks for.
    pub fn lines(&self) -> &[Line] {
        &self.lines
    }

    /// How many moves ahead the last complete iteration looked.
    pub fn depth(&self) -> u32 {
        self.depth
    }

    /// How many positions were visited.
    pub fn nodes(&self) -> u64 {
        self.nodes
    }
}

/// A move, judged for the player who makes it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    pub(crate) score: Score,
    /// The bits of the win probability, which unlike the float are `Eq`.
    chance: u32,
    /// Whether three or more players are in.
    pub(crate) is_melee: bool,
    pub(crate) moves: Vec<Cell>,
}

impl Line {
    pub(crate) fn new(score: Score, chance: f32, is_melee: bool, moves: Vec<Cell>) -> Self {
        Self { score, chance: chance.to_bits(), is_melee, moves }
    }

    /// The move.
    pub fn cell(&self) -> Cell {
        self.moves[0]
    }

    /// The principal variation: the move, and the play that is expected to follow.
    pub fn moves(&self) -> &[Cell] {
        &self.moves
    }

    /// The player's chance of winning after the move, from 0 to 1.
    pub fn win_probability(&self) -> f32 {
        f32::from_bits(self.chance)
    }

    /// If it is proven: the number of moves until the player has won (positive) or is out (negative). It counts
    /// everybody's moves, this one included.
    pub fn forced_end(&self) -> Option<i32> {
        score::forced_end(self.score)
    }
}
