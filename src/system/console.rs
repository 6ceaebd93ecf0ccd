//! Printing for people, without letting other people's text command their terminal.

use std::io::{self, IsTerminal, Write, stdout};

/// Tells the person at the terminal. Results go to stdout instead.
macro_rules! say {
    ($($text:tt)+) => {{
        use std::io::Write;
        let _ = writeln!(std::io::stderr(), $($text)+);
    }};
}
pub(crate) use say;

/// Replaces control characters, and those that break a line or reorder the rest of it.
pub(crate) fn printable(text: &str) -> String {
    let is_unsafe =
        |letter: char| letter.is_control() || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.replace(is_unsafe, "\u{fffd}")
}

/// A file or a pipe gets the text exactly as it is.
pub(crate) fn print_document(text: &str) -> io::Result<()> {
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
