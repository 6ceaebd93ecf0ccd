//! What must hold of our parsers whatever they are given. `tests/fuzz/run` looks for text that breaks it.

use crate::reply::{Reply, read_reply};
use crate::typed_board::read_position;
use crate::{Player, Position, Record};

/// Error messages travel in a header.
const MAX_MESSAGE_BYTES: usize = 1024;

fn check_message(message: &str) {
    assert!(message.len() <= MAX_MESSAGE_BYTES && !message.contains(char::is_control), "{message:?}");
}

fn check_position(position: &Position) {
    assert_eq!(position.to_string().parse::<Position>().as_ref(), Ok(position));
    assert_eq!(position.legal_moves().next().is_some(), position.winner().is_none(), "{position}");
    for cell in position.legal_moves().take(8) {
        let mut child = position.clone();
        child.play(cell).expect("a listed move is legal");
        assert_eq!(child.to_string().parse(), Ok(child));
    }
}

/// A position that is read can be written, read again and played.
pub fn notation(text: &str) {
    match text.parse::<Position>() {
        Ok(position) => check_position(&position),
        Err(error) => check_message(&error.to_string()),
    }
}

/// A record that is read survives being written and read again.
pub fn record(text: &str) {
    match text.parse::<Record>() {
        Ok(record) => {
            check_position(record.position());
            assert_eq!(record.to_string().parse(), Ok(record));
        }
        Err(error) => check_message(&error.to_string()),
    }
}

/// Typed rows give a valid position, whoever is said to move.
pub fn typed_board(text: &str) {
    for turn in [None, Player::new(1), Player::new(2)] {
        match read_position(text, turn) {
            Ok(typed) => check_position(&typed.position),
            Err(message) => check_message(&message),
        }
    }
}

/// A move is read only from a line with exactly its two numbers, and can be checked against any board.
pub fn bot_reply(text: &str) {
    let position: Position = "3x3 1A../.#./..1B".parse().expect("this is a position");
    for keyword in [None, Some("move")] {
        if let Reply::Move(cell) = read_reply(text, keyword) {
            let numbers = text.split(|letter: char| !letter.is_ascii_digit()).filter(|digits| !digits.is_empty());
            assert!(numbers.map(str::parse).eq([Ok(cell.row), Ok(cell.col)]), "{text:?}");
            assert_eq!(position.check_move(cell).is_ok(), position.legal_moves().any(|legal| legal == cell));
        }
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn it_holds_for_every_seed_and_every_beginning_of_one() {
        let seeds = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fuzz/seeds");
        let checks: [(_, fn(&str)); _] =
            [("notation", notation), ("record", record), ("typed_board", typed_board), ("bot_reply", bot_reply)];
        for (target, check) in checks {
            for seed in fs::read_dir(seeds.join(target)).unwrap() {
                let text = fs::read_to_string(seed.unwrap().path()).unwrap();
                (0..=text.len()).filter_map(|end| text.get(..end)).for_each(check);
            }
        }
    }
}
