//! Killing a bot that takes too much of the machine, together with its descendants.
//!
//! What is in use is read from /proc. A limit on address space would stop Java and Node from starting, and would not
//! add up a bot's children; a cgroup is not something that every user may make.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, Weak};
use std::time::Duration;

use super::Memory;

const INTERVAL: Duration = Duration::from_millis(50);
const MAX_THREADS: u64 = 512;

/// Each reads on from "the bot".
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub(crate) enum Overrun {
    #[error("used more than its {0} of memory, and was killed")]
    Memory(Memory),
    #[error("had more than {MAX_THREADS} processes and threads, and was killed")]
    Threads,
}

/// A process is watched for as long as this is kept.
pub(super) struct Watch {
    root: u32,
    limit: Memory,
    is_sandboxed: bool,
    overrun: OnceLock<Overrun>,
}

static WATCHES: Mutex<Vec<Weak<Watch>>> = Mutex::new(Vec::new());

fn watches() -> MutexGuard<'static, Vec<Weak<Watch>>> {
    WATCHES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Starts the one thread that watches them all, or says why it cannot.
pub(super) fn start() -> Result<(), String> {
    static STARTED: OnceLock<Result<(), String>> = OnceLock::new();
    let start = || {
        if !cfg!(target_os = "linux") || read(std::process::id(), "status").is_empty() {
            return Err("a limit on memory needs Linux, with /proc".into());
        }
        let thread = std::thread::Builder::new().name("watchdog".into()).spawn(patrol);
        thread.map(drop).map_err(|error| format!("memory cannot be watched: {error}"))
    };
    STARTED.get_or_init(start).clone()
}

fn patrol() {
    let mut parents = HashMap::new();
    loop {
        std::thread::sleep(INTERVAL);
        watches().retain(|watch| watch.strong_count() > 0);
        let watched: Vec<_> = watches().iter().filter_map(Weak::upgrade).collect();
        if watched.is_empty() {
            parents.clear();
            continue;
        }
        let children = children(&mut parents);
        for watch in watched {
            let mut family = vec![watch.root];
            for at in 0.. {
                // The tree is read over time, so an id that was used again could make a circle of it.
                let Some(parent) = family.get(at) else { break };
                family.extend(children.get(parent).into_iter().flatten().filter(|&&child| child != watch.root));
            }
            if let Some(overrun) = watch.judge(&family) {
                watch.overrun.get_or_init(|| overrun);
                kill(&family);
            }
        }
    }
}

/// Every process's children. `parents` is kept from one call to the next, so that only new processes are read.
fn children(parents: &mut HashMap<u32, u32>) -> HashMap<u32, Vec<u32>> {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    let alive: HashSet<u32> = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
    parents.retain(|id, parent| alive.contains(id) && (*parent == 0 || alive.contains(parent)));
    let mut children = HashMap::<_, Vec<_>>::new();
    for id in alive {
        if let Some(parent) = parents.get(&id).copied().or_else(|| sum(&read(id, "status"), &["PPid"])?.try_into().ok())
        {
            parents.insert(id, parent);
            children.entry(parent).or_default().push(id);
        }
    }
    children
}

/// A process's name is in some of these, and may be any bytes.
fn read(id: u32, file: &str) -> String {
    String::from_utf8_lossy(&fs::read(format!("/proc/{id}/{file}")).unwrap_or_default()).into()
}

/// Adds up the lines such as `RssAnon:  112 kB` that have these names. `None` if there is none.
fn sum(text: &str, names: &[&str]) -> Option<u64> {
    let fields = text.lines().filter_map(|line| line.split_once(':')).filter(|(name, _)| names.contains(name));
    fields.filter_map(|(_, value)| value.split_whitespace().next()?.parse::<u64>().ok()).reduce(|sum, more| sum + more)
}

/// In KiB, without the files that it has mapped, which the system can drop.
fn resident(id: u32, status: &str) -> u64 {
    let of = |status: &str| sum(status, &["RssAnon", "RssShmem", "VmSwap", "VmPTE"]);
    // Once the first thread has ended, only the others tell.
    let by_thread = || {
        let mut threads = fs::read_dir(format!("/proc/{id}/task")).ok()?.flatten();
        threads.find_map(|thread| of(&read(id, &format!("task/{}/status", thread.file_name().display()))))
    };
    of(status).or_else(by_thread).unwrap_or(0)
}

/// Like [`resident`], but a page that several processes share is divided among them. It is far slower to read.
fn proportional(id: u32, status: &str) -> u64 {
    let pages = sum(&read(id, "smaps_rollup"), &["Pss_Anon", "Pss_Shmem", "SwapPss"]);
    pages.map_or_else(|| resident(id, status), |pages| pages + sum(status, &["VmPTE"]).unwrap_or(0))
}

impl Watch {
    pub fn new(root: u32, limit: Memory, is_sandboxed: bool) -> Arc<Self> {
        let watch = Arc::new(Self { root, limit, is_sandboxed, overrun: OnceLock::new() });
        watches().push(Arc::downgrade(&watch));
        watch
    }

    /// Why it was killed, if it was.
    pub fn overrun(&self) -> Option<Overrun> {
        self.overrun.get().copied()
    }

    /// `family` has parents before their children.
    fn judge(&self, family: &[u32]) -> Option<Overrun> {
        let statuses: Vec<_> = family.iter().map(|&id| (id, read(id, "status"))).collect();
        if statuses.iter().filter_map(|(_, status)| sum(status, &["Threads"])).sum::<u64>() > MAX_THREADS {
            return Some(Overrun::Threads);
        }
        let files = match family {
            // Bubblewrap, the sandbox's first process, and the bot. Until that is there, /tmp is still the machine's.
            [_, first, _, ..] if self.is_sandboxed => scratch_bytes(*first),
            _ => 0,
        };
        let is_over = |kibibytes: fn(u32, &str) -> u64| {
            files + 1024 * statuses.iter().map(|(id, status)| kibibytes(*id, status)).sum::<u64>() > self.limit.bytes()
        };
        (is_over(resident) && is_over(proportional)).then_some(Overrun::Memory(self.limit))
    }
}

#[cfg(unix)]
fn scratch_bytes(id: u32) -> u64 {
    /// What the kernel keeps for a file, even an empty one.
    const BYTES_PER_FILE: u64 = 1024;
    let used = |folder: &&str| {
        let system = rustix::fs::statvfs(format!("/proc/{id}/root{folder}")).ok()?;
        Some((system.f_blocks - system.f_bfree) * system.f_frsize + (system.f_files - system.f_ffree) * BYTES_PER_FILE)
    };
    super::sandbox::SCRATCH_FOLDERS.iter().filter_map(used).sum()
}

#[cfg(unix)]
fn kill(family: &[u32]) {
    use rustix::process::{Pid, Signal, kill_process};
    for id in family.iter().filter_map(|id| Pid::from_raw(id.cast_signed())) {
        let _ = kill_process(id, Signal::KILL);
    }
}

#[cfg(not(unix))]
fn scratch_bytes(_: u32) -> u64 {
    unreachable!("nothing is watched without /proc")
}

#[cfg(not(unix))]
fn kill(_: &[u32]) {
    unreachable!("nothing is watched without /proc")
}
