//! Games of the network against itself, turned into samples.

use fastrand::Rng;

use crate::net::weights::context;
use crate::net::{Evaluator, Network};
use crate::score::win_probability;
use crate::{Control, Limits, Searcher, Tuning};
use chain_reaction_engine::{Position, ones};

/// TD(λ): how much of a position's target comes from what happened later, as against the search's score at the time.
const TD_LAMBDA: f32 = 0.75;
/// One move in this many is random, because a search has to evaluate positions that good play never reaches.
const EXPLORE_EVERY: u32 = 16;

/// A position as one player sees it, and what the network should say of it.
pub(super) struct Sample {
    pub board: usize,
    pub codes: Box<[u8]>,
    pub context: usize,
    /// The value target: the viewer's probability of winning.
    pub value: f32,
    /// The policy target: the search's move, if the viewer is to move.
    pub best: Option<usize>,
}

struct Turn {
    /// With their viewers.
    samples: Vec<(usize, Sample)>,
    /// Win probabilities, by player.
    chances: Vec<f32>,
    explored: bool,
}

/// Plays one game from `position`, which is on the board numbered `board`.
pub(super) fn play(
    network: &Network,
    searcher: &mut Searcher,
    board: usize,
    mut position: Position,
    nodes: u64,
    rng: &mut Rng,
) -> Vec<Sample> {
    let mut evaluator = Evaluator::new(network, position.board());
    let players = position.players().len();
    let (opening, mut turns) = (rng.usize(..=3 * players), Vec::new());
    while let Some(mover) = position.to_move() {
        let limits = Limits { nodes, seed: rng.u64(..), tuning: Tuning::SELF_PLAY, ..Limits::NONE };
        let analysis = searcher.search_with(network, &position, &limits, Control::until(&|| false));
        let (best, mover) = (analysis.best_line(), mover.index());
        let mut turn = sample_position(&mut evaluator, &position, board, rng);
        if position.players_left() == 2 {
            // Between two players the search knows better. Among more it is too pessimistic to learn from.
            let chance =
                |player| if player == mover { win_probability(best.score) } else { 1.0 - win_probability(best.score) };
            position
                .players()
                .filter(|&player| position.is_in(player))
                .for_each(|player| turn.chances[player.index()] = chance(player.index()));
        }
        // The search finds a win in one without the network, which has better things to learn.
        if best.forced_end() == Some(1) {
            turn.samples.clear();
        }
        turn.samples
            .iter_mut()
            .filter(|(viewer, _)| *viewer == mover)
            .for_each(|(_, sample)| sample.best = position.board().index(best.cell()));
        turn.explored = turns.len() < opening || rng.u32(..EXPLORE_EVERY * players as u32 / 2) == 0;
        let random = turn.explored.then(|| rng.choice(position.legal_moves().collect::<Vec<_>>())).flatten();
        position.play(random.unwrap_or(best.cell())).expect("both kinds of move are legal");
        turns.push(turn);
    }

    let mut targets: Vec<_> = position.players().map(|player| f32::from(position.winner() == Some(player))).collect();
    let mut samples = Vec::new();
    for turn in turns.into_iter().rev() {
        // What followed a random move says nothing of the position before it.
        let lambda = if turn.explored { 0.0 } else { TD_LAMBDA };
        targets
            .iter_mut()
            .zip(turn.chances)
            .for_each(|(target, chance)| *target = lambda * *target + (1.0 - lambda) * chance);
        samples.extend(turn.samples.into_iter().map(|(viewer, sample)| Sample { value: targets[viewer], ..sample }));
    }
    samples
}

/// Asks the network about every player, and keeps the samples of the mover and, among three or more, one other.
fn sample_position(evaluator: &mut Evaluator<'_>, position: &Position, board: usize, rng: &mut Rng) -> Turn {
    let state = position.state();
    let others: Vec<_> = ones(state.alive ^ (1 << state.mover)).filter(|_| state.alive.count_ones() > 2).collect();
    let other = rng.choice(&others).copied();
    let mut turn = Turn { samples: Vec::new(), chances: vec![0.0; position.players().len()], explored: false };
    for viewer in others.into_iter().chain([state.mover]) {
        turn.chances[viewer] = win_probability(evaluator.evaluate_position(position, viewer));
        if viewer == state.mover || Some(viewer) == other {
            let (codes, context) = (evaluator.mailbox.codes().into(), context(state.alive, state.mover, viewer));
            turn.samples.push((viewer, Sample { board, codes, context, value: 0.0, best: None }));
        }
    }
    let total: f32 = turn.chances.iter().sum();
    turn.chances.iter_mut().for_each(|chance| *chance /= total);
    turn
}
