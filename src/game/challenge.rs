//! The games that a bot lets anybody seat it in.

use serde::{Deserialize, Serialize};

use super::{InvalidField, Plan};
use crate::engine::{Player, Position};

const MAX_GAMES: u32 = 256;
const DEFAULT_GAMES: u32 = 4;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct ChallengeTerms {
    /// Any, if there are none.
    pub boards: Vec<Position>,
    /// For the bot's own seat.
    pub min_move_ms: u32,
    /// For every seat, since a slow opponent holds one of the bot's places. 0 is no limit.
    pub max_move_ms: u32,
    /// At once.
    pub max_games: u32,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Unsuitable {
    #[error("does not play on this board with this many players: GetBot lists its boards")]
    Board,
    #[error("wants at least {0} ms for a move, which is move_ms, or else the increment and 1/40 of initial_ms")]
    TooFast(u32),
    #[error(
        "wants a clock with at most {0} ms for a move, which is move_ms, or else the increment and 1/40 of initial_ms"
    )]
    TooSlow(u32),
}

impl ChallengeTerms {
    pub const MAX_BOARDS: usize = 32;

    /// Fills in the default, and checks them.
    pub fn completed(self) -> Result<Self, InvalidField> {
        let (field, problem) = match self {
            _ if self.boards.len() > Self::MAX_BOARDS => ("boards", format!("are at most {}", Self::MAX_BOARDS)),
            _ if self.max_games > MAX_GAMES => ("max_games", format!("is at most {MAX_GAMES}, not {}", self.max_games)),
            _ if (1..self.min_move_ms).contains(&self.max_move_ms) => ("max_move_ms", "is below min_move_ms".into()),
            Self { max_games: 0, .. } => return Ok(Self { max_games: DEFAULT_GAMES, ..self }),
            _ => return Ok(self),
        };
        Err(InvalidField::new(format!("challenges.{field}"), problem))
    }

    /// Whether the bot would play this game as `player`.
    pub fn check(&self, plan: &Plan, player: Player) -> Result<(), Unsuitable> {
        let is_alike = |own: &Position| own.board() == plan.start.board() && own.players().len() == plan.seats.len();
        let times: Vec<_> = plan.clocks().into_iter().flatten().map(|clock| clock.typical_move_ms()).collect();
        if !self.boards.is_empty() && !self.boards.iter().any(is_alike) {
            Err(Unsuitable::Board)
        } else if times.get(player.index()).is_some_and(|&own| own < self.min_move_ms) {
            Err(Unsuitable::TooFast(self.min_move_ms))
        } else if self.max_move_ms > 0 && times.iter().max().is_none_or(|&longest| longest > self.max_move_ms) {
            Err(Unsuitable::TooSlow(self.max_move_ms))
        } else {
            Ok(())
        }
    }
}
