use serde::{Deserialize, Serialize};

/// A playing strength from 1 to 10. Levels are bounded by nodes, so they do not depend on the machine or its load.
///
/// ```
/// # use chain_reaction_engine as chain_reaction;
/// use chain_reaction::Level;
///
/// assert_eq!(Level::try_from(3)?.number(), 3);
/// assert!(Level::try_from(11).is_err());
/// # Ok::<(), chain_reaction::UnknownLevel>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "u32")]
pub struct Level(u8);

/// A number that is not a [`Level`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("must be 1 to 10, not {0}")]
pub struct UnknownLevel(u32);

impl TryFrom<u32> for Level {
    type Error = UnknownLevel;

    fn try_from(number: u32) -> Result<Self, UnknownLevel> {
        if (1..=10).contains(&number) { Ok(Self(number as u8)) } else { Err(UnknownLevel(number)) }
    }
}

impl Level {
    /// Level 5, which an engine seat has unless it is given another.
    pub const DEFAULT: Self = Self(5);

    /// The level's number, from 1 to 10.
    pub fn number(self) -> u32 {
        self.0.into()
    }
}
