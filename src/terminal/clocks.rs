//! The players' time. Only the server keeps it: this counts down from what it last said.

use std::time::Duration;

use tokio::time::Instant;

use crate::api::pb;

/// Below this, tenths of a second are shown.
pub(super) const LITTLE_TIME: Duration = Duration::from_secs(10);

pub(super) struct Clocks {
    /// The newest event that this reading includes.
    pub sequence: u32,
    /// By player. Empty in a game without a clock.
    pub left_ms: Vec<u32>,
    pub running: Option<u32>,
    /// When they begin to run down. After an outage that is a little later than they were read.
    pub runs_from: Instant,
}

impl Clocks {
    pub fn of(game: &pb::Game) -> Self {
        let to_move = game.position.as_ref().map(|position| position.to_move);
        let running = to_move.filter(|_| game.status() == pb::GameStatus::Running);
        let runs_from = Instant::now() + Duration::from_millis(game.clock_pause_ms.into());
        Self { sequence: game.last_sequence, left_ms: game.time_left_ms.clone(), running, runs_from }
    }

    pub fn are_ticking(&self) -> bool {
        self.running.is_some() && !self.left_ms.is_empty()
    }

    pub fn left(&self, player: u32) -> Option<Duration> {
        let left = Duration::from_millis((*self.left_ms.get(player.checked_sub(1)? as usize)?).into());
        Some(if self.running == Some(player) { left.saturating_sub(self.runs_from.elapsed()) } else { left })
    }
}

pub(super) fn spell(left: Duration) -> String {
    let (seconds, minutes, hours) = (left.as_secs() % 60, left.as_secs() / 60 % 60, left.as_secs() / 3600);
    match hours {
        0 if left < LITTLE_TIME => format!("0:{seconds:02}.{}", left.subsec_millis() / 100),
        0 => format!("{minutes}:{seconds:02}"),
        1..24 => format!("{hours}:{minutes:02}:{seconds:02}"),
        _ => format!("{}d {}h", hours / 24, hours % 24),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn less_time_is_spelled_more_exactly() {
        let spelled = [0, 9_999, 10_000, 3_599_000, 3_600_000, 90_000_000].map(|ms| spell(Duration::from_millis(ms)));

        assert_eq!(spelled, ["0:00.0", "0:09.9", "0:10", "59:59", "1:00:00", "1d 1h"]);
    }
}
