//! Telling whether a bot that failed may have been unable to start a child of its own.

use std::io;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError, RwLock};

use tokio::time::Instant;

/// What each of a bot's processes may want for children and threads.
const ROOM_PER_PROCESS: usize = 8;
const MOST_ROOM: usize = 512;
const PROBE_STACK_BYTES: usize = 128 << 10;

#[derive(Default)]
pub(super) struct Headroom {
    /// The most processes that have run at once. Those that took the room may be gone by the time that we look.
    peak: AtomicUsize,
    last_shortage: Mutex<Option<Instant>>,
    /// Two probes at once would take each other's room.
    probing: Mutex<()>,
}

impl Headroom {
    pub fn note_running(&self, processes: usize) {
        self.peak.fetch_max(processes, Ordering::Relaxed);
    }

    pub fn note_shortage(&self) {
        *self.last_shortage.lock().unwrap_or_else(PoisonError::into_inner) = Some(Instant::now());
    }

    pub fn was_short_since(&self, since: Instant) -> bool {
        self.last_shortage.lock().unwrap_or_else(PoisonError::into_inner).is_some_and(|at| at >= since)
    }

    /// Threads count against the same limits as processes, and are quicker to try.
    pub fn probe(&self) -> io::Result<()> {
        let (_alone, gate) = (self.probing.lock(), RwLock::new(()));
        let started = std::thread::scope(|scope| {
            let _closed = gate.write();
            let wait = || drop(gate.read());
            let thread = || std::thread::Builder::new().stack_size(PROBE_STACK_BYTES);
            (0..self.wanted()).try_for_each(|_| thread().spawn_scoped(scope, wait).map(drop))
        });
        started.inspect_err(|_| self.note_shortage())
    }

    fn wanted(&self) -> usize {
        (self.peak.load(Ordering::Relaxed) * ROOM_PER_PROCESS).clamp(ROOM_PER_PROCESS, MOST_ROOM)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_room_that_is_wanted_follows_the_most_processes_that_have_run() {
        let headroom = Headroom::default();
        let wanted = [1, 16, 2, 1000].map(|running| {
            headroom.note_running(running);
            headroom.wanted()
        });
        assert_eq!(wanted, [8, 128, 128, 512]);
    }
}
