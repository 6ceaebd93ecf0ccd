//! Principal variation search between two sides: the root player, and everyone else.
//!
//! Late move reductions and late move pruning go by the policy. Neither applies while every move so far loses by
//! force. So a score that claims a forced end is a proof.

use crate::eval_cache::{CachedEval, EvalCache};
use crate::net::Evaluator;
use crate::score::{PROVEN, Score, WIN};
use crate::table::{Entry, TranspositionTable, mix};
use crate::threats::Threats;
use crate::tuning::{OpponentModel, Tuning};
use crate::{Limits, Stop};
use chain_reaction_engine::cpu::Cpu;
use chain_reaction_engine::layout::Layout;
use chain_reaction_engine::specialise::Task;
use chain_reaction_engine::state::State;
use chain_reaction_engine::{Geometry, Observer, ones};

/// The most chains that one node sets off to look for a win. Only huge boards have more.
const MAX_ATTACKS: usize = 8;
const MAX_PLY: i32 = 200;
/// In waves.
const LONG_CASCADE: u32 = 128;

/// The search has hit a limit, and the score in hand means nothing.
pub(crate) struct Stopped;

/// A move and its prior, packed so that comparing two compares their priors.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Candidate(i32);

impl Candidate {
    const FIRST: Score = 1 << 18;

    #[inline(always)]
    fn new(index: usize, prior: Score) -> Self {
        Self(prior.clamp(-Self::FIRST, Self::FIRST) << 12 | index as i32)
    }

    #[inline(always)]
    fn index(self) -> usize {
        self.0 as usize & 0xfff
    }

    #[inline(always)]
    fn prior(self) -> Score {
        self.0 >> 12
    }
}

/// Where a node is in the search.
#[derive(Clone, Copy)]
struct Node {
    depth: i32,
    ply: i32,
    /// With three or more players: whether one of the others has deviated from the policy's first move since the root
    /// player moved. Only one may, or the search would never get back to the root player's turn.
    has_deviated: bool,
}

/// One thread's search, apart from the instruction set and the layout.
pub(crate) struct Context<'a> {
    pub geometry: &'a Geometry,
    pub evaluator: Evaluator<'a>,
    pub table: &'a TranspositionTable,
    pub eval_cache: &'a mut EvalCache,
    /// Stands for the board and the network in every key.
    pub salt: u64,
    pub has_holes: bool,
    pub limits: &'a Limits,
    pub stop: Stop<'a>,
}

/// What the root asks of the tree below it. It is a trait object so that the root's code is compiled only once.
pub(crate) trait Subtrees: Send {
    /// The score of one of the root's moves, searched to `depth` moves in all.
    fn score_move(&mut self, index: usize, depth: i32, window: (Score, Score)) -> Result<Score, Stopped>;

    /// A move of the root's, and the best moves after it as far as the table has them, `length` at most.
    fn principal_variation(&self, index: usize, length: usize) -> Vec<usize>;

    fn nodes(&self) -> u64;
}

impl<'a> Task for Context<'a> {
    type Output = Box<dyn Subtrees + 'a>;

    fn run<L: Layout, C: Cpu>(self, cpu: C, _: &Geometry, state: State<L>) -> Self::Output {
        let Self { geometry, evaluator, table, eval_cache, salt, has_holes, limits, stop } = self;
        let tree = Tree {
            cpu,
            geometry,
            evaluator,
            table,
            eval_cache,
            salt,
            player: state.mover,
            nodes: 0,
            max_nodes: limits.nodes,
            stop,
            // Nodes cost more on larger boards, and where holes make corridors.
            poll_mask: match state.words().len() {
                ..=2 if !has_holes => 127,
                ..=8 => 15,
                _ => 0,
            },
            tuning: &limits.tuning,
            candidates: Vec::new(),
            history: vec![[0; 2]; 64 * state.words().len()],
        };
        Box::new(Rooted { tree, root: state, child: None })
    }
}

struct Rooted<'a, L, C> {
    tree: Tree<'a, C>,
    root: State<L>,
    /// The last move that was searched and where it leads, because a re-search often follows.
    child: Option<(usize, State<L>)>,
}

/// Plays a move. On a large board one cascade can take as long as thousands of nodes, so after a long one it asks `stop`.
#[inline(always)]
fn after<L: Layout>(geometry: &Geometry, state: &State<L>, index: usize, stop: Stop<'_>) -> Result<State<L>, Stopped> {
    let (mut child, mut counter) = (state.clone(), WaveCounter(0));
    if L::SMALL {
        child.play(geometry, index, &mut ());
    } else {
        child.play(geometry, index, &mut counter);
    }
    if counter.0 > LONG_CASCADE && stop() { Err(Stopped) } else { Ok(child) }
}

/// Not inlined, and not compiled for each instruction set.
#[inline(never)]
fn cold_after<L: Layout>(
    geometry: &Geometry,
    state: &State<L>,
    index: usize,
    stop: Stop<'_>,
) -> Result<State<L>, Stopped> {
    after(geometry, state, index, stop)
}

pub(crate) struct WaveCounter(pub u32);

impl Observer for WaveCounter {
    #[inline(always)]
    fn wave_ended(&mut self, _: u64) {
        self.0 += 1;
    }
}

impl<L: Layout, C: Cpu> Subtrees for Rooted<'_, L, C> {
    fn score_move(&mut self, index: usize, depth: i32, window: (Score, Score)) -> Result<Score, Stopped> {
        let child = match self.child.take() {
            Some((played, child)) if played == index => child,
            _ => cold_after(self.tree.geometry, &self.root, index, self.tree.stop)?,
        };
        let (_, child) = self.child.insert((index, child));
        self.tree.score_child(self.root.mover, child, Node { depth: depth - 1, ply: 1, has_deviated: false }, window)
    }

    fn principal_variation(&self, index: usize, length: usize) -> Vec<usize> {
        let (tree, geometry) = (&self.tree, self.tree.geometry);
        let (mut line, mut state) = (vec![index], self.root.clone());
        while line.len() < length {
            let after = |state: &State<L>, index| cold_after(geometry, state, index, tree.stop).ok();
            let Some(child) = after(&state, line[line.len() - 1]).filter(|child| !tree.is_decided(child)) else {
                break;
            };
            state = child;
            let threats = Threats::new(&state, state.mover);
            let attacks = threats.attacks(geometry).take(MAX_ATTACKS);
            let mut outcomes = attacks.map_while(|index| Some((index, tree.is_decided(&after(&state, index)?))));
            let winning = outcomes.find(|&(_, wins)| wins).map(|(index, _)| index);
            let is_legal = |&index: &usize| state.legal_moves(geometry).any(|legal| legal == index);
            let hash_move = || tree.table.get(tree.key(&state), 0).map(|entry| entry.best).filter(is_legal);
            let Some(next) = winning.or_else(hash_move) else { break };
            line.push(next);
        }
        line
    }

    fn nodes(&self) -> u64 {
        self.tree.nodes
    }
}

struct Tree<'a, C> {
    cpu: C,
    geometry: &'a Geometry,
    evaluator: Evaluator<'a>,
    table: &'a TranspositionTable,
    eval_cache: &'a mut EvalCache,
    salt: u64,
    /// The player to move at the root.
    player: usize,
    nodes: u64,
    max_nodes: u64,
    stop: Stop<'a>,
    /// `stop` is asked when the node count has none of these bits.
    poll_mask: u64,
    tuning: &'a Tuning,
    /// The moves of every node on the current path, end to end.
    candidates: Vec<Candidate>,
    /// The history heuristic: for each square, a score for the others and one for the root player.
    history: Vec<[Score; 2]>,
}

impl<C: Cpu> Tree<'_, C> {
    #[inline(always)]
    fn key<L: Layout>(&self, state: &State<L>) -> u64 {
        let turn = state.alive << 8 | (state.mover as u64) << 4 | if L::DUEL { 0 } else { self.player as u64 };
        let mut key = mix(self.salt, turn);
        for word in state.words() {
            key = mix(key ^ word.count[0], mix(word.count[1], word.count[2]));
            key = word.owner.as_ref().iter().fold(key, |key, &plane| mix(key, plane));
        }
        key
    }

    /// Whether the move that led here has won for the side that made it.
    #[inline(always)]
    fn is_decided<L: Layout>(&self, state: &State<L>) -> bool {
        state.is_over() || (!L::DUEL && state.alive >> self.player & 1 == 0)
    }

    #[inline(always)]
    fn after<L: Layout>(&self, state: &State<L>, index: usize) -> Result<State<L>, Stopped> {
        after(self.geometry, state, index, self.stop)
    }

    /// Whether the side to move can win at once. It tries one cell of each chain, so it may miss a rare win.
    #[inline(always)]
    fn has_winning_attack<L: Layout>(&self, state: &State<L>, threats: &Threats<L>) -> Result<bool, Stopped> {
        for index in threats.attacks(self.geometry).take(MAX_ATTACKS) {
            if self.is_decided(&self.after(state, index)?) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The score of `child` for the side of `mover`, who has just moved to it.
    #[inline(always)]
    fn score_child<L: Layout>(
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
        self.nodes += 1;
        if self.nodes > self.max_nodes || (self.nodes & self.poll_mask == 0 && (self.stop)()) {
            return Err(Stopped);
        }
        let Node { depth, ply, .. } = node;
        // Mate distance pruning.
        let soonest_win = WIN - ply - 1;
        if alpha >= soonest_win {
            return Ok(soonest_win);
        }

        let (key, mut hash_move) = (self.key(state), None);
        let table_key = key ^ u64::from(node.has_deviated);
        if let Some(entry) = (depth > 0).then(|| self.table.get(table_key, ply)).flatten() {
            let wins = entry.is_lower_bound && entry.score >= beta && (entry.depth >= depth || entry.score >= PROVEN);
            let fails =
                entry.is_upper_bound && entry.score <= alpha && (entry.depth >= depth || entry.score <= -PROVEN);
            if wins || fails {
                return Ok(entry.score);
            }
            hash_move = Some(entry.best);
        }

        let (cached, threats) = (self.eval_cache.get(key), Threats::new(state, state.mover));
        if cached.is_none() && self.has_winning_attack(state, &threats)? {
            return Ok(soonest_win);
        }
        let at_horizon = depth <= 0 || ply >= MAX_PLY;
        if at_horizon && self.among_rivals(state) {
            return Ok(-self.evaluate(state, &Threats::new(state, self.player)));
        }
        let static_eval = match cached {
            Some(cached) => cached.static_eval,
            None => self.evaluate(state, &threats),
        };
        if cached.is_none() {
            self.eval_cache.put(key, static_eval);
        }
        if at_horizon {
            return self.quiescence(state, &threats, node, (alpha, beta), static_eval);
        }
        // Reverse futility pruning.
        let is_null_window = beta - alpha == 1 && beta.abs() < PROVEN && !self.among_rivals(state);
        if is_null_window
            && depth <= self.tuning.reverse_futility_depth
            && static_eval - self.tuning.reverse_futility_margin * (depth + 1) >= beta
        {
            return Ok(static_eval);
        }

        let cached = match cached {
            Some(cached) if self.eval_cache.policy(cached).is_some() => cached,
            Some(_) => {
                self.evaluate(state, &threats);
                self.cache_policy(state, key, static_eval)
            }
            None => self.cache_policy(state, key, static_eval),
        };
        let first = self.candidates.len();
        let best_prior = self.list_moves(state, cached, hash_move);
        let result = self.search_moves(state, node, (alpha, beta), first, best_prior);
        self.candidates.truncate(first);
        let (score, best) = result?;
        self.table.put(
            table_key,
            ply,
            Entry { score, best, depth, is_lower_bound: score > alpha, is_upper_bound: score < beta },
        );
        Ok(score)
    }

    #[inline(always)]
    fn evaluate<L: Layout>(&mut self, state: &State<L>, threats: &Threats<L>) -> Score {
        self.evaluator.evaluate(self.cpu, self.geometry, state, threats)
    }

    /// Straight after evaluating the state for its mover.
    #[inline(always)]
    fn cache_policy<L: Layout>(&mut self, state: &State<L>, key: u64, static_eval: Score) -> CachedEval {
        let weights = self.evaluator.policy_weights();
        self.eval_cache.put_with_policy(
            key,
            static_eval,
            #[inline(always)]
            |policy| {
                for word in 0..state.words().len() {
                    for at in ones(state.legal(self.geometry, word)) {
                        policy.push(self.evaluator.policy(self.cpu, &weights, word * 64 + at));
                    }
                }
            },
        )
    }

    /// Whether the mover is one of several who play against the root player.
    #[inline(always)]
    fn among_rivals<L: Layout>(&self, state: &State<L>) -> bool {
        !L::DUEL && state.mover != self.player && state.alive.count_ones() > 2
    }

    /// Quiescence search: at the horizon the mover may stand pat, or set off a chain that touches another player.
    #[inline(always)]
    fn quiescence<L: Layout>(
        &mut self,
        state: &State<L>,
        threats: &Threats<L>,
        node: Node,
        (alpha, beta): (Score, Score),
        static_eval: Score,
    ) -> Result<Score, Stopped> {
        let mut best = static_eval;
        if node.depth > -self.tuning.quiescence_depth
            && node.ply < MAX_PLY
            && static_eval < beta
            && static_eval > alpha - self.tuning.delta_margin
        {
            let next = Node { depth: node.depth - 1, ply: node.ply + 1, has_deviated: false };
            for index in threats.attacks(self.geometry).take(MAX_ATTACKS) {
                best = best.max(self.score_child(
                    state.mover,
                    &self.after(state, index)?,
                    next,
                    (alpha.max(best), beta),
                )?);
                if best >= beta {
                    break;
                }
            }
        }
        Ok(best)
    }

    /// Adds the legal moves to the candidates, and returns the highest prior among them.
    #[inline(always)]
    fn list_moves<L: Layout>(&mut self, state: &State<L>, cached: CachedEval, hash_move: Option<usize>) -> Score {
        let (mut policy, mut most) = (self.eval_cache.policy(cached).unwrap_or_default().iter(), Score::MIN);
        for word in 0..state.words().len() {
            for (at, prior) in ones(state.legal(self.geometry, word)).zip(&mut policy) {
                let index = word * 64 + at;
                let prior = prior + self.history[index][usize::from(state.mover == self.player)];
                most = most.max(prior);
                let prior = if hash_move == Some(index) { Candidate::FIRST } else { prior };
                self.candidates.push(Candidate::new(index, prior));
            }
        }
        most
    }

    /// Takes the candidate with the best prior, from `first` on.
    #[inline(always)]
    fn next_candidate(&mut self, first: usize) -> Option<Candidate> {
        let left = &self.candidates[first..];
        let best = left.iter().map(|candidate| candidate.0).max()?;
        let at = left.iter().position(|candidate| candidate.0 == best)?;
        Some(self.candidates.swap_remove(first + at))
    }

    /// The move loop, over the candidates from `first` on.
    #[inline(always)]
    fn search_moves<L: Layout>(
        &mut self,
        state: &State<L>,
        node: Node,
        (mut alpha, beta): (Score, Score),
        first: usize,
        best_prior: Score,
    ) -> Result<(Score, usize), Stopped> {
        let (tuning, mover) = (self.tuning, state.mover);
        let in_a_round = self.among_rivals(state) && tuning.opponents != OpponentModel::Paranoid;
        let (mut best, mut best_move, mut tried) = (-WIN, 0, 0u32);
        while let Some(candidate) = self.next_candidate(first) {
            let mut reduction = 0;
            if tried > 0 && best > -PROVEN {
                let lateness = tuning.late_move_penalty * (4 * tried * tried).ilog2() as i32 / 2;
                let policy_gap = (best_prior - candidate.prior()).max(0) + lateness;
                let must_follow_policy = in_a_round && (node.has_deviated || tuning.opponents == OpponentModel::Policy);
                // Late move pruning, and then late move reductions.
                if must_follow_policy
                    || policy_gap
                        > tuning.late_move_pruning_margin + tuning.late_move_pruning_margin_per_depth * node.depth
                {
                    break;
                }
                reduction = (policy_gap / tuning.late_move_reduction_step).min(node.depth - 1);
            }
            let child = self.after(state, candidate.index())?;
            let next = if in_a_round && child.mover != self.player {
                // The others' moves count as one between them.
                Node { depth: node.depth, ply: node.ply + 1, has_deviated: node.has_deviated || tried > 0 }
            } else {
                Node { depth: node.depth - 1, ply: node.ply + 1, has_deviated: false }
            };

            let (mut score, null_window) = (alpha + 1, (alpha, alpha + 1));
            if reduction > 0 {
                score = self.score_child(mover, &child, Node { depth: next.depth - reduction, ..next }, null_window)?;
            }
            if score > alpha && tried > 0 && beta - alpha > 1 {
                score = self.score_child(mover, &child, next, null_window)?;
            }
            if score > alpha {
                score = self.score_child(mover, &child, next, (alpha, beta))?;
            }
            if score > best {
                (best, best_move, alpha) = (score, candidate.index(), alpha.max(score));
            }
            if tried > 0 {
                let history = &mut self.history[candidate.index()][usize::from(mover == self.player)];
                // Most late moves fail, so a failure counts for little.
                *history += if score >= beta { (tuning.max_history - *history) / 4 } else { -*history / 16 };
            }
            if score >= beta {
                break;
            }
            tried += 1;
        }
        Ok((best, best_move))
    }
}
