use chain_reaction_engine::Position;
use fastrand::Rng;

use crate::{position, random};

#[test]
fn every_position_of_random_games_round_trips() {
    let rng = &mut Rng::with_seed(7);
    for _ in 0..150 {
        let mut game = random::start(rng, 7);
        loop {
            assert_eq!(position(&game.to_string()), game);
            match game.to_move() {
                None => break,
                Some(mover) if rng.u32(..60) == 0 => game.resign(mover).unwrap(),
                Some(_) => game.play(random::legal_move(rng, &game)).unwrap(),
            }
        }
    }
}

#[test]
fn the_canonical_spelling_is_fixed() {
    for canonical in [
        "9x6 players=2 turn=A",
        "3x4 hex 1A..1B/.#../...1E players=5 turn=E out=C+D",
        "4x4 hex ..../.11P../..../.... players=16 winner=P out=O,A+B+C+D+E+F+G+H+I+J+K+L+M+N",
    ] {
        assert_eq!(position(canonical).to_string(), canonical);
    }
}

#[test]
fn it_reads_what_people_type() {
    for typed in ["2X3 1a../..1b TURN=2", "\u{feff} 2×3\tturn=b  grid 1A../..1B players=2\r\n"] {
        assert_eq!(position(typed).to_string(), "2x3 1A../..1B players=2 turn=B");
    }
    assert_eq!(position("Console players=6").to_string(), "10x10 players=6 turn=A");
}

#[test]
fn what_cannot_be_read_is_named() {
    for (typed, expected) in [
        ("", "start with rows x cols"),
        ("clasic", "classic, gazette"),
        ("2x2 ../../..", "the size says 2 rows, and there are 3"),
        ("2x2 ../.", "row 1 has 1 cells and needs 2"),
        ("2x2 .../..", "row 0 has more than 2 cells"),
        ("2x2 ../.1", "cell (1,1)"),
        ("2x2 ../A1.", "cell (1,0)"),
        ("2x2 1R./..", "cell (0,0)"),
        ("2x2 99999999999A./..", "cell (0,0)"),
        ("2x2 colour=red", "cannot read \"colour=red\""),
        ("2x2 turn=A turn=B", "turn is given twice"),
        ("2x2 players=-1", "players must be 2 to 16"),
        ("2x2 out=", "out takes a player"),
    ] {
        let message = typed.parse::<Position>().unwrap_err().to_string();
        assert!(message.contains(expected), "{typed}: {message}");
    }
}

#[test]
fn damaged_text_is_refused_briefly_or_read_as_a_valid_position() {
    let rng = &mut Rng::with_seed(8);
    let pieces = ["", "0", "9", "17", "é", "/", "#", ".", "+", ",", "=", " ", "P", "x", &"9".repeat(5000)];
    for _ in 0..5000 {
        let mut text = String::from("3x4 hex 1A..1B/.#../...1E players=5 turn=E out=C+D");
        let at = rng.usize(..text.len());
        text.replace_range(at..at + rng.usize(..2), rng.choice(pieces).unwrap());
        match text.parse::<Position>() {
            Ok(read) => assert_eq!(position(&read.to_string()), read),
            Err(error) => assert!(error.to_string().len() < 300, "{error}"),
        }
    }
}
