//! Principal variation search between two sides: the root player, and everyone else.
//!
//! Moves are reduced and pruned by how unpromising the network finds them, but never while all the others lose by
//! force. So a score that claims a forced end is a proof.

use super::Stop;
use super::memo::{Memo, Note};
use super::net::Evaluator;
use super::score::{PROVEN, Score, WIN};
use super::sight::Sight;
use super::table::{Entry, Table, mix};
use super::tuning::{Rivals, Tuning};
use crate::engine::cpu::Cpu;
use crate::engine::state::{Layout, State};
use crate::engine::{Geometry, ones};

/// The most chains that one node sets off to look for a win. Only huge boards have more.
const MAX_ATTACKS: usize = 8;
const MAX_PLY: i32 = 200;

/// The search has hit a limit, and the score in hand means nothing.
pub(super) struct Stopped;

/// A move and how promising it is, packed so that comparing them compares that.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Candidate(i32);

impl Candidate {
    const FIRST: Score = 1 << 18;

    #[inline(always)]
    fn new(index: usize, promise: Score) -> Self {
        Self(promise.clamp(-Self::FIRST, Self::FIRST) << 12 | index as i32)
    }

    #[inline(always)]
    fn index(self) -> usize {
        self.0 as usize & 0xfff
    }

    #[inline(always)]
    fn promise(self) -> Score {
        self.0 >> 12
    }
}

/// Where a node is in the search.
#[derive(Clone, Copy)]
pub(super) struct Node {
    pub depth: i32,
    pub ply: i32,
    /// With three or more players: whether one of the others has strayed from their most natural move since the root
    /// player moved. Only one may, or the search would never get back to the root player's turn.
    pub strayed: bool,
}

pub(super) struct Tree<'a, C> {
    pub cpu: C,
    pub geometry: &'a Geometry,
    pub evaluator: Evaluator<'a>,
    pub table: &'a Table,
    pub memo: &'a mut Memo,
    /// Stands for the board and the network in every key.
    pub salt: u64,
    pub player: usize,
    pub nodes: u64,
    pub max_nodes: u64,
    pub stop: Stop<'a>,
    /// `stop` is asked when the node count has none of these bits.
    pub poll_mask: u64,
    pub tuning: &'a Tuning,
    pub candidates: Candidates,
    /// For each square, for the others and for the root player: promise that moves there have earned.
    pub history: Vec<[Score; 2]>,
}

/// The moves of every node on the current path, end to end.
#[derive(Default)]
pub(super) struct Candidates(Vec<Candidate>);

impl<C: Cpu> Tree<'_, C> {
    #[inline(always)]
    pub fn key<L: Layout>(&self, state: &State<L>) -> u64 {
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
    pub fn is_decided<L: Layout>(&self, state: &State<L>) -> bool {
        state.is_over() || (!L::DUEL && state.alive >> self.player & 1 == 0)
    }

    #[inline(always)]
    pub fn after<L: Layout>(&self, state: &State<L>, index: usize) -> State<L> {
        let mut child = state.clone();
        child.play(self.geometry, index, &mut ());
        child
    }

    /// A move that wins at once for the side to move. It tries one cell of each chain, so it may miss a rare one.
    #[inline(always)]
    #[expect(clippy::manual_find, reason = "`find` is not inlined, and so would lose the instruction set")]
    pub fn winning_attack<L: Layout>(&self, state: &State<L>, sight: &Sight<L>) -> Option<usize> {
        for index in sight.attacks(self.geometry).take(MAX_ATTACKS) {
            if self.is_decided(&self.after(state, index)) {
                return Some(index);
            }
        }
        None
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
        self.nodes += 1;
        if self.nodes > self.max_nodes || (self.nodes & self.poll_mask == 0 && (self.stop)()) {
            return Err(Stopped);
        }
        let Node { depth, ply, .. } = node;
        let soonest_win = WIN - ply - 1;
        if alpha >= soonest_win {
            return Ok(soonest_win);
        }

        let (key, mut known_best) = (self.key(state), None);
        let table_key = key ^ u64::from(node.strayed);
        if let Some(entry) = (depth > 0).then(|| self.table.get(table_key, ply)).flatten() {
            let wins = entry.at_least && entry.score >= beta && (entry.depth >= depth || entry.score >= PROVEN);
            let fails = entry.at_most && entry.score <= alpha && (entry.depth >= depth || entry.score <= -PROVEN);
            if wins || fails {
                return Ok(entry.score);
            }
            known_best = Some(entry.best);
        }

        let (note, sight) = (self.memo.get(key), Sight::new(state, state.mover));
        if note.is_none() && self.winning_attack(state, &sight).is_some() {
            return Ok(soonest_win);
        }
        let at_horizon = depth <= 0 || ply >= MAX_PLY;
        if at_horizon && self.among_rivals(state) {
            return Ok(-self.evaluate(state, &Sight::new(state, self.player)));
        }
        let estimate = match note {
            Some(note) => note.estimate,
            None => self.evaluate(state, &sight),
        };
        if note.is_none() {
            self.memo.put(key, estimate);
        }
        if at_horizon {
            return self.try_attacks(state, &sight, node, (alpha, beta), estimate);
        }
        let scouting = beta - alpha == 1 && beta.abs() < PROVEN && !self.among_rivals(state);
        if scouting && depth <= self.tuning.trust_depth && estimate - self.tuning.trust_margin * (depth + 1) >= beta {
            return Ok(estimate);
        }

        let note = match note {
            Some(note) if self.memo.promises(note).is_some() => note,
            Some(_) => {
                self.evaluate(state, &sight);
                self.note_promises(state, key, estimate)
            }
            None => self.note_promises(state, key, estimate),
        };
        let first = self.candidates.0.len();
        let standard = self.list_moves(state, note, known_best);
        let result = self.try_moves(state, node, (alpha, beta), first, standard);
        self.candidates.0.truncate(first);
        let (score, best) = result?;
        self.table.put(table_key, ply, Entry { score, best, depth, at_least: score > alpha, at_most: score < beta });
        Ok(score)
    }

    #[inline(always)]
    pub fn evaluate<L: Layout>(&mut self, state: &State<L>, sight: &Sight<L>) -> Score {
        self.evaluator.evaluate(self.cpu, self.geometry, state, sight)
    }

    /// Straight after evaluating the state for its mover.
    #[inline(always)]
    fn note_promises<L: Layout>(&mut self, state: &State<L>, key: u64, estimate: Score) -> Note {
        let policy = self.evaluator.policy();
        self.memo.put_with_promises(
            key,
            estimate,
            #[inline(always)]
            |promises| {
                for word in 0..state.words().len() {
                    for at in ones(state.legal(self.geometry, word)) {
                        promises.push(self.evaluator.promise(self.cpu, &policy, word * 64 + at));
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

    /// At the horizon the mover may settle for the estimate, or set off a chain that touches another player.
    #[inline(always)]
    fn try_attacks<L: Layout>(
        &mut self,
        state: &State<L>,
        sight: &Sight<L>,
        node: Node,
        (alpha, beta): (Score, Score),
        estimate: Score,
    ) -> Result<Score, Stopped> {
        let mut best = estimate;
        if node.depth > -self.tuning.attack_depth
            && node.ply < MAX_PLY
            && estimate < beta
            && estimate > alpha - self.tuning.attack_margin
        {
            let next = Node { depth: node.depth - 1, ply: node.ply + 1, strayed: false };
            for index in sight.attacks(self.geometry).take(MAX_ATTACKS) {
                best = best.max(self.score_child(
                    state.mover,
                    &self.after(state, index),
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

    /// Adds the legal moves to the candidates, and returns the highest promise among them.
    #[inline(always)]
    fn list_moves<L: Layout>(&mut self, state: &State<L>, note: Note, known_best: Option<usize>) -> Score {
        let (mut promises, mut most) = (self.memo.promises(note).unwrap_or_default().iter(), Score::MIN);
        for word in 0..state.words().len() {
            for (at, promise) in ones(state.legal(self.geometry, word)).zip(&mut promises) {
                let index = word * 64 + at;
                let promise = promise + self.history[index][usize::from(state.mover == self.player)];
                most = most.max(promise);
                let promise = if known_best == Some(index) { Candidate::FIRST } else { promise };
                self.candidates.0.push(Candidate::new(index, promise));
            }
        }
        most
    }

    /// Takes the most promising of the candidates from `first` on.
    #[inline(always)]
    fn next_candidate(&mut self, first: usize) -> Option<Candidate> {
        let left = &self.candidates.0[first..];
        let best = left.iter().map(|candidate| candidate.0).max()?;
        let at = left.iter().position(|candidate| candidate.0 == best)?;
        Some(self.candidates.0.swap_remove(first + at))
    }

    /// A move's doubt is how far its promise falls short of `standard`.
    #[inline(always)]
    fn try_moves<L: Layout>(
        &mut self,
        state: &State<L>,
        node: Node,
        (mut alpha, beta): (Score, Score),
        first: usize,
        standard: Score,
    ) -> Result<(Score, usize), Stopped> {
        let (tuning, mover) = (self.tuning, state.mover);
        let in_a_round = self.among_rivals(state) && tuning.rivals != Rivals::Paranoid;
        let (mut best, mut best_move, mut tried) = (-WIN, 0, 0u32);
        while let Some(candidate) = self.next_candidate(first) {
            let mut reduction = 0;
            if tried > 0 && best > -PROVEN {
                let lateness = tuning.doubt_of_late_moves * (4 * tried * tried).ilog2() as i32 / 2;
                let doubt = (standard - candidate.promise()).max(0) + lateness;
                let must_be_natural = in_a_round && (node.strayed || tuning.rivals == Rivals::Natural);
                if must_be_natural || doubt > tuning.most_doubt + tuning.most_doubt_a_depth * node.depth {
                    break;
                }
                reduction = (doubt / tuning.doubt_a_reduction).min(node.depth - 1);
            }
            let child = self.after(state, candidate.index());
            let next = if in_a_round && child.mover != self.player {
                // The others' moves count as one between them.
                Node { depth: node.depth, ply: node.ply + 1, strayed: node.strayed || tried > 0 }
            } else {
                Node { depth: node.depth - 1, ply: node.ply + 1, strayed: false }
            };

            let (mut score, scout) = (alpha + 1, (alpha, alpha + 1));
            if reduction > 0 {
                score = self.score_child(mover, &child, Node { depth: next.depth - reduction, ..next }, scout)?;
            }
            if score > alpha && tried > 0 && beta - alpha > 1 {
                score = self.score_child(mover, &child, next, scout)?;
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
                *history += if score >= beta { (tuning.history - *history) / 4 } else { -*history / 16 };
            }
            if score >= beta {
                break;
            }
            tried += 1;
        }
        Ok((best, best_move))
    }
}
