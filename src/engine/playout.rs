use crate::cpu::Cpu;
use crate::layout::Layout;
use crate::specialise::Task;
use crate::state::State;
use crate::{Geometry, Player, Position};

/// Plays `games` games of uniformly random moves from `start` to the end, and returns how many moves that took.
/// The same seed gives the same games on every machine.
///
/// ```
/// # use chain_reaction_engine as chain_reaction;
/// let moves = chain_reaction::random_playouts(&"9x6".parse()?, 10, 7);
/// assert!((30..=1330).contains(&moves));
/// # Ok::<(), chain_reaction::NotationError>(())
/// ```
pub fn random_playouts(start: &Position, games: u64, seed: u64) -> u64 {
    start.specialise(Playouts { games, seed }).0
}

/// How many of the same games each player wins, by index.
pub fn playout_wins(start: &Position, games: u64, seed: u64) -> Wins {
    start.specialise(Playouts { games, seed }).1
}

type Wins = [u64; Player::MAX as usize];

struct Playouts {
    games: u64,
    seed: u64,
}

impl Task for Playouts {
    /// The moves and the wins.
    type Output = (u64, Wins);

    fn run<L: Layout, C: Cpu>(self, cpu: C, geometry: &Geometry, start: State<L>) -> (u64, Wins) {
        cpu.run(
            #[inline(always)]
            || {
                let (mut rng, mut moves, mut state) = (fastrand::Rng::with_seed(self.seed), 0, start.clone());
                let mut wins = Wins::default();
                for _ in 0..self.games {
                    state.clone_from(&start);
                    while !state.is_over() {
                        let (word, bit) = random_move(cpu, geometry, &state, rng.u64(..));
                        state.play_bit(geometry, word, bit, &mut ());
                        moves += 1;
                    }
                    wins[state.mover % Player::MAX as usize] += 1;
                }
                (moves, wins)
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
        let (legal, n) = std::hint::select_unpredictable(in_high, (high, n.wrapping_sub(low.count_ones())), (low, n));
        return (usize::from(in_high), cpu.nth_one(legal, n));
    }
    // Counting every word's moves would cost more than a few misses.
    let mut rng = fastrand::Rng::with_seed(random);
    loop {
        let index = below(rng.u64(..), 64 * words as u32) as usize;
        let bit = state.legal(geometry, index / 64) & (1 << (index % 64));
        if bit != 0 {
            return (index / 64, bit);
        }
    }
}
