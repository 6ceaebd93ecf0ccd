//! Every move at once, held against one move at a time.

use chain_reaction_engine::Position;
use chain_reaction_engine::children::{Planes, wins_or_safe_moves};
use chain_reaction_engine::cpu::InstructionSet;
use fastrand::Rng;

use crate::{position, random};

fn wins_at_once(position: &Position) -> bool {
    position.legal_moves().any(|cell| position.after(cell).unwrap().winner().is_some())
}

fn planes(position: &Position) -> Planes {
    let word = position.state().words[0];
    [word.count[0], word.count[1], word.foreign(position.state().mover)].map(|plane| plane as u32)
}

/// `None` if the mover wins at once.
fn safe_moves(instructions: InstructionSet, position: &Position) -> Option<Vec<(usize, Planes)>> {
    let (geometry, mut safe) = (position.board().geometry(), Vec::new());
    let wins = wins_or_safe_moves(instructions, geometry, position.state(), |index, planes| safe.push((index, planes)));
    (!wins).then_some(safe)
}

#[test]
fn every_win_and_every_safe_move_is_found_and_few_others() {
    let (rng, mut losing, mut missed) = (&mut Rng::with_seed(1), 0, 0);
    for board in ["2x2", "3x4", "4x5", "2x16", "16x2", "8x4", "4x4 #.../..../.#../...."].repeat(20) {
        let mut position = position(board);
        while position.winner().is_none() {
            let found = safe_moves(InstructionSet::Portable, &position);
            assert!(InstructionSet::available().all(|set| safe_moves(set, &position) == found), "{position}");
            assert_eq!(found.is_none(), wins_at_once(&position), "{position}");
            if let Some(mut safe) = found {
                for cell in position.legal_moves() {
                    let (index, child) = (position.board().index(cell).unwrap(), position.after(cell).unwrap());
                    let listed = safe.iter().position(|&found| found == (index, planes(&child)));
                    let (is_listed, loses) = (listed.map(|at| safe.remove(at)).is_some(), wins_at_once(&child));
                    assert!(is_listed || loses, "{position}: {cell}");
                    (losing, missed) = (losing + u32::from(loses), missed + u32::from(loses && is_listed));
                }
                assert_eq!(safe, [], "{position}");
            }
            position.play(random::legal_move(rng, &position)).unwrap();
        }
    }
    assert!(20 * missed < losing, "{missed} of {losing} losing moves were listed");
}
