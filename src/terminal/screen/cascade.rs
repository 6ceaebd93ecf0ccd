//! A move, shown wave by wave.

use std::time::Duration;

use tokio::time::Instant;

use crate::api::pb;
use crate::terminal::board::{Board, Cell};

/// A longer cascade is shown faster, so that it takes no more time than this many waves.
const MAX_WAVE_TIMES: u32 = 20;

pub(super) struct Cascade {
    /// As it is before the wave that is being shown.
    pub board: Board,
    pub player: u32,
    /// From 1.
    pub wave_number: usize,
    pub wave_count: u32,
    pub next_wave_at: Instant,
    waves: Vec<pb::Wave>,
    wave_time: Duration,
}

impl Cascade {
    /// `None` if nothing burst.
    pub fn of(played: &pb::MovePlayed, before: &Board, wave_time: Duration) -> Option<Self> {
        // The server leaves out the effects of the last waves of a huge cascade.
        let waves: Vec<_> = played.waves.iter().take_while(|wave| !wave.changed.is_empty()).cloned().collect();
        let wave_time = wave_time.min((wave_time * MAX_WAVE_TIMES).checked_div(waves.len() as u32)?);
        let (mut board, cell) = (before.clone(), Cell::from(played.cell));
        board.put(before.index(cell)?, before.at(cell).orbs.saturating_add(1), played.player);
        let (player, wave_count, next_wave_at) = (played.player, played.wave_count, Instant::now() + wave_time);
        Some(Self { board, player, wave_number: 1, wave_count, next_wave_at, waves, wave_time })
    }

    pub fn is_bursting(&self, cell: Cell) -> bool {
        let bursts = &self.waves[self.wave_number - 1].bursts;
        self.board.index(cell).is_some_and(|index| bursts.binary_search(&(index as u32)).is_ok())
    }

    /// Plays every wave that is due, so that a slow terminal drops some instead of taking longer. `None` at the end.
    pub fn advanced(mut self, now: Instant) -> Option<Self> {
        while self.next_wave_at <= now {
            let wave = &self.waves[self.wave_number - 1];
            for (&index, &orbs) in wave.changed.iter().zip(&wave.orbs) {
                self.board.put(index as usize, orbs, self.player);
            }
            if self.wave_number == self.waves.len() {
                return None;
            }
            self.wave_number += 1;
            self.next_wave_at += self.wave_time;
        }
        Some(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SECOND: Duration = Duration::from_secs(1);

    fn cascade(waves: Vec<pb::Wave>) -> Option<Cascade> {
        let board = Board::new(&pb::Board { rows: 2, cols: 2, ..Default::default() }, &[2; 4]).unwrap();
        Cascade::of(&pb::MovePlayed { player: 2, waves, ..Default::default() }, &board, SECOND)
    }

    fn wave(burst: u32, changed: [u32; 2], orbs: [u32; 2]) -> pb::Wave {
        pb::Wave { bursts: vec![burst], changed: changed.into(), orbs: orbs.into(), eliminated: Vec::new() }
    }

    #[test]
    fn each_wave_shows_what_the_one_before_did() {
        let cells = [Cell { row: 0, col: 0 }, Cell { row: 0, col: 1 }];
        let look = |cascade: &Cascade| {
            cells.map(|cell| (cascade.board.at(cell).orbs, cascade.board.at(cell).owner, cascade.is_bursting(cell)))
        };
        let first = cascade(vec![wave(0, [0, 1], [0, 2]), wave(1, [0, 1], [1, 0])]).unwrap();
        let due = first.next_wave_at;
        assert_eq!(look(&first), [(1, 2, true), (0, 0, false)]);

        let second = first.advanced(due).unwrap();

        assert_eq!(look(&second), [(0, 0, false), (2, 2, true)]);
        assert!(second.advanced(due + SECOND).is_none());
    }

    #[test]
    fn a_long_cascade_is_shown_faster_and_one_without_effects_not_at_all() {
        assert_eq!(cascade(vec![wave(0, [0, 1], [0, 2]); 100]).unwrap().wave_time * 100, SECOND * MAX_WAVE_TIMES);
        assert!(cascade(vec![pb::Wave { bursts: vec![0], ..Default::default() }]).is_none());
    }
}
