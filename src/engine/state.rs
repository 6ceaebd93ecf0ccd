//! The bit-sliced state that positions, playouts and the search all play on.
//!
//! One implementation serves every board. It is generic over where its words live, so that a small
//! board gets a copy with no loops and no heap.

use super::bits::select;
use super::cascade::Observer;
use super::cpu::{self, Cpu};
use super::geometry::Masks;
use super::{Geometry, ones};

/// 64 consecutive cells, one bit each in every plane.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Word<Owner> {
    /// Orbs plus [`Masks::bias`], least significant plane first. On a grid the last plane never changes.
    pub count: [u64; 3],
    /// The count's overflow: cells at or over their critical mass.
    pub bursting: u64,
    pub occupied: u64,
    /// The owner's index in binary; 0 where not occupied.
    pub owner: Owner,
}

/// A plane of all ones if this bit of the player's index is set, else of zeros.
#[inline(always)]
fn owner_plane(player: usize, place: usize) -> u64 {
    ((player >> place & 1) as u64).wrapping_neg()
}

impl<Owner: Planes> Word<Owner> {
    /// The cells of everyone but this player.
    #[inline(always)]
    pub fn foreign(&self, player: usize) -> u64 {
        let planes = self.owner.as_ref().iter().enumerate();
        self.occupied & planes.fold(0, |differ, (place, plane)| differ | (plane ^ owner_plane(player, place)))
    }

    #[inline(always)]
    pub fn owned_by(&self, player: usize) -> u64 {
        self.occupied ^ self.foreign(player)
    }

    #[inline(always)]
    pub(super) fn give(&mut self, cells: u64, player: usize) {
        for (place, plane) in self.owner.as_mut().iter_mut().enumerate() {
            *plane = select(cells, owner_plane(player, place), *plane);
        }
    }

    /// The orbs on the cell at bit `at`.
    #[inline(always)]
    pub fn orbs(&self, masks: &Masks, hex: bool, at: usize) -> u8 {
        let value = |planes: [u64; 3]| (planes[0] >> at & 1) + 2 * (planes[1] >> at & 1) + 4 * (planes[2] >> at & 1);
        let overflow = (self.bursting >> at & 1) * if hex { 8 } else { 4 };
        (value(self.count) + overflow - value(masks.bias)) as u8
    }

    /// The index of the player who owns the cell at bit `at`.
    #[inline(always)]
    pub fn owner(&self, at: usize) -> Option<usize> {
        let planes = self.owner.as_ref().iter().enumerate();
        (self.occupied >> at & 1 != 0)
            .then(|| planes.map(|(place, plane)| (plane >> at & 1) << place).sum::<u64>() as usize)
    }
}

/// The planes that hold an owner's index.
pub(crate) trait Planes: Copy + Default + Send + Sync + AsRef<[u64]> + AsMut<[u64]> {}
impl Planes for [u64; 1] {}
impl Planes for [u64; 4] {}

/// Where a state keeps its words.
pub(crate) trait Layout: Clone + Send + Sync + AsRef<[Word<Self::Owner>]> + AsMut<[Word<Self::Owner>]> {
    type Owner: Planes;
    /// Room for one bit for each cell.
    type Cells: Copy + AsRef<[u64]> + AsMut<[u64]>;
    const NO_CELLS: Self::Cells;
    /// One or two words, few enough to always work on all of them.
    const SMALL: bool;
    /// Exactly two players, which takes one owner plane.
    const DUEL: bool = size_of::<Self::Owner>() == size_of::<u64>();
}

type DuelWord = Word<[u64; 1]>;
/// Any board and any number of players.
pub(crate) type General = Vec<Word<[u64; 4]>>;

impl<Owner: Planes, const WORDS: usize> Layout for [Word<Owner>; WORDS] {
    type Owner = Owner;
    type Cells = [u64; WORDS];
    const NO_CELLS: Self::Cells = [0; WORDS];
    const SMALL: bool = true;
}

impl<Owner: Planes> Layout for Vec<Word<Owner>> {
    type Owner = Owner;
    type Cells = [u64; 64];
    const NO_CELLS: Self::Cells = [0; 64];
    const SMALL: bool = false;
}

/// The board and the turn. Players are indices from 0. Callers pass the matching geometry and only legal moves.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct State<L> {
    pub words: L,
    /// The player to move, or the winner once the game is over.
    pub mover: usize,
    /// A bit for each player who is still in.
    pub alive: u64,
}

impl<L: Clone> Clone for State<L> {
    #[inline(always)]
    fn clone(&self) -> Self {
        Self { words: self.words.clone(), ..*self }
    }

    /// Reuses the allocation, which the derived form would not.
    #[inline(always)]
    fn clone_from(&mut self, source: &Self) {
        self.words.clone_from(&source.words);
        (self.mover, self.alive) = (source.mover, source.alive);
    }
}

impl<L: Layout> State<L> {
    #[inline(always)]
    pub fn words(&self) -> &[Word<L::Owner>] {
        self.words.as_ref()
    }

    #[inline(always)]
    pub fn is_over(&self) -> bool {
        self.alive & (self.alive - 1) == 0
    }

    /// The legal moves of a running game among the cells of one word.
    #[inline(always)]
    pub fn legal(&self, geometry: &Geometry, word: usize) -> u64 {
        geometry.masks[word].cells & !self.words()[word].foreign(self.mover)
    }

    /// The legal moves of a running game, as ascending row-major indices.
    #[inline(always)]
    pub fn legal_moves(&self, geometry: &Geometry) -> impl Iterator<Item = usize> {
        (0..self.words().len()).flat_map(move |word| ones(self.legal(geometry, word)).map(move |at| word * 64 + at))
    }

    /// Plays a legal move, given as a row-major index.
    #[inline(always)]
    pub fn play(&mut self, geometry: &Geometry, index: usize, observer: &mut impl Observer) {
        let word = if self.words().len() == 1 { 0 } else { index / 64 };
        self.play_bit(geometry, word, 1 << (index % 64), observer);
    }

    /// Plays a legal move, given as one bit of one word.
    #[inline(always)]
    pub fn play_bit(&mut self, geometry: &Geometry, index: usize, bit: u64, observer: &mut impl Observer) {
        let word = &mut self.words.as_mut()[index];
        word.occupied |= bit;
        word.give(bit, self.mover);
        let twos = word.count[0] & bit;
        let fours = word.count[1] & twos;
        word.count[0] ^= bit;
        word.count[1] ^= twos;
        if fours != 0 {
            if geometry.hex {
                word.bursting = word.count[2] & fours;
                word.count[2] ^= fours;
                if word.bursting != 0 {
                    self.cascade::<true>(geometry, index, observer);
                }
            } else {
                word.bursting = fours;
                self.cascade::<false>(geometry, index, observer);
            }
            if self.is_over() {
                return;
            }
        }
        self.pass_turn();
    }

    /// Gives the turn to the next player who is still in.
    #[inline(always)]
    pub fn pass_turn(&mut self) {
        self.mover = if L::DUEL {
            self.mover ^ 1
        } else {
            let later = self.alive & (!1 << self.mover);
            (if later != 0 { later } else { self.alive }).trailing_zeros() as usize
        };
    }
}

/// Work on a state that is worth compiling for each layout and instruction set.
pub(crate) trait Task {
    type Output;
    fn run<L: Layout, C: Cpu>(self, cpu: C, geometry: &Geometry, state: State<L>) -> Self::Output;
}

impl State<General> {
    pub(super) fn empty(geometry: &Geometry, players: usize) -> Self {
        let words = geometry.masks.iter().map(|masks| Word { count: masks.bias, ..Word::default() }).collect();
        Self { words, mover: 0, alive: (1 << players) - 1 }
    }

    /// Fills an empty cell with fewer orbs than twice its critical mass.
    pub(super) fn put(&mut self, geometry: &Geometry, index: usize, orbs: u8, owner: usize) {
        let (word, bit) = (&mut self.words[index / 64], 1 << (index % 64));
        let mut count = orbs + 8 - geometry.critical_mass(index);
        if count >= 8 {
            word.bursting |= bit;
            count -= if geometry.hex { 8 } else { 4 };
        }
        for (place, plane) in word.count.iter_mut().enumerate() {
            *plane = select(bit, u64::from(count >> place & 1).wrapping_neg(), *plane);
        }
        word.occupied |= bit;
        word.give(bit, owner);
    }

    /// Runs the task on the fastest layout that holds this state, with the best instructions that this machine has.
    pub fn specialise<T: Task>(&self, geometry: &Geometry, task: T) -> T::Output {
        #[cfg(target_arch = "x86_64")]
        if let Some(cpu) = cpu::Avx2::detect() {
            return self.specialise_on(cpu, geometry, task);
        }
        self.specialise_on(cpu::Portable, geometry, task)
    }

    pub fn specialise_on<T: Task>(&self, cpu: impl Cpu, geometry: &Geometry, task: T) -> T::Output {
        let two_players = self.alive == 0b11 && self.words.iter().all(|word| word.owner[1..] == [0; 3]);
        let (mover, alive) = (self.mover, self.alive);
        let duel_word = |index: usize| {
            let Word { count, bursting, occupied, owner } = self.words[index];
            DuelWord { count, bursting, occupied, owner: [owner[0]] }
        };
        match self.words.len() {
            1 if !two_players => task.run(cpu, geometry, State { words: [self.words[0]], mover, alive }),
            2 if !two_players => task.run(cpu, geometry, State { words: [self.words[0], self.words[1]], mover, alive }),
            _ if !two_players => task.run(cpu, geometry, self.clone()),
            1 => task.run(cpu, geometry, State { words: [0].map(duel_word), mover, alive }),
            2 => task.run(cpu, geometry, State { words: [0, 1].map(duel_word), mover, alive }),
            len => task.run(cpu, geometry, State { words: Vec::from_iter((0..len).map(duel_word)), mover, alive }),
        }
    }
}
