//! Moves and commands as people type them.

use std::path::PathBuf;

use super::board::Cell;

pub(super) const HELP: &str = "Type a move as row,col (such as 0,1), or: hint, board, resign, save [FILE], quit.";
/// Of a line that cannot be read, this much is repeated.
const MAX_QUOTED_CHARS: usize = 24;

#[derive(Debug, PartialEq)]
pub(super) enum Command {
    Move(Cell),
    Hint,
    Board,
    Resign,
    Save(Option<PathBuf>),
    Help,
    Quit,
}

pub(super) fn command(line: &str) -> Result<Command, String> {
    let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    Ok(match (word.to_lowercase().as_str(), rest.trim().trim_matches('"')) {
        ("hint" | "h", "") => Command::Hint,
        ("board" | "b", "") => Command::Board,
        ("resign" | "r", "") => Command::Resign,
        ("save" | "s", file) => Command::Save((!file.is_empty()).then(|| file.into())),
        ("help" | "?", "") => Command::Help,
        ("quit" | "exit" | "q", "") => Command::Quit,
        _ => Command::Move(cell(line)?),
    })
}

/// `2,3`, with any spaces, commas, semicolons, brackets or quotes, and perhaps a move number as in a record.
pub(super) fn cell(text: &str) -> Result<Cell, String> {
    let narrow: String = text.chars().map(narrowed).collect();
    let numbered = narrow.split_once('.').filter(|(number, _)| number.trim().parse::<u32>().is_ok());
    let is_separator = |letter: char| letter.is_whitespace() || ",;()[]\"".contains(letter);
    let words = numbered.map_or(&*narrow, |(_, rest)| rest).split(is_separator).filter(|word| !word.is_empty());
    match words.map(str::parse::<u32>).collect::<Vec<_>>()[..] {
        [Ok(row), Ok(col)] => Ok(Cell { row: row as usize, col: col as usize }),
        _ => {
            let quoted: String = text.chars().take(MAX_QUOTED_CHARS).collect();
            Err(format!("{quoted:?} is not a move: type the row and then the column, such as 0,1"))
        }
    }
}

/// Input methods for Chinese and Japanese type the full-width forms of digits and commas.
pub(super) fn narrowed(letter: char) -> char {
    if ('！'..='～').contains(&letter) { char::from(b'!' + (letter as u32 - '！' as u32) as u8) } else { letter }
}

pub(super) fn is_yes(line: &str) -> bool {
    ["y", "yes"].contains(&line.to_lowercase().as_str())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_move_is_two_numbers_however_they_are_set_apart() {
        for text in
            ["2,13", "2 13", "２，１３", " 2 , 13 ", "(2, 13)", "[2;13]", "2\t13", "02,13,", "7. 2,13", "\"2\",\"13\""]
        {
            assert_eq!(command(text), Ok(Command::Move(Cell { row: 2, col: 13 })), "{text}");
        }
        for text in ["213", "2.13", "2,1,3", "-2,13", "b3", "2,99999999999", "2,1.5", "1.5,2.5", "resign B"] {
            assert!(command(text).is_err(), "{text}");
        }
    }
}
