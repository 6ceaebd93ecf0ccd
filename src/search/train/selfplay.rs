//! Games of the network against itself, turned into samples.

use chain_reaction_engine::cpu::InstructionSet;
use chain_reaction_engine::{Cell, Position, ones};
use fastrand::Rng;

use crate::net::features::Features;
use crate::net::{Evaluator, Network, rough_exp};
use crate::score::{LOGIT, squash_score, win_probability};
use crate::{Control, Limits, Searcher, Tuning};

/// TD(λ): how much of a position's target comes from what happened later, as against the search's score at the time.
const TD_LAMBDA: f32 = 0.75;
/// One move in this many is a guess, so that games differ.
const EXPLORE_EVERY: u32 = 32;
/// From one position in this many a few guesses are played and taken back, because a search has to evaluate positions
/// that good play never reaches.
const DETOUR_EVERY: u32 = 3;
/// Guesses follow the policy, flattened by this much.
const TEMPERATURE: f32 = 2.0;
/// Games are decided late. So until the board holds the first share of the orbs that fit on it, a search gets
/// `EARLY_EFFORT` of the nodes. From the second share on it gets them all.
const MIDDLEGAME: [f32; 2] = [0.3, 0.55];
const EARLY_EFFORT: f32 = 0.12;

/// A position as one player sees it, and what the network should say of it.
#[derive(Clone)]
pub(super) struct Sample {
    pub board: u16,
    pub features: Features,
    /// The value target: the viewer's probability of winning.
    pub value: f32,
    /// If the viewer is to move.
    pub searched: Option<Searched>,
}

/// The targets of the policy and of the spread.
#[derive(Clone, Copy)]
pub(super) struct Searched {
    pub best: u16,
    pub squashed_score: f32,
}

struct Turn {
    /// With their viewers.
    samples: Vec<(usize, Sample)>,
    /// Win probabilities, by player.
    chances: Vec<f32>,
    best: Cell,
}

pub(super) struct Game<'a> {
    network: &'a Network,
    searcher: &'a mut Searcher,
    evaluator: Evaluator<'a>,
    /// The number of the board.
    board: u16,
    rng: Rng,
}

impl<'a> Game<'a> {
    pub fn new(network: &'a Network, searcher: &'a mut Searcher, start: &Position, board: usize, rng: Rng) -> Self {
        let evaluator = Evaluator::new(network, start.board(), InstructionSet::best());
        Self { network, searcher, evaluator, board: board as u16, rng }
    }

    pub fn play(mut self, mut position: Position, nodes: u64) -> Vec<Sample> {
        let (players, room) = (position.players().len(), crate::clock::room(position.board()));
        let (opening, mut turns, mut samples) = (self.rng.usize(..=3 * players), Vec::new(), Vec::new());
        while position.winner().is_none() {
            let [early, late] = MIDDLEGAME;
            let effort = ((turns.len() as f32 / room as f32 - early) / (late - early)).clamp(EARLY_EFFORT, 1.0);
            let nodes = (nodes as f32 * effort) as u64 + 1;
            let mut turn = self.study(&position, nodes);
            if self.rng.f32() * (DETOUR_EVERY as f32) < effort {
                samples.extend(self.detour(position.clone(), nodes));
            }
            if effort == EARLY_EFFORT && self.rng.bool() {
                turn.samples.clear();
            }
            let guess = match turns.len() < opening {
                true => self.rng.choice(position.legal_moves().collect::<Vec<_>>()),
                false => (self.rng.u32(..EXPLORE_EVERY * players as u32 / 2) == 0).then(|| self.guess(&position)),
            };
            position.play(guess.unwrap_or(turn.best)).expect("both kinds of move are legal");
            turns.push((guess.is_some_and(|guess| guess != turn.best), turn));
        }

        let mut targets: Vec<_> =
            position.players().map(|player| f32::from(position.winner() == Some(player))).collect();
        for (strayed, turn) in turns.into_iter().rev() {
            // What followed a guess says nothing of the position before it.
            let lambda = if strayed { 0.0 } else { TD_LAMBDA };
            for (target, chance) in targets.iter_mut().zip(turn.chances) {
                *target = lambda * *target + (1.0 - lambda) * chance;
            }
            samples
                .extend(turn.samples.into_iter().map(|(viewer, sample)| Sample { value: targets[viewer], ..sample }));
        }
        samples
    }

    /// Its sample has only the search's score to go by, which is sound only between two players.
    fn detour(&mut self, mut position: Position, nodes: u64) -> Option<Sample> {
        for _ in 0..self.rng.u32(1..=3) {
            position.play(self.guess(&position)).expect("a guess is legal");
            position.to_move().filter(|_| position.players_left() == 2)?;
        }
        self.study(&position, nodes).samples.pop().map(|(_, sample)| sample)
    }

    fn guess(&mut self, position: &Position) -> Cell {
        let mut policy = Vec::new();
        self.evaluator.evaluate_position(position, position.state().mover);
        self.evaluator.policy(&mut policy);
        // The winner of a race between exponential clocks is drawn in proportion to their rates.
        let mut wait =
            |score: i32| -libm::logf(1.0 - self.rng.f32()) / rough_exp(score as f32 / LOGIT as f32 / TEMPERATURE);
        let waits = position.legal_moves().zip(policy).map(|(cell, score)| (cell, wait(score)));
        waits.min_by(|a, b| a.1.total_cmp(&b.1)).expect("a running game has a move").0
    }

    /// Searches a position. Keeps the samples of the mover and, among three or more, one other.
    fn study(&mut self, position: &Position, nodes: u64) -> Turn {
        let limits = Limits { nodes, seed: self.rng.u64(..), tuning: Tuning::SELF_PLAY, ..Limits::NONE };
        let analysis = self.searcher.search_with(self.network, position, &limits, Control::until(&|| false));
        let (best, state) = (analysis.best_line(), position.state());
        let others: Vec<_> = ones(state.alive ^ (1 << state.mover)).collect();
        let watcher = self.rng.choice(&others).copied().filter(|_| others.len() > 1);
        let mut turn = Turn { samples: Vec::new(), chances: vec![0.0; position.players().len()], best: best.cell() };
        for viewer in others.iter().copied().filter(|_| others.len() > 1).chain([state.mover]) {
            turn.chances[viewer] = win_probability(self.evaluator.evaluate_position(position, viewer).score);
            // The search finds a win in one without the network, which has better things to learn.
            if (viewer == state.mover || Some(viewer) == watcher) && best.forced_end() != Some(1) {
                let index = position.board().index(best.cell()).filter(|_| viewer == state.mover);
                let searched =
                    index.map(|index| Searched { best: index as u16, squashed_score: squash_score(best.score) });
                let (features, value) = (self.evaluator.features.clone(), win_probability(best.score));
                turn.samples.push((viewer, Sample { board: self.board, features, value, searched }));
            }
        }
        if others.len() == 1 || best.forced_end().is_some_and(|moves| moves > 0) {
            // Between two players the search knows better. Among more it is too pessimistic to learn from.
            turn.chances[state.mover] = win_probability(best.score);
            others.iter().for_each(|&other| turn.chances[other] = 1.0 - win_probability(best.score));
        } else {
            let total: f32 = turn.chances.iter().sum();
            turn.chances.iter_mut().for_each(|chance| *chance /= total);
        }
        turn
    }
}
