//! Time controls. Times here are read off the play clock, which stands still while no server can write.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::InvalidField;
use crate::engine::Player;

const MAX_MS: u32 = 30 * 24 * 3600 * 1000;
const MAX_LAG_MS: u32 = 10_000;

/// Either `move_ms`, or `initial_ms` with its increment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct TimeControl {
    pub initial_ms: u32,
    pub increment_ms: u32,
    pub move_ms: u32,
    /// How long after the time has run out a move is still taken.
    pub lag_ms: u32,
}

impl TimeControl {
    pub const DEFAULT_LAG_MS: u32 = 100;

    pub fn checked(self) -> Result<Self, InvalidField> {
        let Self { initial_ms, increment_ms, move_ms, lag_ms } = self;
        let limits = [
            ("initial_ms", initial_ms, MAX_MS),
            ("increment_ms", increment_ms, MAX_MS),
            ("move_ms", move_ms, MAX_MS),
            ("lag_ms", lag_ms, MAX_LAG_MS),
        ];
        if let Some((name, value, most)) = limits.into_iter().find(|(_, value, most)| value > most) {
            return Err(InvalidField::new(format!("clock.{name}"), format!("is at most {most}, not {value}")));
        }
        match (initial_ms, increment_ms, move_ms) {
            (0, _, 0) => Err(InvalidField::new("clock", "needs initial_ms or move_ms above 0")),
            (0, 0, _) | (_, _, 0) => Ok(self),
            _ => Err(InvalidField::new("clock.move_ms", "cannot be given together with initial_ms or increment_ms")),
        }
    }

    /// About how long a move may take, so that clocks of either kind can be compared.
    pub fn typical_move_ms(self) -> u32 {
        self.move_ms + self.increment_ms + self.initial_ms / 40
    }

    /// What a player has for their next turn, with `left_ms` to spare from this one.
    fn after_move(self, left_ms: u32) -> u32 {
        if self.move_ms > 0 { self.move_ms } else { left_ms.saturating_add(self.increment_ms) }
    }
}

/// Everyone's time at one moment.
#[derive(Clone, Debug)]
pub(crate) struct Clocks {
    /// By player.
    controls: Arc<[TimeControl]>,
    /// For the player whose clock runs, as it was when their turn began.
    left_ms: [u32; Player::MAX as usize],
    running: Option<Player>,
    turn_began_ms: u64,
    now_ms: u64,
    /// How much of this turn was the server's time, which the player does not pay for.
    credit_ms: u32,
}

impl Clocks {
    pub(super) fn new(controls: Arc<[TimeControl]>, running: Option<Player>, now_ms: u64) -> Self {
        let left_ms = std::array::from_fn(|at| controls.get(at).map_or(0, |own| own.initial_ms.max(own.move_ms)));
        Self { controls, left_ms, running, turn_began_ms: now_ms, now_ms, credit_ms: 0 }
    }

    /// Lets time pass. After an outage the play clock may read a little earlier than before, which nobody pays for.
    pub fn advance(&mut self, now_ms: u64) {
        self.now_ms = now_ms;
    }

    pub fn credit_ms(&self) -> u32 {
        self.credit_ms
    }

    pub fn set_credit(&mut self, credit_ms: u32) {
        self.credit_ms = credit_ms;
    }

    pub fn left_ms(&self, player: Player) -> u32 {
        let spent = if self.running == Some(player) { self.now_ms.saturating_sub(self.charged_from_ms()) } else { 0 };
        u64::from(self.left_ms[player.index()]).saturating_sub(spent) as u32
    }

    pub fn turn_began_ms(&self) -> u64 {
        self.turn_began_ms
    }

    fn charged_from_ms(&self) -> u64 {
        self.turn_began_ms + u64::from(self.credit_ms)
    }

    /// When the player to move loses on time, unless they have moved. `None` while no clock runs.
    pub fn deadline_ms(&self) -> Option<u64> {
        let at = self.running?.index();
        Some(self.charged_from_ms() + u64::from(self.left_ms[at]) + u64::from(self.controls[at].lag_ms))
    }

    /// How long the server may take over the move that is due, so that it never runs out of time.
    pub fn thinking_ms(&self) -> u32 {
        let Some(player) = self.running else { return 0 };
        let (left_ms, control) = (self.left_ms(player), self.controls[player.index()]);
        let share = if control.move_ms > 0 { left_ms } else { left_ms / 12 + control.increment_ms / 2 };
        share.min(left_ms / 2)
    }

    /// Ends the turn if there was a move or it is now somebody else's, and starts that of `next`.
    pub(super) fn press(&mut self, moved: bool, next: Option<Player>) {
        if !moved && next == self.running {
            return;
        }
        if let Some(player) = self.running {
            let left_ms = self.left_ms(player);
            self.left_ms[player.index()] =
                if moved { self.controls[player.index()].after_move(left_ms) } else { left_ms };
        }
        (self.running, self.turn_began_ms, self.credit_ms) = (next, self.now_ms, 0);
    }

    /// For the moves of an opening, which take no time and earn none.
    pub(super) fn skip_to(&mut self, next: Option<Player>) {
        self.running = next;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FISCHER: TimeControl = TimeControl { initial_ms: 1000, increment_ms: 200, move_ms: 0, lag_ms: 100 };

    fn players() -> (Player, Player) {
        (Player::from_index(0), Player::from_index(1))
    }

    #[test]
    fn a_move_costs_its_time_and_earns_the_increment() {
        let (first, second) = players();
        let mut clocks = Clocks::new([FISCHER; 2].into(), Some(first), 5000);
        clocks.advance(5300);
        assert_eq!((clocks.left_ms(first), clocks.left_ms(second), clocks.deadline_ms()), (700, 1000, Some(6100)));
        clocks.press(true, Some(second));
        assert_eq!((clocks.left_ms(first), clocks.deadline_ms()), (900, Some(6400)));
    }

    #[test]
    fn a_move_within_the_lag_allowance_leaves_only_the_increment() {
        let (first, second) = players();
        let mut clocks = Clocks::new([FISCHER; 2].into(), Some(first), 0);
        clocks.advance(1099);
        clocks.press(true, Some(second));
        assert_eq!(clocks.left_ms(first), 200);
    }

    #[test]
    fn credit_puts_off_the_deadline_and_lasts_for_one_turn() {
        let (first, second) = players();
        let mut clocks = Clocks::new([FISCHER; 2].into(), Some(first), 0);
        clocks.set_credit(4700);
        clocks.advance(5000);
        assert_eq!((clocks.left_ms(first), clocks.deadline_ms()), (700, Some(5800)));
        clocks.press(true, Some(second));
        assert_eq!((clocks.left_ms(first), clocks.deadline_ms()), (900, Some(6100)));
    }

    #[test]
    fn time_for_each_move_is_not_saved_up() {
        let (first, second) = players();
        let control = TimeControl { initial_ms: 0, increment_ms: 0, move_ms: 500, lag_ms: 0 };
        let mut clocks = Clocks::new([control; 2].into(), Some(first), 0);
        clocks.advance(10);
        clocks.press(true, Some(second));
        assert_eq!((clocks.left_ms(first), clocks.deadline_ms()), (500, Some(510)));
    }

    #[test]
    fn somebody_leaving_off_turn_does_not_restart_the_turn() {
        let (first, _) = players();
        let mut clocks = Clocks::new([FISCHER; 2].into(), Some(first), 0);
        clocks.advance(1050);
        clocks.press(false, Some(first));
        assert_eq!((clocks.left_ms(first), clocks.deadline_ms()), (0, Some(1100)));
    }
}
