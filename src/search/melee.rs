//! The search among three or more players. A Monte Carlo tree search chooses the move, and takes turns with a much
//! smaller alpha-beta search, which looks for proofs.

use crate::mcts::{Mcts, Tried};
use crate::root::{CarryOn, MAX_LINE, Root};
use crate::score::{PROVEN, WIN, log_odds};
use crate::{Analysis, Limits, Line};

/// The tree search has this many nodes before the first look for a proof.
const FIRST_NODES: u64 = 256;
/// It then has this many for each of the other's.
const SHARE: u64 = 15;
/// A limit on depth says nothing of how many nodes the caller can wait for, so it gets fewer then.
const SHARE_TO_A_DEPTH: u64 = 3;

pub(crate) fn search(mut root: Root<'_>, carry_on: CarryOn<'_>) -> Analysis {
    let limits = root.limits;
    let moves = root.moves.iter().map(|candidate| (candidate.index, -candidate.policy_gap));
    let mut mcts = Mcts::new(&limits.tuning, limits.lines, root.position.state().mover, moves);
    let is_budgeted = limits.depth == Limits::MAX_DEPTH && (limits.nodes < u64::MAX || limits.time.is_some());
    // Every other simulation goes to a line that is behind, so this many visit each line.
    let for_each_line = 2 * limits.lines.min(root.moves.len()) as u64 * u64::from(root.position.players_left());
    let (mut proof_nodes, mut quota) = (0, FIRST_NODES.max(for_each_line).min(limits.nodes / 2));
    'search: for depth in 1..=limits.depth as i32 {
        while root.tree.nodes() - proof_nodes < quota && !root.has_won() {
            if mcts.simulate(&mut *root.tree).is_err() {
                break 'search;
            }
        }
        let before = root.tree.nodes();
        if root.search_to(depth).is_err() || !carry_on(&|| analysis(&root, &mcts)) {
            break;
        }
        // Once a loss is proven a depth takes no time, but the choice of move is still worth the rest of a budget.
        if root.is_settled() && (root.has_won() || !is_budgeted) {
            break;
        }
        proof_nodes += root.tree.nodes() - before;
        quota = match is_budgeted {
            true => (SHARE * proof_nodes).max(quota.saturating_add(quota / 2)),
            false => SHARE_TO_A_DEPTH * proof_nodes,
        };
    }
    analysis(&root, &mcts)
}

fn analysis(root: &Root<'_>, mcts: &Mcts<'_>) -> Analysis {
    let (proofs, tried) = (root.analysis(), mcts.best_moves(MAX_LINE));
    if root.has_won() || tried.len() < proofs.lines.len() {
        return proofs;
    }
    let line = |Tried { chance, line }| {
        let moves: Vec<_> = line.into_iter().map(|index| root.position.board().cell_at(index)).collect();
        let same = proofs.lines.iter().find(|proof| proof.cell() == moves[0]);
        let bound = same.map_or(WIN, |proof| proof.score).min(root.ceiling);
        Line::new(if bound <= -PROVEN { bound } else { log_odds(chance) }, chance.clamp(0.001, 0.999), true, moves)
    };
    Analysis { lines: tried.into_iter().map(line).collect(), ..proofs }
}
