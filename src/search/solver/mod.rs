//! Who wins a small two-player grid with perfect play.
//!
//! It is a plain depth-first proof. The network only chooses what to try first, and the table's keys are whole
//! positions rather than hashes, so the answer is exact.

mod proof;
mod symmetries;
mod table;

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use chain_reaction_engine::children::Planes;
use chain_reaction_engine::{Position, Topology};

use crate::claims::Claims;
use crate::clock::room;
use proof::Proof;
use symmetries::Symmetries;
use table::Table;

/// Three planes of this many bits make a key.
const MAX_SQUARES: usize = 20;

/// Why a solver cannot be made.
#[derive(Debug, thiserror::Error)]
pub enum SolverError {
    #[error("the solver takes two players on a grid of up to {MAX_SQUARES} squares, in a game that is not over")]
    Unsupported,
    #[error("cannot get {0} MiB of memory")]
    NoMemory(usize),
}

/// Told now and then where the proof is. For each of the first few moves from its start, that is how many of the
/// moves there have been tried, the present one included, and how many there are.
pub type Progress<'a> = &'a mut dyn FnMut(&[(usize, usize)]);

/// Remembers what it has solved, for all the positions of one board.
pub struct Solver {
    table: Table,
    symmetries: Symmetries,
    claims: Claims,
    nodes: AtomicU64,
}

impl Solver {
    /// A solver for the board of `start`, whose table takes about `max_mebibytes` at most.
    pub fn new(start: &Position, max_mebibytes: usize) -> Result<Self, SolverError> {
        let board = start.board();
        let supported = start.players().len() == 2 && board.topology() == Topology::Grid && board.area() <= MAX_SQUARES;
        if !supported || start.winner().is_some() {
            return Err(SolverError::Unsupported);
        }
        // A proof has fewer positions than this, and a larger table is slower.
        let orbs: u32 = start.players().map(|player| start.orb_count(player)).sum();
        let on_board = 3usize.saturating_pow(board.area() as u32 + u32::from(board.area() > 16));
        let useful = on_board.min(4usize.saturating_pow(room(board).saturating_sub(orbs) + 1));
        let slots = useful.min(max_mebibytes.saturating_mul(1 << 17));
        let table = Table::new(slots).ok_or(SolverError::NoMemory(slots >> 17))?;
        Ok(Self { table, symmetries: Symmetries::of(board), claims: Claims::new(), nodes: AtomicU64::new(0) })
    }

    /// How many positions it has searched so far.
    pub fn nodes(&self) -> u64 {
        self.nodes.load(Relaxed)
    }

    /// Whether the player to move in a running game on this board wins.
    pub fn mover_wins(&self, position: &Position, threads: usize, progress: Progress<'_>) -> bool {
        std::thread::scope(|scope| {
            for _ in 1..threads {
                // A thread that cannot start only makes it slower.
                let help = || position.specialise(Proof::new(self, position, &mut |_| ()));
                let _ = std::thread::Builder::new().spawn_scoped(scope, help);
            }
            position.specialise(Proof::new(self, position, progress))
        })
    }

    /// The same for every position that looks alike to its mover, and for no other.
    #[inline(always)]
    fn key(&self, planes: Planes) -> u64 {
        let least = self.symmetries.least(planes);
        // Both steps can be undone, so the top 60 bits still say which position it is.
        ((least ^ least >> 29) << 4).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    }
}
