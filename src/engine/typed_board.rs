//! A two-player board typed as rows such as `0 2R 1B`: orbs, then a colour. R is player 1.

use super::notation::read_size;
use super::text::{filled_lines, quote};
use super::{Board, Cell, Player, Position, PositionError, PositionParts, Topology};

/// Reads rows, or one line of notation, below any title lines.
///
/// Rows do not say whose turn it is. Unless `turn` does, it is R's when the number of orbs is even, because every
/// move adds one.
pub(crate) fn read_position(text: &str, turn: Option<Player>) -> Result<Position, String> {
    let is_comment = |line: &str| line.starts_with('#') && !words(line).all(looks_like_a_cell);
    let lines = filled_lines(text).filter(|(_, line)| !is_comment(line) && words(line).next().is_some());
    let lines: Vec<_> = lines.skip_while(|(_, line)| is_title(line)).collect();
    match lines[..] {
        [] => Err("there is no board: give notation, a record, or rows such as \"0 2R 1B\"".into()),
        [(number, line)] if is_notation(line) => match turn {
            None => line.parse().map_err(|error| format!("line {number}: {error}")),
            Some(_) => Err("notation says whose turn it is itself, with turn=".into()),
        },
        [(_, first), (number, _), ..] if is_notation(first) => Err(format!("line {number}: notation is one line")),
        _ => read_rows(&lines, turn),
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

/// Orbs and owner.
fn read_cell(word: &str) -> Option<(u32, u32)> {
    let owner =
        |colour: [char; 2], owner| Some((word.strip_suffix(colour)?.parse().ok().filter(|&orbs| orbs > 0)?, owner));
    if matches!(word, "0" | "00" | ".") { Some((0, 0)) } else { owner(['R', 'r'], 1).or_else(|| owner(['B', 'b'], 2)) }
}

fn read_rows(lines: &[(usize, &str)], turn: Option<Player>) -> Result<Position, String> {
    let (first_line, cols) = (lines[0].0, words(lines[0].1).count());
    let (mut orbs, mut owners) = (Vec::new(), Vec::new());
    for &(number, line) in lines {
        for (place, word) in (1..).zip(words(line)) {
            let (count, owner) = read_cell(word).ok_or_else(|| {
                format!("line {number}, cell {place}: write 0, or orbs and R or B such as 2R, not {}", quote(word))
            })?;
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
    let to_move = turn.map_or(1 + (total % 2) as u32, Player::number);
    let wiped_out = [1, 2].into_iter().find(|player| total > 1 && !owners.contains(player));
    let (to_move, winner) = wiped_out.map_or((to_move, 0), |loser| (0, 3 - loser));
    let out = wiped_out.into_iter().collect();
    let parts = PositionParts { board, players: 2, orbs, owners, to_move, out, winner, places: Vec::new() };
    parts.try_into().map_err(|error| match error {
        PositionError::Overfull { cell: Cell { row, col }, orbs, most } => {
            format!(
                "line {}, cell {}: it has {orbs} orbs and can hold at most {most}",
                lines[usize::from(row)].0,
                col + 1
            )
        }
        PositionError::NoCells { .. } | PositionError::PlacedEarly { .. } => {
            format!(
                "line {first_line}: R moves first, so an empty board is R's turn, and a single orb is R's, on B's turn"
            )
        }
        other => format!("line {first_line}: {other}"),
    })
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
        ] {
            assert_eq!(read_position(text, None).unwrap().to_string(), "2x3 .2A1B/1B.. players=2 turn=A", "{text}");
        }
    }

    #[test]
    fn the_number_of_orbs_says_whose_turn_it_is_unless_the_caller_does() {
        let to_move = |text, turn| read_position(text, turn).unwrap().to_move().map(Player::number);
        assert_eq!(to_move("0 0\n0 0", None), Some(1));
        assert_eq!(to_move("1R 0\n0 0", None), Some(2));
        assert_eq!(to_move("1R 1B\n0 0", Player::new(2)), Some(2));
        assert_eq!(to_move("0 1B\n2B 1B", None), None);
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
            ("0 1B\n0 0", "R moves first"),
            ("9x6\n5x5", "line 2: notation is one line"),
        ] {
            let message = read_position(text, None).unwrap_err();
            assert!(message.contains(expected), "{text}: {message}");
        }
    }
}
