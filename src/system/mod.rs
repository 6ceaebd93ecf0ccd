//! What every command needs from the operating system: files, the console, signals and child processes.

mod atomic_file;
mod child;
mod console;
pub(crate) mod input;
pub(crate) mod open_files;
pub(crate) mod paths;
mod signals;

use std::time::Duration;

pub(crate) use atomic_file::AtomicFile;
pub(crate) use child::{child_command, own_program, set_own_program};
pub(crate) use console::{print_document, printable, say};
pub(crate) use signals::{exit_signal, repeated_signal, shutdown_signal};

/// Runs a command to its end, and then drops every task, which is what kills the bots that they own.
pub(crate) fn block_on<T>(command: impl Future<Output = anyhow::Result<T>>) -> anyhow::Result<T> {
    let runtime = tokio::runtime::Runtime::new()?;
    let result = runtime.block_on(command);
    runtime.shutdown_timeout(Duration::from_secs(5));
    result
}

/// Lowers this thread's priority, so that the others get a core at once. Only Linux has a priority for each thread.
pub(crate) fn lower_priority() {
    #[cfg(target_os = "linux")]
    let _ = rustix::process::nice(10);
}
