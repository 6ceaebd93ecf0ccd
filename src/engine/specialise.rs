//! Going from a position's layout to the fastest one that holds it.

use crate::Geometry;
use crate::cascade::Observer;
use crate::cpu::{Cpu, InstructionSet, Portable};
use crate::layout::Layout;
use crate::layout::{AnyLayout, DuelWord, WideWord};
use crate::state::State;

/// Work that is worth compiling twelve times: for six layouts and two instruction sets. Keep cold code out of it.
pub trait Task {
    /// What the work gives.
    type Output;
    /// Does the work, on a copy of the state.
    fn run<L: Layout, C: Cpu>(self, cpu: C, geometry: &Geometry, state: State<L>) -> Self::Output;
}

impl State<AnyLayout> {
    /// Runs the task on the fastest layout that holds this state, with the best instructions that this machine has.
    pub fn specialise<T: Task>(&self, geometry: &Geometry, task: T) -> T::Output {
        self.specialise_on(InstructionSet::best(), geometry, task)
    }

    /// The same, with a given instruction set. One game at a time has no use for more than AVX2.
    pub fn specialise_on<T: Task>(&self, set: InstructionSet, geometry: &Geometry, task: T) -> T::Output {
        match set {
            InstructionSet::Portable => self.run_in_layout(Portable, geometry, task),
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx2(cpu) => self.run_in_layout(cpu, geometry, task),
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx512(cpu) => self.run_in_layout(cpu.narrowed(), geometry, task),
        }
    }

    fn run_in_layout<T: Task>(&self, cpu: impl Cpu, geometry: &Geometry, task: T) -> T::Output {
        let is_duel = self.alive == 0b11 && self.words.iter().all(|word| word.owner[1..] == [0; 3]);
        match &self.words {
            AnyLayout::One(words) if is_duel => task.run(cpu, geometry, self.with(words.map(WideWord::narrow))),
            AnyLayout::Two(words) if is_duel => task.run(cpu, geometry, self.with(words.map(WideWord::narrow))),
            AnyLayout::Many(words) if is_duel => {
                task.run(cpu, geometry, self.with(Vec::from_iter(words.iter().map(|word| word.narrow()))))
            }
            AnyLayout::One(words) => task.run(cpu, geometry, self.with(*words)),
            AnyLayout::Two(words) => task.run(cpu, geometry, self.with(*words)),
            AnyLayout::Many(words) => task.run(cpu, geometry, self.with(words.clone())),
        }
    }

    /// Like [`State::play`], but a small board is copied to its own layout and back, which costs less than the loops.
    #[inline(always)]
    pub(crate) fn play_specialised(
        &mut self,
        geometry: &Geometry,
        is_duel: bool,
        index: usize,
        observer: &mut impl Observer,
    ) {
        let Self { words, mover, alive } = self;
        match words {
            AnyLayout::One(words) => play_small(words, (mover, alive), geometry, is_duel, index, observer),
            AnyLayout::Two(words) => play_small(words, (mover, alive), geometry, is_duel, index, observer),
            AnyLayout::Many(_) => self.play(geometry, index, observer),
        }
    }

    #[inline(always)]
    fn with<L>(&self, words: L) -> State<L> {
        State { words, mover: self.mover, alive: self.alive }
    }
}

#[inline(always)]
fn play_small<const WORDS: usize>(
    words: &mut [WideWord; WORDS],
    (mover, alive): (&mut usize, &mut u64),
    geometry: &Geometry,
    is_duel: bool,
    index: usize,
    observer: &mut impl Observer,
) {
    if is_duel {
        let mut state = State { words: words.map(WideWord::narrow), mover: *mover, alive: *alive };
        state.play(geometry, index, observer);
        (*words, *mover, *alive) = (state.words.map(DuelWord::widen), state.mover, state.alive);
    } else {
        let mut state = State { words: *words, mover: *mover, alive: *alive };
        state.play(geometry, index, observer);
        (*words, *mover, *alive) = (state.words, state.mover, state.alive);
    }
}
