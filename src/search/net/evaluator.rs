//! Running the network. The loops are plain, and the compiler turns them into SIMD for each instruction set.

use super::frame::{CHUNK, Frame};
use super::patterns::LANES;
use super::weights::{PATTERN_UNIT, context, head, hidden_layer, policy_layer};
use super::{MAX_ACTIVITY, Network, Vector, WIDTH, dot};
use crate::engine::cpu::Cpu;
use crate::engine::state::{Layout, State};
use crate::engine::{Board, Geometry, Player, ones};
use crate::search::score::{LOGIT, PROVEN, Score};
use crate::search::sight::Sight;

const ACTIVITY_CAP: i16 = (MAX_ACTIVITY * PATTERN_UNIT) as i16;
/// What 1.0 is in a policy vector.
const POLICY_UNIT: f32 = 512.0;

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Activity([i16; WIDTH]);

pub(in crate::search) struct Policy([i16; WIDTH]);

/// The last position that was evaluated for one viewer. The next is usually much like it.
#[derive(Default)]
struct View {
    /// For each slot.
    patterns: Vec<u16>,
    activities: Vec<Activity>,
    sum: [i32; WIDTH],
}

pub(in crate::search) struct Evaluator<'a> {
    network: &'a Network,
    pub frame: Frame,
    views: [View; Player::MAX as usize],
    viewer: usize,
    /// For each slot: all ones if its pattern differs from the view's.
    changed: Vec<u8>,
    hidden: Vector,
}

impl<'a> Evaluator<'a> {
    pub fn new(network: &'a Network, board: &Board) -> Self {
        let frame = Frame::new(board);
        let changed = vec![0; frame.patterns.len()];
        Self { network, frame, views: Default::default(), viewer: 0, changed, hidden: [0.0; WIDTH] }
    }

    /// The score for the player whose sight this is.
    #[inline(always)]
    pub fn evaluate<L: Layout>(
        &mut self,
        cpu: impl Cpu,
        geometry: &Geometry,
        state: &State<L>,
        sight: &Sight<L>,
    ) -> Score {
        self.frame.load_state(cpu, geometry, state, sight);
        let context = if L::DUEL { context(0b11, 0, 0) } else { context(state.alive, state.mover, sight.viewer) };
        self.viewer = sight.viewer;
        self.forward(cpu, context)
    }

    /// Not inlined, so that every layout shares it.
    #[inline(never)]
    fn forward(&mut self, cpu: impl Cpu, context: usize) -> Score {
        cpu.run(
            #[inline(always)]
            || {
                self.frame.find_patterns();
                let sum = if self.frame.hex { self.activate::<true>(cpu) } else { self.activate::<false>(cpu) };
                let (mut input, scale) = ([0.0; WIDTH], self.frame.scale / PATTERN_UNIT);
                for lane in 0..WIDTH {
                    input[lane] = sum[lane] as f32 * scale;
                }
                let head = &self.network.head.0;
                self.hidden = hidden_layer(head, &input, self.frame.size, context);
                ((dot(&self.hidden, &head[head::VALUE]) * LOGIT as f32) as Score).clamp(-PROVEN / 2, PROVEN / 2)
            },
        )
    }

    /// Brings the view's activities up to date with the frame, and returns their sum.
    #[inline(always)]
    fn activate<const HEX: bool>(&mut self, cpu: impl Cpu) -> [i32; WIDTH] {
        let (frame, network, view) = (&self.frame, self.network, &mut self.views[self.viewer]);
        if view.patterns.is_empty() {
            (view.patterns, view.activities) =
                (vec![u16::MAX; frame.patterns.len()], vec![Activity([0; WIDTH]); frame.patterns.len()]);
        }
        let (stride, changed) = (frame.stride, &mut self.changed[..]);
        let chunks = frame.patterns.as_chunks::<LANES>().0.iter().zip(view.patterns.as_chunks_mut::<LANES>().0);
        for ((&new, old), changed) in chunks.zip(changed.as_chunks_mut::<LANES>().0) {
            let old = std::mem::replace(old, new);
            for lane in 0..LANES {
                changed[lane] = if old[lane] == new[lane] { 0 } else { u8::MAX };
            }
        }

        let (activities, mut total) = (&mut view.activities[..], view.sum);
        for start in frame.span.clone().step_by(CHUNK) {
            let (up, down) = (start - stride, start + stride);
            let (mut stale, is_cell) = (*window(changed, start), *window(&frame.is_cell, start));
            for slot in [start - 1, start + 1, up, down, up + 1, down - 1].into_iter().take(if HEX { 6 } else { 4 }) {
                let neighbours = window(changed, slot);
                (0..CHUNK).for_each(|lane| stale[lane] |= neighbours[lane]);
            }
            (0..CHUNK).for_each(|lane| stale[lane] &= is_cell[lane]);

            let patterns = |slot: usize| window(&frame.patterns, slot);
            let (here, left, right) = (patterns(start), patterns(start - 1), patterns(start + 1));
            let (slant_up, slant_down, up, down) = (patterns(up + 1), patterns(down - 1), patterns(up), patterns(down));
            let (activities, mut gained, mut lost) = (&mut activities[start..][..CHUNK], [0u16; WIDTH], [0u16; WIDTH]);
            for at in ones(cpu.bytes_to_plane(&stale)) {
                let (mut activity, before) = (network.vectors(here[at]).kept, activities[at].0);
                let mut receive = |pattern: u16| {
                    let passed = &network.vectors(pattern).passed;
                    (0..WIDTH).for_each(|lane| activity[lane] = activity[lane].wrapping_add(passed[lane]));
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
                    activity[lane] = activity[lane].clamp(0, ACTIVITY_CAP);
                    gained[lane] = gained[lane].wrapping_add(activity[lane] as u16);
                    lost[lane] = lost[lane].wrapping_add(before[lane] as u16);
                }
                activities[at].0 = activity;
            }
            (0..WIDTH).for_each(|lane| {
                total[lane] = total[lane].wrapping_add(i32::from(gained[lane]) - i32::from(lost[lane]))
            });
        }
        view.sum = total;
        total
    }

    /// After evaluating for the player to move: what [`promise`](Self::promise) needs.
    #[inline(always)]
    pub fn policy(&self) -> Policy {
        let (policy, mut weights) = (policy_layer(&self.network.head.0, &self.hidden), [0i16; WIDTH]);
        for lane in 0..WIDTH {
            // Adding 1.5 * 2^23 leaves the rounded number in the low bits. Unlike `as`, that is one SIMD instruction.
            weights[lane] = ((policy[lane] * POLICY_UNIT).clamp(-32000.0, 32000.0) + 12_582_912.0).to_bits() as i16;
        }
        Policy(weights)
    }

    /// A move's log-odds of being the best, give or take a constant.
    #[inline(always)]
    pub fn promise(&self, cpu: impl Cpu, policy: &Policy, index: usize) -> Score {
        let activity = &self.views[self.viewer].activities[usize::from(self.frame.slots[index])].0;
        cpu.dot_product(activity, &policy.0) >> ((PATTERN_UNIT * POLICY_UNIT) as Score / LOGIT).ilog2()
    }
}

#[inline(always)]
fn window<T>(slots: &[T], start: usize) -> &[T; CHUNK] {
    slots[start..].first_chunk().expect("the frame has room to spare")
}
