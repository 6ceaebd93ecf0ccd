//! Reading a move from a line that a bot's program wrote.

use crate::Cell;

/// What a line of a bot's output turned out to be.
#[derive(Debug, PartialEq, Eq)]
pub enum Reply {
    /// It does not begin with the keyword.
    NotAnAnswer,
    /// It should be a move, but is not exactly a row and a column.
    Unreadable,
    /// A move, which may yet be illegal.
    Move(Cell),
}

/// Reads a row and a column, after `keyword` if the protocol has one.
pub fn read_reply(line: &str, keyword: Option<&str>) -> Reply {
    let mut words = line.split(|letter: char| letter.is_whitespace() || letter == ',').filter(|word| !word.is_empty());
    if keyword.is_some_and(|keyword| !words.next().is_some_and(|word| word.eq_ignore_ascii_case(keyword))) {
        return Reply::NotAnAnswer;
    }
    let mut number = || words.next().map(str::parse);
    match (number(), number(), number()) {
        (Some(Ok(row)), Some(Ok(col)), None) => Reply::Move(Cell::new(row, col)),
        _ => Reply::Unreadable,
    }
}
