//! Seeded boards and positions.

use chain_reaction_engine::{Board, Cell, Position, PositionParts, Topology};
use fastrand::Rng;

/// An empty board of up to `max_side` rows and columns: grid or hex, sometimes with holes, mostly with few players.
pub fn start(rng: &mut Rng, max_side: u32) -> Position {
    loop {
        let (rows, cols) = (rng.u32(2..=max_side), rng.u32(2..=max_side));
        let topology = if rng.bool() { Topology::Grid } else { Topology::Hex };
        let hole_count = if rng.u8(..3) == 0 { rng.u32(..=rows * cols / 6) } else { 0 };
        let mut holes: Vec<_> =
            (0..hole_count).map(|_| Cell::new(rng.u8(..rows as u8), rng.u8(..cols as u8))).collect();
        holes.sort();
        holes.dedup();
        let players = rng.choice([2, 2, 2, 3, 4, 5, 9, 16]).unwrap();
        if let Some(start) =
            Board::new(rows, cols, topology, &holes).ok().and_then(|board| Position::new(board, players).ok())
        {
            return start;
        }
    }
}

/// The same board, close to bursting everywhere, as it would take thousands of moves to reach.
pub fn crowded(rng: &mut Rng, start: &Position) -> Position {
    loop {
        let mut parts = PositionParts::from(start);
        for cell in start.board().cells() {
            let index = usize::from(cell.row) * start.board().cols() as usize + usize::from(cell.col);
            let most = u32::from(start.board().critical_mass(cell).unwrap()) - 1;
            parts.orbs[index] = rng.u32(..=most).max(rng.u32(..=most));
            parts.owners[index] = if parts.orbs[index] == 0 { 0 } else { rng.u32(1..=parts.players) };
        }
        parts.out = (1..=parts.players).filter(|player| !parts.owners.contains(player)).collect();
        parts.places.clear();
        if let Ok(position) = Position::try_from(parts) {
            return position;
        }
    }
}

pub fn legal_move(rng: &mut Rng, position: &Position) -> Cell {
    rng.choice(position.legal_moves().collect::<Vec<_>>()).unwrap()
}
