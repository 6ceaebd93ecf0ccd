//! Keeping other people's text from commanding the terminal.

use std::io::{self, IsTerminal, Write, stdout};

/// Replaces control characters, and those that break a line or reorder the rest of it.
pub(super) fn printable(text: &str) -> String {
    let is_unsafe =
        |letter: char| letter.is_control() || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.replace(is_unsafe, "\u{fffd}")
}

/// A file or a pipe gets the text exactly as it is.
pub(super) fn print_document(text: &str) -> io::Result<()> {
    let mut out = stdout().lock();
    if out.is_terminal() {
        text.lines().try_for_each(|line| writeln!(out, "{}", printable(line)))
    } else {
        out.write_all(text.as_bytes())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_commands_a_terminal_is_replaced() {
        assert_eq!(printable("\x1b[2J\u{9b}a\r\n\x07\u{202e}"), "�[2J�a����");
        assert_eq!(printable("Zoë 李 👩‍🚀 <b>"), "Zoë 李 👩‍🚀 <b>");
    }
}
