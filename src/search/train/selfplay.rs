//! Games of the network against itself, turned into samples.

use fastrand::Rng;

use crate::engine::cpu::Cpu;
use crate::engine::state::{Layout, State, Task};
use crate::engine::{Geometry, Position, ones};
use crate::search::net::weights::context;
use crate::search::net::{Evaluator, Network};
use crate::search::score::win_probability;
use crate::search::sight::Sight;
use crate::search::{Control, Limits, Searcher, Tuning};

/// How much of a position's target comes from what happened later, as against the search's opinion at the time.
const HINDSIGHT: f32 = 0.75;
/// One move in this many is random, because a search has to judge positions that good play never reaches.
const EXPLORE_EVERY: u32 = 16;

/// A position as one player sees it, and what the network should say of it.
pub(super) struct Sample {
    pub board: usize,
    pub codes: Box<[u8]>,
    pub context: usize,
    pub value: f32,
    /// The search's move, if the viewer is to move.
    pub best: Option<usize>,
}

struct Turn {
    /// With their viewers.
    samples: Vec<(usize, Sample)>,
    /// By player.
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
        let analysis = searcher.search_with(network, &position, &limits, Control::none());
        let (best, mover) = (analysis.best(), mover.index());
        let mut turn = position.specialise(Look { evaluator: &mut evaluator, board, players, rng });
        if position.players_left() == 2 {
            // Between two players the search knows better. Among more it is too gloomy to learn from.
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
        let hindsight = if turn.explored { 0.0 } else { HINDSIGHT };
        targets
            .iter_mut()
            .zip(turn.chances)
            .for_each(|(target, chance)| *target = hindsight * *target + (1.0 - hindsight) * chance);
        samples.extend(turn.samples.into_iter().map(|(viewer, sample)| Sample { value: targets[viewer], ..sample }));
    }
    samples
}

/// Asks the network about every player, and keeps the views of the mover and, among three or more, one other.
struct Look<'a, 'n> {
    evaluator: &'a mut Evaluator<'n>,
    board: usize,
    players: usize,
    rng: &'a mut Rng,
}

impl Task for Look<'_, '_> {
    type Output = Turn;

    fn run<L: Layout, C: Cpu>(self, cpu: C, geometry: &Geometry, state: State<L>) -> Turn {
        let others: Vec<_> = ones(state.alive ^ (1 << state.mover)).filter(|_| state.alive.count_ones() > 2).collect();
        let other = self.rng.choice(&others).copied();
        let mut turn = Turn { samples: Vec::new(), chances: vec![0.0; self.players], explored: false };
        for viewer in others.into_iter().chain([state.mover]) {
            let sight = Sight::new(&state, viewer);
            turn.chances[viewer] = win_probability(self.evaluator.evaluate(cpu, geometry, &state, &sight));
            if viewer == state.mover || Some(viewer) == other {
                let (codes, context) = (self.evaluator.frame.codes().into(), context(state.alive, state.mover, viewer));
                turn.samples.push((viewer, Sample { board: self.board, codes, context, value: 0.0, best: None }));
            }
        }
        let total: f32 = turn.chances.iter().sum();
        turn.chances.iter_mut().for_each(|chance| *chance /= total);
        turn
    }
}
