//! Iterative deepening over the moves of the position that was asked about.

use std::cmp::Reverse;

use chain_reaction_engine::Position;
use chain_reaction_engine::cpu::InstructionSet;

use crate::claims::Claims;
use crate::net::features::Features;
use crate::score::{LOGIT, PROVEN, Score, WIN, calibrated_for_duel, calibrated_for_melee, forced_end};
use crate::subtrees::Subtrees;
use crate::table::mix;
use crate::threats::Threats;
use crate::tree::{Context, MOVE, Stopped, WaveCounter};
use crate::{Analysis, Limits, Line, Stop};

/// The look for a win in one goes on until it has tried this many moves or run this many waves, whatever the limits say.
const ATTACKS_ALWAYS_TRIED: usize = 256;
const WAVES_ALWAYS_RUN: u32 = 8192;
/// The most moves in a principal variation.
pub(crate) const MAX_LINE: usize = 40;
/// The score of a move that has not been searched, when all that have been lose.
const LONG_ODDS: Score = -3 * LOGIT;
/// Scores jump about before this depth, and beyond this size, so a narrow window would only miss.
const FIRST_ASPIRATION: i32 = 4;
const LARGEST_ASPIRATION: Score = 8 * LOGIT;

/// Asked after each depth whether to start another. It can get the analysis so far.
pub(crate) type CarryOn<'a> = &'a mut dyn FnMut(&dyn Fn() -> Analysis) -> bool;

#[derive(Clone, Copy)]
pub(crate) struct RootMove {
    pub index: usize,
    /// Exact for the moves that are reported, which come first.
    pub score: Score,
    /// How far its policy score is below the best.
    pub policy_gap: Score,
}

/// One thread's view of the root.
pub(crate) struct Root<'a> {
    pub tree: Box<dyn Subtrees + 'a>,
    pub position: &'a Position,
    pub limits: &'a Limits,
    /// Best first.
    pub moves: Vec<RootMove>,
    static_eval: Score,
    /// How many of them have a score of their own.
    scored: usize,
    /// Of the last iteration that finished.
    pub depth: i32,
    /// The iteration that gave the best move its score.
    best_depth: i32,
    claims: Option<&'a Claims>,
    /// No move scores more than this. It is below `WIN` only once every move is proven to lose.
    pub ceiling: Score,
}

impl<'a> Root<'a> {
    /// The moves start in the order of the policy.
    pub fn new(
        position: &'a Position,
        limits: &'a Limits,
        mut context: Context<'a>,
        instructions: InstructionSet,
    ) -> Self {
        let (score, mut policy) =
            (context.evaluator.evaluate_position(position, position.state().mover).score, Vec::new());
        context.evaluator.policy(&mut policy);
        let most = policy.iter().copied().max().unwrap_or_default();
        let only = limits.only.and_then(|cell| position.board().index(cell));
        let moves = position.legal_indices().zip(policy).filter(|&(index, _)| only.is_none_or(|only| only == index));
        let mut moves: Vec<_> =
            moves.map(|(index, prior)| RootMove { index, score, policy_gap: (most - prior).min(64 * LOGIT) }).collect();
        fastrand::Rng::with_seed(limits.seed).shuffle(&mut moves);
        moves.sort_by_key(|candidate| candidate.policy_gap);
        let claims = context.claims;
        let tree = position.state().specialise_on(instructions, position.board().geometry(), context);
        Self {
            tree,
            position,
            limits,
            moves,
            static_eval: score,
            scored: 1,
            depth: 0,
            best_depth: 0,
            claims,
            ceiling: WIN,
        }
    }

    /// Puts a win in one first, if there is one. This much is done however short the time.
    pub fn find_win_in_one(&mut self, instructions: InstructionSet, stop: Stop<'_>) -> Result<(), Stopped> {
        let (position, board) = (self.position, self.position.board());
        let (state, features) = (position.state(), &mut Features::new(board.geometry().masks.len()));
        let attacks = Threats::find(board.geometry(), state, state.mover, features).attacks;
        let attacks = attacks.iter().filter(|attack| attack.captures() > 0 && self.limits.only.is_none());
        let is_critical = |&index: &usize| position.orbs(board.cell_at(index)) + 1 == board.masses()[index];
        let bursts = self.moves.iter().map(|candidate| candidate.index).filter(is_critical);
        let mut counter = WaveCounter::new(instructions);
        for (tried, index) in attacks.map(|attack| attack.index()).chain(bursts).enumerate() {
            if (tried >= ATTACKS_ALWAYS_TRIED || counter.waves >= WAVES_ALWAYS_RUN) && stop() {
                return Err(Stopped);
            }
            let mut child = position.state().clone();
            child.play(board.geometry(), index, &mut counter);
            if child.is_over() {
                self.moves.sort_by_key(|candidate| candidate.index != index);
                (self.moves[0].score, self.depth) = (WIN - 1, 1);
                break;
            }
        }
        Ok(())
    }

    /// Of two threads, believe the one with more of this: a quicker win, a proof that every move loses, a deeper search.
    pub fn authority(&self) -> (Score, bool, i32, Score) {
        let score = self.moves[0].score;
        (if self.has_won() { score } else { 0 }, self.ceiling <= -PROVEN, self.best_depth, score)
    }

    pub fn nodes(&self) -> u64 {
        self.tree.nodes().min(self.limits.nodes)
    }

    pub fn has_won(&self) -> bool {
        self.moves[0].score >= PROVEN
    }

    /// Reductions can hide a quicker end, so this waits until the search is well past the one that is known.
    pub fn is_settled(&self) -> bool {
        let settled = |line: &RootMove| forced_end(line.score).is_some_and(|moves| self.depth > 3 * moves.abs());
        self.moves.iter().take(self.limits.lines).all(settled)
    }

    pub fn deepen(&mut self, carry_on: &mut dyn FnMut(&Self) -> bool) {
        for depth in 1..=self.limits.depth as i32 {
            if self.search_to(depth).is_err() || !carry_on(self) || self.is_settled() {
                return;
            }
        }
    }

    /// One iteration, to this many moves.
    pub fn search_to(&mut self, depth: i32) -> Result<(), Stopped> {
        let hopeful = self.moves[0].score > -PROVEN;
        let mut deferred = Vec::new();
        for at in 0..self.moves.len() {
            let (index, claims) = (self.moves[at].index, self.claims.filter(|_| at >= self.limits.lines));
            let key = mix(index as u64, depth as u64);
            if claims.is_some_and(|claims| claims.is_taken(key)) {
                deferred.push(index);
                continue;
            }
            let _claim = claims.map(|claims| claims.take(key));
            self.search_move(at, depth).inspect_err(|_| self.keep_hope(at, hopeful))?;
            self.scored = self.scored.max(at + 1);
        }
        for index in deferred {
            let at = self.moves.iter().position(|candidate| candidate.index == index).unwrap_or_default();
            self.search_move(at, depth).inspect_err(|_| self.keep_hope(at, hopeful))?;
        }
        self.depth = depth;
        if self.moves[0].score <= -PROVEN {
            self.ceiling = self.moves[0].score;
        }
        Ok(())
    }

    /// For when the search stops at this move. If every move so far has just turned out to lose, this one may not.
    fn keep_hope(&mut self, at: usize, was_hopeful: bool) {
        if was_hopeful && self.moves[0].score <= -PROVEN {
            (self.moves[at].score, self.best_depth) = (LONG_ODDS, 0);
            self.moves[..=at].rotate_right(1);
        }
    }

    /// Searches one move, after those before it. If it turns out to be one of the best it takes its place at once, so an
    /// iteration that is cut short still counts.
    fn search_move(&mut self, at: usize, iteration: i32) -> Result<(), Stopped> {
        let (RootMove { index, score: before, policy_gap }, lines) = (self.moves[at], self.limits.lines);
        let (tuning, depth) = (&self.limits.tuning, iteration * MOVE);
        let mut score_within = |depth: i32, window| self.tree.score_move(index, depth, window);
        let score = if at >= lines {
            let (alpha, late, mut reduction) = (self.moves[lines - 1].score, (at - lines) as i32, 0);
            if alpha > -PROVEN {
                if iteration > 1 && late >= iteration * iteration * tuning.root_breadth / 100 {
                    return Ok(());
                }
                let lateness = (late + 1).pow(2).ilog2() as i32 * tuning.root_reduction / 2;
                reduction = (lateness + policy_gap * tuning.root_policy_reduction / LOGIT).min(depth - 2 * MOVE);
            }
            let null_window = (alpha, alpha + 1);
            if (reduction > 0 && score_within(depth - reduction, null_window)? <= alpha)
                || score_within(depth, null_window)? <= alpha
            {
                return Ok(());
            }
            match score_within(depth, (alpha, WIN))? {
                score if score > alpha => score,
                _ => return Ok(()),
            }
        } else if before >= PROVEN {
            // What has been proven stays so, even if this search misses it.
            score_within(depth, (before, WIN))?.max(before)
        } else if before <= -PROVEN {
            score_within(depth, (-WIN, before))?.min(before)
        } else {
            let mut margin = if iteration >= FIRST_ASPIRATION { tuning.aspiration_margin } else { 2 * WIN };
            let (mut low, mut high) = (before - margin, before + margin);
            loop {
                let narrow_or = |bound: Score, open| if bound.abs() < LARGEST_ASPIRATION { bound } else { open };
                let window = (narrow_or(low, -WIN), narrow_or(high, WIN));
                margin = (3 * margin).min(WIN);
                match score_within(depth, window)? {
                    score if score <= window.0 => low = score - margin,
                    score if score >= window.1 => high = score + margin,
                    score => break score,
                }
            }
        };
        let place = self.moves[..at.min(lines)].partition_point(|other| other.score >= score);
        self.moves[at].score = score;
        self.moves[place..=at].rotate_right(1);
        self.best_depth = iteration;
        Ok(())
    }

    pub fn analysis(&self) -> Analysis {
        let is_melee = self.position.players_left() > 2;
        let line = |&RootMove { index, score, .. }| {
            let length = forced_end(score).map_or(self.depth.max(1), i32::abs) as usize;
            let moves = self.tree.principal_variation(index, length.min(MAX_LINE));
            let chance =
                if is_melee { calibrated_for_melee(score, self.static_eval) } else { calibrated_for_duel(score) };
            Line::new(
                score,
                chance,
                is_melee,
                moves.into_iter().map(|index| self.position.board().cell_at(index)).collect(),
            )
        };
        let mut lines: Vec<_> = self.moves.iter().take(self.limits.lines.min(self.scored)).map(line).collect();
        lines.sort_by_key(|line| Reverse(line.score));
        Analysis { lines, depth: self.depth as u32, nodes: self.nodes() }
    }
}
