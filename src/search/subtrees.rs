//! What a root asks of the positions below it. The answers are compiled for each layout and instruction set, and are
//! behind a trait object so that the roots' code is compiled only once.

use chain_reaction_engine::cpu::Cpu;
use chain_reaction_engine::layout::Layout;
use chain_reaction_engine::specialise::Task;
use chain_reaction_engine::state::State;
use chain_reaction_engine::{Geometry, Player, ones};

use crate::move_order::MoveOrder;
use crate::net::features::Features;
use crate::score::{LOGIT, Score, sigmoid};
use crate::threats::Threats;
use crate::tree::{Context, MOVE, Node, Stopped, Tree};

/// What the network makes of a position, for every player.
#[derive(Default)]
pub(crate) struct Outlook {
    /// Each player's probability of winning.
    pub chances: [f32; Player::MAX as usize],
    pub mover: usize,
    /// The legal moves, and the policy for them. They are empty if the game is decided, for the root player at least.
    pub moves: Vec<usize>,
    pub policy: Vec<Score>,
}

pub(crate) trait Subtrees: Send {
    /// The score of one of the root's moves, searched to `depth` in all.
    fn score_move(&mut self, index: usize, depth: i32, window: (Score, Score)) -> Result<Score, Stopped>;

    /// A move of the root's, and the best moves after it as far as the table has them, `length` at most.
    fn principal_variation(&self, index: usize, length: usize) -> Vec<usize>;

    /// Looks at the position that these moves lead to. It counts as a node for each player who is in.
    fn look_at(&mut self, line: &[usize], outlook: &mut Outlook) -> Result<(), Stopped>;

    fn nodes(&self) -> u64;
}

impl<'a> Task for Context<'a> {
    type Output = Box<dyn Subtrees + 'a>;

    fn run<L: Layout, C: Cpu>(self, cpu: C, _: &Geometry, state: State<L>) -> Self::Output {
        // Nodes cost more on larger boards, and where holes make corridors.
        let poll_mask = match state.words().len() {
            ..=2 if !self.has_holes => 127,
            ..=8 => 15,
            _ => 0,
        };
        let order = MoveOrder::new(state.words().len());
        let tree = Tree { cpu, with: self, player: state.mover, nodes: 0, poll_mask, order };
        Box::new(Rooted { tree, root: state, child: None })
    }
}

struct Rooted<'a, L, C> {
    tree: Tree<'a, C>,
    root: State<L>,
    /// The last move that was searched and where it leads, because a re-search often follows.
    child: Option<(usize, State<L>)>,
}

impl<L: Layout, C: Cpu> Subtrees for Rooted<'_, L, C> {
    fn score_move(&mut self, index: usize, depth: i32, window: (Score, Score)) -> Result<Score, Stopped> {
        let child = match self.child.take() {
            Some((played, child)) if played == index => child,
            _ => self.tree.with.cold_after(&self.root, index)?,
        };
        let (_, child) = self.child.insert((index, child));
        let node = Node { depth: depth - MOVE, ply: 1, last: index as u16, has_deviated: false };
        self.tree.score_child(self.root.mover, child, node, window)
    }

    fn principal_variation(&self, index: usize, length: usize) -> Vec<usize> {
        let (tree, geometry) = (&self.tree, self.tree.with.geometry);
        let (mut line, mut state) = (vec![index], self.root.clone());
        while line.len() < length {
            let child = tree.with.cold_after(&state, line[line.len() - 1]);
            let Some(child) = child.ok().filter(|child| !tree.is_decided(child)) else { break };
            state = child;
            let threats = Threats::find(geometry, &state, state.mover, &mut Features::new(state.words().len()));
            let winning = tree.winning_attack(&state, &threats).ok().flatten();
            let is_legal = |&index: &usize| state.legal_moves(geometry).any(|legal| legal == index);
            let hash_move = || tree.with.table.get(tree.key(&state), 0).map(|entry| entry.best).filter(is_legal);
            let Some(next) = winning.or_else(hash_move) else { break };
            line.push(next);
        }
        line
    }

    fn look_at(&mut self, line: &[usize], outlook: &mut Outlook) -> Result<(), Stopped> {
        let (tree, mut state) = (&mut self.tree, self.root.clone());
        for &index in line {
            state = tree.with.cold_after(&state, index)?;
        }
        let (mover, mut total) = (state.mover, 0.0);
        let (mut has_won, mut chances) = (state.is_over(), [0.0; Player::MAX as usize]);
        // The mover comes last, which leaves their policy in the evaluator.
        for player in ones(state.alive ^ (1 << mover)).chain([mover]) {
            tree.count_node()?;
            if !has_won {
                let threats = tree.find_threats(&state, player);
                let score = tree.with.evaluator.evaluate(player).score;
                chances[player] = sigmoid((score as f32 / LOGIT as f32).max(-20.0));
                total += chances[player];
                let their_cells = || state.words().iter().map(|word| word.foreign(mover).count_ones()).sum::<u32>();
                let attack = threats.attacks[0];
                let may_win = player == mover && attack.captures() >= their_cells().max(1);
                has_won = may_win && tree.with.cold_after(&state, attack.index())?.is_over();
            }
        }
        outlook.chances =
            std::array::from_fn(|player| if has_won { f32::from(player == mover) } else { chances[player] / total });
        outlook.mover = mover;
        outlook.moves.clear();
        outlook.policy.clear();
        if !has_won && !tree.is_decided(&state) {
            outlook.moves.extend(state.legal_moves(tree.with.geometry));
            tree.with.evaluator.policy(&mut outlook.policy);
        }
        Ok(())
    }

    fn nodes(&self) -> u64 {
        self.tree.nodes
    }
}
