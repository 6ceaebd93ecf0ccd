//! One running copy of a bot's program. Nothing that it does can hold us up, fill our memory or outlive us.

use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};
use tokio::sync::OwnedSemaphorePermit;
use tokio::time::timeout;

use super::fault::{Fault, MAX_OUTPUT_BYTES};
#[cfg(target_os = "linux")]
use super::sandbox::Ward;
use super::stderr::Stderr;
use super::watchdog::Watch;
use super::{Log, Program, strays};

/// How long a process that is on its way out is waited for.
const EXIT_GRACE: Duration = Duration::from_millis(250);

/// A process that has just been started.
pub(super) struct Spawned {
    child: Child,
    ward: Option<Ward>,
}

#[cfg(not(target_os = "linux"))]
type Ward = std::convert::Infallible;

pub(super) struct Process {
    child: Child,
    id: Option<u32>,
    stdin: Option<ChildStdin>,
    stdout: BufReader<ChildStdout>,
    pub stderr: Stderr,
    watch: Option<Arc<Watch>>,
    /// What it may still write before it has answered.
    allowance: u64,
    _slot: OwnedSemaphorePermit,
    _ward: Option<Ward>,
}

impl Process {
    pub fn spawn(program: &Program) -> std::io::Result<Spawned> {
        let mut command = program.command()?;
        command.env(strays::MARK_VARIABLE, strays::mark());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let ward = kill_with_parent(&mut command, program);
        Ok(Spawned { child: command.spawn()?, ward })
    }

    /// `slot` stands for its open files. `game_id` is of a game that waits for it.
    pub fn new(
        Spawned { mut child, ward }: Spawned,
        slot: OwnedSemaphorePermit,
        program: &Program,
        log: &Log,
        game_id: Option<&str>,
    ) -> Self {
        let (Some(stdout), Some(stderr)) = (child.stdout.take(), child.stderr.take()) else {
            unreachable!("both are piped")
        };
        let stderr = Stderr::keep(stderr, log.clone(), game_id);
        let (id, stdin) = (child.id(), child.stdin.take());
        let watch = id.zip(program.memory).map(|(id, limit)| Watch::new(id, limit, program.is_sandboxed()));
        Self { id, stdin, stdout: BufReader::new(stdout), stderr, watch, allowance: 0, child, _slot: slot, _ward: ward }
    }

    /// Not if it was killed for an overrun, which it has yet to lose a game for.
    pub fn has_exited(&mut self) -> bool {
        !matches!(self.child.try_wait(), Ok(None)) && self.overrun().is_none()
    }

    fn overrun(&self) -> Option<Fault> {
        self.watch.as_ref()?.overrun().map(Fault::Overrun)
    }

    /// Waits for it to end, and says how it did.
    pub async fn end(&mut self) -> Fault {
        let status = self.child.wait().await;
        self.stderr.catch_up();
        self.overrun().unwrap_or_else(|| status.map_or(Fault::ClosedOutput, Fault::Exited))
    }

    /// A program that has stopped reading may have answered all the same, so a failure shows only when we read.
    pub async fn ask(&mut self, text: &str) {
        self.allowance = MAX_OUTPUT_BYTES;
        if let Some(stdin) = &mut self.stdin {
            let _ = stdin.write_all(text.as_bytes()).await;
        }
    }

    pub fn end_input(&mut self) {
        self.stdin = None;
    }

    /// The next line that is not blank, trimmed.
    pub async fn line(&mut self) -> Result<String, Fault> {
        loop {
            let mut bytes = Vec::new();
            let mut limited = (&mut self.stdout).take(self.allowance);
            let has_exited = tokio::select! {
                biased;
                _ = limited.read_until(b'\n', &mut bytes) => false,
                // Its own children may keep stdout open.
                _ = self.child.wait() => true,
            };
            if has_exited {
                let _ = timeout(EXIT_GRACE, limited.read_until(b'\n', &mut bytes)).await;
            }
            self.allowance -= bytes.len() as u64;
            if self.allowance == 0 {
                return Err(Fault::Flood);
            } else if bytes.is_empty() {
                return Err(timeout(EXIT_GRACE, self.end())
                    .await
                    .ok()
                    .or_else(|| self.overrun())
                    .unwrap_or(Fault::ClosedOutput));
            }
            match String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').trim() {
                "" => tokio::task::consume_budget().await,
                line => return Ok(line.into()),
            }
        }
    }

    /// Drops what it has written since its last answer, so that it is not taken for the next. Says if there was any.
    pub fn discard_output(&mut self) -> bool {
        let mut discarded = 0;
        while discarded < MAX_OUTPUT_BYTES
            && let Some(Ok(waiting @ [_, ..])) = self.stdout.fill_buf().now_or_never()
        {
            let length = waiting.len();
            self.stdout.consume(length);
            discarded += length as u64;
        }
        discarded > 0
    }

    /// Ends its input and gives it a moment to go by itself. Says whether it did.
    pub async fn shut_down(mut self) -> bool {
        self.end_input();
        timeout(EXIT_GRACE, self.child.wait()).await.is_ok()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.stderr.catch_up();
        #[cfg(unix)]
        if let Some(group) = self.id.and_then(|id| rustix::process::Pid::from_raw(id.cast_signed())) {
            let _ = rustix::process::kill_process_group(group, rustix::process::Signal::KILL);
        }
    }
}

/// A group of its own lets us kill its children with it, and keeps a Ctrl-C from looking like its crash.
#[cfg(target_os = "linux")]
#[allow(unsafe_code, reason = "system calls between fork and exec")]
fn kill_with_parent(command: &mut Command, program: &Program) -> Option<Ward> {
    use rustix::process::{self, Signal};
    let (is_sandboxed, is_watched) = (program.is_sandboxed(), program.memory.is_some());
    if !is_sandboxed {
        command.process_group(0);
    }
    // SAFETY: the closure only makes system calls, and neither allocates nor takes a lock.
    unsafe {
        command.pre_exec(move || {
            if is_sandboxed {
                // A session is a group too, and has no terminal for the bot to type into.
                process::setsid()?;
                process::setrlimit(process::Resource::Core, process::Rlimit { current: Some(0), maximum: Some(0) })?;
            } else if is_watched {
                // Its orphans stay its descendants, so that their memory is counted.
                process::set_child_subreaper(Some(process::getpid()))?;
            }
            // After SIGKILL we cannot kill it, so the kernel is asked to.
            Ok(process::set_parent_process_death_signal(Some(Signal::KILL))?)
        });
    }
    is_sandboxed.then(|| Ward::of(command))
}

#[cfg(not(target_os = "linux"))]
#[cfg_attr(not(unix), allow(unused_variables))]
fn kill_with_parent(command: &mut Command, _: &Program) -> Option<Ward> {
    #[cfg(unix)]
    command.process_group(0);
    None
}
