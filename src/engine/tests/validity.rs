//! Boards and positions that are refused, and what the message names.

use chain_reaction_engine::{Board, BoardError, Cell, Position, PositionParts, Topology};

use crate::position;

fn assert_refused(notation: &str, expected: &str) {
    let message = notation.parse::<Position>().expect_err(notation).to_string();
    assert!(message.contains(expected), "{notation}: {message}");
}

#[test]
fn bad_boards() {
    assert_refused("1x5", "not 1x5");
    assert_refused("65x2", "not 65x2");
    assert_refused("4294967295x4294967295", "2 to 64 rows");
    assert_refused("3x3 .#./.../...", "cell (0,0) has fewer than two neighbours");
    assert_refused("2x5 ..#../..#..", "cut cell (0,3) off from cell (0,0)");
    assert_refused("2x2 ##/##", "0 cells");
    let with_holes = |rows, holes: &[Cell]| Board::new(rows, 5, Topology::Grid, holes).unwrap_err();
    let (inside, outside) = (Cell::new(2, 2), Cell::new(2, 5));
    assert_eq!(with_holes(21, &[inside]), BoardError::TooLargeForHoles { rows: 21, cols: 5 });
    assert_eq!(with_holes(20, &[outside]), BoardError::HoleOffBoard(outside));
    assert_eq!(with_holes(20, &[inside, inside]), BoardError::RepeatedHole(inside));
}

#[test]
fn bad_player_counts() {
    assert_refused("9x6 players=1", "2 to 16, not 1");
    assert_refused("9x6 players=17", "2 to 16, not 17");
    assert_refused("9x6 players=258", "2 to 16, not 258");
    assert_refused("3x3 .../.#./... players=9", "9 players need at least as many cells, and the board has 8");
}

#[test]
fn bad_turns() {
    assert_refused("2x2 1A1B/.. turn=C", "to_move names player 3");
    assert_refused("2x2 1A1B/.. out=B", "only player 1 is left");
    assert_refused("2x2 1A1B/.. out=B winner=A turn=A", "only player 1 is left");
    assert_refused("2x2 1A1B/.. winner=A", "2 players are still in");
    assert_refused("2x2 1A1B/.. out=A,B", "every player");
    assert_refused("2x2 1A1B/1C. players=3 out=A", "to_move is player 1, who is out");
    assert_refused("2x2 1A1B/1C1D players=4 out=C,C", "player 3 twice");
}

#[test]
fn bad_cells() {
    assert_refused("2x2 2A1B/..", "cell (0,0) has 2 orbs and can hold at most 1");
    assert_refused("2x2 4A./.. winner=A out=B", "cell (0,0) has 4 orbs and can hold at most 3");
    assert_refused("2x2 1A257B/..", "cell (0,1) has 257 orbs");
    assert_refused("2x2 1A1B/.1C", "cell (1,1) has owner 3");
    assert_refused("2x2 1A1B/0A.", "cell (1,0) has 0 orbs and owner 1");
}

#[test]
fn nobody_can_be_captured_before_their_first_move() {
    assert_refused("2x2 1A./.. turn=A", "player 2 owns no cell");
    assert_refused("2x2 ../.. turn=B", "player 1 owns no cell");
    assert_refused("2x2 1A./.1C players=3 turn=B", "player 3 already owns a cell");
    assert_refused("2x2 1A1A/1A. players=3 turn=B", "2 players have yet to place an orb, and only 1 cells are empty");
    assert_eq!(position("2x2 1A1A/1A. players=3 turn=B out=C").legal_moves().count(), 1);
}

#[test]
fn bad_lists() {
    let refusal = |change: fn(&mut PositionParts)| {
        let mut parts = PositionParts::from(&position("3x3 1A1B./.#./... players=4 out=C,D"));
        change(&mut parts);
        Position::try_from(parts).unwrap_err().to_string()
    };
    assert_eq!(refusal(|parts| parts.orbs.push(0)), "orbs has 10 entries and needs 9");
    assert_eq!(refusal(|parts| parts.owners.clear()), "owners has 0 entries and needs 9");
    assert_eq!(refusal(|parts| parts.places.push(0)), "places has 5 entries and needs 4");
    assert!(refusal(|parts| parts.orbs[4] = 1).contains("cell (1,1) is a hole"));
    assert!(refusal(|parts| parts.out[0] = 259).contains("out names player 259"));
    assert!(refusal(|parts| parts.places = vec![0, 0, 3, 4]).contains("gives player 3 place 3"));
    assert!(refusal(|parts| parts.places = vec![2, 0, 4, 3]).contains("gives player 1 place 2"));
}

#[test]
fn places_left_out_mean_no_ties() {
    let mut parts = PositionParts::from(&position("2x2 1A./.. players=3 winner=A out=B+C"));
    parts.places.clear();
    assert_eq!(Position::try_from(parts), Ok(position("2x2 1A./.. players=3 winner=A out=B,C")));
}
