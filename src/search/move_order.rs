//! The order in which the search tries moves: the table's move, and then by the policy and by what has caused cutoffs.

use chain_reaction_engine::ones;

use crate::net::{nearest, rough_exp, rough_ln};
use crate::score::{LOGIT, Score};
use crate::tuning::Tuning;

const NO_MOVE: u16 = u16::MAX;
const KILLER_PLIES: usize = 256;

/// A move and its prior, packed so that comparing two compares their priors.
#[derive(Clone, Copy)]
pub(crate) struct Candidate(i32);

impl Candidate {
    const FIRST: Score = 1 << 18;

    #[inline(always)]
    fn new(index: usize, prior: Score) -> Self {
        Self(prior << 12 | index as i32)
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize & 0xfff
    }

    #[inline(always)]
    pub fn prior(self) -> Score {
        self.0 >> 12
    }
}

/// What a node's bonuses depend on.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    /// 1 for the root player, and 0 for the others.
    pub side: usize,
    pub ply: i32,
    /// The move that led here.
    pub last: u16,
}

/// One node's moves.
#[derive(Clone, Copy)]
pub(crate) struct MoveList {
    /// Where they start among the candidates.
    first: usize,
    pub best_prior: Score,
    /// The policy's min-entropy, in hundredths: 0 if it is sure of one move, and the logarithm of n if n are alike.
    pub breadth: i32,
}

pub(crate) struct MoveOrder {
    /// The moves of every node on the current path, end to end.
    candidates: Vec<Candidate>,
    /// For each square and side.
    history: Vec<[Score; 2]>,
    counter_moves: Vec<[u16; 2]>,
    killers: [u16; KILLER_PLIES],
}

impl MoveOrder {
    pub fn new(words: usize) -> Self {
        let (history, counter_moves) = (vec![[0; 2]; 64 * words], vec![[NO_MOVE; 2]; 64 * words]);
        Self { candidates: Vec::new(), history, counter_moves, killers: [NO_MOVE; KILLER_PLIES] }
    }

    /// `legal` has the moves of each word, and `policy` a score for each move.
    #[inline(always)]
    pub fn list(
        &mut self,
        tuning: &Tuning,
        Place { side, ply, last }: Place,
        legal: impl Iterator<Item = u64>,
        policy: &[Score],
        hash_move: Option<usize>,
    ) -> MoveList {
        let (counter, killer) =
            (self.counter_moves[usize::from(last)][side], self.killers[ply as usize % KILLER_PLIES]);
        let (first, mut best_prior) = (self.candidates.len(), Score::MIN);
        self.candidates.resize(first + policy.len(), Candidate(0));
        let mut slots = self.candidates[first..].iter_mut().zip(policy);
        for ((word, moves), history) in legal.enumerate().zip(self.history.as_chunks::<64>().0) {
            for (at, (slot, prior)) in ones(moves).zip(&mut slots) {
                let index = word * 64 + at;
                let bonus = |favoured: u16, bonus: Score| if index == usize::from(favoured) { bonus } else { 0 };
                let bonuses = bonus(counter, tuning.counter_move_bonus) + bonus(killer, tuning.killer_bonus);
                let prior = (prior + history[at][side] + bonuses).clamp(-Candidate::FIRST, Candidate::FIRST - 1);
                best_prior = best_prior.max(prior);
                *slot = Candidate::new(index, if hash_move == Some(index) { Candidate::FIRST } else { prior });
            }
        }
        let top = policy.iter().copied().fold(Score::MIN, Score::max);
        let total: i32 =
            policy.iter().map(|&score| nearest(rough_exp((score - top) as f32 / LOGIT as f32) * 256.0)).sum();
        MoveList { first, best_prior, breadth: (rough_ln(total as f32 / 256.0) * 100.0) as i32 }
    }

    /// Takes the best move that is left in the newest list.
    #[inline(always)]
    pub fn next(&mut self, list: MoveList) -> Option<Candidate> {
        let left = &self.candidates[list.first..];
        let best = left.iter().map(|candidate| candidate.0).max()?;
        let at = left.iter().position(|candidate| candidate.0 == best)?;
        Some(self.candidates.swap_remove(list.first + at))
    }

    #[inline(always)]
    pub fn discard(&mut self, list: MoveList) {
        self.candidates.truncate(list.first);
    }

    /// Learns from a move that has been searched.
    #[inline(always)]
    pub fn note(&mut self, tuning: &Tuning, place: Place, index: usize, was_first: bool, cut_off: bool) {
        let history = &mut self.history[index][place.side];
        match (was_first, cut_off) {
            (true, false) => {}
            (true, true) => *history += (tuning.max_history - *history) * tuning.first_move_history_gain / 256,
            (false, false) => *history -= *history * tuning.history_loss / 256,
            (false, true) => {
                *history += (tuning.max_history - *history) * tuning.history_gain / 256;
                self.counter_moves[usize::from(place.last)][place.side] = index as u16;
                self.killers[place.ply as usize % KILLER_PLIES] = index as u16;
            }
        }
    }
}
