//! Lines of styled text, and painting those that have changed.

use std::io;

use crossterm::style::{Color, ContentStyle, PrintStyledContent, Stylize};
use crossterm::terminal::{BeginSynchronizedUpdate, Clear, ClearType, EndSynchronizedUpdate};
use crossterm::{cursor, queue};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::system::printable;

/// From the 256 that every terminal has, chosen to read on black and on white. Neighbours in turn differ most.
const PLAYER_COLOURS: [u8; 16] = [203, 39, 40, 214, 171, 44, 142, 99, 211, 70, 166, 69, 79, 137, 246, 161];

pub(super) fn normal() -> ContentStyle {
    ContentStyle::new()
}

pub(super) fn faint() -> ContentStyle {
    normal().with(Color::AnsiValue(244))
}

pub(super) fn alarming() -> ContentStyle {
    normal().with(Color::AnsiValue(202)).bold()
}

pub(super) fn colour_of(player: u32) -> ContentStyle {
    normal().with(Color::AnsiValue(PLAYER_COLOURS[player.saturating_sub(1) as usize % PLAYER_COLOURS.len()]))
}

#[derive(Clone, Default, PartialEq)]
pub(super) struct Line(Vec<(String, ContentStyle)>);

impl Line {
    pub fn of(text: impl AsRef<str>, style: ContentStyle) -> Self {
        Self::default().and(text, style)
    }

    /// All text comes in here, so none can move the cursor.
    pub fn and(mut self, text: impl AsRef<str>, style: ContentStyle) -> Self {
        let text = printable(text.as_ref());
        match self.0.last_mut() {
            Some((last, last_style)) if *last_style == style => last.push_str(&text),
            _ => self.0.push((text, style)),
        }
        self
    }

    pub fn then(mut self, rest: Self) -> Self {
        self.0.extend(rest.0);
        self
    }

    pub fn width(&self) -> usize {
        self.0.iter().map(|(text, _)| text.width()).sum()
    }

    pub fn padded(self, width: usize) -> Self {
        let padding = " ".repeat(width.saturating_sub(self.width()));
        self.and(padding, normal())
    }

    /// Ends in an ellipsis if it was wider.
    pub fn clipped(self, width: usize) -> Self {
        if self.width() <= width {
            return self;
        }
        let (mut clipped, mut room) = (Self::default(), width.saturating_sub(1));
        for (text, style) in self.0 {
            let (head, tail) = split(&text, room);
            room = room.saturating_sub(head.width());
            clipped = clipped.and(head, style);
            if !tail.is_empty() {
                return clipped.and("…", style);
            }
        }
        clipped
    }
}

/// As many lines as it takes, broken at spaces where it has any.
pub(super) fn wrapped(mut text: &str, style: ContentStyle, width: usize) -> Vec<Line> {
    let mut lines = Vec::new();
    loop {
        // No character is wider than this, so each line takes at least one.
        let (head, tail) = split(text, width.max(3));
        let end = if tail.is_empty() { head.len() } else { head.rfind(' ').map_or(head.len(), |space| space + 1) };
        lines.push(Line::of(&text[..end], style));
        text = &text[end..];
        if text.is_empty() {
            return lines;
        }
    }
}

fn split(text: &str, width: usize) -> (&str, &str) {
    let mut used = 0;
    let mut overflows = |letter: char| {
        used += letter.width().unwrap_or(1);
        used > width
    };
    text.split_at(text.char_indices().find(|&(_, letter)| overflows(letter)).map_or(text.len(), |(at, _)| at))
}

/// What the screen shows.
#[derive(Default)]
pub(super) struct Canvas(Vec<Line>);

impl Canvas {
    /// The bytes that turn it into these lines, one for each row of the screen.
    pub fn paint(&mut self, lines: Vec<Line>) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        if lines == self.0 {
            return Ok(bytes);
        }
        queue!(bytes, BeginSynchronizedUpdate)?;
        for (row, line) in lines.iter().enumerate().filter(|&(row, line)| self.0.get(row) != Some(line)) {
            queue!(bytes, cursor::MoveTo(0, row as u16), Clear(ClearType::CurrentLine))?;
            for (text, style) in &line.0 {
                queue!(bytes, PrintStyledContent(style.apply(text)))?;
            }
        }
        queue!(bytes, EndSynchronizedUpdate)?;
        self.0 = lines;
        Ok(bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text(line: &Line) -> String {
        line.0.iter().map(|(text, _)| text.as_str()).collect()
    }

    #[test]
    fn wide_characters_count_twice() {
        let line = Line::of("a李", normal()).and("小龍", faint());

        assert_eq!([7, 6, 5].map(|width| text(&line.clone().clipped(width))), ["a李小龍", "a李小…", "a李…"]);
        assert_eq!(wrapped("ab 李小龍", normal(), 5).iter().map(text).collect::<Vec<_>>(), ["ab ", "李小", "龍"]);
    }

    #[test]
    fn text_cannot_command_the_terminal() {
        assert_eq!(text(&Line::of("\x1b]0;x\x07", normal())), "�]0;x�");
    }
}
