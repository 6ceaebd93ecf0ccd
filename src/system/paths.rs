//! Comparing paths, whether or not they exist.

use std::path::{Component, Path, PathBuf};

/// Without `.` and `..`, and without asking the file system.
pub(crate) fn normalise(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => drop(normal.pop()),
            part => normal.push(part),
        }
    }
    normal
}

/// Absolute, and with the links followed in as much of it as exists.
pub(crate) fn resolve(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
    let through = |start: &Path| Some(start.canonicalize().ok()?.join(path.strip_prefix(start).ok()?));
    normalise(&path.ancestors().find_map(through).unwrap_or_else(|| path.clone()))
}
