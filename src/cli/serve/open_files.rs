//! The system's limit on open files, which is often 1,024 and counts every connection.

/// Kept for the database, the metrics and the files that are reloaded.
#[cfg(unix)]
const SPARE: u64 = 128;

/// Raises the limit as far as is needed and allowed, and returns how many of the connections fit.
#[cfg(unix)]
pub(super) fn make_room_for(connections: usize) -> usize {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
    let (needed, old) = (connections as u64 + SPARE, getrlimit(Resource::Nofile));
    if old.current.is_some_and(|current| current < needed) {
        let current = Some(needed.min(old.maximum.unwrap_or(needed)));
        let _ = setrlimit(Resource::Nofile, Rlimit { current, ..old });
    }
    let allowed = getrlimit(Resource::Nofile).current.unwrap_or(needed).min(needed);
    allowed.saturating_sub(SPARE).max(1) as usize
}

#[cfg(not(unix))]
pub(super) fn make_room_for(connections: usize) -> usize {
    connections
}
