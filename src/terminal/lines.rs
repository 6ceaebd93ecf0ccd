//! The lines of standard input. A thread reads them, because a read cannot be cancelled.

use std::io::{BufRead, stdin};

use anyhow::{Context, Result, ensure};
use tokio::sync::mpsc;

use crate::engine::text::without_bom;

const MAX_LINE_BYTES: usize = 4096;

/// Closes at the end of the input. Lines are trimmed, and `# comments` are left out.
pub(super) fn read() -> mpsc::Receiver<Result<String>> {
    let (sender, lines) = mpsc::channel(1);
    std::thread::spawn(move || {
        let mut input = stdin().lock();
        while let Some(line) = next_line(&mut input).transpose() {
            let is_comment = line.as_ref().is_ok_and(|line| line.split_whitespace().next() == Some("#"));
            if !is_comment && sender.blocking_send(line).is_err() {
                return;
            }
        }
    });
    lines
}

/// A line ends with CR or LF, so CRLF adds an empty one.
fn next_line(input: &mut impl BufRead) -> Result<Option<String>> {
    let mut line = Vec::new();
    let mut bytes = std::io::Read::bytes(input);
    loop {
        match bytes.next().transpose().context("cannot read standard input")? {
            None if line.is_empty() => return Ok(None),
            None | Some(b'\r' | b'\n') => break,
            Some(byte) => line.push(byte),
        }
        ensure!(line.len() <= MAX_LINE_BYTES, "a line of the input is longer than {MAX_LINE_BYTES} bytes");
    }
    ensure!(!line.contains(&0), "the input is not UTF-8 text: save it as UTF-8");
    Ok(Some(without_bom(&String::from_utf8_lossy(&line)).trim().into()))
}
