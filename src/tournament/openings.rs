//! The moves that are played for the bots before a game is theirs.

use sha2::{Digest, Sha256};

use super::Plan;
use crate::engine::{Cell, Position};

pub(super) fn check_opening(start: &Position, moves: &[Cell]) -> Result<(), String> {
    let mut position = start.clone();
    for (number, &cell) in (1..).zip(moves) {
        position.play(cell).map_err(|error| format!("is illegal at move {number}: {error}"))?;
        if let Some(player) = position.out().first() {
            return Err(format!("takes {player} out at move {number}"));
        }
    }
    Ok(())
}

impl Plan {
    /// A seed for one purpose, unrelated to those for any other.
    pub(super) fn seed_for(&self, purpose: &str, numbers: [u32; 2]) -> u64 {
        let digest = Sha256::digest(format!("{} {purpose} {numbers:?}", self.seed));
        digest.iter().take(8).fold(0, |seed, &byte| seed << 8 | u64::from(byte))
    }

    /// A list is gone through in order, and then again.
    pub(super) fn opening(&self, number: u32) -> Vec<Cell> {
        if !self.openings.is_empty() {
            return self.openings[number as usize % self.openings.len()].clone();
        }
        // Only empty cells, so that nothing bursts and nobody is out before the game begins.
        let mut cells: Vec<_> = self.start.board().cells().filter(|&cell| self.start.orbs(cell) == 0).collect();
        fastrand::Rng::with_seed(self.seed_for("opening", [number, 0])).shuffle(&mut cells);
        cells.truncate(self.opening_moves as usize);
        cells
    }
}
