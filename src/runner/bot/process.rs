//! One running copy of a bot's program. Nothing that it does can hold us up, fill our memory or outlive us.

use std::process::Stdio;
use std::time::Duration;

use futures_util::FutureExt;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command};
use tokio::sync::OwnedSemaphorePermit;
use tokio::time::timeout;

use super::fault::{Fault, MAX_OUTPUT_BYTES};
use super::{Log, Program, strays};
use crate::system::child_command;

/// How long a process that is on its way out is waited for.
const EXIT_GRACE: Duration = Duration::from_millis(250);

pub(super) struct Process {
    child: Child,
    id: Option<u32>,
    stdin: Option<ChildStdin>,
    stdout: BufReader<ChildStdout>,
    /// What it may still write before it has answered.
    allowance: u64,
    _slot: OwnedSemaphorePermit,
}

impl Process {
    pub fn spawn(program: &Program) -> std::io::Result<Child> {
        let mut command = child_command(&program.path);
        command.args(&program.arguments).current_dir(&program.folder).env(strays::MARK_VARIABLE, strays::mark());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        kill_with_parent(&mut command);
        command.spawn()
    }

    /// `child` is from [`Self::spawn`], and `slot` stands for its open files.
    pub fn new(mut child: Child, slot: OwnedSemaphorePermit, log: &Log) -> Self {
        let (Some(stdout), Some(stderr)) = (child.stdout.take(), child.stderr.take()) else {
            unreachable!("both are piped")
        };
        tokio::spawn(keep(stderr, log.clone()));
        let (id, stdin) = (child.id(), child.stdin.take());
        Self { id, stdin, stdout: BufReader::new(stdout), allowance: 0, child, _slot: slot }
    }

    pub fn has_exited(&mut self) -> bool {
        !matches!(self.child.try_wait(), Ok(None))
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
                return Err(timeout(EXIT_GRACE, self.child.wait())
                    .await
                    .ok()
                    .and_then(Result::ok)
                    .map_or(Fault::ClosedOutput, Fault::Exited));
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
        #[cfg(unix)]
        if let Some(group) = self.id.and_then(|id| rustix::process::Pid::from_raw(id.cast_signed())) {
            let _ = rustix::process::kill_process_group(group, rustix::process::Signal::KILL);
        }
    }
}

async fn keep(mut stderr: ChildStderr, log: Log) {
    let mut buffer = vec![0; 8192];
    while let Ok(length @ 1..) = stderr.read(&mut buffer).await {
        log.write(&buffer[..length]);
    }
}

/// A group of its own lets us kill its children with it, and keeps a Ctrl-C from looking like its crash.
#[allow(unsafe_code, reason = "a system call between fork and exec")]
fn kill_with_parent(command: &mut Command) {
    #[cfg(unix)]
    command.process_group(0);
    // After SIGKILL we cannot kill it, so the kernel is asked to.
    #[cfg(target_os = "linux")]
    // SAFETY: the closure makes one system call, and neither allocates nor takes a lock.
    unsafe {
        command.pre_exec(|| Ok(rustix::process::set_parent_process_death_signal(Some(rustix::process::Signal::KILL))?));
    }
}
