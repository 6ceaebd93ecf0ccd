//! Who wins a small two-player grid with perfect play.
//!
//! It is a plain depth-first proof. The network only chooses what to try first, and the table's keys are whole
//! positions rather than hashes, so the answer is exact.

use crate::net::{Evaluator, Network, NetworkKind};
use crate::threats::Threats;
use chain_reaction_engine::cpu::Cpu;
use chain_reaction_engine::layout::Layout;
use chain_reaction_engine::specialise::Task;
use chain_reaction_engine::state::State;
use chain_reaction_engine::{Board, Cell, Geometry, Position, Topology, ones};

/// Three planes of this many bits make a key.
const MAX_SQUARES: usize = 20;
const HALF: usize = MAX_SQUARES / 2;
const BUCKET: usize = 4;
const NODES_BETWEEN_REPORTS: u64 = 1 << 16;

/// Why a solver cannot be made.
#[derive(Debug, thiserror::Error)]
pub enum SolverError {
    #[error("the solver takes two players on a grid of up to {MAX_SQUARES} squares, in a game that is not over")]
    Unsupported,
    #[error("cannot get {0} MiB of memory")]
    NoMemory(usize),
}

/// A rotation or reflection of the board, as what becomes of the low and the high half of a plane.
type Symmetry = [Box<[u32; 1 << HALF]>; 2];

fn symmetries(board: &Board) -> Vec<Symmetry> {
    let (last_row, last_col) = (board.rows() as u8 - 1, board.cols() as u8 - 1);
    let image = |kind: u8, Cell { row, col }| {
        let (row, col) =
            (if kind & 1 == 0 { row } else { last_row - row }, if kind & 2 == 0 { col } else { last_col - col });
        let cell = if kind & 4 == 0 { Cell::new(row, col) } else { Cell::new(col, row) };
        board.critical_mass(cell).and(board.index(cell))
    };
    let kinds = (1..8).filter(|&kind| board.cells().all(|cell| image(kind, cell).is_some()));
    let symmetry = |kind| {
        let moved = |bits: u64| {
            let squares = ones(bits).filter(|&index| index < board.area());
            squares.filter_map(|index| image(kind, board.cell_at(index))).fold(0, |plane, index| plane | 1 << index)
        };
        [0, HALF].map(|shift| Box::new(std::array::from_fn(|bits| moved((bits as u64) << shift))))
    };
    kinds.map(symmetry).collect()
}

/// Remembers what it has solved, for all the positions of one board.
pub struct Solver {
    /// Each is a key's low 56 bits, 7 bits of how much work it took, and whether the mover wins; or 0.
    slots: Vec<u64>,
    symmetries: Vec<Symmetry>,
    evaluator: Evaluator<'static>,
    /// How many positions it has searched so far.
    pub nodes: u64,
}

impl Solver {
    /// A solver for the board of `start`, whose table takes about `max_mebibytes` at most.
    pub fn new(start: &Position, max_mebibytes: usize) -> Result<Self, SolverError> {
        let board = start.board();
        let supported = start.players().len() == 2 && board.topology() == Topology::Grid && board.area() <= MAX_SQUARES;
        if !supported || start.winner().is_some() {
            return Err(SolverError::Unsupported);
        }
        // Even the smallest table has enough buckets to tell apart keys that differ only in their top four bits.
        let useful = 3usize.saturating_pow(board.area() as u32 + 4);
        let count = useful.min(max_mebibytes.saturating_mul(1 << 17)).max(1024) / BUCKET * BUCKET;
        Vec::<u64>::new().try_reserve_exact(count).map_err(|_| SolverError::NoMemory(count >> 17))?;
        let evaluator = Evaluator::new(Network::built_in(NetworkKind::Duel), board);
        Ok(Self { slots: vec![0; count], symmetries: symmetries(board), evaluator, nodes: 0 })
    }

    /// Whether the player to move in a running game on this board wins. `progress` is told the node count now and then.
    pub fn mover_wins(&mut self, position: &Position, progress: &mut dyn FnMut(u64)) -> bool {
        position.specialise(Proof { solver: self, progress })
    }

    /// The same for every position that looks alike to its mover, and for no other.
    #[inline(always)]
    fn key<L: Layout>(&self, state: &State<L>) -> u64 {
        let word = &state.words()[0];
        let planes = [word.count[0], word.count[1], word.foreign(state.mover)];
        let join = |[a, b, c]: [u64; 3]| a | b << MAX_SQUARES | c << (2 * MAX_SQUARES);
        let mut least = join(planes);
        for [low, high] in &self.symmetries {
            let moved = |plane: u64| {
                u64::from(low[plane as usize % (1 << HALF)] | high[(plane as usize >> HALF) % (1 << HALF)])
            };
            least = least.min(join([moved(planes[0]), moved(planes[1]), moved(planes[2])]));
        }
        // Both steps can be undone, so the top 60 bits still say which position it is.
        ((least ^ least >> 29) << 4).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    }

    #[inline(always)]
    fn bucket(&mut self, key: u64) -> &mut [u64; BUCKET] {
        let buckets = self.slots.as_chunks_mut().0;
        let at = (u128::from(key) * buckets.len() as u128) >> 64;
        &mut buckets[at as usize]
    }

    #[inline(always)]
    fn probe(&mut self, key: u64) -> Option<bool> {
        self.bucket(key).iter().find(|&&slot| slot != 0 && slot >> 8 == key << 4 >> 8).map(|slot| slot & 1 != 0)
    }

    /// Replaces whatever in the bucket took least work.
    #[inline(always)]
    fn store(&mut self, key: u64, wins: bool, work: u64) {
        if let Some(slot) = self.bucket(key).iter_mut().min_by_key(|slot| **slot as u8 >> 1) {
            *slot = key << 4 | u64::from(work.ilog2() + 1) << 1 | u64::from(wins);
        }
    }
}

struct Proof<'a> {
    solver: &'a mut Solver,
    progress: &'a mut dyn FnMut(u64),
}

impl Task for Proof<'_> {
    type Output = bool;

    fn run<L: Layout, C: Cpu>(mut self, cpu: C, geometry: &Geometry, state: State<L>) -> bool {
        // The constant keeps this from being compiled for layouts that the solver never gets.
        L::SMALL && L::DUEL && self.wins(cpu, geometry, &state, self.solver.key(&state))
    }
}

impl Proof<'_> {
    fn wins<L: Layout>(&mut self, cpu: impl Cpu, geometry: &Geometry, state: &State<L>, key: u64) -> bool {
        cpu.run(
            #[inline(always)]
            || {
                if let Some(wins) = self.solver.probe(key) {
                    return wins;
                }
                let began = self.solver.nodes;
                self.solver.nodes += 1;
                if self.solver.nodes.is_multiple_of(NODES_BETWEEN_REPORTS) {
                    (self.progress)(self.solver.nodes);
                }
                let wins = self.has_winning_move(cpu, geometry, state);
                self.solver.store(key, wins, self.solver.nodes - began);
                wins
            },
        )
    }

    #[inline(always)]
    fn has_winning_move<L: Layout>(&mut self, cpu: impl Cpu, geometry: &Geometry, state: &State<L>) -> bool {
        let after = |state: &State<L>, index| {
            let mut child = state.clone();
            child.play(geometry, index, &mut ());
            child
        };
        let mut children = Vec::with_capacity(MAX_SQUARES);
        for index in ones(state.legal(geometry, 0)) {
            let child = after(state, index);
            if child.is_over() {
                return true;
            }
            let threats = Threats::new(&child, child.mover);
            if !threats.attacks(geometry).any(|reply| after(&child, reply).is_over()) {
                children.push((0, self.solver.key(&child), child, threats));
            }
        }
        let mut won = false;
        children.retain(|&(_, key, ..)| self.solver.probe(key).inspect(|rival_wins| won |= !rival_wins).is_none());
        if won {
            return true;
        }
        if children.len() > 1 {
            for (score, _, child, threats) in &mut children {
                *score = self.solver.evaluator.evaluate(cpu, geometry, child, threats);
            }
            children.sort_unstable_by_key(|&(score, key, ..)| (score, key));
        }
        children.iter().any(|(_, key, child, _)| !self.wins(cpu, geometry, child, *key))
    }
}
