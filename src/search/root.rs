//! Iterative deepening over the moves of the position that was asked about.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use chain_reaction_engine::Position;
use chain_reaction_engine::cpu::Portable;

use crate::eval_cache::EvalCache;
use crate::net::{Evaluator, Network};
use crate::score::{LOGIT, PROVEN, Score, WIN, forced_end};
use crate::table::{TranspositionTable, mix};
use crate::threats::Threats;
use crate::tree::{Context, Stopped, Subtrees, WaveCounter};
use crate::{Analysis, Limits, Line, Searcher, Stop};

/// The look for a win in one goes on until it has tried this many moves or run this many waves, whatever the limits say.
const ATTACKS_ALWAYS_TRIED: usize = 256;
const WAVES_ALWAYS_RUN: u32 = 8192;
/// The most moves in a principal variation.
const MAX_LINE: usize = 40;
/// The score of a move that has not been searched, when all that have been lose.
const LONG_ODDS: Score = -3 * LOGIT;
/// Half the width of the aspiration window.
const ASPIRATION: Score = LOGIT / 4;

/// Asked after each depth whether to start another. It can get the analysis so far.
pub(crate) type CarryOn<'a> = &'a mut dyn FnMut(&dyn Fn() -> Analysis) -> bool;

/// What the threads of one search share.
#[derive(Clone, Copy)]
pub(crate) struct Search<'a> {
    pub position: &'a Position,
    pub network: &'a Network,
    pub table: &'a TranspositionTable,
    pub limits: &'a Limits,
    /// Whether to do without the instructions that only some processors have.
    pub is_portable: bool,
}

#[derive(Clone, Copy)]
struct RootMove {
    index: usize,
    /// Exact for the moves that are reported, which come first.
    score: Score,
}

impl<'a> Search<'a> {
    /// Searches with a thread for each cache.
    pub fn run(self, eval_caches: &mut [EvalCache], stop: Stop<'_>, carry_on: CarryOn<'_>) -> Analysis {
        let (is_finished, helper_nodes) = (AtomicBool::new(false), AtomicU64::new(0));
        let helper_stop = || is_finished.load(Relaxed);
        let (eval_cache, helper_caches) = eval_caches.split_first_mut().expect("a search has a thread");
        let mut evaluator = self.evaluator();
        let static_eval = evaluator.evaluate_position(self.position, self.position.state().mover);
        let mut main = self.root(self.ordered_moves(&evaluator, static_eval), evaluator, eval_cache, stop);
        let was_stopped = main.find_win_in_one(stop).is_err();
        if !was_stopped && (main.moves[0].score < PROVEN || self.limits.lines > 1) {
            std::thread::scope(|scope| {
                // Lazy SMP: helpers search the same tree, some a step ahead, and help only through the table.
                for (number, eval_cache) in (1..).zip(helper_caches) {
                    let mut helper = self.root(main.moves.clone(), self.evaluator(), eval_cache, &helper_stop);
                    let nodes = &helper_nodes;
                    let _ =
                        std::thread::Builder::new().stack_size(Searcher::STACK_BYTES).spawn_scoped(scope, move || {
                            helper.deepen(1 + number % 2, &mut |_| true);
                            nodes.fetch_add(helper.tree.nodes(), Relaxed);
                        });
                }
                main.deepen(1, &mut |root| carry_on(&|| root.analysis(static_eval)));
                is_finished.store(true, Relaxed);
            });
        }
        let analysis = main.analysis(static_eval);
        Analysis { nodes: analysis.nodes + helper_nodes.load(Relaxed), ..analysis }
    }

    fn evaluator(self) -> Evaluator<'a> {
        Evaluator::new(self.network, self.position.board())
    }

    /// By the policy alone, which the evaluator holds for the root.
    fn ordered_moves(self, evaluator: &Evaluator<'_>, score: Score) -> Vec<RootMove> {
        let only = self.limits.only.and_then(|cell| self.position.board().index(cell));
        let moves = self.position.legal_indices().filter(|&index| only.is_none_or(|only| only == index));
        let mut moves: Vec<_> = moves.map(|index| RootMove { index, score }).collect();
        fastrand::Rng::with_seed(self.limits.seed).shuffle(&mut moves);
        let weights = evaluator.policy_weights();
        moves.sort_by_cached_key(|candidate| Reverse(evaluator.policy(Portable, &weights, candidate.index)));
        moves
    }

    fn root(
        self,
        moves: Vec<RootMove>,
        evaluator: Evaluator<'a>,
        eval_cache: &'a mut EvalCache,
        stop: Stop<'a>,
    ) -> Root<'a> {
        let Self { position, table, limits, .. } = self;
        let geometry = position.board().geometry();
        let salt = geometry.masks.iter().fold(mix(geometry.cols.into(), geometry.hex.into()), |salt, masks| {
            mix(salt, masks.cells ^ u64::from(position.players_left() > 2))
        });
        let has_holes = !position.board().holes().is_empty();
        let context = Context { geometry, evaluator, table, eval_cache, salt, has_holes, limits, stop };
        let tree = match self.is_portable {
            true => position.state().specialise_on(Portable, geometry, context),
            false => position.specialise(context),
        };
        Root { tree, position, limits, moves, scored: 1, depth: 0 }
    }
}

/// One thread's view of the root.
struct Root<'a> {
    tree: Box<dyn Subtrees + 'a>,
    position: &'a Position,
    limits: &'a Limits,
    /// Best first.
    moves: Vec<RootMove>,
    /// How many of them have a score of their own.
    scored: usize,
    /// Of the last iteration that finished.
    depth: i32,
}

impl Root<'_> {
    /// Puts a win in one first, if there is one. This much is done however short the time.
    fn find_win_in_one(&mut self, stop: Stop<'_>) -> Result<(), Stopped> {
        let (position, board) = (self.position, self.position.board());
        let threats = Threats::new(position.state(), position.state().mover);
        let chains: Vec<_> = threats.attacks(board.geometry()).filter(|_| self.limits.only.is_none()).collect();
        let bursts = self.moves.iter().map(|candidate| candidate.index).filter(|&index| threats.bursts(index));
        let mut waves = WaveCounter(0);
        for (tried, index) in chains.into_iter().chain(bursts).enumerate() {
            if (tried >= ATTACKS_ALWAYS_TRIED || waves.0 >= WAVES_ALWAYS_RUN) && stop() {
                return Err(Stopped);
            }
            let mut child = position.state().clone();
            child.play(board.geometry(), index, &mut waves);
            if child.is_over() {
                self.moves.sort_by_key(|candidate| candidate.index != index);
                (self.moves[0].score, self.depth) = (WIN - 1, 1);
                break;
            }
        }
        Ok(())
    }

    fn deepen(&mut self, first_depth: i32, carry_on: &mut dyn FnMut(&Self) -> bool) {
        for depth in first_depth..=self.limits.depth as i32 {
            let hopeful = self.moves[0].score > -PROVEN;
            for at in 0..self.moves.len() {
                if self.search_move(at, depth).is_err() {
                    if hopeful && self.moves[0].score <= -PROVEN {
                        // Every move so far has just turned out to lose. This one may not.
                        self.moves[at].score = LONG_ODDS;
                        self.moves[..=at].rotate_right(1);
                    }
                    return;
                }
                self.scored = self.scored.max(at + 1);
            }
            self.depth = depth;
            // Reductions can hide a quicker end, so look well past the one that is known.
            let settled = |line: &RootMove| forced_end(line.score).is_some_and(|moves| depth > 3 * moves.abs());
            if !carry_on(self) || self.moves.iter().take(self.limits.lines).all(settled) {
                return;
            }
        }
    }

    /// Searches one move, after those before it. If it turns out to be one of the best it takes its place at once, so an
    /// iteration that is cut short still counts.
    fn search_move(&mut self, at: usize, depth: i32) -> Result<(), Stopped> {
        let (RootMove { index, score: before }, lines) = (self.moves[at], self.limits.lines);
        let mut score_within = |depth: i32, window| self.tree.score_move(index, depth, window);
        let score = if at >= lines {
            let alpha = self.moves[lines - 1].score;
            let reduction = if alpha > -PROVEN { ((at - lines + 1).ilog2() as i32 * 3 / 4).min(depth - 2) } else { 0 };
            if alpha > -PROVEN && depth > 1 && at - lines >= (depth * depth) as usize {
                return Ok(());
            }
            let null_window = (alpha, alpha + 1);
            if (reduction > 0 && score_within(depth - reduction, null_window)? <= alpha)
                || score_within(depth, null_window)? <= alpha
            {
                return Ok(());
            }
            match score_within(depth, (alpha, WIN))? {
                score if score > alpha => score,
                _ => return Ok(()),
            }
        } else if before >= PROVEN {
            // What has been proven stays so, even if this search misses it.
            score_within(depth, (before, WIN))?.max(before)
        } else if before <= -PROVEN {
            score_within(depth, (-WIN, before))?.min(before)
        } else {
            let (low, high) = if depth > 3 { (before - ASPIRATION, before + ASPIRATION) } else { (-WIN, WIN) };
            match score_within(depth, (low, high))? {
                score if low < score && score < high => score,
                _ => score_within(depth, (-WIN, WIN))?,
            }
        };
        let place = self.moves[..at.min(lines)].partition_point(|other| other.score >= score);
        self.moves[at].score = score;
        self.moves[place..=at].rotate_right(1);
        Ok(())
    }

    fn analysis(&self, static_eval: Score) -> Analysis {
        let line = |candidate: &RootMove| {
            let length = forced_end(candidate.score).map_or(self.depth.max(1), i32::abs) as usize;
            let moves = self.tree.principal_variation(candidate.index, length.min(MAX_LINE));
            Line {
                score: candidate.score,
                melee_static_eval: (self.position.players_left() > 2).then_some(static_eval),
                moves: moves.into_iter().map(|index| self.position.board().cell_at(index)).collect(),
            }
        };
        let mut lines: Vec<_> = self.moves.iter().take(self.limits.lines.min(self.scored)).map(line).collect();
        lines.sort_by_key(|line| Reverse(line.score));
        Analysis { lines, depth: self.depth as u32, nodes: self.tree.nodes().min(self.limits.nodes) }
    }
}
