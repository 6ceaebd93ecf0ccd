//! The rest of a long cascade on a large board, several words at a time.
//!
//! A state keeps the planes of a word together, which suits a move and a short cascade. Here the words that a cascade
//! reaches are copied into blocks that keep each plane together, so that a wave vectorises. Owners are left as they were
//! until the end, because all that happens to them is that the mover takes whatever changed.

use std::array::from_fn;
use std::ops::Range;

use crate::cascade::{Survivors, add_orbs};
use crate::cpu::{Cpu, InstructionSet};
use crate::geometry::Masks;
use crate::layout::{DuelWord, Planes, Word};
use crate::{Geometry, with_cpu};

/// The words in a block.
const WORDS: usize = 4;
/// Every wave takes this many, because keeping track of which are at rest would cost more.
const FEWEST_BLOCKS: usize = 2;
const MOST_BLOCKS: usize = 64 / WORDS;

type Plane = [u64; WORDS];

/// The part of [`Masks`] that a wave needs, for a block.
#[derive(Clone, Copy)]
#[repr(align(32))]
pub(crate) struct BlockMasks {
    has_neighbour: [Plane; 6],
    odd_rows: Plane,
}

impl BlockMasks {
    /// None for a board of one or two words, whose waves are quick enough without.
    pub fn of(masks: &[Masks]) -> Vec<Self> {
        let block = |block: usize| {
            let masks: [_; WORDS] = from_fn(|at| masks.get(block * WORDS + at).copied().unwrap_or_default());
            let has_neighbour = from_fn(|side| masks.map(|masks| masks.has_neighbour[side]));
            Self { has_neighbour, odd_rows: masks.map(|masks| masks.odd_rows) }
        };
        let count = if masks.len() <= 2 { 0 } else { masks.len().div_ceil(WORDS).max(FEWEST_BLOCKS) };
        (0..count).map(block).collect()
    }

    #[inline(always)]
    fn word(&self, word: usize) -> Masks {
        let [a, b, c, d, e, f] = &self.has_neighbour;
        let has_neighbour = [a[word], b[word], c[word], d[word], e[word], f[word]];
        Masks { has_neighbour, odd_rows: self.odd_rows[word], ..Masks::default() }
    }
}

/// The words that a cascade has reached, on a board of up to `BLOCKS` blocks.
#[repr(align(32))]
struct Blocks<const BLOCKS: usize> {
    count: [[Plane; BLOCKS]; 3],
    bursting: [Plane; BLOCKS],
    /// The cells that have lost or gained orbs since they were copied.
    changed: [Plane; BLOCKS],
}

#[inline(always)]
fn any([a, b, c, d]: Plane) -> bool {
    a | b | c | d != 0
}

impl<const BLOCKS: usize> Blocks<BLOCKS> {
    #[inline(always)]
    fn copy(&mut self, block: usize, words: &[Word<impl Planes>]) {
        let word = |at: usize| words.get(block * WORDS + at).copied().unwrap_or_default();
        let (words, block) = ([word(0), word(1), word(2), word(3)], block % BLOCKS);
        for (place, plane) in self.count.iter_mut().enumerate() {
            plane[block] = [words[0].count[place], words[1].count[place], words[2].count[place], words[3].count[place]];
        }
        self.bursting[block] = [words[0].bursting, words[1].bursting, words[2].bursting, words[3].bursting];
    }

    #[inline(always)]
    fn count(&self, block: usize, at: usize) -> [u64; 3] {
        [self.count[0][block][at], self.count[1][block][at], self.count[2][block][at]]
    }

    /// Moves each end of the active blocks by one at most, to cover what the next wave reaches on a board of `len`.
    #[inline(always)]
    fn follow(&self, active: &mut Range<usize>, len: usize) {
        let bursting = |block: usize| self.bursting[block % BLOCKS];
        let (first, last) = (active.start, active.end - 1);
        if bursting(first)[0] != 0 && first > 0 {
            active.start -= 1;
        } else if !any(bursting(first)) && bursting(first + 1)[0] == 0 {
            active.start += 1;
        }
        if bursting(last)[WORDS - 1] != 0 && active.end < len {
            active.end += 1;
        } else if !any(bursting(last)) && bursting(last - 1)[WORDS - 1] == 0 {
            active.end -= 1;
        }
    }

    /// Runs a wave that stays within these blocks. Returns whether anything bursts next.
    #[inline(always)]
    fn wave<const HEX: bool>(&mut self, cpu: impl Cpu, geometry: &Geometry, blocks: Range<usize>) -> bool {
        let (mut previous, mut all) = ([0; WORDS], [0; WORDS]);
        for block in blocks {
            let (masks, block) = (&geometry.blocks[block], block % BLOCKS);
            let (here, next) = (self.bursting[block], self.bursting.get(block + 1).copied().unwrap_or_default());
            let [before, after] = cpu.adjacent_words([previous, here, next]);
            let (mut count, mut bursting, mut changed) = ([[0; WORDS]; 3], [0; WORDS], self.changed[block]);
            for at in 0..WORDS {
                let (masks, mut word) = (masks.word(at), DuelWord { count: self.count(block, at), ..Word::default() });
                let around = geometry.look_around::<HEX>(&masks, [before[at], here[at], after[at]]);
                changed[at] |= add_orbs::<HEX>(&masks, &mut word, here[at], around);
                ([count[0][at], count[1][at], count[2][at]], bursting[at]) = (word.count, word.bursting);
                all[at] |= word.bursting;
            }
            [self.count[0][block], self.count[1][block], self.count[2][block]] = count;
            (self.bursting[block], self.changed[block], previous) = (bursting, changed, here);
        }
        any(all)
    }
}

/// What the rest of a cascade did.
pub(crate) struct Finished {
    /// A bit for each word that it may have changed.
    pub touched_words: u64,
    pub waves: u32,
}

/// Carries on with a cascade. `bursting_words` has a bit for each word that holds an overfull cell.
#[inline(never)]
pub(crate) fn finish<const HEX: bool>(
    instructions: InstructionSet,
    geometry: &Geometry,
    words: &mut [Word<impl Planes>],
    bursting_words: u64,
    survivors: &mut Survivors,
) -> Finished {
    match geometry.blocks.len() {
        FEWEST_BLOCKS => {
            with_cpu!(instructions, |cpu| run::<HEX, FEWEST_BLOCKS>(cpu, geometry, words, bursting_words, survivors))
        }
        _ => with_cpu!(instructions, |cpu| run::<HEX, MOST_BLOCKS>(cpu, geometry, words, bursting_words, survivors)),
    }
}

#[inline(always)]
fn run<const HEX: bool, const BLOCKS: usize>(
    cpu: impl Cpu,
    geometry: &Geometry,
    words: &mut [Word<impl Planes>],
    bursting_words: u64,
    survivors: &mut Survivors,
) -> Finished {
    let zero = [[0; WORDS]; BLOCKS];
    let mut blocks = Blocks::<BLOCKS> { count: [zero; 3], bursting: zero, changed: zero };
    let spanned = bursting_words.trailing_zeros() as usize / WORDS..bursting_words.ilog2() as usize / WORDS + 1;
    let mut active = if BLOCKS == FEWEST_BLOCKS { 0..BLOCKS } else { spanned };
    let (mut copied, mut waves) = (active.clone(), 0);
    for block in active.clone() {
        blocks.copy(block, words);
    }
    loop {
        if BLOCKS > FEWEST_BLOCKS {
            blocks.follow(&mut active, geometry.blocks.len());
            if active.start < copied.start {
                copied.start = active.start;
                blocks.copy(active.start, words);
            }
            if active.end > copied.end {
                copied.end = active.end;
                blocks.copy(active.end - 1, words);
            }
        }
        let goes_on = blocks.wave::<HEX>(cpu, geometry, active.clone());
        let changed = |index: usize| blocks.changed[index / WORDS % BLOCKS][index % WORDS];
        survivors.eliminate(words.len(), |index, rival| words[index].owned_by(rival) & !changed(index));
        waves += 1;
        if !goes_on || survivors.has_won() {
            break;
        }
    }

    let (first, end) = (copied.start * WORDS, words.len().min(copied.end * WORDS));
    for (index, word) in (first..).zip(&mut words[first..end]) {
        let (block, at) = (index / WORDS % BLOCKS, index % WORDS);
        (word.count, word.bursting) = (blocks.count(block, at), blocks.bursting[block][at]);
        word.give(blocks.changed[block][at], survivors.mover);
    }
    Finished { touched_words: u64::MAX >> (64 - end) & u64::MAX << first, waves }
}
