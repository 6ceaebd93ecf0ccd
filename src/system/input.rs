//! Reading the text files that people save.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, bail, ensure};

use crate::engine::text::without_bom;

const MAX_BYTES: u64 = 4 << 20;

pub(crate) fn read_file(path: &Path) -> anyhow::Result<String> {
    read_file_up_to(path, MAX_BYTES)
}

pub(crate) fn read_file_up_to(path: &Path, max_bytes: u64) -> anyhow::Result<String> {
    let name = path.display().to_string();
    read_up_to(File::open(path).with_context(|| format!("cannot read {name}"))?, &name, max_bytes)
}

/// UTF-8, or UTF-16 with a byte order mark as Windows writes it. Every kind of line ending becomes LF.
pub(crate) fn read_text(source: impl Read, name: &str) -> anyhow::Result<String> {
    read_up_to(source, name, MAX_BYTES)
}

fn read_up_to(source: impl Read, name: &str, max_bytes: u64) -> anyhow::Result<String> {
    let mut bytes = Vec::new();
    let size = source.take(max_bytes + 1).read_to_end(&mut bytes).with_context(|| format!("cannot read {name}"))?;
    ensure!(size as u64 <= max_bytes, "{name} is larger than {max_bytes} bytes");
    let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    if is_malformed {
        let line = line_at(text.as_bytes(), text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0));
        bail!("{name}, line {line}: this is not {}: save the file as UTF-8", encoding.name());
    }
    Ok(without_bom(&text).replace("\r\n", "\n").replace('\r', "\n"))
}

pub(crate) fn line_at(text: &[u8], offset: usize) -> usize {
    1 + text.iter().take(offset).filter(|&&byte| byte == b'\n').count()
}
