//! The bit-sliced state that positions, playouts and the search all play on.

use crate::bits::select;
use crate::cascade::{Observer, cascade};
use crate::layout::{AnyLayout, Layout, Word};
use crate::{Geometry, ones};

/// The board and the turn. Players are indices from 0. Callers pass the matching geometry and only legal moves.
#[derive(PartialEq, Eq)]
pub struct State<L> {
    /// The cells, 64 to a word.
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
    /// The words, whatever the layout.
    #[inline(always)]
    pub fn words(&self) -> &[Word<L::Owner>] {
        self.words.as_ref()
    }

    /// Whether only one player is left.
    #[inline(always)]
    pub fn is_over(&self) -> bool {
        self.alive & (self.alive - 1) == 0
    }

    /// How many cells a player has.
    #[inline(always)]
    pub fn cell_count(&self, player: usize) -> u32 {
        self.words().iter().map(|word| word.owned_by(player).count_ones()).sum()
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
                    cascade::<L, true>(&mut self.words, self.mover, &mut self.alive, geometry, index, observer);
                }
            } else {
                word.bursting = fours;
                cascade::<L, false>(&mut self.words, self.mover, &mut self.alive, geometry, index, observer);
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
            1 - self.mover
        } else {
            let later = self.alive & (!1 << self.mover);
            (if later != 0 { later } else { self.alive }).trailing_zeros() as usize
        };
    }
}

impl State<AnyLayout> {
    pub(crate) fn empty(geometry: &Geometry, players: usize) -> Self {
        let words = AnyLayout::new(geometry.masks.iter().map(|masks| Word { count: masks.bias, ..Word::default() }));
        Self { words, mover: 0, alive: (1 << players) - 1 }
    }

    /// Fills an empty cell with fewer orbs than twice its critical mass.
    pub(crate) fn put(&mut self, geometry: &Geometry, index: usize, orbs: u8, owner: usize) {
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
}
