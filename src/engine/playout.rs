//! Games of uniformly random moves.

use std::hint::select_unpredictable;

use crate::cpu::{Cpu, InstructionSet};
use crate::layout::Layout;
use crate::specialise::Task;
use crate::state::State;
use crate::{Geometry, Player, Position, lanes};

/// Fewer games than this are quicker one at a time, because most lanes would be idle.
const FEWEST_IN_LANES: u64 = 16;

/// How some random games went.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Playouts {
    moves: u64,
    wins: [u64; Player::MAX as usize],
}

impl Playouts {
    /// How many moves they took in all.
    pub fn moves(&self) -> u64 {
        self.moves
    }

    /// How many of them this player won.
    pub fn wins(&self, player: Player) -> u64 {
        self.wins[player.index()]
    }

    #[inline(always)]
    pub(crate) fn add(&mut self, winner: usize, moves: u64) {
        self.wins[winner % Player::MAX as usize] += 1;
        self.moves += moves;
    }
}

/// Plays `games` games of uniformly random moves from `start` to the end. On a board of up to 64 squares it plays many
/// at once, in the processor's vector units. The same seed gives the same games on every machine.
///
/// ```
/// # use chain_reaction_engine as chain_reaction;
/// let start: chain_reaction::Position = "5x5 players=3".parse()?;
/// let played = chain_reaction::playouts(&start, 1000, 7);
/// assert_eq!(start.players().map(|player| played.wins(player)).sum::<u64>(), 1000);
/// # Ok::<(), chain_reaction::NotationError>(())
/// ```
pub fn playouts(start: &Position, games: u64, seed: u64) -> Playouts {
    playouts_on(InstructionSet::best(), start, games, seed)
}

/// The same, with a given instruction set.
pub fn playouts_on(instructions: InstructionSet, start: &Position, games: u64, seed: u64) -> Playouts {
    if start.board().area() <= 64 && games >= FEWEST_IN_LANES && start.winner().is_none() {
        lanes::play(instructions, start, games, seed)
    } else {
        let task = OneAtATime { games, seed, instructions, is_pinned: false };
        start.state().specialise_on(instructions, start.board().geometry(), task)
    }
}

/// Like [`playouts`], but always one game at a time, and it returns only how many moves they took. The same seed gives
/// the same games on every machine and in every release.
///
/// ```
/// # use chain_reaction_engine as chain_reaction;
/// let moves = chain_reaction::random_playouts(&"9x6".parse()?, 10, 7);
/// assert!((30..=1330).contains(&moves));
/// # Ok::<(), chain_reaction::NotationError>(())
/// ```
pub fn random_playouts(start: &Position, games: u64, seed: u64) -> u64 {
    start.specialise(OneAtATime { games, seed, instructions: InstructionSet::best(), is_pinned: true }).moves
}

struct OneAtATime {
    games: u64,
    seed: u64,
    instructions: InstructionSet,
    /// Whether to draw moves as every release has, although there is a quicker way on a large board.
    is_pinned: bool,
}

impl Task for OneAtATime {
    type Output = Playouts;

    fn run<L: Layout, C: Cpu>(self, cpu: C, geometry: &Geometry, start: State<L>) -> Playouts {
        cpu.run(
            #[inline(always)]
            || {
                let (mut rng, mut instructions) = (fastrand::Rng::with_seed(self.seed), self.instructions);
                let (mut found, mut state) = (Playouts::default(), start.clone());
                let last = geometry.masks.len() as u32 - 1;
                let squares = 64 * last + geometry.masks[last as usize].cells.checked_ilog2().map_or(0, |at| at + 1);
                for _ in 0..self.games {
                    let mut moves = 0;
                    state.clone_from(&start);
                    while !state.is_over() {
                        let (mover, random) = (state.mover, rng.u64(..));
                        let (word, bit) = match L::SMALL || self.is_pinned {
                            true => random_move(cpu, geometry, &state, random),
                            false => random_square(geometry, &state, random, squares),
                        };
                        // After a miss this plays nothing, which costs less than a branch that cannot be predicted.
                        state.play_bit(geometry, word, bit, &mut instructions);
                        state.mover = select_unpredictable(L::SMALL || bit != 0, state.mover, mover);
                        moves += u64::from(L::SMALL || bit != 0);
                    }
                    found.add(state.mover, moves);
                }
                found
            },
        )
    }
}

/// Scales 32 random bits to `0..bound`. The bias is under one part in a million on the largest board.
#[inline(always)]
fn below(random: u64, bound: u32) -> u32 {
    (((random >> 32) * u64::from(bound)) >> 32) as u32
}

/// A uniformly random legal move, as a word and a bit in it.
#[inline(always)]
fn random_move<L: Layout>(cpu: impl Cpu, geometry: &Geometry, state: &State<L>, random: u64) -> (usize, u64) {
    let words = state.words().len();
    if words <= 2 {
        let (low, high) = (state.legal(geometry, 0), if words == 2 { state.legal(geometry, 1) } else { 0 });
        let n = below(random, low.count_ones() + high.count_ones());
        let in_high = words == 2 && n >= low.count_ones();
        let (legal, n) = select_unpredictable(in_high, (high, n.wrapping_sub(low.count_ones())), (low, n));
        return (usize::from(in_high), cpu.nth_one(legal, n));
    }
    // Counting every word's moves would cost more than a few misses.
    let mut rng = fastrand::Rng::with_seed(random);
    loop {
        let (word, bit) = random_square(geometry, state, rng.u64(..), 64 * words as u32);
        if bit != 0 {
            return (word, bit);
        }
    }
}

/// One of the first `squares`, as a word and a bit in it, or as no bit if a move there is not legal.
#[inline(always)]
fn random_square<L: Layout>(geometry: &Geometry, state: &State<L>, random: u64, squares: u32) -> (usize, u64) {
    let index = below(random, squares) as usize;
    (index / 64, state.legal(geometry, index / 64) & (1 << (index % 64)))
}
