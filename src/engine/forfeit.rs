use std::fmt;

use serde::{Deserialize, Serialize};

/// Why a player lost without being captured or choosing to resign. To the rules it is a resignation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Forfeit {
    /// Their time ran out.
    Timeout,
    /// Their bot was not connected.
    Absent,
    /// Their bot's program failed.
    Crashed,
    /// Their bot answered with something other than a legal move.
    IllegalMove,
}

impl Forfeit {
    pub(crate) const ALL: [Self; 4] = [Self::Timeout, Self::Absent, Self::Crashed, Self::IllegalMove];
}

/// The word that a record has for it.
impl fmt::Display for Forfeit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Timeout => "timeout",
            Self::Absent => "absent",
            Self::Crashed => "crashed",
            Self::IllegalMove => "illegal-move",
        })
    }
}
