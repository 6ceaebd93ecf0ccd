//! Bit planes, and the layouts in which a state can keep them.
//!
//! One implementation of the rules serves every board. It is generic over the layout, so that a small board gets a copy
//! with no loops and no heap.

use std::ops::{Deref, DerefMut};

use crate::bits::select;
use crate::geometry::Masks;

/// 64 consecutive cells, one bit each in every plane.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Word<Owner> {
    /// Orbs plus `Masks::bias`, least significant plane first. On a grid the last plane never changes.
    pub count: [u64; 3],
    /// The count's overflow: cells at or over their critical mass.
    pub bursting: u64,
    /// The cells that hold orbs.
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

    /// The cells of this player.
    #[inline(always)]
    pub fn owned_by(&self, player: usize) -> u64 {
        self.occupied ^ self.foreign(player)
    }

    #[inline(always)]
    pub(crate) fn give(&mut self, cells: u64, player: usize) {
        for (place, plane) in self.owner.as_mut().iter_mut().enumerate() {
            *plane = select(cells, owner_plane(player, place), *plane);
        }
    }

    /// The cells that hold orbs, and that one more would burst.
    #[inline(always)]
    pub fn critical(&self) -> u64 {
        self.occupied & self.count[0] & self.count[1] & self.count[2]
    }

    /// The cells whose counts are not those of an empty board.
    #[inline(always)]
    pub(crate) fn holding_orbs<const HEX: bool>(&self, masks: &Masks) -> u64 {
        let fours = if HEX { self.count[2] ^ masks.bias[2] } else { 0 };
        (self.count[0] ^ masks.bias[0]) | (self.count[1] ^ masks.bias[1]) | fours
    }

    /// The orbs on the cell at bit `at`.
    #[inline(always)]
    pub fn orbs(&self, masks: &Masks, hex: bool, at: usize) -> u8 {
        let value = |planes: [u64; 3]| (planes[0] >> at & 1) + 2 * (planes[1] >> at & 1) + 4 * (planes[2] >> at & 1);
        let overflow = (self.bursting >> at & 1) * if hex { 8 } else { 4 };
        (value(self.count) + overflow - value(masks.bias)) as u8
    }

    /// The orbs on a set of cells, in all.
    #[inline(always)]
    pub(crate) fn orbs_on(&self, masks: &Masks, hex: bool, cells: u64) -> u32 {
        let sum = |planes: [u64; 3]| (0..3).map(|place| (planes[place] & cells).count_ones() << place).sum::<u32>();
        sum(self.count) + (self.bursting & cells).count_ones() * if hex { 8 } else { 4 } - sum(masks.bias)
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
pub trait Planes: 'static + Copy + Default + Send + Sync + AsRef<[u64]> + AsMut<[u64]> {}
impl Planes for [u64; 1] {}
impl Planes for [u64; 4] {}

/// Where a state keeps its words.
pub trait Layout: 'static + Clone + Send + Sync + AsRef<[Word<Self::Owner>]> + AsMut<[Word<Self::Owner>]> {
    /// One plane for two players, or four for up to 16.
    type Owner: Planes;
    /// Room for one bit for each cell.
    type Cells: Copy + AsRef<[u64]> + AsMut<[u64]>;
    /// The empty set of cells.
    const NO_CELLS: Self::Cells;
    /// One or two words, few enough to always work on all of them.
    const SMALL: bool;
    /// Exactly two players, which takes one owner plane.
    const DUEL: bool = size_of::<Self::Owner>() == size_of::<u64>();
}

/// For two players.
pub(crate) type DuelWord = Word<[u64; 1]>;
/// For any number of players.
pub(crate) type WideWord = Word<[u64; 4]>;

impl WideWord {
    /// The owners must be players 0 and 1.
    #[inline(always)]
    pub(crate) fn narrow(self) -> DuelWord {
        Word { count: self.count, bursting: self.bursting, occupied: self.occupied, owner: [self.owner[0]] }
    }
}

impl DuelWord {
    #[inline(always)]
    pub(crate) fn widen(self) -> WideWord {
        Word { count: self.count, bursting: self.bursting, occupied: self.occupied, owner: [self.owner[0], 0, 0, 0] }
    }
}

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

/// The layout of a [`Position`](crate::Position): any board and any number of players, with no heap up to 128 cells.
#[derive(Clone, PartialEq, Eq)]
pub enum AnyLayout {
    /// Up to 64 cells.
    One([WideWord; 1]),
    /// Up to 128.
    Two([WideWord; 2]),
    /// Any more.
    Many(Vec<WideWord>),
}

impl AnyLayout {
    pub(crate) fn new(mut words: impl ExactSizeIterator<Item = WideWord>) -> Self {
        match words.len() {
            1 => Self::One(std::array::from_fn(|_| words.next().unwrap_or_default())),
            2 => Self::Two(std::array::from_fn(|_| words.next().unwrap_or_default())),
            _ => Self::Many(words.collect()),
        }
    }
}

impl Deref for AnyLayout {
    type Target = [WideWord];

    #[inline(always)]
    fn deref(&self) -> &[WideWord] {
        match self {
            Self::One(words) => words,
            Self::Two(words) => words,
            Self::Many(words) => words,
        }
    }
}

impl DerefMut for AnyLayout {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [WideWord] {
        match self {
            Self::One(words) => words,
            Self::Two(words) => words,
            Self::Many(words) => words,
        }
    }
}

impl AsRef<[WideWord]> for AnyLayout {
    #[inline(always)]
    fn as_ref(&self) -> &[WideWord] {
        self
    }
}

impl AsMut<[WideWord]> for AnyLayout {
    #[inline(always)]
    fn as_mut(&mut self) -> &mut [WideWord] {
        self
    }
}

impl Layout for AnyLayout {
    type Owner = [u64; 4];
    type Cells = [u64; 64];
    const NO_CELLS: Self::Cells = [0; 64];
    const SMALL: bool = false;
}
