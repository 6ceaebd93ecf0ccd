//! Iterative alpha-beta on orb counts. With more than two players, everyone else is taken to play against the mover.

use crate::engine::cpu::Cpu;
use crate::engine::state::{Layout, State, Task};
use crate::engine::{Cell, Geometry, IllegalMove, Position};

const WIN: i32 = 1_000_000;
const MAX_DEPTH: u32 = 100;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    pub nodes: u64,
    /// Chooses among equally good moves.
    pub seed: u64,
}

impl Limits {
    pub const NONE: Self = Self { nodes: u64::MAX, seed: 0 };
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Outcome {
    pub cell: Cell,
    pub depth: u32,
    pub nodes: u64,
}

/// Deepens until the result is certain, the limits are reached or `stop` says so.
pub(crate) fn search(position: &Position, limits: Limits, stop: &dyn Fn() -> bool) -> Result<Outcome, IllegalMove> {
    position.running()?;
    let (index, depth, nodes) = position.specialise(Deepen { limits, stop });
    Ok(Outcome { cell: position.board().cell_at(index), depth, nodes })
}

struct Deepen<'a> {
    limits: Limits,
    stop: &'a dyn Fn() -> bool,
}

impl Task for Deepen<'_> {
    type Output = (usize, u32, u64);

    fn run<L: Layout, C: Cpu>(self, _: C, geometry: &Geometry, root: State<L>) -> Self::Output {
        let mut moves: Vec<_> = root.legal_moves(geometry).collect();
        fastrand::Rng::with_seed(self.limits.seed).shuffle(&mut moves);
        let mut tree = Tree { task: self, geometry, player: root.mover, nodes: 0 };
        let mut reached = 0;
        'deepen: for depth in 1..=MAX_DEPTH {
            let mut best = -WIN;
            for at in 0..moves.len() {
                let Some(score) = tree.score_move(&root, moves[at], depth, 1, best, WIN) else { break 'deepen };
                if score > best {
                    best = score;
                    moves[..=at].rotate_right(1);
                }
            }
            reached = depth;
            if best.abs() >= WIN - MAX_DEPTH as i32 {
                break;
            }
        }
        (moves[0], reached, tree.nodes)
    }
}

struct Tree<'a> {
    task: Deepen<'a>,
    geometry: &'a Geometry,
    player: usize,
    nodes: u64,
}

impl Tree<'_> {
    /// The score for `self.player` after a move, or `None` if the search has to stop.
    fn score_move<L: Layout>(
        &mut self,
        parent: &State<L>,
        index: usize,
        depth: u32,
        ply: i32,
        mut alpha: i32,
        mut beta: i32,
    ) -> Option<i32> {
        self.nodes += 1;
        if (ply > 1 && self.nodes > self.task.limits.nodes) || (self.nodes.is_multiple_of(64) && (self.task.stop)()) {
            return None;
        }
        let mut state = parent.clone();
        state.play(self.geometry, index, &mut ());
        if state.alive >> self.player & 1 == 0 {
            return Some(ply - WIN);
        } else if state.is_over() {
            return Some(WIN - ply);
        } else if depth == 1 {
            return Some(self.orb_lead(&state));
        }
        let maximising = state.mover == self.player;
        for reply in state.legal_moves(self.geometry) {
            let score = self.score_move(&state, reply, depth - 1, ply + 1, alpha, beta)?;
            if maximising {
                alpha = alpha.max(score);
            } else {
                beta = beta.min(score);
            }
            if alpha >= beta {
                break;
            }
        }
        Some(if maximising { alpha } else { beta })
    }

    fn orb_lead<L: Layout>(&self, state: &State<L>) -> i32 {
        let mut lead = 0;
        for (word, masks) in state.words().iter().zip(&self.geometry.masks) {
            let sum =
                |planes: [u64; 3], cells: u64| (0..3).map(|at| (planes[at] & cells).count_ones() << at).sum::<u32>();
            let orbs = |cells| (sum(word.count, cells) - sum(masks.bias, cells)) as i32;
            lead += orbs(word.owned_by(self.player)) - orbs(word.foreign(self.player));
        }
        lead
    }
}
