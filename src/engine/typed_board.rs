//! A two-player board typed as rows: either such as `0 2R 1B`, with orbs and then a colour, or as the `contest` protocol
//! sends them. R is player 1.

use crate::notation::read_size;
use crate::text::{filled_lines, quote};
use crate::{Board, Cell, Player, Position, PositionError, PositionParts, Topology};

/// A position, and what was assumed in reading it.
#[derive(Debug)]
pub struct TypedBoard {
    /// What was read.
    pub position: Position,
    /// Nothing said whose turn it is, so R was taken to have opened.
    pub is_turn_guessed: bool,
    /// B opened and R has yet to move. Player 1 always opens, so here B is player 1 and R is player 2.
    pub is_swapped: bool,
    /// Its cells were typed with R and B.
    pub is_coloured: bool,
}

/// Reads rows, or one line of notation, below any title lines.
///
/// Rows of colours do not say whose turn it is. Unless `turn` does, it is guessed to be R's when the number of orbs is
/// even, because every move adds one.
pub fn read_position(text: &str, turn: Option<Player>) -> Result<TypedBoard, String> {
    let is_comment = |line: &str| line.starts_with('#') && !words(line).all(looks_like_a_cell);
    let lines = filled_lines(text).filter(|(_, line)| !is_comment(line) && words(line).next().is_some());
    let mut lines: Vec<_> = lines.skip_while(|(_, line)| is_title(line)).collect();
    // Python prints a position as its notation, a drawing and a caption.
    if let [(_, first), .., (_, caption)] = lines[..]
        && is_notation(first)
        && (caption.ends_with(" to move") || caption.ends_with(" has won"))
    {
        lines.truncate(1);
    }
    match lines[..] {
        [] => Err("there is no board: give notation, a record, or rows such as \"0 2R 1B\"".into()),
        [(number, line)] if is_notation(line) => match turn {
            None => match line.parse() {
                Ok(position) => {
                    Ok(TypedBoard { position, is_turn_guessed: false, is_swapped: false, is_coloured: false })
                }
                Err(error) => Err(format!("line {number}: {error}")),
            },
            Some(_) => Err("notation says whose turn it is itself, with turn=".into()),
        },
        [(_, first), (number, _), ..] if is_notation(first) => Err(format!("line {number}: notation is one line")),
        [_, .., (number, last)] if is_contest(&lines) => {
            let mover = match words(last).collect::<Vec<_>>()[..] {
                [word @ ("1" | "2")] => word.parse().ok().and_then(Player::new),
                _ => {
                    return Err(format!(
                        "line {number}: rows such as \"11 00 22\" end with a line that is 1 or 2: the player to move"
                    ));
                }
            };
            if turn.is_some() && turn != mover {
                return Err(format!("line {number} says that it is the other player's turn"));
            }
            read_rows(&lines[..lines.len() - 1], mover, read_contest_cell)
        }
        _ => Ok(TypedBoard { is_coloured: true, ..read_rows(&lines, turn, read_coloured_cell)? }),
    }
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split(|letter: char| letter.is_whitespace() || ",;|\"".contains(letter)).filter(|word| !word.is_empty())
}

fn is_notation(line: &str) -> bool {
    words(line).next().is_some_and(|word| read_size(word).is_ok())
}

/// Also when mistyped, so that a bad first row is reported and not skipped as a title.
fn looks_like_a_cell(word: &str) -> bool {
    word.chars().filter(|letter| !letter.is_ascii_digit()).count() <= 1 && word.len() <= 3
}

fn is_title(line: &str) -> bool {
    let has_a_word = words(line).any(|word| word.chars().filter(|letter| letter.is_alphabetic()).count() > 2);
    let mostly_cells = 2 * words(line).filter(|word| looks_like_a_cell(word)).count() > words(line).count();
    line.ends_with(':') || (has_a_word && !mostly_cells && !is_notation(line))
}

/// Nothing but numbers, with an occupied cell such as `21` among them, or else a last line that names a player.
fn is_contest(lines: &[(usize, &str)]) -> bool {
    let all = || lines.iter().flat_map(|(_, line)| words(line));
    let names_a_player = lines.last().is_some_and(|(_, line)| words(line).eq(["1"]) || words(line).eq(["2"]));
    let has_colour = all().any(|word| read_coloured_cell(word).is_ok_and(|(orbs, _)| orbs > 0));
    !has_colour && (names_a_player || all().any(|word| read_contest_cell(word).is_ok_and(|(orbs, _)| orbs > 0)))
}

/// Orbs and owner, or else how to write a cell.
type ReadCell = Result<(u32, u32), &'static str>;

fn is_empty_cell(word: &str) -> bool {
    matches!(word, "0" | "00" | ".")
}

fn read_coloured_cell(word: &str) -> ReadCell {
    let owner =
        |colour: [char; 2], owner| Some((word.strip_suffix(colour)?.parse().ok().filter(|&orbs| orbs > 0)?, owner));
    let cell = if is_empty_cell(word) { Some((0, 0)) } else { owner(['R', 'r'], 1).or_else(|| owner(['B', 'b'], 2)) };
    cell.ok_or("0, or orbs and R or B such as 2R")
}

fn read_contest_cell(word: &str) -> ReadCell {
    match *word.as_bytes() {
        _ if is_empty_cell(word) => Ok((0, 0)),
        [owner @ (b'1' | b'2'), orbs @ b'1'..=b'9'] => Ok(((orbs - b'0').into(), (owner - b'0').into())),
        _ => Err("00, or player 1 or 2 and then orbs such as 13"),
    }
}

fn read_rows(
    lines: &[(usize, &str)],
    turn: Option<Player>,
    read_cell: fn(&str) -> ReadCell,
) -> Result<TypedBoard, String> {
    let (first_line, cols) = (lines[0].0, words(lines[0].1).count());
    let (mut orbs, mut owners) = (Vec::new(), Vec::new());
    for &(number, line) in lines {
        for (place, word) in (1..).zip(words(line)) {
            let (count, owner) = read_cell(word)
                .map_err(|form| format!("line {number}, cell {place}: write {form}, not {}", quote(word)))?;
            orbs.push(count);
            owners.push(owner);
        }
        let found = words(line).count();
        if found != cols {
            return Err(format!("line {number} has {found} cells, but line {first_line} has {cols}"));
        }
    }
    let board = Board::new(lines.len() as u32, cols as u32, Topology::Grid, &[]);
    let board = board.map_err(|error| format!("line {first_line}: {error}"))?;

    let total: u64 = orbs.iter().copied().map(u64::from).sum();
    let mut to_move = turn.map_or(1 + (total % 2) as u32, Player::number);
    let is_swapped = total == 1 && owners.contains(&2) || total == 0 && to_move == 2;
    if is_swapped {
        owners.iter_mut().filter(|owner| **owner == 2).for_each(|owner| *owner = 1);
        to_move = turn.map_or(2, |turn| 3 - turn.number());
    }
    let wiped_out = [1, 2].into_iter().find(|player| total > 1 && !owners.contains(player));
    let (to_move, winner) = wiped_out.map_or((to_move, 0), |loser| (0, 3 - loser));
    let is_turn_guessed = turn.is_none() && total != 1 && wiped_out.is_none();
    let out = wiped_out.into_iter().collect();
    let parts = PositionParts { board, players: 2, orbs, owners, to_move, out, winner, places: Vec::new() };
    let position = parts.try_into().map_err(|error| match error {
        PositionError::Overfull { cell: Cell { row, col }, orbs, most } => {
            format!(
                "line {}, cell {}: it has {orbs} orbs and can hold at most {most}",
                lines[usize::from(row)].0,
                col + 1
            )
        }
        PositionError::NoCells { .. } | PositionError::PlacedEarly { .. } => {
            format!("line {first_line}: the only orb is that of the player who opened, so it is the other's turn")
        }
        other => format!("line {first_line}: {other}"),
    })?;
    Ok(TypedBoard { position, is_turn_guessed, is_swapped, is_coloured: false })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_reads_boards_as_people_save_them() {
        for text in [
            "0 2R 1B\n1B 0 0\n",
            "\u{feff}AI Move:\r\n\r\n0\t2r\t1b \r\n\r\n  1B   0 0",
            "Game 3 of the final\n# from Friday\n0,2R,1B\r1B,0,0\r,,\r",
            "Human Move:\n2x3 .2A1B/1B..",
            "00 12 21\n21 00 00\n1\n",
            "Input:\r\n0,12,21\r\n21,0,0\r\n1,,\r\n",
        ] {
            assert_eq!(
                read_position(text, None).unwrap().position.to_string(),
                "2x3 .2A1B/1B.. players=2 turn=A",
                "{text}"
            );
        }
    }

    #[test]
    fn the_number_of_orbs_says_whose_turn_it_is_unless_the_caller_does() {
        let to_move = |text, turn| read_position(text, turn).unwrap().position.to_move().map(Player::number);
        assert_eq!(to_move("0 0\n0 0", None), Some(1));
        assert_eq!(to_move("1R 0\n0 0", None), Some(2));
        assert_eq!(to_move("1R 1B\n0 0", Player::new(2)), Some(2));
        assert_eq!(to_move("0 1B\n2B 1B", None), None);
    }

    #[test]
    fn either_colour_may_open_and_a_guess_is_owned_up_to() {
        let read = |text, turn| {
            let TypedBoard { position, is_turn_guessed, is_swapped, .. } =
                read_position(text, Player::new(turn)).unwrap();
            (position.to_move().map_or(0, Player::number), is_turn_guessed, is_swapped)
        };
        assert_eq!(read("0 1B\n0 0", 0), (2, false, true));
        assert_eq!(read("0 1B\n0 0", 1), (2, false, true));
        assert_eq!(read("00 21\n00 00\n1", 0), (2, false, true));
        assert_eq!(read("0 0\n0 0", 2), (1, false, true));
        assert_eq!(read("0 1R\n0 0", 0), (2, false, false));
        assert_eq!(read("1R 1B\n0 1B", 0), (2, true, false));
        assert_eq!(read("1R 1B\n0 1B", 1), (1, false, false));
        assert_eq!(read("11 21\n00 21\n1", 0), (1, false, false));
        assert!(read_position("11 21\n00 21\n1", Player::new(2)).unwrap_err().contains("line 3 says"));
    }

    #[test]
    fn what_is_wrong_or_ambiguous_is_named_by_line_and_cell() {
        for (text, expected) in [
            ("AI Move:\n", "there is no board"),
            ("AI Move:\n0 2 1B\n0 0 0", "line 2, cell 2: write 0, or orbs and R or B"),
            ("O 0 0\n0 0 0\n0 0 0", "line 1, cell 1"),
            ("R2 B1 0\n0 0 0\n0 0 0", "line 1, cell 1"),
            ("2Red 0 0\n0 0 0\n0 0 0", "line 1, cell 1"),
            ("# 0 0\n0 0 0\n0 0 0", "line 1, cell 1"),
            ("0 0 0R\n0 0 0", "line 1, cell 3"),
            ("0 0 1G\n0 0 0", "line 1, cell 3"),
            ("0 0 0\n\n0 0", "line 3 has 2 cells, but line 1 has 3"),
            ("0 0 1R\n\n0 3B 0", "line 3, cell 2: it has 3 orbs and can hold at most 2"),
            ("0 0\n0 0\nAI Move:\n0 0\n0 0", "line 3, cell 1"),
            ("0 0 1R", "line 1: a board has 2 to 64 rows"),
            ("00 21\n00 00\n2", "so it is the other's turn"),
            ("11 21\n00 00", "line 2: rows such as"),
            ("11 21\n00 00\n3", "line 3: rows such as"),
            ("11 31\n00 00\n1", "line 1, cell 2: write 00"),
            ("11 1B\n00 00", "line 1, cell 1: write 0,"),
            ("9x6\n5x5", "line 2: notation is one line"),
        ] {
            let message = read_position(text, None).unwrap_err();
            assert!(message.contains(expected), "{text}: {message}");
        }
    }
}
