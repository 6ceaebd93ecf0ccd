//! Iterative deepening over the moves of the position that was asked about.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use super::memo::Memo;
use super::net::{Evaluator, Network};
use super::score::{LOGIT, PROVEN, Score, WIN, forced_end};
use super::sight::Sight;
use super::table::{Table, mix};
use super::tree::{Node, Stopped, Tree};
use super::{Analysis, Control, Limits, Line, Searcher};
use crate::engine::cpu::Cpu;
use crate::engine::state::{Layout, State, Task};
use crate::engine::{Geometry, Position};

/// How many bursting moves are tried for a win in one, whatever the limits say.
const ATTACKS_ALWAYS_TRIED: usize = 256;
/// The most moves in an expected line.
const MAX_LINE: usize = 40;
const LONG_ODDS: Score = -3 * LOGIT;
const ASPIRATION: Score = LOGIT / 4;

pub(super) struct Deepen<'a, 'c> {
    pub position: &'a Position,
    pub network: &'a Network,
    pub table: &'a Table,
    /// One for each thread.
    pub memos: &'a mut [Memo],
    pub limits: &'a Limits,
    pub control: &'a mut Control<'c>,
}

#[derive(Clone, Copy)]
struct RootMove {
    index: usize,
    /// Exact for the moves that are reported, which come first.
    score: Score,
}

impl Task for Deepen<'_, '_> {
    type Output = Analysis;

    fn run<L: Layout, C: Cpu>(self, cpu: C, geometry: &Geometry, state: State<L>) -> Analysis {
        let Self { position, network, table, memos, limits, control } = self;
        let (stop, finished, helper_nodes) = (control.stop, AtomicBool::new(false), AtomicU64::new(0));
        let helper_stop = || finished.load(Relaxed);
        let board = position.board();
        let salt = geometry.masks.iter().fold(mix(board.cols().into(), geometry.hex.into()), |salt, masks| {
            mix(salt, masks.cells ^ u64::from(position.players_left() > 2))
        });
        let root = |stop, memo| Root {
            tree: Tree {
                cpu,
                geometry,
                evaluator: Evaluator::new(network, board),
                table,
                memo,
                salt,
                player: state.mover,
                nodes: 0,
                max_nodes: limits.nodes,
                stop,
                // Nodes cost more on larger boards.
                poll_mask: if L::SMALL {
                    127
                } else if board.area() <= 512 {
                    15
                } else {
                    0
                },
                tuning: &limits.tuning,
                candidates: Default::default(),
                history: vec![[0; 2]; board.area()],
            },
            position,
            state: state.clone(),
            limits,
            moves: Vec::new(),
            estimate: 0,
            scored: 1,
            depth: 0,
        };

        let (memo, helper_memos) = memos.split_first_mut().expect("a search has a thread");
        let mut main = root(stop, memo);
        main.list_moves();
        if main.moves[0].score < PROVEN || limits.lines > 1 {
            std::thread::scope(|scope| {
                // Helpers search the same tree, some a step ahead, and help only through the table.
                for (number, memo) in (1..).zip(helper_memos) {
                    let (mut helper, nodes) =
                        (Root { moves: main.moves.clone(), ..root(&helper_stop, memo) }, &helper_nodes);
                    let _ =
                        std::thread::Builder::new().stack_size(Searcher::STACK_BYTES).spawn_scoped(scope, move || {
                            helper.deepen(1 + number % 2, &mut |_| true);
                            nodes.fetch_add(helper.tree.nodes, Relaxed);
                        });
                }
                main.deepen(1, &mut |root| control.deepened.as_mut().is_none_or(|deepened| deepened(&root.analysis())));
                finished.store(true, Relaxed);
            });
        }
        let analysis = main.analysis();
        Analysis { nodes: analysis.nodes + helper_nodes.into_inner(), ..analysis }
    }
}

struct Root<'a, L, C> {
    tree: Tree<'a, C>,
    position: &'a Position,
    state: State<L>,
    limits: &'a Limits,
    /// Best first.
    moves: Vec<RootMove>,
    /// The network's, before any search.
    estimate: Score,
    /// How many of them have a score of their own.
    scored: usize,
    /// Of the last iteration that finished.
    depth: i32,
}

impl<L: Layout, C: Cpu> Root<'_, L, C> {
    /// Orders the moves by the network alone, with a win in one first. This much is done however short the time.
    fn list_moves(&mut self) {
        let (tree, state) = (&mut self.tree, &self.state);
        let sight = Sight::new(state, state.mover);
        let score = tree.evaluate(state, &sight);
        self.estimate = score;
        let only = self.limits.only.and_then(|cell| self.position.board().index(cell));
        let moves = state.legal_moves(tree.geometry).filter(|&index| only.is_none_or(|only| only == index));
        self.moves = moves.map(|index| RootMove { index, score }).collect();
        fastrand::Rng::with_seed(self.limits.seed).shuffle(&mut self.moves);
        let policy = tree.evaluator.policy();
        self.moves.sort_by_cached_key(|candidate| Reverse(tree.evaluator.promise(tree.cpu, &policy, candidate.index)));

        let chains: Vec<_> = sight.attacks(tree.geometry).filter(|_| only.is_none()).collect();
        let bursts = self.moves.iter().map(|candidate| candidate.index).filter(|&index| sight.bursts(index));
        let tries = chains.into_iter().chain(bursts).enumerate();
        let mut tries = tries.take_while(|&(tried, _)| tried < ATTACKS_ALWAYS_TRIED || !(tree.stop)());
        if let Some((_, index)) = tries.find(|&(_, index)| tree.after(state, index).is_over()) {
            self.moves.sort_by_key(|candidate| candidate.index != index);
            (self.moves[0].score, self.depth) = (WIN - 1, 1);
        }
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
        let (mover, lines) = (self.state.mover, self.limits.lines);
        let RootMove { index, score: before } = self.moves[at];
        let child = self.tree.after(&self.state, index);
        let mut score_within = |depth: i32, window| {
            self.tree.score_child(mover, &child, Node { depth: depth - 1, ply: 1, strayed: false }, window)
        };
        let score = if at >= lines {
            let bar = self.moves[lines - 1].score;
            let reduction = if bar > -PROVEN { ((at - lines + 1).ilog2() as i32 * 3 / 4).min(depth - 2) } else { 0 };
            if bar > -PROVEN && depth > 1 && at - lines >= (depth * depth) as usize {
                return Ok(());
            }
            let scout = (bar, bar + 1);
            if (reduction > 0 && score_within(depth - reduction, scout)? <= bar) || score_within(depth, scout)? <= bar {
                return Ok(());
            }
            match score_within(depth, (bar, WIN))? {
                score if score > bar => score,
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

    fn analysis(&self) -> Analysis {
        let line = |candidate: &RootMove| Line {
            score: candidate.score,
            melee_estimate: (self.position.players_left() > 2).then_some(self.estimate),
            moves: self
                .expected_line(candidate)
                .into_iter()
                .map(|index| self.position.board().cell_at(index))
                .collect(),
        };
        let mut lines: Vec<_> = self.moves.iter().take(self.limits.lines.min(self.scored)).map(line).collect();
        lines.sort_by_key(|line| Reverse(line.score));
        Analysis { lines, depth: self.depth as u32, nodes: self.tree.nodes.min(self.limits.nodes) }
    }

    /// Follows the best moves in the table, as far as they go.
    fn expected_line(&self, first: &RootMove) -> Vec<usize> {
        let length = forced_end(first.score).map_or(self.depth.max(1), i32::abs) as usize;
        let (tree, mut line) = (&self.tree, vec![first.index]);
        let mut state = tree.after(&self.state, first.index);
        while line.len() < length.min(MAX_LINE) && !tree.is_decided(&state) {
            let winning = tree.winning_attack(&state, &Sight::new(&state, state.mover));
            let legal = |&index: &usize| state.legal_moves(tree.geometry).any(|legal| legal == index);
            let known = || tree.table.get(tree.key(&state), 0).map(|entry| entry.best).filter(legal);
            let Some(index) = winning.or_else(known) else { break };
            state = tree.after(&state, index);
            line.push(index);
        }
        line
    }
}
