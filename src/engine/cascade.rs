//! The cascade: every wave is a few shifts and one bit-sliced addition for each word that it can reach.

use crate::bits::{full_add, select};
use crate::cpu::InstructionSet;
use crate::geometry::Masks;
use crate::layout::{Layout, Planes, Word};
use crate::{Geometry, Player, long_cascade, ones};

/// Most cascades are over by this wave, sooner than it would pay to copy their words into blocks.
const SHORT_CASCADE: u32 = 2;

/// Watches a cascade. `()` watches nothing and costs nothing.
pub trait Observer {
    /// Part of a wave: in word `index`, `burst` burst and `changed` lost or gained orbs. Words come in order.
    #[inline(always)]
    fn word_changed(&mut self, _index: usize, _burst: u64, _changed: u64, _after: &Word<impl Planes>) {}

    /// A wave is complete. `eliminated` has a bit for each player who lost their last cell in it.
    #[inline(always)]
    fn wave_ended(&mut self, _eliminated: u64) {}

    /// Whether to stop before the next wave, which leaves junk in the state.
    #[inline(always)]
    fn gives_up(&self) -> bool {
        false
    }

    /// An observer that only counts waves may name instructions with which to finish a long cascade on a large board.
    /// It is then told that those waves ended, but not of their words or eliminations.
    #[inline(always)]
    fn shortcut(&self) -> Option<InstructionSet> {
        None
    }
}

impl Observer for () {
    #[inline(always)]
    fn shortcut(&self) -> Option<InstructionSet> {
        Some(InstructionSet::best())
    }
}

impl Observer for InstructionSet {
    #[inline(always)]
    fn shortcut(&self) -> Option<InstructionSet> {
        Some(*self)
    }
}

/// Measures a cascade by how many times a cell changes. Most make a few changes, and one in a corridor makes millions.
pub(crate) struct CostCounter {
    cost: u32,
    limit: u32,
}

impl CostCounter {
    /// It gives up past `limit`.
    #[inline(always)]
    pub fn up_to(limit: u32) -> Self {
        Self { cost: 0, limit }
    }
}

impl Observer for CostCounter {
    #[inline(always)]
    fn word_changed(&mut self, _: usize, _: u64, changed: u64, _: &Word<impl Planes>) {
        self.cost = self.cost.saturating_add(changed.count_ones());
    }

    #[inline(always)]
    fn gives_up(&self) -> bool {
        self.cost > self.limit
    }
}

/// Adds one wave's orbs to a word, given its cells that burst and which of each cell's neighbours did. Returns the cells
/// that lost or gained orbs.
#[inline(always)]
pub(crate) fn add_orbs<const HEX: bool>(
    masks: &Masks,
    word: &mut Word<impl Planes>,
    burst: u64,
    around: [u64; 6],
) -> u64 {
    // An orb that has no neighbour to go to comes back, which restores the cell's bias.
    let from = |direction: usize| select(masks.has_neighbour[direction], around[direction], burst);
    let [ones, twos, fours] = word.count;
    let (first_sum, first_carry) = full_add(from(0), from(1), ones);
    let (second_sum, second_carry) = full_add(from(2), from(3), first_sum);
    let straight = from(0) | from(1) | from(2) | from(3);
    if HEX {
        let (ones, third_carry) = full_add(from(4), from(5), second_sum);
        let (twos, first_four) = full_add(first_carry, second_carry, twos);
        // Overflow takes 8 and six directions give 6, so a cell that burst gets 2 more.
        let (twos, second_four) = full_add(third_carry, burst, twos);
        let (fours, eights) = full_add(first_four, second_four, fours);
        (word.count, word.bursting) = ([ones, twos, fours], eights);
        straight | from(4) | from(5) | burst
    } else {
        let (twos, overflow) = full_add(first_carry, twos, second_carry);
        (word.count, word.bursting) = ([second_sum, twos, fours], overflow);
        straight | burst
    }
}

/// Who is still in during a cascade.
pub(crate) struct Survivors {
    pub mover: usize,
    alive: u64,
    is_duel: bool,
    /// For each player, the first word that may still hold a cell of theirs. So a wave usually looks at one word.
    first_words: [u8; Player::MAX as usize],
}

impl Survivors {
    /// Puts out the rivals who have no cells in any of `len` words, and returns a bit for each.
    #[inline(always)]
    pub fn eliminate(&mut self, len: usize, cells: impl Fn(usize, usize) -> u64) -> u64 {
        let mut eliminated = 0;
        for rival in ones(if self.is_duel { 2 >> (self.mover % 2) } else { self.alive ^ (1 << self.mover) }) {
            let first_word = &mut self.first_words[rival % Player::MAX as usize];
            while usize::from(*first_word) < len && cells(usize::from(*first_word), rival) == 0 {
                *first_word += 1;
            }
            eliminated |= u64::from(usize::from(*first_word) == len) << rival;
        }
        self.alive ^= eliminated;
        eliminated
    }

    #[inline(always)]
    pub fn has_won(&self) -> bool {
        self.alive == 1 << self.mover
    }
}

/// Runs waves until nothing is overfull or only the mover is left in `alive`. The first burst is in word `origin`.
#[inline(always)]
pub(crate) fn cascade<L: Layout, const HEX: bool>(
    words: &mut L,
    mover: usize,
    alive: &mut u64,
    geometry: &Geometry,
    origin: usize,
    observer: &mut impl Observer,
) {
    let words = words.as_mut();
    let masks = &geometry.masks[..words.len()];
    // Sets of words, a bit for each. A wave reaches one word further at most. Small layouts always take all their
    // words, so that the loops unroll.
    let all_words = u64::MAX >> (64 - words.len());
    let within_reach = |words: u64| if L::SMALL { all_words } else { (words | words << 1 | words >> 1) & all_words };
    let (mut bursting_words, mut touched_words, mut waves) = (1 << origin, 0, 0);
    let survivors = &mut Survivors { mover, alive: *alive, is_duel: L::DUEL, first_words: [0; Player::MAX as usize] };
    while bursting_words != 0 && !observer.gives_up() {
        if !L::SMALL
            && waves == SHORT_CASCADE
            && let Some(instructions) = observer.shortcut().filter(|_| !geometry.blocks.is_empty())
        {
            let rest = long_cascade::finish::<HEX>(instructions, geometry, words, bursting_words, survivors);
            (0..rest.waves).for_each(|_| observer.wave_ended(0));
            touched_words |= rest.touched_words;
            break;
        }
        let wave = within_reach(bursting_words);
        let (mut before, mut captured) = (0, 0);
        (bursting_words, touched_words, waves) = (0, touched_words | wave, waves + 1);
        for index in ones(wave) {
            let burst = words[index].bursting;
            let after = words.get(index + 1).map_or(0, |word| word.bursting);
            let word = &mut words[index];
            let around = geometry.look_around::<HEX>(&masks[index], [before, burst, after]);
            let changed = add_orbs::<HEX>(&masks[index], word, burst, around);
            captured |= changed & word.foreign(mover);
            word.give(changed, mover);
            bursting_words |= if L::SMALL { word.bursting } else { u64::from(word.bursting != 0) << index };
            observer.word_changed(index, burst, changed, word);
            before = burst;
        }

        let mut eliminated = 0;
        if L::SMALL && L::DUEL {
            if words.iter().fold(0, |cells, word| cells | word.foreign(mover)) == 0 {
                eliminated = 2 >> mover;
                survivors.alive ^= eliminated;
            }
        } else if L::DUEL || captured != 0 {
            eliminated = survivors.eliminate(words.len(), |index, rival| words[index].owned_by(rival));
        }
        observer.wave_ended(eliminated);
        if eliminated != 0 && (L::DUEL || survivors.has_won()) {
            break;
        }
    }

    *alive = survivors.alive;

    // Only the mover's cells fill or empty during a cascade, so that can be worked out once, at the end.
    for index in ones(if L::SMALL { all_words } else { touched_words }) {
        let word = &mut words[index];
        word.occupied = word.holding_orbs::<HEX>(&masks[index]) | word.bursting;
        word.give(!word.occupied, 0);
    }
}
