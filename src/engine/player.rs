use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, de};

/// One of up to 16 players. Numbers count from 1 and never change; text forms write them as the letters A to P.
///
/// ```
/// # use chain_reaction_engine as chain_reaction;
/// let second = chain_reaction::Player::new(2).unwrap();
/// assert_eq!((second.number(), second.letter()), (2, 'B'));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct Player(u8);

impl Player {
    /// The most players that a game can have.
    pub const MAX: u32 = 16;

    /// The player with this number, if it is 1 to 16.
    pub fn new(number: u32) -> Option<Self> {
        (1..=Self::MAX).contains(&number).then_some(Self(number as u8))
    }

    /// The player's number, from 1.
    pub fn number(self) -> u32 {
        self.0.into()
    }

    /// `A` for player 1.
    pub fn letter(self) -> char {
        char::from(b'A' + self.0 - 1)
    }

    /// The reverse of [`index`](Self::index). It must be below 16.
    #[doc(hidden)]
    #[inline]
    pub fn from_index(index: usize) -> Self {
        Self(index as u8 + 1)
    }

    /// The number, counted from 0.
    #[doc(hidden)]
    #[inline]
    pub fn index(self) -> usize {
        usize::from(self.0) - 1
    }

    pub(crate) fn from_letter(letter: char) -> Option<Self> {
        Self::new(u32::from(letter.to_ascii_uppercase()).checked_sub(u32::from('A'))? + 1)
    }

    /// Reads a letter in either case, or a number.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        text.parse().ok().and_then(Self::new).or_else(|| Self::from_letter(text.parse().ok()?))
    }
}

impl fmt::Display for Player {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "player {}", self.0)
    }
}

impl<'de> Deserialize<'de> for Player {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::new(u32::deserialize(deserializer)?).ok_or_else(|| de::Error::custom("a player is 1 to 16"))
    }
}
