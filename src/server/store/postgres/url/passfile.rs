//! `~/.pgpass`, whose lines are `HOST:PORT:DATABASE:USER:PASSWORD`.

use std::path::Path;

use anyhow::{Context, Result, ensure};

/// The password on the first line that fits. Each of the first four fields has its list of fitting values.
pub(super) fn look_up(path: &Path, wanted: [&[&str]; 4]) -> Result<Vec<u8>> {
    let metadata = std::fs::metadata(path)?;
    ensure!(metadata.is_file(), "it is not a plain file");
    #[cfg(unix)]
    ensure!(std::os::unix::fs::MetadataExt::mode(&metadata) & 0o077 == 0, "others have access to it, so run chmod 600");
    let text = std::fs::read(path)?;
    let lines = text.split(|&byte| byte == b'\n').filter(|line| !line.starts_with(b"#"));
    let fits = |(field, values): (&Vec<u8>, &[&str])| field == b"*" || values.iter().any(|it| it.as_bytes() == field);
    let mut lines = lines.map(|line| fields(line.strip_suffix(b"\r").unwrap_or(line)));
    let line = lines.find(|fields| fields.len() > 4 && fields.iter().zip(wanted).all(fits));
    line.map(|mut fields| fields.swap_remove(4))
        .with_context(|| format!("it has no line for {}", wanted.map(|values| values[0]).join(":")))
}

/// A backslash escapes the next byte.
fn fields(line: &[u8]) -> Vec<Vec<u8>> {
    let (mut fields, mut field, mut bytes) = (Vec::new(), Vec::new(), line.iter().copied());
    while let Some(byte) = bytes.next() {
        match byte {
            b':' => fields.push(std::mem::take(&mut field)),
            b'\\' => field.push(bytes.next().unwrap_or(byte)),
            _ => field.push(byte),
        }
    }
    fields.push(field);
    fields
}
