//! Judging the moves of a game.

use crate::score::SEARCH_SHARE_IN_MELEE;
use crate::{Control, Limits, Line, Searcher, Stop};
use chain_reaction_engine::{Cell, IllegalMove, Player, Position, Record, Step};

/// For each player who is out.
const MAX_TURNING_POINTS: usize = 3;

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

struct Cost {
    ply: u32,
    loss: f32,
    is_graded: bool,
    win_probability: f32,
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

/// What a review says of one move.
pub struct Verdict {
    /// How many moves have been played, this one included.
    pub ply: u32,
    /// Who moved.
    pub player: Player,
    /// What the search found.
    pub found: MoveReview,
    /// Whether the move was dealt, so that nobody is to blame for it.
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

    /// Takes in what the search has found of a turn. Turns come in order.
    pub fn conclude(&mut self, turn: &Turn, mut found: MoveReview) -> Verdict {
        let (ply, player, is_opening) = (turn.ply, turn.player, turn.ply <= self.opening_moves);
        if is_opening {
            found.better = None;
        } else if let Some((_, costs)) = self.losers.iter_mut().find(|(loser, _)| *loser == player) {
            let (loss, is_graded) = (found.loss(), found.grade().is_some());
            costs.push(Cost { ply, loss, is_graded, win_probability: found.played.win_probability() });
        }
        let losers = self.losers.iter().filter(|_| ply == self.last_ply);
        let mut turning_points: Vec<_> = losers.flat_map(|(_, costs)| turning_points(costs)).collect();
        turning_points.sort_unstable();
        Verdict { ply, player, found, is_opening, turning_points }
    }
}

/// The costliest of one player's moves. A game can slip away with no move bad enough for a grade, and then this is the one
/// that cost the most, or failing that the one after which their chances fell the furthest.
fn turning_points(costs: &[Cost]) -> Vec<u32> {
    let mut costly: Vec<_> = costs.iter().filter(|cost| cost.loss > 0.0).collect();
    costly.sort_by(|a, b| b.loss.total_cmp(&a.loss));
    let graded = costly.iter().take_while(|cost| cost.is_graded).count();
    costly.truncate(graded.clamp(1, MAX_TURNING_POINTS));
    if costly.is_empty() {
        let fall = |pair: &&[Cost]| pair[0].win_probability - pair[1].win_probability;
        let steepest = costs.windows(2).filter(|pair| fall(pair) > 0.0).max_by(|a, b| fall(a).total_cmp(&fall(b)));
        costly.extend(steepest.map(|pair| &pair[0]));
    }
    costly.iter().map(|cost| cost.ply).collect()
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
    /// How much higher the better move's win probability is.
    pub fn loss(&self) -> f32 {
        self.better.as_ref().map_or(0.0, |better| better.win_probability() - self.played.win_probability())
    }

    /// `None` if the loss is not worth naming.
    pub fn grade(&self) -> Option<Grade> {
        let scale = if self.played.melee_static_eval.is_some() { SEARCH_SHARE_IN_MELEE } else { 1.0 };
        GRADES.into_iter().find(|(_, least)| self.loss() >= least * scale).map(|(grade, _)| grade)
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
