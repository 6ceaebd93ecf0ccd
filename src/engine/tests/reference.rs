//! The rules written as plainly as possible, sharing no logic with the engine.

use chain_reaction_engine::{Cell, PositionParts, Topology};

#[derive(Debug, PartialEq)]
pub struct Wave {
    pub bursts: Vec<Cell>,
    pub changes: Vec<(Cell, u8)>,
    pub eliminated: Vec<u32>,
}

#[derive(Clone)]
pub struct Reference {
    pub parts: PositionParts,
    pub neighbours: Vec<Vec<usize>>,
}

impl Reference {
    pub fn new(parts: PositionParts) -> Self {
        let board = &parts.board;
        let (rows, cols) = (board.rows() as i32, board.cols() as i32);
        let exists = |&(row, col): &(i32, i32)| {
            (0..rows).contains(&row)
                && (0..cols).contains(&col)
                && !board.holes().contains(&Cell::new(row as u8, col as u8))
        };
        let neighbours = (0..rows * cols).map(|index| {
            let (row, col) = (index / cols, index % cols);
            let mut near = vec![(row - 1, col), (row + 1, col), (row, col - 1), (row, col + 1)];
            if board.topology() == Topology::Hex {
                let side = if row % 2 == 0 { -1 } else { 1 };
                near.extend([(row - 1, col + side), (row + 1, col + side)]);
            }
            near.retain(|near| exists(near) && exists(&(row, col)));
            near.into_iter().map(|(row, col)| (row * cols + col) as usize).collect()
        });
        Self { neighbours: neighbours.collect(), parts }
    }

    pub fn cell(&self, index: usize) -> Cell {
        let cols = self.parts.board.cols() as usize;
        Cell::new((index / cols) as u8, (index % cols) as u8)
    }

    pub fn legal_moves(&self) -> Vec<usize> {
        let PositionParts { owners, to_move, .. } = &self.parts;
        let legal = |&index: &usize| !self.neighbours[index].is_empty() && [0, *to_move].contains(&owners[index]);
        (0..owners.len()).filter(|_| *to_move != 0).filter(legal).collect()
    }

    pub fn play(&mut self, index: usize) -> Vec<Wave> {
        self.add_orb(index);
        let mut waves = Vec::new();
        while self.parts.winner == 0 {
            let bursts: Vec<_> = (0..self.neighbours.len()).filter(|&index| self.is_overfull(index)).collect();
            if bursts.is_empty() {
                self.pass_turn();
                break;
            }
            let mut changed = bursts.clone();
            for &index in &bursts {
                self.burst(index);
                changed.extend(&self.neighbours[index]);
            }
            changed.sort_unstable();
            changed.dedup();
            let eliminated: Vec<_> = self.still_in().filter(|player| !self.parts.owners.contains(player)).collect();
            self.take_out(&eliminated);
            waves.push(Wave {
                bursts: bursts.into_iter().map(|index| self.cell(index)).collect(),
                changes: changed.into_iter().map(|index| (self.cell(index), self.parts.orbs[index] as u8)).collect(),
                eliminated,
            });
        }
        waves
    }

    /// One burst at a time, newest first. Never returns from a move that would end the game by bursting for ever.
    pub fn play_depth_first(&mut self, index: usize) {
        self.add_orb(index);
        let mut stack = vec![index];
        while let Some(index) = stack.pop() {
            if self.is_overfull(index) {
                self.burst(index);
                stack.push(index);
                stack.extend(&self.neighbours[index]);
            }
        }
    }

    pub fn resign(&mut self, player: u32) {
        self.take_out(&[player]);
        if self.parts.to_move == player {
            self.pass_turn();
        }
    }

    pub fn still_in(&self) -> impl Iterator<Item = u32> {
        (1..=self.parts.players).filter(|player| !self.parts.out.contains(player))
    }

    fn is_overfull(&self, index: usize) -> bool {
        self.parts.orbs[index] > 0 && self.parts.orbs[index] as usize >= self.neighbours[index].len()
    }

    fn add_orb(&mut self, index: usize) {
        self.parts.orbs[index] += 1;
        self.parts.owners[index] = self.parts.to_move;
    }

    fn burst(&mut self, index: usize) {
        self.parts.orbs[index] -= self.neighbours[index].len() as u32;
        if self.parts.orbs[index] == 0 {
            self.parts.owners[index] = 0;
        }
        for neighbour in self.neighbours[index].clone() {
            self.add_orb(neighbour);
        }
    }

    fn take_out(&mut self, players: &[u32]) {
        self.parts.out.extend(players);
        let left: Vec<_> = self.still_in().collect();
        for player in players {
            self.parts.places[*player as usize - 1] = left.len() as u32 + 1;
        }
        if let [winner] = left[..] {
            (self.parts.winner, self.parts.to_move) = (winner, 0);
            self.parts.places[winner as usize - 1] = 1;
        }
    }

    fn pass_turn(&mut self) {
        let left: Vec<_> = self.still_in().collect();
        self.parts.to_move = *left.iter().find(|&&player| player > self.parts.to_move).unwrap_or(&left[0]);
    }
}
