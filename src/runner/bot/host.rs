//! What the machine has for starting bots: open files, processes and memory. A shortage is never a bot's fault.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{OwnedSemaphorePermit, Semaphore, watch};
use tokio::time::Instant;

use super::fault::Fault;
use super::headroom::Headroom;
use super::process::Process;
use super::{Log, Program};
use crate::api::Backoff;
use crate::system::open_files;

/// Three pipes, and a handle that tells of its exit.
const FILES_PER_PROCESS: usize = 4;
/// Starting a process takes a few more for a moment, and so does setting a log aside.
const SCRATCH_FILES: usize = 6;
/// Asked for on top of what is needed: for spectators, and for processes that are on their way out.
const EXTRA_FILES: usize = 4096;

/// What the machine has run out of, and what to do about it.
#[derive(Clone, Debug, thiserror::Error)]
#[error("this machine cannot start another of the bots' processes: {0}")]
pub(crate) struct Shortage(String);

/// Adds what to do about it to an error that comes of a shortage.
pub(super) fn advise_on_shortage(error: anyhow::Error) -> anyhow::Error {
    match error.downcast_ref().and_then(advice) {
        Some(advice) => anyhow::anyhow!("{error:#}; {advice}"),
        None => error,
    }
}

pub(crate) struct Host {
    /// A permit for each process whose files fit under the limit.
    slots: Arc<Semaphore>,
    most_processes: usize,
    /// For the processes that are started ahead of play. More at once would only slow each other down.
    pub cores: Semaphore,
    headroom: Headroom,
    files_needed: usize,
    shortage: watch::Sender<Option<Shortage>>,
}

impl Host {
    /// Raises the limit on open files for this many processes. They never get the `other_files`, which are for logs,
    /// connections and an embedded server.
    pub fn new(processes: usize, other_files: usize) -> anyhow::Result<Arc<Self>> {
        let (kept, for_processes) = (other_files + SCRATCH_FILES, processes * FILES_PER_PROCESS);
        let free = open_files::make_room_for_files(kept + for_processes + EXTRA_FILES);
        let files_needed = open_files::in_use() + kept + for_processes;
        anyhow::ensure!(free >= kept + for_processes.min(FILES_PER_PROCESS), too_few_files(files_needed));
        let most_processes = (free - kept) / FILES_PER_PROCESS;
        let slots = Arc::new(Semaphore::new(most_processes));
        let cores = Semaphore::new(std::thread::available_parallelism().map_or(1, usize::from));
        let (headroom, shortage) = Default::default();
        Ok(Arc::new(Self { slots, most_processes, cores, headroom, files_needed, shortage }))
    }

    /// Completes once a shortage has held a bot up for too long.
    pub async fn shortage(&self) -> Shortage {
        let mut reports = self.shortage.subscribe();
        let report = reports.wait_for(Option::is_some).await;
        report.ok().and_then(|report| report.clone()).expect("the sender is still here")
    }

    /// Waits out a shortage, and reports it once it has lasted for `patience`.
    pub(super) async fn start(
        &self,
        program: &Program,
        log: &Log,
        game_id: Option<&str>,
        patience: Duration,
    ) -> Result<Process, Fault> {
        let deadline = Instant::now() + patience;
        let mut slot = std::pin::pin!(self.slot());
        let slot = match tokio::time::timeout_at(deadline, &mut slot).await {
            Ok(slot) => slot,
            Err(_) => {
                self.report(too_few_files(self.files_needed));
                slot.await
            }
        };
        self.headroom.note_running(self.most_processes - self.slots.available_permits());
        let mut backoff = Backoff::new(Duration::from_millis(2), Duration::from_millis(200));
        loop {
            match Process::spawn(program) {
                Ok(spawned) => return Ok(Process::new(spawned, slot, program, log, game_id)),
                Err(error) => {
                    let Some(advice) = advice(&error) else { return Err(Fault::CannotStart(error)) };
                    self.headroom.note_shortage();
                    if Instant::now() >= deadline {
                        self.report(format!("{error}; {advice}"));
                    }
                    backoff.wait().await;
                }
            }
        }
    }

    /// Whether a bot that was asked at `asked` and has failed may have been short of processes or memory. One failure
    /// seldom comes alone then, so this listens for others for a moment.
    pub(super) async fn was_short(&self, asked: Instant, moment: Duration) -> bool {
        match self.headroom.probe() {
            Ok(()) => tokio::time::sleep(moment).await,
            Err(error) => self.report(format!("{error}; {}", advice(&error).unwrap_or(FREE_MEMORY))),
        }
        self.headroom.was_short_since(asked)
    }

    async fn slot(&self) -> OwnedSemaphorePermit {
        self.slots.clone().acquire_owned().await.expect("the slots are never closed")
    }

    fn report(&self, problem: String) {
        self.shortage.send_replace(Some(Shortage(problem)));
    }
}

const FREE_MEMORY: &str = "free some memory";

fn too_few_files(needed: usize) -> String {
    format!(
        "the limit on open files is too low; raise it to {needed} or more (ulimit -Hn), or play fewer games at once"
    )
}

/// `None` for an error that is down to the program.
fn advice(error: &io::Error) -> Option<&'static str> {
    #[cfg(unix)]
    {
        use rustix::io::Errno;
        if matches!(Errno::from_io_error(error), Some(Errno::MFILE | Errno::NFILE)) {
            return Some("raise the limit on open files (ulimit -n), or close some");
        }
    }
    match error.kind() {
        io::ErrorKind::WouldBlock => Some("raise the limit on processes (ulimit -u), or end some"),
        io::ErrorKind::OutOfMemory => Some(FREE_MEMORY),
        _ => None,
    }
}

#[cfg(all(test, unix))]
mod tests {
    use rustix::io::Errno;

    use super::*;

    #[test]
    fn only_what_the_machine_runs_out_of_is_a_shortage() {
        let is_shortage = |errno: Errno| advice(&errno.into()).is_some();
        assert_eq!([Errno::MFILE, Errno::NFILE, Errno::AGAIN, Errno::NOMEM].map(is_shortage), [true; 4]);
        assert_eq!([Errno::NOENT, Errno::ACCESS, Errno::NOEXEC].map(is_shortage), [false; 3]);
    }
}
