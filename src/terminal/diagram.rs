//! A game drawn in plain text.

use super::board::Cell;
use super::clocks;
use super::view::View;
use super::words::{counted, symbol};

pub(super) const LEGEND: &str =
    "2* is two orbs of player *, ! marks a cell that is about to burst, and ( ) the last move.";
const CELL_WIDTH: usize = 6;

/// The board, and how each player stands.
pub(super) fn diagram(view: &View) -> Vec<String> {
    let board = &view.board;
    let heading: String = (0..board.cols).map(|col| format!("{col:>3}   ")).collect();
    let rows = (0..board.rows).map(|row| {
        let offset = if board.is_offset(row) { CELL_WIDTH / 2 } else { 0 };
        let cells: String =
            (0..board.cols).map(|col| format!("{:<CELL_WIDTH$}", face(view, Cell { row, col }))).collect();
        format!("{row:>2} {:offset$}{cells}", "")
    });
    let players = view.players().map(|player| {
        let standing = view.why_out(player).map_or_else(|| counted(board.orbs_of(player), "orb"), String::from);
        let time = view.clocks.left(player).filter(|_| view.why_out(player).is_none());
        let time = time.map(|left| format!(", {}", clocks::spell(left)));
        format!("   {}: {standing}{}", view.title(player), time.unwrap_or_default())
    });
    let lines = [format!("   {heading}")].into_iter().chain(rows).chain(players);
    lines.map(|line| line.trim_end().into()).collect()
}

fn face(view: &View, cell: Cell) -> String {
    let square = view.board.at(cell);
    let face = match square.orbs {
        _ if square.is_hole() => String::new(),
        0 => " .".into(),
        orbs => format!("{orbs}{}{}", symbol(square.owner), if square.is_about_to_burst() { "!" } else { "" }),
    };
    if view.last_move == Some(cell) { format!("({face:<3})") } else { format!(" {face}") }
}
