//! Training a network from nothing, by self-play. The same recipe gives the same weights, bit for bit.

mod model;
mod parameters;
mod selfplay;

use std::collections::VecDeque;

use fastrand::Rng;
pub use model::Loss;
use model::Model;
use parameters::Parameters;
use selfplay::{Game, Sample};

use super::net::Network;
use super::net::shapes::Adjacency;
use super::{NetworkKind, Searcher};
use chain_reaction_engine::cpu::{Cpu, InstructionSet};
use chain_reaction_engine::{Board, Cell, Position, Topology, with_cpu};

const GAMES_PER_ROUND: usize = 100;
const BATCH: usize = 2048;
/// How many times a sample is learned from, on average.
const REUSE: usize = 4;
const MAX_SAMPLES: usize = 3_000_000;
/// The learning rate at the start of a run.
const FIRST_RATE: f32 = 0.008;

/// Rows, columns, and how often each is played. Leaving out 6x6, 7x7, 8x8 and others shows that the weights carry over.
const SIZES: [(u32, u32, usize); 12] = [
    (9, 6, 22),
    (5, 6, 12),
    (5, 5, 6),
    (4, 4, 5),
    (6, 7, 3),
    (3, 5, 2),
    (4, 7, 3),
    (2, 8, 1),
    (8, 7, 5),
    (10, 10, 2),
    (10, 12, 1),
    (12, 12, 1),
];

/// What to train, and for how long.
#[derive(Clone, Copy)]
pub struct Recipe {
    /// The network to train.
    pub kind: NetworkKind,
    /// Each round plays 100 games and then learns from the recent ones.
    pub rounds: u32,
    /// The nodes searched for each move. A run that starts from random weights uses fewer in its early rounds.
    pub nodes: u64,
    /// Decides the boards, the games and the initial weights.
    pub seed: u64,
}

impl Recipe {
    /// What made the weights that are built in. `Melee` starts from the built-in `Duel`, and the others from nothing.
    pub fn built_in(kind: NetworkKind) -> Self {
        let (rounds, nodes) = match kind {
            NetworkKind::Duel => (2400, 500),
            NetworkKind::Melee => (700, 50),
            NetworkKind::Hex => (400, 200),
        };
        Self { kind, rounds, nodes, seed: 1 }
    }
}

/// A run of one [`Recipe`], a round at a time.
pub struct Trainer {
    recipe: Recipe,
    round: u32,
    resumed: bool,
    rng: Rng,
    model: Model,
    boards: Vec<Adjacency>,
    samples: VecDeque<Sample>,
}

impl Trainer {
    /// Starts from random weights.
    pub fn new(recipe: Recipe) -> Self {
        let mut rng = Rng::with_seed(recipe.seed);
        let topology = if recipe.kind == NetworkKind::Hex { Topology::Hex } else { Topology::Grid };
        let sizes = SIZES.iter().flat_map(|&(rows, cols, share)| std::iter::repeat_n((rows, cols), 10 * share));
        let boards = sizes.map(|(rows, cols)| Adjacency::new(&random_board(&mut rng, rows, cols, topology))).collect();
        let model = Model::new(Parameters::random(recipe.kind, &mut rng));
        Self { recipe, round: 0, resumed: false, rng, model, boards, samples: VecDeque::new() }
    }

    /// Starts from a network. `None` if it is for grids and the recipe is not, or the other way round.
    pub fn resume(recipe: Recipe, network: &Network) -> Option<Self> {
        let model = Model::new(Parameters::of(network.converted(recipe.kind)?));
        Some(Self { resumed: true, model, ..Self::new(recipe) })
    }

    /// The weights so far, as a file.
    pub fn weights(&self) -> Vec<u8> {
        self.model.parameters.network.encode()
    }

    /// Plays a round of games and learns from the recent ones. `None` once the recipe is done.
    pub fn round(&mut self, threads: usize) -> Option<Loss> {
        if self.round == self.recipe.rounds {
            return None;
        }
        self.round += 1;
        let progress = self.round as f32 / self.recipe.rounds as f32;
        let effort = if self.resumed { 1.0 } else { 0.2 + 0.8 * progress };
        let fresh = self.play_games(threads, (self.recipe.nodes as f32 * effort) as u64);
        let batches = (fresh.len() * REUSE).div_ceil(BATCH);
        // The replay buffer grows with the run, so that the first, aimless games are soon forgotten.
        let window =
            if self.resumed { MAX_SAMPLES } else { MAX_SAMPLES.min(fresh.len() * (2 + self.round as usize / 4)) };
        self.samples.extend(fresh);
        self.samples.drain(..self.samples.len().saturating_sub(window));

        // Weights that are already good are changed gently, and at first hardly at all, while samples are few.
        let first_rate = if self.resumed { FIRST_RATE / 3.0 * (10.0 * progress).min(1.0) } else { FIRST_RATE };
        // The rate falls to almost nothing in the last round, unless that is the only one.
        let left = if self.recipe.rounds == 1 { 0.5 } else { 1.02 - progress };
        let rate = first_rate * left * left;
        Some(with_cpu!(InstructionSet::best(), |cpu| self.learn(cpu, batches, rate)))
    }

    fn play_games(&mut self, threads: usize, nodes: u64) -> Vec<Sample> {
        let seeds: Vec<_> = (0..GAMES_PER_ROUND).map(|_| self.rng.u64(..)).collect();
        let play = |seeds: &[u64]| {
            let mut searcher = Searcher::default();
            let game = |&seed: &u64| {
                let mut rng = Rng::with_seed(seed);
                let (board, start) = self.random_start(&mut rng);
                Game::new(&self.model.parameters.network, &mut searcher, &start, board, rng).play(start, nodes)
            };
            seeds.iter().flat_map(game).collect::<Vec<_>>()
        };
        std::thread::scope(|scope| {
            let shares = seeds.chunks(GAMES_PER_ROUND.div_ceil(threads));
            let workers: Vec<_> = shares.map(|seeds| scope.spawn(|| play(seeds))).collect();
            workers.into_iter().flat_map(|worker| worker.join().expect("self-play does not panic")).collect()
        })
    }

    fn random_start(&self, rng: &mut Rng) -> (usize, Position) {
        let players: &[u32] = match self.recipe.kind {
            NetworkKind::Duel => &[2],
            NetworkKind::Melee => &[3, 3, 4, 4, 4, 5, 6, 6, 8],
            NetworkKind::Hex => &[2, 2, 2, 2, 2, 3, 4, 6],
        };
        let (board, players) =
            (rng.u32(..self.boards.len() as u32) as usize, players[rng.u32(..players.len() as u32) as usize]);
        (board, Position::new(self.boards[board].board.clone(), players).expect("every training board has room for 8"))
    }

    #[inline(always)]
    fn learn(&mut self, cpu: impl Cpu, batches: usize, rate: f32) -> Loss {
        let mut loss = Loss::default();
        for _ in 0..batches {
            // Fetching them all first lets the cache misses overlap.
            let pick = |_| self.samples[self.rng.u32(..self.samples.len() as u32) as usize].clone();
            for sample in &(0..BATCH).map(pick).collect::<Vec<_>>() {
                self.model.learn(cpu, &self.boards[usize::from(sample.board)], sample, &mut loss);
            }
            self.model.parameters.step(rate);
        }
        loss
    }
}

/// One board in ten has holes.
fn random_board(rng: &mut Rng, rows: u32, cols: u32, topology: Topology) -> Board {
    loop {
        let count = if rng.u32(..10) == 0 { rng.u32(..=rows * cols / 8) } else { 0 };
        let holes: Vec<_> = (0..count).map(|_| Cell::new(rng.u8(..rows as u8), rng.u8(..cols as u8))).collect();
        if let Ok(board) = Board::new(rows, cols, topology, &holes) {
            return board;
        }
    }
}
