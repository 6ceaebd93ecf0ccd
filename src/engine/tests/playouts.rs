//! Random games, held against the same games played a move at a time.

use chain_reaction_engine::cpu::InstructionSet;
use chain_reaction_engine::{Position, playouts, playouts_on, random_playouts};
use fastrand::Rng;

use crate::{player, position, random};

/// The exact expectations of uniformly random play: each player's share of the wins, and last the number of moves.
fn expected(position: &Position, known: &mut std::collections::HashMap<Position, Vec<f64>>) -> Vec<f64> {
    let wins = position.players().map(|player| f64::from(position.winner() == Some(player)));
    let (mut sums, count) = (wins.chain([0.0]).collect::<Vec<_>>(), position.legal_moves().count() as f64);
    if let Some(sums) = known.get(position) {
        return sums.clone();
    }
    for cell in position.legal_moves() {
        let mut after = expected(&position.after(cell).unwrap(), known);
        *after.last_mut().unwrap() += 1.0;
        sums.iter_mut().zip(after).for_each(|(sum, after)| *sum += after / count);
    }
    known.insert(position.clone(), sums.clone());
    sums
}

fn resigned(notation: &str, leaver: u32) -> Position {
    let mut position = position(notation);
    position.resign(player(leaver)).unwrap();
    position
}

#[test]
fn lanes_give_the_exact_odds_of_tiny_games() {
    let boards =
        ["2x3", "2x2 hex", "2x3 players=3", "2x3 players=5", "3x3 1A../.#./..1B", "2x3 1A1B./1C.1A players=3 turn=B"];
    let left = [resigned("2x3 1A1B./1C.. players=3 turn=A", 2), resigned("2x3 1A1B./... players=4 turn=C", 1)];
    for start in boards.map(position).into_iter().chain(left) {
        let (games, played) = (100_000.0, playouts(&start, 100_000, 1));
        let exact = expected(&start, &mut Default::default());
        for (player, share) in start.players().zip(&exact) {
            assert!((played.wins(player) as f64 / games - share).abs() < 0.006, "{start}: {played:?}, {exact:?}");
        }
        assert!((played.moves() as f64 / games / exact[exact.len() - 1] - 1.0).abs() < 0.005, "{start}");
    }
}

#[test]
fn games_last_as_long_and_end_as_often_as_those_played_a_move_at_a_time() {
    let rng = &mut Rng::with_seed(6);
    let small = ["9x6", "8x8", "2x32 hex", "32x2", "5x5 hex players=3", "8x8 players=9", "6x6 players=16"];
    for notation in small.into_iter().chain(["10x12", "12x12", "13x13 players=3"]) {
        let (start, games, mut moves, mut first_won) = (position(notation), 400, 0, 0);
        for _ in 0..games {
            let mut position = start.clone();
            while position.winner().is_none() {
                position.play(random::legal_move(rng, &position)).unwrap();
                moves += 1;
            }
            first_won += u32::from(position.winner() == Some(player(1)));
        }
        let played = playouts(&start, games, 1);
        for total in [played.moves(), random_playouts(&start, games, 1)] {
            assert!((0.98..1.02).contains(&(total as f64 / f64::from(moves))), "{notation}: {total} and {moves}");
        }
        assert!(played.wins(player(1)).abs_diff(first_won.into()) < 45, "{notation}: {played:?} and {first_won}");
    }
}

#[test]
fn every_instruction_set_plays_the_same_games_and_plays_them_all() {
    let rng = &mut Rng::with_seed(7);
    for max_side in [4, 8, 8, 8, 24, 40].repeat(12) {
        let empty = random::start(rng, max_side);
        let start = if rng.bool() && max_side < 10 { empty } else { random::crowded(rng, &empty) };
        let (games, seed) = (if max_side < 10 { rng.u64(..100) } else { 2 }, rng.u64(..));
        let played = playouts_on(InstructionSet::Portable, &start, games, seed);
        assert_eq!(start.players().map(|player| played.wins(player)).sum::<u64>(), games, "{start}");
        assert!(InstructionSet::available().all(|set| playouts_on(set, &start, games, seed) == played), "{start}");
    }
}

#[test]
fn random_playouts_gives_what_the_release_gave() {
    let moves = ["9x6", "5x5 hex players=3", "10x12", "13x13", "20x20", "64x64"];
    assert_eq!(
        moves.map(|notation| random_playouts(&position(notation), 20, 1)),
        [1994, 1301, 4692, 6742, 16413, 172563,]
    );
}
