//! A file of openings: one a line, as moves such as `0,0 4,4`.

use crate::engine::Cell;
use crate::engine::text::{numbered_lines, quote};

/// With the number of its line.
type AtLine<T> = (usize, T);

/// Each opening, or the first problem. Whether the moves are legal is not checked here.
pub(super) fn parse(text: &str) -> Result<Vec<AtLine<Vec<Cell>>>, AtLine<String>> {
    let openings = numbered_lines(text).map(|(line, text)| Ok((line, moves(text).map_err(|problem| (line, problem))?)));
    // A spreadsheet saves an empty row as its separators.
    openings.filter(|opening| !matches!(opening, Ok((_, moves)) if moves.is_empty())).collect()
}

fn moves(line: &str) -> Result<Vec<Cell>, String> {
    let line = line.split('#').next().unwrap_or_default().replace(['(', ')', '"', ';'], " ");
    // A comma parts a row from its column, or one move from the next, so it is the count that pairs them up.
    let line = line.split(',').map(str::trim).collect::<Vec<_>>().join(",");
    let mut moves = Vec::new();
    for word in line.split_whitespace().map(|word| word.trim_matches(',')).filter(|word| !word.is_empty()) {
        let numbers: Option<Vec<u8>> = word.split(',').map(|number| number.parse().ok()).collect();
        match numbers.as_deref().map(<[u8]>::as_chunks) {
            Some((cells, [])) => moves.extend(cells.iter().map(|&[row, col]| Cell::new(row, col))),
            _ => return Err(format!("expected moves as row,col such as \"0,0 4,4\", not {}", quote(word))),
        }
    }
    Ok(moves)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn moves_are_read_as_people_type_them() {
        for typed in ["0,1 2,3", "(0, 1), (2, 3)", "0,1;2,3;;", "\"0,1\",\"2,3\"", "0,1\t2,3  # a comment"] {
            assert_eq!(
                parse(&format!("# two moves\n;;\n{typed}")),
                Ok(vec![(3, vec![Cell::new(0, 1), Cell::new(2, 3)])])
            );
        }
        for typed in ["0 1", "0,1 2", "0,1,2", "a1", "0,-1", "0,,1"] {
            assert_eq!(parse(&format!("0,0\n{typed}")).map_err(|(line, _)| line), Err(2), "{typed}");
        }
    }
}
