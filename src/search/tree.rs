//! Principal variation search between two sides: the root player, and everyone else.
//!
//! No move is pruned while every move so far loses by force, and a static evaluation never claims an end. So a score that
//! claims a forced end is a proof, however much was reduced.

use std::array::from_fn;

use chain_reaction_engine::cpu::{Cpu, InstructionSet};
use chain_reaction_engine::layout::Layout;
use chain_reaction_engine::state::State;
use chain_reaction_engine::{Geometry, Observer, ones};

use crate::Stop;
use crate::claims::Claims;
use crate::eval_cache::{CachedEval, EvalCache};
use crate::move_order::{MoveList, MoveOrder, Place};
use crate::net::{Estimate, Evaluator};
use crate::score::{LOGIT, PROVEN, Score, WIN, squash_score};
use crate::table::{Entry, TranspositionTable, mix};
use crate::threats::{Threats, nearest_attacks};
use crate::tuning::{OpponentModel, Tuning};

/// Depths are in hundredths of a move.
pub(crate) const MOVE: i32 = 100;
const MAX_PLY: i32 = 200;
const MAX_DEFERRED: usize = 4;
/// In waves.
const LONG_CASCADE: u32 = 128;
/// Added to the network's spread, which is too sure of a game that looks decided.
const LEAST_SPREAD: f32 = 0.017;

/// The search has hit a limit, and the score in hand means nothing.
pub(crate) struct Stopped;

/// Where a node is in the search.
#[derive(Clone, Copy)]
pub(crate) struct Node {
    pub depth: i32,
    pub ply: i32,
    /// The move that led here.
    pub last: u16,
    /// With three or more players: whether one of the others has deviated from the policy's first move since the root
    /// player moved. Only one may, or the search would never get back to the root player's turn.
    pub has_deviated: bool,
}

impl Node {
    #[inline(always)]
    fn after(self, index: usize, depth: i32, has_deviated: bool) -> Self {
        Self { depth, ply: self.ply + 1, last: index as u16, has_deviated }
    }
}

/// What one thread's search works with, apart from the instruction set and the layout.
pub(crate) struct Context<'a> {
    pub geometry: &'a Geometry,
    pub evaluator: Evaluator<'a>,
    pub table: &'a TranspositionTable,
    /// If there are other threads.
    pub claims: Option<&'a Claims>,
    pub eval_cache: &'a mut EvalCache,
    /// Stands for the board and the network in every key.
    pub salt: u64,
    pub has_holes: bool,
    pub tuning: Tuning,
    pub max_nodes: u64,
    pub stop: Stop<'a>,
}

impl Context<'_> {
    /// Plays a move. On a large board one cascade can take as long as thousands of nodes, so after a long one it asks
    /// whether to stop.
    #[inline(always)]
    fn after<L: Layout>(&self, state: &State<L>, index: usize) -> Result<State<L>, Stopped> {
        let (mut child, mut counter) = (state.clone(), WaveCounter::new(self.evaluator.instructions));
        if L::SMALL {
            child.play(self.geometry, index, &mut ());
        } else {
            child.play(self.geometry, index, &mut counter);
        }
        if counter.waves > LONG_CASCADE && (self.stop)() { Err(Stopped) } else { Ok(child) }
    }

    /// Not inlined, and not compiled for each instruction set.
    #[inline(never)]
    pub fn cold_after<L: Layout>(&self, state: &State<L>, index: usize) -> Result<State<L>, Stopped> {
        self.after(state, index)
    }
}

pub(crate) struct WaveCounter {
    pub waves: u32,
    instructions: InstructionSet,
}

impl WaveCounter {
    #[inline(always)]
    pub fn new(instructions: InstructionSet) -> Self {
        Self { waves: 0, instructions }
    }
}

impl Observer for WaveCounter {
    #[inline(always)]
    fn wave_ended(&mut self, _: u64) {
        self.waves += 1;
    }

    #[inline(always)]
    fn shortcut(&self) -> Option<InstructionSet> {
        Some(self.instructions)
    }
}

pub(crate) struct Tree<'a, C> {
    pub cpu: C,
    pub with: Context<'a>,
    /// The player to move at the root.
    pub player: usize,
    pub nodes: u64,
    /// `stop` is asked when the node count has none of these bits.
    pub poll_mask: u64,
    pub order: MoveOrder,
}

/// How far a position's evaluation is above beta and below alpha, in hundredths of its spread. Against a proven bound
/// it is neither.
#[inline(always)]
fn lead_and_lag(
    tuning: &Tuning,
    estimate: Estimate,
    entry: Option<Entry>,
    (alpha, beta): (Score, Score),
) -> (i32, i32) {
    let mut guess = squash_score(estimate.score);
    let corrects =
        |entry: &Entry| if entry.score > estimate.score { entry.is_lower_bound } else { entry.is_upper_bound };
    if let Some(entry) = entry.filter(corrects) {
        guess += (squash_score(entry.score) - guess) * tuning.table_trust as f32 * 0.01;
    }
    let scale = 100.0 / (estimate.spread + LEAST_SPREAD);
    let above = |bound: Score| if bound.abs() < PROVEN { ((guess - squash_score(bound)) * scale) as i32 } else { 0 };
    (above(beta).max(0), (-above(alpha)).max(0))
}

impl<C: Cpu> Tree<'_, C> {
    #[inline(always)]
    pub fn key<L: Layout>(&self, state: &State<L>) -> u64 {
        let turn = state.alive << 8 | (state.mover as u64) << 4 | if L::DUEL { 0 } else { self.player as u64 };
        let mut key = mix(self.with.salt, turn);
        for word in state.words() {
            key = mix(key ^ word.count[0], mix(word.count[1], word.count[2]));
            key = word.owner.as_ref().iter().fold(key, |key, &plane| mix(key, plane));
        }
        key
    }

    /// Whether the move that led here has won for the side that made it.
    #[inline(always)]
    pub fn is_decided<L: Layout>(&self, state: &State<L>) -> bool {
        state.is_over() || (!L::DUEL && state.alive >> self.player & 1 == 0)
    }

    /// Whether the mover is one of several who play against the root player.
    #[inline(always)]
    fn among_rivals<L: Layout>(&self, state: &State<L>) -> bool {
        !L::DUEL && state.mover != self.player && state.alive.count_ones() > 2
    }

    /// A move with which the side to move wins at once. It may miss one in which a cell has to burst twice.
    #[inline(always)]
    pub fn winning_attack<L: Layout>(&self, state: &State<L>, threats: &Threats) -> Result<Option<usize>, Stopped> {
        let cells = |player| state.cell_count(player);
        let needed = match () {
            // Chains alone say too little of what an attack captures.
            () if self.with.evaluator.features.follows_only_chains => 1,
            () if L::DUEL => cells(state.mover ^ 1),
            () if state.mover == self.player => ones(state.alive ^ (1 << self.player)).map(cells).sum(),
            () => cells(self.player),
        };
        for attack in threats.attacks.iter().take_while(|attack| attack.captures() >= needed.max(1)) {
            if self.is_decided(&self.with.cold_after(state, attack.index())?) {
                return Ok(Some(attack.index()));
            }
        }
        Ok(None)
    }

    /// Not inlined, because there are several callers.
    pub fn find_threats<L: Layout>(&mut self, state: &State<L>, viewer: usize) -> Threats {
        self.cpu.run(
            #[inline(always)]
            || Threats::find(self.with.geometry, state, viewer, &mut self.with.evaluator.features),
        )
    }

    #[inline(always)]
    fn evaluate<L: Layout>(&mut self, state: &State<L>, viewer: usize) -> Estimate {
        self.find_threats(state, viewer);
        self.with.evaluator.evaluate(viewer)
    }

    #[inline(always)]
    pub fn count_node(&mut self) -> Result<(), Stopped> {
        self.nodes += 1;
        let is_stopped = self.nodes > self.with.max_nodes || (self.nodes & self.poll_mask == 0 && (self.with.stop)());
        if is_stopped { Err(Stopped) } else { Ok(()) }
    }

    /// The score of `child` for the side of `mover`, who has just moved to it.
    #[inline(always)]
    pub fn score_child<L: Layout>(
        &mut self,
        mover: usize,
        child: &State<L>,
        node: Node,
        (alpha, beta): (Score, Score),
    ) -> Result<Score, Stopped> {
        if self.is_decided(child) {
            Ok(WIN - node.ply)
        } else if L::DUEL || mover == self.player || child.mover == self.player {
            Ok(-self.search(child, node, -beta, -alpha)?)
        } else {
            self.search(child, node, alpha, beta)
        }
    }

    fn search<L: Layout>(&mut self, state: &State<L>, node: Node, alpha: Score, beta: Score) -> Result<Score, Stopped> {
        self.cpu.run(
            #[inline(always)]
            || self.visit(state, node, alpha, beta),
        )
    }

    #[inline(always)]
    fn visit<L: Layout>(&mut self, state: &State<L>, node: Node, alpha: Score, beta: Score) -> Result<Score, Stopped> {
        self.count_node()?;
        let Node { depth, ply, .. } = node;
        // Mate distance pruning.
        let soonest_win = WIN - ply - 1;
        if alpha >= soonest_win {
            return Ok(soonest_win);
        }

        let key = self.key(state);
        let table_key = key ^ u64::from(node.has_deviated);
        self.with.eval_cache.prefetch(self.cpu, key);
        let may_go_on = depth + self.with.tuning.danger_extension > 0;
        let entry = if may_go_on { self.with.table.get(table_key, ply) } else { None };
        if let Some(entry) = entry.filter(|entry| entry.depth >= depth || entry.is_proof())
            && ((entry.is_lower_bound && entry.score >= beta) || (entry.is_upper_bound && entry.score <= alpha))
        {
            return Ok(entry.score);
        }

        let ends_round = self.among_rivals(state) && (depth <= 0 || ply >= MAX_PLY);
        let (cached, is_fresh) = match self.with.eval_cache.get(key) {
            Some(cached) => (cached, false),
            None => {
                let threats = self.find_threats(state, state.mover);
                if self.winning_attack(state, &threats)?.is_some() {
                    return Ok(soonest_win);
                }
                match ends_round {
                    true => (CachedEval::default(), false),
                    false => (self.with.eval_cache.put(key, self.with.evaluator.evaluate(state.mover), threats), true),
                }
            }
        };
        if ends_round {
            return Ok(-self.evaluate(state, self.player).score);
        }
        let (tuning, static_eval, mut reach) = (&self.with.tuning, cached.estimate.score, depth);
        // A rival's own evaluation says little about the root player's chances.
        if !self.among_rivals(state) {
            let (lead, lag) = lead_and_lag(tuning, cached.estimate, entry, (alpha, beta));
            // Reverse futility pruning.
            if static_eval >= beta
                && lead > tuning.futility_margin + tuning.futility_margin_per_depth * depth.max(0) / MOVE
            {
                return Ok(static_eval);
            }
            reach += if cached.threats.is_in_danger { tuning.danger_extension } else { 0 };
            reach -= (lead * tuning.lead_reduction + lag * tuning.lag_reduction) / 100;
            reach = reach * 1000 / (1000 + lead * tuning.lead_divisor / 100);
            if reach <= 0 || ply >= MAX_PLY {
                return match lag > tuning.delta_margin {
                    true => Ok(static_eval),
                    false => self.quiescence(state, &cached.threats, node, (alpha, beta), static_eval),
                };
            }
        }

        let list = self.list_moves(state, node, (cached, is_fresh), entry.map(|entry| entry.best));
        let result = self.search_moves(state, Node { depth: reach, ..node }, (alpha, beta), list);
        self.order.discard(list);
        let (score, best) = result?;
        let (is_lower_bound, is_upper_bound) = (score > alpha, score < beta);
        self.with.table.put(table_key, ply, Entry { score, best, depth: depth.max(0), is_lower_bound, is_upper_bound });
        Ok(score)
    }

    /// Quiescence search: at the horizon the mover may stand pat, or play one of their biggest attacks.
    #[inline(always)]
    fn quiescence<L: Layout>(
        &mut self,
        state: &State<L>,
        threats: &Threats,
        node: Node,
        (alpha, beta): (Score, Score),
        static_eval: Score,
    ) -> Result<Score, Stopped> {
        let mut best = static_eval;
        if best < beta && node.depth > -self.with.tuning.quiescence_depth && node.ply < MAX_PLY {
            let attacks = match self.with.tuning.attacks_by_size {
                true => from_fn(|at| {
                    threats.attacks.get(at).filter(|attack| attack.captures() > 0).map(|attack| attack.index() as u16)
                }),
                false => nearest_attacks(self.with.geometry, state),
            };
            for index in attacks.into_iter().map_while(|index| index.map(usize::from)) {
                let child = self.with.after(state, index)?;
                let next = node.after(index, node.depth.min(0) - MOVE, false);
                best = best.max(self.score_child(state.mover, &child, next, (alpha.max(best), beta))?);
                if best >= beta {
                    break;
                }
            }
        }
        Ok(best)
    }

    #[inline(always)]
    fn place(&self, mover: usize, node: Node) -> Place {
        Place { side: usize::from(mover == self.player), ply: node.ply, last: node.last }
    }

    /// `is_fresh` says that the evaluator still holds this position.
    #[inline(always)]
    fn list_moves<L: Layout>(
        &mut self,
        state: &State<L>,
        node: Node,
        (mut cached, is_fresh): (CachedEval, bool),
        hash_move: Option<usize>,
    ) -> MoveList {
        if self.with.eval_cache.policy(cached).is_none() {
            if !is_fresh {
                self.evaluate(state, state.mover);
            }
            cached = self.with.eval_cache.put_with_policy(cached, |list| self.with.evaluator.policy(list));
        }
        let (place, policy) = (self.place(state.mover, node), self.with.eval_cache.policy(cached).unwrap_or_default());
        let legal = (0..state.words().len()).map(|word| state.legal(self.with.geometry, word));
        self.order.list(&self.with.tuning, place, legal, policy, hash_move)
    }

    /// The move loop.
    #[inline(always)]
    fn search_moves<L: Layout>(
        &mut self,
        state: &State<L>,
        node: Node,
        (mut alpha, beta): (Score, Score),
        list: MoveList,
    ) -> Result<(Score, usize), Stopped> {
        let (tuning, mover) = (&self.with.tuning, state.mover);
        let in_a_round = self.among_rivals(state) && tuning.opponents != OpponentModel::Paranoid;
        let must_follow_policy = in_a_round && (node.has_deviated || tuning.opponents == OpponentModel::Policy);
        let cost = MOVE + tuning.breadth_cost * list.breadth / 100;
        let margin = tuning.pruning_margin + tuning.pruning_margin_per_depth * node.depth / MOVE;
        let reduction_rate = tuning.reduction + tuning.reduction_per_depth * node.depth / (10 * MOVE);
        let claims = self.with.claims.filter(|_| node.depth >= tuning.shared_depth);
        let (mut best, mut best_move, mut listed) = (-WIN, 0, 0u32);
        // Moves that another thread was searching, with their reductions.
        let (mut deferred, mut waiting) = ([(0, 0); MAX_DEFERRED], 0);
        loop {
            let tuning = &self.with.tuning;
            let policy_gap = |prior: Score| {
                let lateness = tuning.late_move_penalty * (4 * listed * listed).ilog2() as i32 / 2;
                (list.best_prior - prior).clamp(0, 64 * LOGIT) + lateness
            };
            // Late move pruning, and then late move reductions.
            let is_pruned =
                |prior: Score| listed > 0 && best > -PROVEN && (must_follow_policy || policy_gap(prior) > margin);
            let reduced = |prior: Score| {
                let reduction = (policy_gap(prior) * reduction_rate / LOGIT - tuning.reduction_waived).max(0);
                if best > -PROVEN { reduction } else { reduction * tuning.reduction_when_lost / 100 }
            };
            let (index, reduction, may_wait) = match self.order.next(list) {
                Some(candidate) if listed == 0 => (candidate.index(), 0, false),
                Some(candidate) if !is_pruned(candidate.prior()) => {
                    (candidate.index(), reduced(candidate.prior()), true)
                }
                _ if waiting == 0 => break,
                _ => {
                    self.order.discard(list);
                    waiting -= 1;
                    (deferred[waiting].0, deferred[waiting].1, false)
                }
            };
            let is_first = listed == 0;
            listed += 1;
            let child = self.with.after(state, index)?;
            let mut _claim = None;
            if let Some(claims) = claims.filter(|_| !is_first) {
                let key = self.key(&child);
                if may_wait && waiting < MAX_DEFERRED && claims.is_taken(key) {
                    (deferred[waiting], waiting) = ((index, reduction), waiting + 1);
                    continue;
                }
                _claim = Some(claims.take(key));
            }
            // The others' moves count as one between them, and no reduction ends their round early.
            let round_goes_on = in_a_round && child.mover != self.player;
            let next = match round_goes_on {
                true => node.after(index, node.depth, node.has_deviated || !is_first),
                false => node.after(index, node.depth - cost, false),
            };
            let reduction = reduction.min(next.depth - i32::from(round_goes_on));

            let (mut score, null_window) = (alpha + 1, (alpha, alpha + 1));
            if reduction > 0 {
                score = self.score_child(mover, &child, Node { depth: next.depth - reduction, ..next }, null_window)?;
            }
            if score > alpha && !is_first && beta - alpha > 1 {
                score = self.score_child(mover, &child, next, null_window)?;
            }
            if score > alpha {
                score = self.score_child(mover, &child, next, (alpha, beta))?;
            }
            if score > best {
                (best, best_move, alpha) = (score, index, alpha.max(score));
            }
            self.order.note(&self.with.tuning, self.place(mover, node), index, is_first, score >= beta);
            if score >= beta {
                break;
            }
        }
        Ok((best, best_move))
    }
}
