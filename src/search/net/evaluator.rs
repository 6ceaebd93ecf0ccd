//! Running the network. The loops are plain, and the compiler turns them into SIMD for each instruction set.

use super::mailbox::{CHUNK, Mailbox};
use super::patterns::LANES;
use super::weights::{PATTERN_UNIT, context, head, hidden_layer, policy_layer};
use super::{MAX_ACTIVATION, Network, Vector, WIDTH, dot};
use crate::score::{LOGIT, PROVEN, Score};
use crate::threats::Threats;
use chain_reaction_engine::cpu::{self, Cpu};
use chain_reaction_engine::layout::Layout;
use chain_reaction_engine::state::State;
use chain_reaction_engine::{Board, Geometry, Player, Position, ones};

const ACTIVATION_CAP: i16 = (MAX_ACTIVATION * PATTERN_UNIT) as i16;
/// What 1.0 is in a policy vector.
const POLICY_UNIT: f32 = 512.0;

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Activation([i16; WIDTH]);

/// What a cell's activation is multiplied by to give its policy score, in one position.
pub(crate) struct PolicyWeights([i16; WIDTH]);

/// The last position that was evaluated for one viewer, as in NNUE. The next is usually much like it, so only the
/// cells that differ are updated.
#[derive(Default)]
struct Accumulator {
    /// For each slot of the mailbox.
    patterns: Vec<u16>,
    activations: Vec<Activation>,
    sum: [i32; WIDTH],
}

/// One thread's use of a network on one board.
pub(crate) struct Evaluator<'a> {
    network: &'a Network,
    pub mailbox: Mailbox,
    accumulators: [Accumulator; Player::MAX as usize],
    viewer: usize,
    /// For each slot: all ones if its pattern differs from the accumulator's.
    changed: Vec<u8>,
    hidden: Vector,
}

impl<'a> Evaluator<'a> {
    pub fn new(network: &'a Network, board: &Board) -> Self {
        let mailbox = Mailbox::new(board);
        let changed = vec![0; mailbox.patterns.len()];
        Self { network, mailbox, accumulators: Default::default(), viewer: 0, changed, hidden: [0.0; WIDTH] }
    }

    /// The static evaluation, for the viewer of `threats`.
    #[inline(always)]
    pub fn evaluate<L: Layout>(
        &mut self,
        cpu: impl Cpu,
        geometry: &Geometry,
        state: &State<L>,
        threats: &Threats<L>,
    ) -> Score {
        self.mailbox.load_state(cpu, geometry, state, threats);
        let context = if L::DUEL { context(0b11, 0, 0) } else { context(state.alive, state.mover, threats.viewer) };
        self.viewer = threats.viewer;
        self.forward(cpu, context)
    }

    /// Like [`evaluate`](Self::evaluate), for where it is not worth compiling for each layout.
    pub fn evaluate_position(&mut self, position: &Position, viewer: usize) -> Score {
        let (geometry, state) = (position.board().geometry(), position.state());
        let threats = Threats::new(state, viewer);
        #[cfg(target_arch = "x86_64")]
        if let Some(cpu) = cpu::Avx2::detect() {
            return self.evaluate(cpu, geometry, state, &threats);
        }
        self.evaluate(cpu::Portable, geometry, state, &threats)
    }

    /// Not inlined, so that every layout shares it.
    #[inline(never)]
    fn forward(&mut self, cpu: impl Cpu, context: usize) -> Score {
        cpu.run(
            #[inline(always)]
            || {
                self.mailbox.find_patterns();
                let sum = if self.mailbox.hex { self.activate::<true>(cpu) } else { self.activate::<false>(cpu) };
                let (mut input, scale) = ([0.0; WIDTH], self.mailbox.scale / PATTERN_UNIT);
                for lane in 0..WIDTH {
                    input[lane] = sum[lane] as f32 * scale;
                }
                let head = &self.network.head.0;
                self.hidden = hidden_layer(head, &input, self.mailbox.size, context);
                ((dot(&self.hidden, &head[head::VALUE]) * LOGIT as f32) as Score).clamp(-PROVEN / 2, PROVEN / 2)
            },
        )
    }

    /// Brings the accumulator's activations up to date with the mailbox, and returns their sum.
    #[inline(always)]
    fn activate<const HEX: bool>(&mut self, cpu: impl Cpu) -> [i32; WIDTH] {
        let (mailbox, network, accumulator) = (&self.mailbox, self.network, &mut self.accumulators[self.viewer]);
        if accumulator.patterns.is_empty() {
            (accumulator.patterns, accumulator.activations) =
                (vec![u16::MAX; mailbox.patterns.len()], vec![Activation([0; WIDTH]); mailbox.patterns.len()]);
        }
        let (stride, changed) = (mailbox.stride, &mut self.changed[..]);
        let chunks =
            mailbox.patterns.as_chunks::<LANES>().0.iter().zip(accumulator.patterns.as_chunks_mut::<LANES>().0);
        for ((&new, old), changed) in chunks.zip(changed.as_chunks_mut::<LANES>().0) {
            let old = std::mem::replace(old, new);
            for lane in 0..LANES {
                changed[lane] = if old[lane] == new[lane] { 0 } else { u8::MAX };
            }
        }

        let (activations, mut total) = (&mut accumulator.activations[..], accumulator.sum);
        for start in mailbox.span.clone().step_by(CHUNK) {
            let (up, down) = (start - stride, start + stride);
            let (mut stale, is_cell) = (*window(changed, start), *window(&mailbox.is_cell, start));
            for slot in [start - 1, start + 1, up, down, up + 1, down - 1].into_iter().take(if HEX { 6 } else { 4 }) {
                let neighbours = window(changed, slot);
                (0..CHUNK).for_each(|lane| stale[lane] |= neighbours[lane]);
            }
            (0..CHUNK).for_each(|lane| stale[lane] &= is_cell[lane]);

            let patterns = |slot: usize| window(&mailbox.patterns, slot);
            let (here, left, right) = (patterns(start), patterns(start - 1), patterns(start + 1));
            let (slant_up, slant_down, up, down) = (patterns(up + 1), patterns(down - 1), patterns(up), patterns(down));
            let (activations, mut gained, mut lost) =
                (&mut activations[start..][..CHUNK], [0u16; WIDTH], [0u16; WIDTH]);
            for at in ones(cpu.bytes_to_plane(&stale)) {
                let (mut activation, before) = (network.vectors(here[at]).kept, activations[at].0);
                let mut receive = |pattern: u16| {
                    let passed = &network.vectors(pattern).passed;
                    (0..WIDTH).for_each(|lane| activation[lane] = activation[lane].wrapping_add(passed[lane]));
                };
                receive(left[at]);
                receive(right[at]);
                receive(up[at]);
                receive(down[at]);
                if HEX {
                    receive(slant_up[at]);
                    receive(slant_down[at]);
                }
                for lane in 0..WIDTH {
                    activation[lane] = activation[lane].clamp(0, ACTIVATION_CAP);
                    gained[lane] = gained[lane].wrapping_add(activation[lane] as u16);
                    lost[lane] = lost[lane].wrapping_add(before[lane] as u16);
                }
                activations[at].0 = activation;
            }
            (0..WIDTH).for_each(|lane| {
                total[lane] = total[lane].wrapping_add(i32::from(gained[lane]) - i32::from(lost[lane]))
            });
        }
        accumulator.sum = total;
        total
    }

    /// After evaluating for the player to move: what [`policy`](Self::policy) needs.
    #[inline(always)]
    pub fn policy_weights(&self) -> PolicyWeights {
        let (policy, mut weights) = (policy_layer(&self.network.head.0, &self.hidden), [0i16; WIDTH]);
        for lane in 0..WIDTH {
            // Adding 1.5 * 2^23 leaves the rounded number in the low bits. Unlike `as`, that is one SIMD instruction.
            weights[lane] = ((policy[lane] * POLICY_UNIT).clamp(-32000.0, 32000.0) + 12_582_912.0).to_bits() as i16;
        }
        PolicyWeights(weights)
    }

    /// The policy: a move's log-odds of being the best, give or take a constant.
    #[inline(always)]
    pub fn policy(&self, cpu: impl Cpu, weights: &PolicyWeights, index: usize) -> Score {
        let activation = &self.accumulators[self.viewer].activations[usize::from(self.mailbox.slots[index])].0;
        cpu.dot_product(activation, &weights.0) >> ((PATTERN_UNIT * POLICY_UNIT) as Score / LOGIT).ilog2()
    }
}

#[inline(always)]
fn window<T>(slots: &[T], start: usize) -> &[T; CHUNK] {
    slots[start..].first_chunk().expect("the mailbox has room to spare")
}
