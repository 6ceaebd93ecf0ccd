//! Reading the text files that people save.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, anyhow, ensure};

use crate::engine::text::without_bom;

const MAX_BYTES: u64 = 4 << 20;

pub(super) fn read_file(path: &Path) -> anyhow::Result<String> {
    let name = path.display().to_string();
    read_text(File::open(path).with_context(|| format!("cannot read {name}"))?, &name)
}

/// UTF-8, or UTF-16 with a byte order mark as Windows writes it. Every kind of line ending becomes LF.
pub(super) fn read_text(source: impl Read, name: &str) -> anyhow::Result<String> {
    let mut bytes = Vec::new();
    let size = source.take(MAX_BYTES + 1).read_to_end(&mut bytes).with_context(|| format!("cannot read {name}"))?;
    ensure!(size as u64 <= MAX_BYTES, "{name} is larger than {MAX_BYTES} bytes");
    let utf16 = |unit: fn([u8; 2]) -> u16| {
        let units: Vec<_> = bytes.as_chunks().0.iter().copied().map(unit).collect();
        String::from_utf16(&units).map_err(|_| anyhow!("{name} is not valid UTF-16: save it as UTF-8"))
    };
    let text = match bytes[..] {
        [0xff, 0xfe, ..] => utf16(u16::from_le_bytes)?,
        [0xfe, 0xff, ..] => utf16(u16::from_be_bytes)?,
        _ => str::from_utf8(&bytes).map(String::from).map_err(|error| {
            anyhow!("{name}, line {}: this is not UTF-8: save the file as UTF-8", line_at(&bytes, error.valid_up_to()))
        })?,
    };
    Ok(without_bom(&text).replace("\r\n", "\n").replace('\r', "\n"))
}

pub(super) fn line_at(text: &[u8], offset: usize) -> usize {
    1 + text.iter().take(offset).filter(|&&byte| byte == b'\n').count()
}
