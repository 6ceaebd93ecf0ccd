//! Rows of text, for the terminal, a spreadsheet or a page.

use std::fmt;

use unicode_width::UnicodeWidthStr;

use crate::system::printable;

/// A row for each item.
pub(super) struct Table<'a, T> {
    items: &'a [T],
    pub columns: Vec<Column>,
}

pub(super) struct Column {
    /// The first is the heading.
    pub cells: Vec<String>,
    /// Whether it may hold users' text, and not just numbers.
    pub is_text: bool,
}

/// A cell for a value that may be missing.
pub(super) fn or_blank(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

impl<'a, T> Table<'a, T> {
    pub fn of(items: &'a [T]) -> Self {
        Self { items, columns: Vec::new() }
    }

    pub fn number<C: ToString>(self, heading: &str, cell: impl Fn(&'a T) -> C) -> Self {
        self.column(heading, false, cell)
    }

    pub fn text<C: ToString>(self, heading: &str, cell: impl Fn(&'a T) -> C) -> Self {
        self.column(heading, true, cell)
    }

    /// Left out if it would be blank.
    pub fn note<C: ToString>(self, heading: &str, cell: impl Fn(&'a T) -> C) -> Self {
        let mut table = self.text(heading, cell);
        table.columns.pop_if(|column| column.cells[1..].iter().all(String::is_empty));
        table
    }

    fn column<C: ToString>(mut self, heading: &str, is_text: bool, cell: impl Fn(&'a T) -> C) -> Self {
        let cells = [heading.into()].into_iter().chain(self.items.iter().map(|item| cell(item).to_string())).collect();
        self.columns.push(Column { cells, is_text });
        self
    }

    /// With the heading.
    pub fn height(&self) -> usize {
        self.items.len() + 1
    }

    /// Text is always quoted, so that a semicolon in it cannot start a cell where that is the separator.
    pub fn csv(&self) -> anyhow::Result<Vec<u8>> {
        let is_ascii = self.columns.iter().flat_map(|column| &column.cells).all(|cell| cell.is_ascii());
        // Excel takes a file for UTF-8 only if it has a byte order mark.
        let start = if is_ascii { Vec::new() } else { "\u{feff}".into() };
        let mut writer = csv::WriterBuilder::new().quote_style(csv::QuoteStyle::NonNumeric).from_writer(start);
        // A spreadsheet would run these as formulas. Some skip spaces first, and take the full-width signs too.
        let is_formula = |text: &str| text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
        for row in 0..self.height() {
            writer.write_record(self.columns.iter().map(|Column { cells, is_text }| {
                format!("{}{}", if *is_text && is_formula(&cells[row]) { "'" } else { "" }, cells[row])
            }))?;
        }
        Ok(writer.into_inner()?)
    }
}

impl<T> fmt::Display for Table<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = |column: &Column| column.cells.iter().map(|cell| printable(cell).width()).max().unwrap_or(0);
        let widths: Vec<_> = self.columns.iter().map(width).collect();
        for row in 0..self.height() {
            let padded = self.columns.iter().zip(&widths).map(|(column, width)| {
                let cell = printable(&column.cells[row]);
                let padding = " ".repeat(width - cell.width());
                if column.is_text { cell + &padding } else { padding + &cell }
            });
            writeln!(f, "{}", padded.collect::<Vec<_>>().join("  ").trim_end())?;
        }
        Ok(())
    }
}
