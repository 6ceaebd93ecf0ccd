//! Killing the descendants of bots that have left their process groups, as `timeout` and `setsid` do.

use std::sync::OnceLock;

/// Every descendant inherits it, which is how they are found.
pub(super) const MARK_VARIABLE: &str = "CHAIN_REACTION_RUN";

/// Set once a bot has been started.
static MARK: OnceLock<String> = OnceLock::new();

pub(super) fn mark() -> &'static str {
    MARK.get_or_init(|| uuid::Uuid::new_v4().to_string())
}

/// Kills them when it is dropped, which it is after an error or a panic too.
pub(super) struct KillStrays;

impl Drop for KillStrays {
    fn drop(&mut self) {
        #[cfg(target_os = "linux")]
        if let Some(mark) = MARK.get() {
            /// One may start another just before it is killed.
            const MAX_ROUNDS: usize = 10;
            let entry = format!("{MARK_VARIABLE}={mark}");
            (0..MAX_ROUNDS).find(|_| kill_marked(entry.as_bytes()) == 0);
        }
    }
}

/// Returns how many there were.
#[cfg(target_os = "linux")]
fn kill_marked(entry: &[u8]) -> usize {
    use std::fs;

    use rustix::process::{Pid, Signal, kill_process};

    let marked = fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(|process| {
        let id = Pid::from_raw(process.file_name().to_str()?.parse().ok()?)?;
        let environment = fs::read(process.path().join("environ")).ok()?;
        environment.split(|&byte| byte == 0).any(|other| other == entry).then_some(id)
    });
    marked.filter(|&id| kill_process(id, Signal::KILL).is_ok()).count()
}
