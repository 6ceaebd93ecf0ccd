//! Judging the moves of a game.

use crate::turning_points::{Cost, turning_points};
use crate::{Control, Limits, Line, Searcher, Stop};
use chain_reaction_engine::{Cell, IllegalMove, Player, Position, Record, Step};

/// How bad a move was.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grade {
    /// It gives away a little.
    Inaccuracy,
    /// It gives away enough to matter.
    Mistake,
    /// It gives away much.
    Blunder,
}

/// The least that each gives away of its player's chance of winning, worst first.
const GRADES: [(Grade, f32); 3] = [(Grade::Blunder, 0.2), (Grade::Mistake, 0.08), (Grade::Inaccuracy, 0.03)];
/// Among three or more, a player has less of a chance to give away.
const MELEE_SCALE: f32 = 0.3;

/// Walks through a game's moves, and steps over its resignations and forfeits.
pub struct Review {
    steps: std::vec::IntoIter<Step>,
    position: Position,
    ply: u32,
    opening_moves: u32,
    last_ply: u32,
    /// Who is out at the end, with what has been found of their moves so far.
    losers: Vec<(Player, Vec<Cost>)>,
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
    /// Whether the move was dealt, so that nobody is to blame for it.
    pub is_opening: bool,
}

/// What a review says of one move.
pub struct Verdict {
    /// How many moves have been played, this one included.
    pub ply: u32,
    /// Who moved.
    pub player: Player,
    /// What the search found.
    pub found: MoveReview,
    /// Whether the move was dealt.
    pub is_opening: bool,
    /// Only for the last move: where each player who is out lost the game, as ascending plies.
    pub turning_points: Vec<u32>,
}

impl Review {
    /// The nodes searched for each move, unless the caller says otherwise.
    pub const DEFAULT_NODES: u64 = 50_000;

    /// Starts before the record's first step.
    pub fn new(record: Record) -> Self {
        Self {
            steps: Vec::from(record.steps()).into_iter(),
            position: record.start().clone(),
            ply: 0,
            opening_moves: Record::opening_moves_in(record.labels()),
            last_ply: record.steps().iter().filter(|step| matches!(step, Step::Move(_))).count() as u32,
            losers: record.position().out().iter().map(|&player| (player, Vec::new())).collect(),
        }
    }

    /// Takes in what a move has cost. A review that is resumed is told this of the moves that it skips.
    pub fn note(&mut self, player: Player, cost: Cost) {
        if let Some((_, costs)) = self.losers.iter_mut().find(|(loser, _)| *loser == player) {
            costs.push(cost);
        }
    }

    /// Takes in what the search has found of a turn. Turns come in order.
    pub fn conclude(&mut self, turn: &Turn, mut found: MoveReview) -> Verdict {
        let &Turn { ply, player, is_opening, .. } = turn;
        if is_opening {
            found.better = None;
        } else {
            let (loss, is_graded) = (found.loss(), found.grade().is_some());
            self.note(player, Cost { ply, loss, is_graded, win_probability: found.played.win_probability() });
        }
        let fair_share = 1.0 / self.position.players().len() as f32;
        let losers = self.losers.iter().filter(|_| ply == self.last_ply);
        let mut turning_points: Vec<_> = losers.flat_map(|(_, costs)| turning_points(costs, fair_share)).collect();
        turning_points.sort_unstable();
        Verdict { ply, player, found, is_opening, turning_points }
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
                let is_opening = self.ply <= self.opening_moves;
                return Some(Turn { player: position.to_move()?, position, cell, ply: self.ply, is_opening });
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
    /// How much higher the better move's win probability is.
    pub fn loss(&self) -> f32 {
        self.better.as_ref().map_or(0.0, |better| better.win_probability() - self.played.win_probability())
    }

    /// `None` if the loss is not worth naming.
    pub fn grade(&self) -> Option<Grade> {
        let scale = if self.played.is_melee { MELEE_SCALE } else { 1.0 };
        GRADES.into_iter().find(|(_, least)| self.loss() >= least * scale).map(|(grade, _)| grade)
    }
}

impl Searcher {
    /// Searches `position` for `nodes`, and then the played move as thoroughly as the best.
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
        let limits = match (best.is_melee, best.forced_end()) {
            // About what the best move had of the Monte Carlo search.
            (true, _) => limits.with_nodes(nodes.div_ceil(2)),
            // A proof ends a search early, and says nothing of how deep the other moves need.
            (false, Some(_)) => limits,
            (false, None) => limits.with_depth(analysis.depth),
        };
        let limits = Limits { only: Some(played), ..limits };
        let played = self.search_under(position, &limits, Control::until(stop))?.lines.swap_remove(0);
        // Among three or more, a move that loses to a plot may still be the likeliest to win.
        let worth = |line: &Line| (line.win_probability(), line.score);
        Ok(MoveReview { better: Some(best).filter(|best| worth(best) > worth(&played)), played })
    }
}
