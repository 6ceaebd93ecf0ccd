//! What the readers of typed and saved text share.

/// A user's text for an error message: quoted, escaped, and cut short enough to fit in a header.
pub fn quote(text: &str) -> String {
    match text.char_indices().nth(24) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}

/// The text without a byte order mark at its start.
pub fn without_bom(text: &str) -> &str {
    text.trim_start_matches('\u{feff}')
}

/// The lines that say something, without `#` comment lines.
pub fn numbered_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    filled_lines(text).filter(|(_, line)| !line.starts_with('#'))
}

/// The trimmed lines that are not blank, numbered from 1. Takes LF, CRLF or CR.
pub fn filled_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = without_bom(text).split('\n').flat_map(|line| line.trim_end_matches('\r').split('\r'));
    (1..).zip(lines.map(str::trim)).filter(|(_, line)| !line.is_empty())
}
