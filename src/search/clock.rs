//! Sharing out a player's time among their moves.

use std::time::Duration;

use chain_reaction_engine::{Board, Position};

/// Kept back for the network and the server.
const RESERVE: Duration = Duration::from_millis(50);
/// Keeps the arithmetic from overflowing on `Duration::MAX`.
const LONGEST: Duration = Duration::from_secs(u32::MAX as u64);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TimeLimit {
    /// No new depth is started after this.
    pub soft: Duration,
    /// The search stops here, wherever it is.
    pub hard: Duration,
}

/// The time that a caller gives.
#[derive(Clone, Copy, Debug)]
pub(crate) enum TimeBudget {
    Fixed(Duration),
    Clock { left: Duration, increment: Duration },
}

impl TimeBudget {
    pub fn limit_in(self, position: &Position) -> TimeLimit {
        match self {
            Self::Fixed(time) => TimeLimit { soft: time, hard: time },
            Self::Clock { left, increment } => {
                TimeLimit::from_clock(position, left.min(LONGEST), increment.min(LONGEST))
            }
        }
    }
}

/// How many orbs fit on a board without a burst.
pub(crate) fn room(board: &Board) -> u32 {
    board.masses().iter().map(|&mass| u32::from(mass.saturating_sub(1))).sum()
}

impl TimeLimit {
    fn from_clock(position: &Position, left: Duration, increment: Duration) -> Self {
        // Games end when the board is about three quarters full, and each move adds one orb.
        let room = room(position.board());
        let orbs: u32 = position.players().map(|player| position.orb_count(player)).sum();
        let moves_to_go = (room * 3 / 4).saturating_sub(orbs) / position.players_left() + 6;
        let usable = left - RESERVE.min(left / 2);
        let share = usable / moves_to_go + increment * 3 / 4;
        let hard = (share * 2).min(usable / 2);
        Self { soft: (share * 2 / 3).min(hard), hard }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_player_who_always_takes_the_hard_limit_never_runs_out_and_uses_most_of_the_time() {
        for (notation, increment) in [("9x6", 0), ("9x6", 5000), ("3x3", 0), ("12x12 players=4", 10)] {
            let mut position: Position = notation.parse().unwrap();
            let (start, increment) = (Duration::from_secs(10), Duration::from_millis(increment));
            let (mut left, mut spent, mut rng) = (start, Duration::ZERO, fastrand::Rng::with_seed(1));
            while let Some(cell) = rng.choice(position.legal_moves().collect::<Vec<_>>()) {
                if position.to_move().unwrap().number() == 1 {
                    let limit = TimeLimit::from_clock(&position, left, increment);
                    assert!(limit.soft <= limit.hard && limit.hard + RESERVE / 2 < left, "{limit:?} of {left:?}");
                    (left, spent) = (left - limit.hard + increment, spent + limit.hard);
                }
                position.play(cell).unwrap();
            }
            assert!(spent > start / 2, "{notation}: {spent:?}");
        }
    }
}
