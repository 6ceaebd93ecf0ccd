//! The system's limit on open files, which is often 1,024 and counts every connection.

/// Kept for the database, the metrics and the files that are reloaded.
const SPARE: usize = 128;

/// Raises the limit as far as is needed and allowed, and returns how many of the connections fit.
pub(crate) fn make_room_for(connections: usize) -> usize {
    raise_to(connections.saturating_add(SPARE)).saturating_sub(SPARE).max(1)
}

/// Raises the limit for this many files on top of those that are open, and returns how many of them fit.
pub(crate) fn make_room_for_files(files: usize) -> usize {
    let in_use = in_use();
    raise_to(in_use + files).saturating_sub(in_use)
}

/// 0 where the system does not say.
pub(crate) fn in_use() -> usize {
    // The listing is itself one of them.
    std::fs::read_dir("/dev/fd").map_or(0, |files| files.count().saturating_sub(1))
}

/// Returns how much of `needed` is allowed.
#[cfg(unix)]
fn raise_to(needed: usize) -> usize {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
    let (needed, old) = (needed as u64, getrlimit(Resource::Nofile));
    if old.current.is_some_and(|current| current < needed) {
        let current = Some(needed.min(old.maximum.unwrap_or(needed)));
        let _ = setrlimit(Resource::Nofile, Rlimit { current, ..old });
    }
    getrlimit(Resource::Nofile).current.unwrap_or(needed).min(needed) as usize
}

#[cfg(not(unix))]
fn raise_to(needed: usize) -> usize {
    needed
}
