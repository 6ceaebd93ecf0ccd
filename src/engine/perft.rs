use crate::cpu::Cpu;
use crate::layout::Layout;
use crate::specialise::Task;
use crate::state::State;
use crate::{Geometry, Position, ones};

/// Counts the sequences of exactly `depth` moves from `start`. A game that ends sooner counts for nothing.
///
/// ```
/// # use chain_reaction_engine as chain_reaction;
/// assert_eq!(chain_reaction::perft(&"3x3".parse()?, 4), 4016);
/// # Ok::<(), chain_reaction::NotationError>(())
/// ```
pub fn perft(start: &Position, depth: u8) -> u64 {
    match (depth, start.winner()) {
        (0, _) => 1,
        (_, Some(_)) => 0,
        (1, None) => start.legal_moves().count() as u64,
        (_, None) => start.specialise(Perft { depth }),
    }
}

/// For a depth of 2 or more.
struct Perft {
    depth: u8,
}

impl Task for Perft {
    type Output = u64;

    fn run<L: Layout, C: Cpu>(self, cpu: C, geometry: &Geometry, state: State<L>) -> u64 {
        count(cpu, geometry, &state, self.depth)
    }
}

fn count<L: Layout>(cpu: impl Cpu, geometry: &Geometry, state: &State<L>, depth: u8) -> u64 {
    cpu.run(
        #[inline(always)]
        || {
            let (words, mut child, mut total) = (0..state.words().len(), state.clone(), 0);
            for word in words.clone() {
                for at in ones(state.legal(geometry, word)) {
                    child.clone_from(state);
                    child.play_bit(geometry, word, 1 << at, &mut ());
                    total += match depth {
                        _ if child.is_over() => 0,
                        2 => words.clone().map(|word| u64::from(child.legal(geometry, word).count_ones())).sum(),
                        _ => count(cpu, geometry, &child.clone(), depth - 1),
                    };
                }
            }
            total
        },
    )
}
