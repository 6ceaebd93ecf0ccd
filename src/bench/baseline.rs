//! A careful two-player engine made of arrays and a queue, to measure the bit-sliced one against.

use crate::engine::{Board, Position};

const MAX_CELLS: usize = (Board::MAX_SIDE * Board::MAX_SIDE) as usize;

#[derive(Clone, Copy, Default)]
struct Square {
    neighbours: [u16; 6],
    mass: u8,
    orbs: u8,
    /// 0 for nobody.
    owner: u8,
}

/// Indices are taken modulo the array's size, which costs less than a bounds check.
pub(super) struct Baseline {
    area: usize,
    squares: Box<[Square; MAX_CELLS]>,
    /// Cells that are waiting to burst. None is in it twice.
    queue: Box<[u16; MAX_CELLS]>,
}

impl Baseline {
    pub fn new(start: &Position) -> anyhow::Result<Self> {
        let board = start.board();
        anyhow::ensure!(*start == Position::new(board.clone(), 2)?, "--baseline needs two players and an empty board");
        let mut squares = Box::new([Square::default(); MAX_CELLS]);
        for (index, square) in squares[..board.area()].iter_mut().enumerate() {
            square.mass = board.masses()[index];
            let neighbours = board.neighbours(board.cell_at(index)).filter_map(|cell| board.index(cell));
            square.neighbours.iter_mut().zip(neighbours).for_each(|(slot, near)| *slot = near as u16);
        }
        Ok(Self { area: board.area(), squares, queue: Box::new([0; MAX_CELLS]) })
    }

    pub fn playouts(&mut self, games: u64, seed: u64) -> u64 {
        let mut rng = fastrand::Rng::with_seed(seed);
        (0..games).map(|_| self.playout(&mut rng)).sum()
    }

    fn playout(&mut self, rng: &mut fastrand::Rng) -> u64 {
        self.squares[..self.area].iter_mut().for_each(|square| (square.orbs, square.owner) = (0, 0));
        let (mut cells_owned, mut mover, mut moves) = ([0; 4], 1, 0);
        loop {
            let index = rng.u32(..self.area as u32) as usize % MAX_CELLS;
            if self.squares[index].owner != 3 - mover && self.squares[index].mass != 0 {
                moves += 1;
                if self.play(index, mover, &mut cells_owned) {
                    return moves;
                }
                mover = 3 - mover;
            }
        }
    }

    /// Returns whether the move wins.
    #[inline(always)]
    fn play(&mut self, index: usize, mover: u8, cells_owned: &mut [i32; 4]) -> bool {
        let square = &mut self.squares[index];
        cells_owned[usize::from(mover & 3)] += i32::from(square.owner == 0);
        (square.orbs, square.owner) = (square.orbs + 1, mover);
        if square.orbs < square.mass {
            return false;
        }
        let (rival, mut head, mut tail, mut captured, mut gained) = (3 - mover, 0, 1, 0, 0);
        self.queue[0] = index as u16;
        while head != tail {
            let burst = &mut self.squares[usize::from(self.queue[head % MAX_CELLS]) % MAX_CELLS];
            head += 1;
            burst.orbs -= burst.mass;
            gained -= i32::from(burst.orbs == 0);
            burst.owner *= u8::from(burst.orbs != 0);
            let Square { neighbours, mass, .. } = *burst;
            for &near in &neighbours[..usize::from(mass)] {
                let square = &mut self.squares[usize::from(near) % MAX_CELLS];
                captured += i32::from(square.owner == rival);
                gained += i32::from(square.owner != mover);
                (square.orbs, square.owner) = (square.orbs + 1, mover);
                // Always written and only sometimes kept, to spare a branch that cannot be predicted.
                self.queue[tail % MAX_CELLS] = near;
                tail += usize::from(square.orbs == square.mass);
            }
            if captured == cells_owned[usize::from(rival & 3)] {
                return true;
            }
        }
        cells_owned[usize::from(rival & 3)] -= captured;
        cells_owned[usize::from(mover & 3)] += gained;
        false
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_plays_the_same_game_as_the_engine() {
        let mut rng = fastrand::Rng::with_seed(3);
        for notation in ["9x6", "10x12", "20x20", "6x7 hex", "3x4 ..../.#../...."] {
            let mut position: Position = notation.parse().unwrap();
            let (mut baseline, mut cells_owned) = (Baseline::new(&position).unwrap(), [0; 4]);
            while let Some(mover) = position.to_move() {
                let index = rng.choice(position.legal_indices().collect::<Vec<_>>()).unwrap();
                position.play(position.board().cell_at(index)).unwrap();
                let won = baseline.play(index, mover.number() as u8, &mut cells_owned);
                assert_eq!(won, position.winner().is_some(), "{position}");
                assert!(won || position.squares().zip(baseline.squares.iter()).all(|(a, b)| a.0 == b.orbs));
            }
        }
    }
}
