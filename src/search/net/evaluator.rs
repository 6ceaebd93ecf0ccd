//! Running the network. The loops are plain, and the compiler turns them into SIMD for each instruction set.

use chain_reaction_engine::cpu::{Cpu, InstructionSet};
use chain_reaction_engine::{Board, Player, Position, ones, with_cpu};

use super::accumulator::{ACTIVATION_UNIT, Accumulator};
use super::features::{Features, plane};
use super::shapes::Adjacency;
use super::{Network, Vector, WIDTH, nearest, rough_exp};
use crate::score::{LOGIT, PROVEN, Score};
use crate::threats::Threats;

/// What 1.0 is in a policy vector.
const POLICY_UNIT: f32 = 1024.0;

/// What the network says of a position, for its viewer.
#[derive(Clone, Copy, Default)]
pub(crate) struct Estimate {
    /// The static evaluation.
    pub score: Score,
    /// How far a search usually moves it, on the scale of [`squash`](crate::score::squash).
    pub spread: f32,
}

/// One thread's use of a network on one board.
pub(crate) struct Evaluator<'a> {
    network: &'a Network,
    pub instructions: InstructionSet,
    adjacency: Adjacency,
    /// The position to evaluate. [`Threats::find`] fills it in.
    pub features: Features,
    /// One for each viewer.
    accumulators: [Accumulator; Player::MAX as usize],
    viewer: usize,
    hidden: Vector,
}

impl<'a> Evaluator<'a> {
    pub fn new(network: &'a Network, board: &Board, instructions: InstructionSet) -> Self {
        let (adjacency, features) = (Adjacency::new(board), Features::new(board.geometry().masks.len()));
        let features = Features { follows_only_chains: network.follows_only_chains, ..features };
        let (accumulators, hidden) = (Default::default(), [0.0; WIDTH]);
        Self { network, instructions, adjacency, features, accumulators, viewer: 0, hidden }
    }

    /// Evaluates the features, which are this viewer's. Not inlined, so that every layout shares it.
    #[inline(never)]
    pub fn evaluate(&mut self, viewer: usize) -> Estimate {
        self.viewer = viewer;
        with_cpu!(self.instructions, |cpu| self.forward(cpu))
    }

    /// Finds the features too, for where it is not worth compiling for each layout.
    pub fn evaluate_position(&mut self, position: &Position, viewer: usize) -> Estimate {
        Threats::find(position.board().geometry(), position.state(), viewer, &mut self.features);
        self.evaluate(viewer)
    }

    #[inline(always)]
    fn forward(&mut self, cpu: impl Cpu) -> Estimate {
        let Self { network, adjacency, features, .. } = self;
        let (head, input) =
            (&network.head, self.accumulators[self.viewer].update(cpu, network, adjacency, &features.planes));
        self.hidden = head.second_layer(&head.first_layer(&input, adjacency.size, features.biases));
        let score = ((head.value(&self.hidden) * LOGIT as f32) as Score).clamp(-PROVEN / 2, PROVEN / 2);
        Estimate { score, spread: rough_exp(head.log_spread(&self.hidden)) }
    }

    /// After evaluating for the player to move: adds the policy to a list. That is each legal move's log-odds of being
    /// the best, give or take a constant.
    #[inline(never)]
    pub fn policy(&self, list: &mut Vec<Score>) {
        with_cpu!(self.instructions, |cpu| self.list_policy(cpu, list))
    }

    #[inline(always)]
    fn list_policy(&self, cpu: impl Cpu, list: &mut Vec<Score>) {
        let (policy, mut weights) = (self.network.head.policy(&self.hidden), [0i16; WIDTH]);
        for lane in 0..WIDTH {
            weights[lane] = nearest((policy[lane] * POLICY_UNIT).clamp(-32000.0, 32000.0)) as i16;
        }
        let words = self.adjacency.board.geometry().masks.iter().zip(&self.features.planes);
        for ((masks, planes), activations) in words.zip(self.accumulators[self.viewer].activations.as_chunks::<64>().0)
        {
            for at in ones(masks.cells & !planes[plane::THEIRS]) {
                let product = cpu.dot_product(&activations[at].0, &weights);
                list.push(product >> ((ACTIVATION_UNIT * POLICY_UNIT) as Score / LOGIT).ilog2());
            }
        }
    }
}
