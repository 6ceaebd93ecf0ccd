//! Positions as the planes of bytes that a neural network takes.

use crate::cpu::{self, Cpu};
use crate::packed::orb_planes;
use crate::{Player, Position};

/// Writes what each observer sees of their position. The positions share a board and a number of players.
///
/// Each gets `players + 1` planes of one byte a square: the observer's orbs, the others' in turn order, and the critical
/// masses. Each also gets a plane in `masks`, with 1 where the observer may play now.
pub fn observe(seen: &mut dyn Iterator<Item = (&Position, Player)>, planes: &mut [u8], masks: &mut [u8]) {
    #[cfg(target_arch = "x86_64")]
    if let Some(cpu) = cpu::Avx2::detect() {
        return observe_on(cpu, seen, planes, masks);
    }
    observe_on(cpu::Portable, seen, planes, masks);
}

fn observe_on(cpu: impl Cpu, seen: &mut dyn Iterator<Item = (&Position, Player)>, planes: &mut [u8], masks: &mut [u8]) {
    cpu.run(
        #[inline(always)]
        move || {
            let (mut planes, mut masks) = (planes, masks);
            for (position, observer) in seen {
                let (board, state, players) = (&position.board, &position.state, usize::from(position.players));
                let (geometry, area) = (board.geometry(), board.area());
                let may_play = position.to_move() == Some(observer);
                for (at, (word, word_masks)) in state.words.iter().zip(&geometry.masks).enumerate() {
                    let (orbs, first) = (orb_planes(word, word_masks, geometry.hex), 64 * at);
                    let length = (area - first).min(64);
                    for (plane, player) in (observer.index()..players).chain(0..observer.index()).enumerate() {
                        let bytes = cpu.planes_to_bytes(orbs.map(|bits| bits & word.owned_by(player)));
                        planes[plane * area + first..][..length].copy_from_slice(&bytes[..length]);
                    }
                    let legal = cpu.planes_to_bytes([if may_play { state.legal(geometry, at) } else { 0 }]);
                    masks[first..][..length].copy_from_slice(&legal[..length]);
                }
                planes[players * area..][..area].copy_from_slice(board.masses());
                (planes, masks) = (&mut planes[(players + 1) * area..], &mut masks[area..]);
            }
        },
    );
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_instruction_set_writes_what_the_position_says_of_each_square() {
        let mut rng = fastrand::Rng::with_seed(1);
        for notation in ["3x3", "9x9 hex players=3", "12x12", "3x4 ..../.#../.... players=4"] {
            let mut position: Position = notation.parse().unwrap();
            let (board, players) = (position.board.clone(), Vec::from_iter(position.players()));
            let cells = || (0..board.area()).map(|index| board.cell_at(index));
            while let Some(cell) = rng.choice(position.legal_moves().collect::<Vec<_>>()) {
                position.play(cell).unwrap();
                let observer = *rng.choice(&players).unwrap();
                let mut planes = Vec::new();
                for &player in players.iter().cycle().skip(observer.index()).take(players.len()) {
                    planes.extend(cells().map(|at| position.orbs(at) * u8::from(position.owner(at) == Some(player))));
                }
                planes.extend(board.masses());
                let may_play = |at| position.to_move() == Some(observer) && position.check_move(at).is_ok();
                let expected = (planes, Vec::from_iter(cells().map(may_play).map(u8::from)));

                let mut written = (vec![9; expected.0.len()], vec![9; board.area()]);
                let mut portable = written.clone();
                observe(&mut [(&position, observer)].into_iter(), &mut written.0, &mut written.1);
                observe_on(cpu::Portable, &mut [(&position, observer)].into_iter(), &mut portable.0, &mut portable.1);
                assert_eq!([&written, &portable], [&expected; 2], "{position}");
            }
        }
    }
}
