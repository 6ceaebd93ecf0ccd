//! Monte Carlo tree search, for three or more players. The network values a position for every player, and each chooses
//! what is best for themselves, by PUCT. It proves nothing, but it does not fear a plot that nobody would gain from.

use std::cmp::Reverse;
use std::ops::Range;

use crate::net::rough_exp;
use crate::score::{LOGIT, Score};
use crate::subtrees::{Outlook, Subtrees};
use crate::tree::Stopped;
use crate::tuning::Tuning;

/// 5 MiB. A tree that is larger forgets the parts that it has visited least.
const MAX_NODES: usize = 1 << 18;
/// Below the root, only this many of the policy's moves are tried.
const MAX_MOVES: usize = 16;
/// Nor is one whose prior is less than this share of the best.
const LEAST_PRIOR: f32 = 0.003;

#[derive(Clone, Copy, Default)]
struct Node {
    /// The move that leads here.
    index: u16,
    /// How many children it has, from `first` on, in the order of their priors.
    count: u16,
    first: u32,
    prior: f32,
    visits: u32,
    /// The mean chance, over those visits, of the player who made the move.
    chance: f32,
    /// The player to move.
    mover: u8,
}

impl Node {
    fn children(&self) -> Range<usize> {
        self.first as usize..self.first as usize + usize::from(self.count)
    }
}

/// A root move that has been tried.
pub(crate) struct Tried {
    pub chance: f32,
    /// The move, and the most visited moves after it.
    pub line: Vec<usize>,
}

pub(crate) struct Mcts<'a> {
    tuning: &'a Tuning,
    /// How many of the root's moves are reported.
    lines: usize,
    /// The root is first.
    nodes: Vec<Node>,
    path: Vec<usize>,
    line: Vec<usize>,
    outlook: Outlook,
}

impl<'a> Mcts<'a> {
    /// `moves` are the root's, each with its policy score, best first.
    pub fn new(tuning: &'a Tuning, lines: usize, mover: usize, moves: impl Iterator<Item = (usize, Score)>) -> Self {
        let nodes = vec![Node { mover: mover as u8, ..Node::default() }];
        let mut mcts = Self { tuning, lines, nodes, path: Vec::new(), line: Vec::new(), outlook: Outlook::default() };
        mcts.expand(0, moves, 0.0);
        mcts
    }

    /// Gives a node these moves, which come best first, as far as their priors are at least this share of the first.
    fn expand(&mut self, at: usize, moves: impl Iterator<Item = (usize, Score)>, least_prior: f32) {
        let (first, mut top, mut total) = (self.nodes.len(), None, 0.0);
        let scale = 100.0 / (LOGIT * self.tuning.policy_temperature) as f32;
        for (index, score) in moves {
            let prior = rough_exp((score - *top.get_or_insert(score)) as f32 * scale);
            if prior < least_prior {
                break;
            }
            self.nodes.push(Node { index: index as u16, prior, ..Node::default() });
            total += prior;
        }
        self.nodes[first..].iter_mut().for_each(|child| child.prior /= total);
        (self.nodes[at].first, self.nodes[at].count) = (first as u32, (self.nodes.len() - first) as u16);
    }

    /// Follows the most promising moves to a position that has no children, and learns what the network says of it.
    pub fn simulate(&mut self, tree: &mut dyn Subtrees) -> Result<(), Stopped> {
        if self.nodes.len() + MAX_MOVES > MAX_NODES {
            self.prune();
        }
        self.path.clear();
        self.line.clear();
        let mut at = 0;
        while self.nodes[at].count > 0 {
            let takes_turns = at == 0 && self.lines > 1 && self.nodes[0].visits % 2 == 1;
            at = if takes_turns { self.neglected_line() } else { self.select(at) };
            self.path.push(at);
            self.line.push(self.nodes[at].index.into());
        }

        tree.look_at(&self.line, &mut self.outlook)?;
        let Outlook { moves, policy, mover, chances } = &self.outlook;
        let (mut likeliest, chances) = (Vec::from_iter(moves.iter().copied().zip(policy.iter().copied())), *chances);
        likeliest.sort_unstable_by_key(|&(index, score)| (Reverse(score), index));
        self.nodes[at].mover = *mover as u8;
        self.expand(at, likeliest.into_iter().take(MAX_MOVES), LEAST_PRIOR);

        let mut mover = self.nodes[0].mover;
        self.nodes[0].visits = self.nodes[0].visits.saturating_add(1);
        for &at in &self.path {
            let node = &mut self.nodes[at];
            node.visits = node.visits.saturating_add(1);
            node.chance += (chances[usize::from(mover)] - node.chance) / node.visits as f32;
            mover = node.mover;
        }
        Ok(())
    }

    /// PUCT. Of the moves that have not been tried, only the first can be the best.
    fn select(&self, at: usize) -> usize {
        let children = &self.nodes[self.nodes[at].children()];
        let tried = children.iter().take_while(|child| child.visits > 0);
        let (count, visits, total) = tried.fold((0, 0.0, 0.0), |(count, visits, total), child| {
            (count + 1, visits + child.visits as f32, total + child.visits as f32 * child.chance)
        });
        let untried = total / f32::max(visits, 1.0) - self.tuning.first_play_reduction as f32 * 0.001;
        let exploration = self.tuning.exploration as f32 * 0.001 * (visits + 1.0).sqrt();
        let (mut best, mut most) = (0, f32::MIN);
        for (number, child) in children.iter().enumerate().take(count + 1) {
            let chance = if child.visits > 0 { child.chance } else { untried };
            let worth = chance + exploration * child.prior / (child.visits as f32 + 1.0);
            if worth > most {
                (best, most) = (number, worth);
            }
        }
        self.nodes[at].children().start + best
    }

    /// A node's children, most visited first.
    fn ranked(&self, at: usize) -> Vec<usize> {
        let mut children: Vec<_> = self.nodes[at].children().collect();
        children.sort_by_key(|&child| Reverse((self.nodes[child].visits, self.nodes[child].chance.to_bits())));
        children
    }

    /// The least visited of the root moves that would be reported.
    fn neglected_line(&self) -> usize {
        self.ranked(0).into_iter().take(self.lines).min_by_key(|&child| self.nodes[child].visits).unwrap_or(1)
    }

    /// Forgets the children of all but the most visited nodes. A node that is reached again gets them afresh.
    fn prune(&mut self) {
        let mut visits: Vec<_> = self.nodes.iter().filter(|node| node.count > 0).map(|node| node.visits).collect();
        visits.sort_unstable();
        let (least, mut kept, mut at) = (visits[visits.len() * 2 / 3], vec![self.nodes[0]], 0);
        while let Some(&node) = kept.get(at) {
            let children = if at == 0 || node.visits > least { &self.nodes[node.children()] } else { &[] };
            (kept[at].first, kept[at].count) = (kept.len() as u32, children.len() as u16);
            kept.extend_from_slice(children);
            at += 1;
        }
        self.nodes = kept;
    }

    /// The best moves that have been tried. The most visited is first, and no other is said to be better than it.
    pub fn best_moves(&self, max_length: usize) -> Vec<Tried> {
        let is_tried = |&at: &usize| self.nodes[at].visits > 0;
        let tried = |at: usize| {
            let line = std::iter::successors(Some(at), |&at| self.ranked(at).first().copied().filter(is_tried));
            let line = line.take(max_length).map(|at| self.nodes[at].index.into()).collect();
            Tried { chance: self.nodes[at].chance, line }
        };
        let mut moves: Vec<_> = self.ranked(0).into_iter().take_while(is_tried).take(self.lines).map(tried).collect();
        if let [best, others @ ..] = &mut moves[..] {
            others.sort_by(|a, b| b.chance.total_cmp(&a.chance));
            others.iter_mut().for_each(|other| other.chance = other.chance.min(best.chance));
        }
        moves
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::score::WIN;

    /// A game without end between three, in which move 3 is always the best for whoever makes it.
    struct Endless;

    impl Subtrees for Endless {
        fn look_at(&mut self, line: &[usize], outlook: &mut Outlook) -> Result<(), Stopped> {
            outlook.chances = [0.2; 16];
            (0..).zip(line).for_each(|(ply, &index)| outlook.chances[ply % 3] += if index == 3 { 0.02 } else { 0.0 });
            (outlook.mover, outlook.moves, outlook.policy) = (line.len() % 3, (0..30).collect(), vec![0; 30]);
            Ok(())
        }

        fn score_move(&mut self, _: usize, _: i32, _: (Score, Score)) -> Result<Score, Stopped> {
            Ok(WIN)
        }

        fn principal_variation(&self, _: usize, _: usize) -> Vec<usize> {
            Vec::new()
        }

        fn nodes(&self) -> u64 {
            0
        }
    }

    #[test]
    fn each_player_finds_their_own_best_move_in_a_tree_that_stays_within_its_size() {
        let mut mcts = Mcts::new(&Tuning::PLAY, 2, 0, (0..30).map(|index| (index, 0)));
        for _ in 0..4 * MAX_NODES / MAX_MOVES {
            assert!(mcts.simulate(&mut Endless).is_ok() && mcts.nodes.len() <= MAX_NODES);
        }
        let best = mcts.best_moves(3);
        assert_eq!((&best[0].line[..], best.len()), (&[3, 3, 3][..], 2));
        assert!(best[1].chance < best[0].chance);
    }
}
