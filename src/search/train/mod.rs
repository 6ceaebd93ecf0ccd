//! Training a network from nothing, by self-play. The same recipe gives the same weights, bit for bit.

mod model;
mod selfplay;

use std::collections::VecDeque;

use fastrand::Rng;
pub use model::Loss;
use model::Model;
use selfplay::Sample;

use super::net::Network;
use super::net::mailbox::Mailbox;
use super::net::weights;
use super::{NetworkKind, Searcher};
use chain_reaction_engine::cpu::{self, Cpu};
use chain_reaction_engine::{Board, Cell, Position, Topology};

const GAMES_PER_ROUND: usize = 100;
const BATCH: usize = 512;
/// How many times a sample is learned from, on average.
const REUSE: usize = 2;
const MAX_SAMPLES: usize = 1_500_000;
/// The learning rate at the start of a run.
const FIRST_RATE: f32 = 0.003;

/// Rows, columns, and how often each is played. Leaving out 6x6, 7x7, 8x8 and others shows that the weights carry over.
const SIZES: [(u32, u32, usize); 11] = [
    (9, 6, 24),
    (5, 6, 8),
    (5, 5, 5),
    (4, 4, 4),
    (3, 5, 2),
    (4, 7, 3),
    (2, 8, 1),
    (8, 7, 5),
    (10, 10, 2),
    (10, 12, 1),
    (12, 12, 1),
];

/// One stage of training.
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
    /// What made the weights that are built in. Each stage starts from the weights of the one before, and
    /// `Melee` from the built-in `Duel`, which does better than starting from nothing.
    pub fn built_in(kind: NetworkKind) -> Vec<Self> {
        let stages: &[_] = match kind {
            NetworkKind::Duel => &[(1800, 120), (900, 200)],
            NetworkKind::Melee => &[(600, 40)],
            NetworkKind::Hex => &[(200, 80)],
        };
        (1..).zip(stages).map(|(seed, &(rounds, nodes))| Self { kind, rounds, nodes, seed }).collect()
    }
}

/// A run of one [`Recipe`], a round at a time.
pub struct Trainer {
    recipe: Recipe,
    round: u32,
    resumed: bool,
    rng: Rng,
    model: Model,
    boards: Vec<Board>,
    mailboxes: Vec<Mailbox>,
    samples: VecDeque<Sample>,
}

impl Trainer {
    /// Starts from random weights.
    pub fn new(recipe: Recipe) -> Self {
        let mut rng = Rng::with_seed(recipe.seed);
        let topology = if recipe.kind == NetworkKind::Hex { Topology::Hex } else { Topology::Grid };
        let sizes = SIZES.iter().flat_map(|&(rows, cols, share)| std::iter::repeat_n((rows, cols), 10 * share));
        let boards: Vec<_> = sizes.map(|(rows, cols)| random_board(&mut rng, rows, cols, topology)).collect();
        let (mailboxes, model) = (boards.iter().map(Mailbox::new).collect(), Model::new(recipe.kind, &mut rng));
        Self { recipe, round: 0, resumed: false, rng, model, boards, mailboxes, samples: VecDeque::new() }
    }

    /// Starts from a weights file. `None` if it is not one for the recipe's kind of network.
    pub fn resume(recipe: Recipe, file: &[u8]) -> Option<Self> {
        let mut trainer = Self { resumed: true, ..Self::new(recipe) };
        trainer.model.resume(&weights::decode(recipe.kind, file)?);
        Some(trainer)
    }

    /// The weights so far, as a file.
    pub fn weights(&self) -> Vec<u8> {
        self.model.file()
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
        let rate = first_rate * (1.02 - progress) * (1.02 - progress);
        #[cfg(target_arch = "x86_64")]
        if let Some(cpu) = cpu::Avx2::detect() {
            return Some(self.learn(cpu, batches, rate));
        }
        Some(self.learn(cpu::Portable, batches, rate))
    }

    fn play_games(&mut self, threads: usize, nodes: u64) -> Vec<Sample> {
        let network = Network::decode(self.recipe.kind, &self.weights()).expect("a model writes a file of its kind");
        let seeds: Vec<_> = (0..GAMES_PER_ROUND).map(|_| self.rng.u64(..)).collect();
        let play = |seeds: &[u64]| {
            let mut searcher = Searcher::default();
            let game = |&seed: &u64| {
                let rng = &mut Rng::with_seed(seed);
                let (board, start) = self.random_start(rng);
                selfplay::play(&network, &mut searcher, board, start, nodes, rng)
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
        (board, Position::new(self.boards[board].clone(), players).expect("every training board has room for 8"))
    }

    fn learn(&mut self, cpu: impl Cpu, batches: usize, rate: f32) -> Loss {
        cpu.run(
            #[inline(always)]
            || {
                let mut loss = Loss::default();
                for _ in 0..batches {
                    for _ in 0..BATCH {
                        let sample = &self.samples[self.rng.u32(..self.samples.len() as u32) as usize];
                        self.model.learn(&mut self.mailboxes[sample.board], sample, &mut loss);
                    }
                    self.model.step(rate);
                }
                loss
            },
        )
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
