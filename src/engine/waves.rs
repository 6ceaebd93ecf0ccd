//! A cascade written down wave by wave, for those who want to show it.

use crate::cascade::Observer;
use crate::layout::{Planes, Word};
use crate::{Board, Cell, Player, ones};

/// How much to record of each wave.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum WaveDetail {
    /// Which cells burst, and who went out.
    Bursts,
    /// That, and what every changed cell holds afterwards.
    Effects,
}

/// One step of a cascade.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Wave {
    /// The cells that burst, in row-major order.
    pub bursts: Vec<Cell>,
    /// With [`WaveDetail::Effects`]: each cell that lost or gained orbs, and what it now holds, in row-major order.
    /// Those that are not empty are the mover's.
    pub changes: Vec<(Cell, u8)>,
    /// The players who lost their last cell.
    pub eliminated: Vec<Player>,
}

/// The waves that one move set off.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cascade {
    /// The waves in order, until they hold [`Cascade::MAX_RECORDED_BURSTS`].
    pub waves: Vec<Wave>,
    /// How many waves there were, recorded or not.
    pub wave_count: u32,
}

impl Cascade {
    /// No further wave is recorded once this many bursts are. The move itself always runs to its end.
    pub const MAX_RECORDED_BURSTS: usize = 500_000;

    /// Whether some waves were not recorded.
    pub fn is_truncated(&self) -> bool {
        self.waves.len() < self.wave_count as usize
    }
}

pub(crate) struct Recorder<'a> {
    board: &'a Board,
    detail: WaveDetail,
    bursts_left: usize,
    wave: Wave,
    pub cascade: Cascade,
}

impl<'a> Recorder<'a> {
    pub fn new(board: &'a Board, detail: WaveDetail, max_bursts: usize) -> Self {
        Self { board, detail, bursts_left: max_bursts, wave: Wave::default(), cascade: Cascade::default() }
    }
}

impl Observer for Recorder<'_> {
    fn word_changed(&mut self, index: usize, burst: u64, changed: u64, after: &Word<impl Planes>) {
        if self.bursts_left == 0 {
            return;
        }
        let cell = |at| self.board.cell_at(index * 64 + at);
        self.wave.bursts.extend(ones(burst).map(cell));
        if self.detail == WaveDetail::Effects {
            let geometry = self.board.geometry();
            let orbs = |at| after.orbs(&geometry.masks[index], geometry.hex, at);
            self.wave.changes.extend(ones(changed).map(|at| (cell(at), orbs(at))));
        }
    }

    fn wave_ended(&mut self, eliminated: u64) {
        self.cascade.wave_count += 1;
        if self.bursts_left > 0 {
            self.bursts_left = self.bursts_left.saturating_sub(self.wave.bursts.len());
            self.wave.eliminated.extend(ones(eliminated).map(Player::from_index));
            self.cascade.waves.push(std::mem::take(&mut self.wave));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Position;

    #[test]
    fn the_cap_cuts_the_list_after_a_whole_wave_and_changes_no_result() {
        let start: Position = "3x4 1A2A2A1A/2A3A3A2A/1A2A2A1B".parse().unwrap();
        let mut whole = start.clone();
        let all = whole.play_recorded(Cell::new(0, 0), WaveDetail::Bursts).unwrap();

        let mut capped = start.clone();
        let mut recorder = Recorder::new(start.board(), WaveDetail::Bursts, 2);
        capped.play_observed(Cell::new(0, 0), &mut recorder).unwrap();

        assert_eq!(recorder.cascade.waves, all.waves[..2]);
        assert_eq!(recorder.cascade.wave_count, all.wave_count);
        assert!(recorder.cascade.is_truncated() && !all.is_truncated());
        assert_eq!(capped, whole);
    }
}
