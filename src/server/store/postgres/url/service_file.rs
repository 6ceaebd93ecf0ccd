//! `pg_service.conf`, which gives a name to a set of parameters.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::parameters::{Setting, home_file};
use super::syntax::Pair;

/// Looks in the user's file, and then in the system's.
pub(super) fn read(service: &Setting, file: Option<&Setting>) -> Result<Vec<Pair>> {
    let own = file.map(|file| PathBuf::from(&file.text)).or_else(|| home_file(".pg_service.conf"));
    let folder = std::env::var_os("PGSYSCONFDIR").unwrap_or("/etc/postgresql-common".into());
    let shared = Some(Path::new(&folder).join("pg_service.conf")).filter(|path| path.exists());
    for path in own.into_iter().chain(shared) {
        let found = section(&path, &service.text).with_context(|| format!("cannot read {}", path.display()))?;
        if let Some(pairs) = found {
            return Ok(pairs);
        }
    }
    bail!(
        "{} names {}, which is not defined: add it to ~/.pg_service.conf, or set PGSERVICEFILE",
        service.origin,
        service.text
    )
}

fn section(path: &Path, name: &str) -> Result<Option<Vec<Pair>>> {
    let (text, heading) = (std::fs::read_to_string(path)?, format!("[{name}]"));
    let mut lines = text.lines().map(str::trim).zip(1..).filter(|(line, _)| !line.is_empty() && !line.starts_with('#'));
    if !lines.any(|(line, _)| line.starts_with(&heading)) {
        return Ok(None);
    }
    let pairs = lines.take_while(|(line, _)| !line.starts_with('[')).map(|(line, number)| {
        let (name, value) = line.split_once('=').with_context(|| format!("line {number} must be NAME=VALUE"))?;
        Ok((name.trim_end().into(), value.into()))
    });
    pairs.collect::<Result<_>>().map(Some)
}
