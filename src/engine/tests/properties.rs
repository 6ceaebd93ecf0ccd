//! Seeded random games, held against the reference and against what follows from the rules.

use std::collections::HashSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use chain_reaction_engine::{Position, PositionParts, WaveDetail, perft};
use fastrand::Rng;

use crate::reference::{Reference, Wave};
use crate::{player, position, random};

fn assert_plays_like_the_reference(rng: &mut Rng, mut position: Position, max_steps: usize) {
    let mut reference = Reference::new((&position).into());
    for cell in (0..reference.neighbours.len()).map(|index| (reference.cell(index), &reference.neighbours[index])) {
        assert_eq!(usize::from(position.board().critical_mass(cell.0).unwrap_or(0)), cell.1.len());
        let neighbours: HashSet<_> = position.board().neighbours(cell.0).collect();
        assert_eq!(neighbours, cell.1.iter().map(|&index| reference.cell(index)).collect());
    }
    for index in 0..reference.neighbours.len() {
        let (board, cell) = (position.board(), reference.cell(index));
        assert_eq!((board.cell(index), board.index(cell)), (Some(cell), Some(index)));
    }
    assert_eq!(position.board().cell(reference.neighbours.len()), None);
    for _ in 0..max_steps {
        let legal = reference.legal_moves();
        assert!(position.legal_moves().eq(legal.iter().map(|&index| reference.cell(index))), "{position}");
        let Some(index) = rng.choice(legal) else { return };
        let before = position.clone();
        if rng.u32(..150) == 0 {
            let leaver = rng.choice(reference.still_in().collect::<Vec<_>>()).unwrap();
            reference.resign(leaver);
            position.resign(player(leaver)).unwrap();
        } else {
            let cell = reference.cell(index);
            let waves = position.play_recorded(cell, WaveDetail::Effects).unwrap().waves.into_iter().map(|wave| Wave {
                bursts: wave.bursts,
                changes: wave.changes,
                eliminated: wave.eliminated.iter().map(|player| player.number()).collect(),
            });
            assert_eq!(waves.collect::<Vec<_>>(), reference.play(index), "{cell} in {before}");
            assert_eq!(before.after(cell).as_ref(), Ok(&position));
        }
        assert_eq!(PositionParts::from(&position), reference.parts, "after {before}");
        let rebuilt = Position::try_from(reference.parts.clone()).unwrap();
        assert_eq!((&rebuilt, hash(&rebuilt)), (&position, hash(&position)));
        assert_ne!(hash(&before), hash(&position));
        for player in (1..=16).map(player) {
            let squares = reference.parts.orbs.iter().zip(&reference.parts.owners);
            let own = squares.filter(|&(_, &owner)| owner == player.number());
            let (orbs, cells) = own.fold((0, 0), |(orbs, cells), (here, _)| (orbs + here, cells + 1));
            assert_eq!((position.orb_count(player), position.cell_count(player)), (orbs, cells), "{position}");
        }
    }
}

fn hash(position: &Position) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(position)
}

#[test]
fn whole_games_match_the_reference() {
    let rng = &mut Rng::with_seed(1);
    for max_side in [3, 5, 9, 14].repeat(60) {
        let start = random::start(rng, max_side);
        assert_plays_like_the_reference(rng, start, usize::MAX);
    }
}

#[test]
fn crowded_boards_of_every_size_match_the_reference() {
    let rng = &mut Rng::with_seed(2);
    let widest = ["64x64", "64x64 hex", "2x64", "64x2 hex", "3x64 hex players=3", "5x63 hex", "63x63 players=16"];
    let mut starts = Vec::from(widest.map(position));
    starts.extend([20, 20, 64].repeat(12).into_iter().map(|max_side| random::start(rng, max_side)));
    for start in starts {
        let crowded = random::crowded(rng, &start);
        assert_plays_like_the_reference(rng, crowded, 60);
    }
}

#[test]
fn orbs_are_conserved_nothing_repeats_and_games_end_in_time() {
    let rng = &mut Rng::with_seed(3);
    for _ in 0..150 {
        let mut position = random::start(rng, 9);
        let board = position.board().clone();
        let longest = board.cells().map(|cell| u32::from(board.critical_mass(cell).unwrap()) - 1).sum::<u32>() + 1;
        let (mut seen, mut moves) = (HashSet::new(), 0);
        while position.winner().is_none() {
            position.play(random::legal_move(rng, &position)).unwrap();
            moves += 1;
            assert_eq!(board.cells().map(|cell| u32::from(position.orbs(cell))).sum::<u32>(), moves);
            assert!(seen.insert(position.to_string()) && moves <= longest, "{position}");
        }
    }
}

#[test]
fn the_order_of_bursts_does_not_matter_unless_the_game_ends() {
    let rng = &mut Rng::with_seed(4);
    for _ in 0..100 {
        let mut position = random::start(rng, 9);
        let mut reference = Reference::new((&position).into());
        loop {
            let index = rng.choice(reference.legal_moves()).unwrap();
            position.play(reference.cell(index)).unwrap();
            if position.winner().is_some() {
                break;
            }
            reference.play_depth_first(index);
            let parts = PositionParts::from(&position);
            assert_eq!((&parts.orbs, &parts.owners), (&reference.parts.orbs, &reference.parts.owners));
            reference.parts = parts;
        }
    }
}

/// Perft runs on every layout that playouts and the search use.
#[test]
fn perft_matches_the_reference_on_crowded_boards() {
    fn count(reference: &Reference, depth: u8) -> u64 {
        let child = |index| {
            let mut child = reference.clone();
            child.play(index);
            count(&child, depth - 1)
        };
        let moves = reference.legal_moves();
        if depth == 1 { moves.len() as u64 } else { moves.into_iter().map(child).sum() }
    }
    let rng = &mut Rng::with_seed(5);
    let sizes = ["4x4", "8x8", "8x8 hex", "2x32", "2x64", "2x64 hex", "10x12", "9x9 hex", "12x11", "6x6 players=3"];
    for notation in sizes {
        let crowded = random::crowded(rng, &position(notation));
        assert_eq!(perft(&crowded, 3), count(&Reference::new((&crowded).into()), 3), "{crowded}");
    }
}
