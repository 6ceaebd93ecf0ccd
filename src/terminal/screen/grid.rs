//! Drawing the board: in boxes if there is room, else a line to a row, else the part around the cursor.

use std::ops::Range;

use crossterm::style::{Color, ContentStyle, Stylize};

use super::canvas::{Line, colour_of, faint, normal};
use super::cascade::Cascade;
use crate::terminal::board::{Board, Cell};
use crate::terminal::words::symbol;

/// For the numbers of the rows.
const GUTTER: usize = 3;

#[derive(Clone, Copy, Default)]
pub(super) struct Size {
    pub width: usize,
    pub height: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scale {
    Boxes,
    Compact,
}

impl Scale {
    /// From one cell to the next. It is even, so that a hex board's rows can be half a cell apart.
    fn pitch(self, board: &Board) -> usize {
        match self {
            Self::Boxes if board.is_hex => 8,
            Self::Boxes => 6,
            Self::Compact => 4,
        }
    }

    fn margin(self, board: &Board) -> usize {
        GUTTER + usize::from(self == Self::Boxes) + if board.is_hex { self.pitch(board) / 2 } else { 0 }
    }

    pub fn fits(self, board: &Board, room: Size) -> bool {
        let height = if self == Self::Boxes { 2 * board.rows + 2 } else { board.rows + 1 };
        height <= room.height && self.margin(board) + board.cols * self.pitch(board) <= room.width
    }
}

/// The part of the board that is drawn.
#[derive(Clone, Default)]
pub(super) struct Window {
    pub rows: Range<usize>,
    pub cols: Range<usize>,
}

impl Window {
    /// Moves as little as it takes to keep the cursor in sight. A board that fits is whole.
    pub fn follow(&mut self, cursor: Cell, board: &Board, scale: Scale, room: Size) {
        let cols = room.width.saturating_sub(scale.margin(board)) / scale.pitch(board);
        self.rows = slide(self.rows.start, room.height.saturating_sub(1), board.rows, cursor.row);
        self.cols = slide(self.cols.start, cols, board.cols, cursor.col);
    }

    pub fn is_whole(&self, board: &Board) -> bool {
        (self.rows.len(), self.cols.len()) == (board.rows, board.cols)
    }
}

fn slide(start: usize, room: usize, total: usize, cursor: usize) -> Range<usize> {
    let length = room.clamp(1, total);
    // The cursor's neighbours matter to a move, so they stay in sight too.
    let margin = usize::from(length > 2);
    let start = start.max((cursor + margin + 1).saturating_sub(length)).min(cursor.saturating_sub(margin));
    let start = start.min(total - length);
    start..start + length
}

pub(super) struct Grid<'a> {
    pub board: &'a Board,
    pub cascade: Option<&'a Cascade>,
    pub cursor: Option<Cell>,
    pub last_move: Option<Cell>,
    pub scale: Scale,
    pub window: &'a Window,
}

impl Grid<'_> {
    pub fn lines(&self) -> Vec<Line> {
        let mut lines = vec![self.heading()];
        for row in self.window.rows.clone() {
            if self.scale == Scale::Boxes {
                lines.push(self.rule(row.checked_sub(1), Some(row)));
            }
            lines.push(self.row(row));
        }
        if self.scale == Scale::Boxes {
            lines.push(self.rule(Some(self.board.rows - 1), None));
        }
        lines
    }

    fn pitch(&self) -> usize {
        self.scale.pitch(self.board)
    }

    fn offset(&self, row: usize) -> usize {
        if self.board.is_offset(row) { self.pitch() / 2 } else { 0 }
    }

    fn heading(&self) -> Line {
        let (before, after) = (self.pitch() / 2 + 1, self.pitch() / 2 - 1);
        self.window.cols.clone().fold(Line::default().padded(GUTTER), |line, col| {
            line.and(format!("{col:>before$}{:after$}", ""), number_style(self.cursor.map(|at| at.col) == Some(col)))
        })
    }

    fn row(&self, row: usize) -> Line {
        let wall = if self.scale == Scale::Boxes { "│" } else { "" };
        let number = Line::of(format!("{row:>2}"), number_style(self.cursor.map(|at| at.row) == Some(row)));
        let start = number.padded(GUTTER + self.offset(row)).and(wall, wall_style());
        self.window
            .cols
            .clone()
            .fold(start, |line, col| line.then(self.cell(Cell { row, col })).and(wall, wall_style()))
    }

    /// The line between two rows, which meets the walls of both.
    fn rule(&self, above: Option<usize>, below: Option<usize>) -> Line {
        let length = self.board.cols * self.pitch();
        let offsets = || above.into_iter().chain(below).map(|row| self.offset(row));
        let (first, last) = (offsets().min().unwrap_or(0), offsets().max().unwrap_or(0) + length);
        let has_wall = |row: Option<usize>, x: usize| {
            row.and_then(|row| x.checked_sub(self.offset(row))).is_some_and(|x| x <= length && x % self.pitch() == 0)
        };
        let junction = |x| {
            let [left_end, middle, right_end] = match (has_wall(above, x), has_wall(below, x)) {
                (true, true) => ['├', '┼', '┤'],
                (true, false) => ['╰', '┴', '╯'],
                (false, true) => ['╭', '┬', '╮'],
                (false, false) => ['─'; 3],
            };
            match x {
                _ if x == first => left_end,
                _ if x == last => right_end,
                _ => middle,
            }
        };
        Line::default().padded(GUTTER + first).and((first..=last).map(junction).collect::<String>(), wall_style())
    }

    /// Its orbs, between the two places for a mark.
    fn cell(&self, cell: Cell) -> Line {
        let is_boxed = self.scale == Scale::Boxes;
        let (square, room) = (self.board.at(cell), self.pitch() - 2 - usize::from(is_boxed));
        let orb = symbol(square.owner);
        if self.cascade.is_some_and(|cascade| cascade.is_bursting(cell)) {
            let flash = normal().with(Color::AnsiValue(16)).on(Color::AnsiValue(226)).bold();
            return Line::of(format!("<{}>", orb.to_string().repeat(room)), flash);
        }
        let mut style = colour_of(square.owner).bold();
        let face = match square.orbs as usize {
            _ if square.is_hole() => "░".repeat(room),
            0 => if is_boxed { "" } else { " ·" }.into(),
            orbs if !is_boxed || orbs > room => format!("{}{orb}", orbs.min(9 + 90 * usize::from(is_boxed))),
            // An even number has a gap in the middle, so that it is centred.
            orbs if orbs % 2 == 0 => format!("{0} {0}", orb.to_string().repeat(orbs / 2)),
            orbs => orb.to_string().repeat(orbs),
        };
        if square.orbs == 0 {
            style = wall_style();
        } else if square.is_about_to_burst() {
            style = style.reverse();
        }
        let ([open, close], mark_style) = match Some(cell) {
            here if here == self.cursor => (["[", "]"], normal().bold().reverse()),
            here if here == self.last_move => (["(", ")"], if square.orbs == 0 { faint() } else { style }),
            _ if square.is_hole() => (["░"; 2], style),
            // Without walls, filled cells would run into each other.
            _ => ([" "; 2], if is_boxed { style } else { normal() }),
        };
        Line::of(open, mark_style).and(format!("{face:^room$}"), style).and(close, mark_style)
    }
}

fn wall_style() -> ContentStyle {
    normal().with(Color::AnsiValue(241))
}

fn number_style(has_cursor: bool) -> ContentStyle {
    if has_cursor { normal().bold() } else { faint() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_window_always_holds_the_cursor_and_stays_on_the_board() {
        for (start, room, cursor) in (0..8).flat_map(|a| (0..10).flat_map(move |b| (0..8).map(move |c| (a, b, c)))) {
            let window = slide(start, room, 8, cursor);

            assert!(window.contains(&cursor) && window.end <= 8, "{start} {room} {cursor}");
        }
        assert_eq!([3, 5, 6].map(|cursor| slide(2, 5, 64, cursor)), [2..7, 2..7, 3..8]);
    }
}
