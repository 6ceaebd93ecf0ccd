//! One thread's walk through a proof.

use std::sync::atomic::Ordering::Relaxed;

use chain_reaction_engine::children::wins_or_safe_moves;
use chain_reaction_engine::cpu::{Cpu, InstructionSet};
use chain_reaction_engine::layout::Layout;
use chain_reaction_engine::specialise::Task;
use chain_reaction_engine::state::State;
use chain_reaction_engine::{Geometry, Position};

use super::{MAX_SQUARES, Progress, Solver};
use crate::net::{Evaluator, Network, NetworkKind};
use crate::score::Score;
use crate::threats::Threats;

const NODES_BETWEEN_REPORTS: u64 = 1 << 16;
/// Threads keep out of each other's way for this many moves from the start. Subtrees past that are small.
const SHARED_MOVES: usize = 14;
/// With room for more orbs than this, a subtree is large enough to be worth evaluating each move to put them in order.
const MUCH_ROOM: u32 = 16;
/// How much that evaluation counts, beside the policy.
const VALUE_WEIGHT: Score = 2;

/// Another thread has solved a position that led here.
struct Overtaken;

/// A move that is still open. Sorting puts the likeliest first.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Child {
    doubt: Score,
    /// Its place among the legal moves.
    number: u8,
    index: u8,
    key: u64,
}

pub(super) struct Proof<'a> {
    solver: &'a Solver,
    progress: Progress<'a>,
    evaluator: Evaluator<'static>,
    policy: Vec<Score>,
    nodes: u64,
    /// The keys of the positions that led here, and how far each has got, up to `SHARED_MOVES` of them.
    path: Vec<u64>,
    steps: Vec<(usize, usize)>,
}

impl Task for Proof<'_> {
    type Output = bool;

    fn run<L: Layout, C: Cpu>(mut self, cpu: C, geometry: &Geometry, state: State<L>) -> bool {
        // The constant keeps this from being compiled for layouts that the solver never gets.
        if !(L::SMALL && L::DUEL) {
            return false;
        }
        let word = &state.words()[0];
        let key = self.solver.key([word.count[0], word.count[1], word.foreign(state.mover)].map(|plane| plane as u32));
        // The answer that overtook this thread may since have lost its place in the table.
        loop {
            if let Ok(wins) = self.wins(cpu, geometry, &state, key) {
                self.solver.nodes.fetch_add(self.nodes % NODES_BETWEEN_REPORTS, Relaxed);
                return wins;
            }
        }
    }
}

impl<'a> Proof<'a> {
    pub fn new(solver: &'a Solver, start: &Position, progress: Progress<'a>) -> Self {
        let evaluator = Evaluator::new(Network::built_in(NetworkKind::Duel), start.board(), InstructionSet::best());
        Self { solver, progress, evaluator, policy: Vec::new(), nodes: 0, path: Vec::new(), steps: Vec::new() }
    }

    fn wins<L: Layout>(
        &mut self,
        cpu: impl Cpu,
        geometry: &Geometry,
        state: &State<L>,
        key: u64,
    ) -> Result<bool, Overtaken> {
        cpu.run(
            #[inline(always)]
            || {
                if let Some(wins) = self.solver.table.get(key) {
                    return Ok(wins);
                }
                let began = self.nodes;
                self.nodes += 1;
                if self.nodes.is_multiple_of(NODES_BETWEEN_REPORTS) {
                    self.solver.nodes.fetch_add(NODES_BETWEEN_REPORTS, Relaxed);
                    (self.progress)(&self.steps);
                }
                let mut children = [Child::default(); MAX_SQUARES];
                let wins = match self.open_moves(cpu, geometry, state, &mut children) {
                    None => true,
                    Some(children) if self.path.len() < SHARED_MOVES => {
                        let wins =
                            self.share(key, children, &mut |proof, child| proof.refutes(cpu, geometry, state, child));
                        wins.or_else(|overtaken| self.solver.table.get(key).ok_or(overtaken))?
                    }
                    Some(children) => {
                        children.iter().any(|child| matches!(self.refutes(cpu, geometry, state, child), Ok(true)))
                    }
                };
                self.solver.table.put(key, wins, self.nodes - began);
                Ok(wins)
            },
        )
    }

    /// Whether the move leaves the other player lost.
    #[inline(always)]
    fn refutes<L: Layout>(
        &mut self,
        cpu: impl Cpu,
        geometry: &Geometry,
        state: &State<L>,
        child: &Child,
    ) -> Result<bool, Overtaken> {
        Ok(!self.wins(cpu, geometry, &after(geometry, state, child.index.into()), child.key)?)
    }

    /// Whether any of the moves wins. Every thread helps with the first, which is usually enough if any is.
    fn share(
        &mut self,
        key: u64,
        children: &mut [Child],
        wins: &mut dyn FnMut(&mut Self, &Child) -> Result<bool, Overtaken>,
    ) -> Result<bool, Overtaken> {
        let (solver, mut result) = (self.solver, Ok(false));
        self.path.push(key);
        for tried in 0..children.len() {
            if self.path.iter().any(|&key| solver.table.get(key).is_some()) {
                result = Err(Overtaken);
                break;
            }
            let is_free = |child: &Child| tried == 0 || !solver.claims.is_taken(child.key);
            let free = children[tried..].iter().position(is_free).unwrap_or(0);
            children[tried..=tried + free].rotate_right(1);
            let child = &children[tried];
            let _claim = solver.claims.take(child.key);
            self.steps.push((tried + 1, children.len()));
            result = wins(self, child);
            self.steps.pop();
            if !matches!(result, Ok(false)) {
                break;
            }
        }
        self.path.pop();
        result
    }

    /// The moves that are not yet known to lose, best first. `None` if one is known to win.
    #[inline(always)]
    fn open_moves<'b, L: Layout>(
        &mut self,
        cpu: impl Cpu,
        geometry: &Geometry,
        state: &State<L>,
        children: &'b mut [Child],
    ) -> Option<&'b mut [Child]> {
        let (table, legal, mut safe, mut open) = (&self.solver.table, state.legal(geometry, 0), 0, 0);
        let wins = wins_or_safe_moves(
            self.evaluator.instructions,
            geometry,
            state,
            #[inline(always)]
            |index, planes| {
                let (key, number) = (self.solver.key(planes), (legal & !(u64::MAX << index)).count_ones() as u8);
                cpu.prefetch(table.bucket(key));
                (children[safe], safe) = (Child { doubt: 0, number, index: index as u8, key }, safe + 1);
            },
        );
        if wins {
            return None;
        }
        for at in 0..safe {
            match table.get(children[at].key) {
                Some(false) => return None,
                Some(true) => {}
                None => (children[open], open) = (children[at], open + 1),
            }
        }
        if open > 1 {
            self.sort(geometry, state, &mut children[..open]);
        }
        Some(&mut children[..open])
    }

    #[inline(always)]
    fn sort<L: Layout>(&mut self, geometry: &Geometry, state: &State<L>, children: &mut [Child]) {
        self.evaluate(geometry, state);
        self.policy.clear();
        self.evaluator.policy(&mut self.policy);
        let [ones, twos, _] = state.words()[0].count.map(|plane| (!plane & geometry.masks[0].cells).count_ones());
        for child in &mut *children {
            child.doubt = -self.policy[usize::from(child.number)];
            if ones + 2 * twos > MUCH_ROOM {
                child.doubt += VALUE_WEIGHT * self.evaluate(geometry, &after(geometry, state, child.index.into()));
            }
        }
        children.sort_unstable();
    }

    #[inline(always)]
    fn evaluate<L: Layout>(&mut self, geometry: &Geometry, state: &State<L>) -> Score {
        Threats::find(geometry, state, state.mover, &mut self.evaluator.features);
        self.evaluator.evaluate(state.mover).score
    }
}

#[inline(always)]
fn after<L: Layout>(geometry: &Geometry, state: &State<L>, index: usize) -> State<L> {
    let mut child = state.clone();
    child.play(geometry, index, &mut ());
    child
}
