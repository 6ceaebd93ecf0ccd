use serde::{Deserialize, Serialize};

use super::Limits;

/// A playing strength from 1 to 10. Levels are bounded by nodes, so they do not depend on the machine or its load.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "u32")]
pub(crate) struct Level(u8);

#[derive(Debug, thiserror::Error)]
#[error("must be 1 to 10, not {0}")]
pub(crate) struct UnknownLevel(u32);

impl TryFrom<u32> for Level {
    type Error = UnknownLevel;

    fn try_from(number: u32) -> Result<Self, UnknownLevel> {
        if (1..=10).contains(&number) { Ok(Self(number as u8)) } else { Err(UnknownLevel(number)) }
    }
}

impl Level {
    pub const DEFAULT: Self = Self(5);

    pub fn number(self) -> u32 {
        self.0.into()
    }

    pub fn limits(self, seed: u64) -> Limits {
        Limits { nodes: 30 * 3u64.pow(self.number()), seed }
    }
}
