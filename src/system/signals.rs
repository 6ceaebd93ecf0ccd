//! The signals that end a command, caught so that it can finish in good order.

use std::io;
use std::time::Duration;

/// `timeout` signals its child and then the whole group, and wrappers pass on a Ctrl-C that their child has had too.
const ECHO_TIME: Duration = Duration::from_millis(500);

/// For a command that is stopping: completes on another SIGTERM or Ctrl-C, but not on an echo of the last.
pub(crate) async fn repeated_signal() {
    tokio::time::sleep(ECHO_TIME).await;
    match shutdown_signal() {
        Ok(signal) => signal.await,
        Err(_) => std::future::pending().await,
    }
}

/// Starts listening at once, and completes on SIGTERM or Ctrl-C.
#[cfg(unix)]
pub(crate) fn shutdown_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    // Once handled, a file size limit fails the write, as a full disk does, instead of killing the process.
    let _ = signal(SignalKind::from_raw(rustix::process::Signal::XFSZ.as_raw()))?;
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
        tracing::info!("shutting down");
    })
}

#[cfg(not(unix))]
pub(crate) fn shutdown_signal() -> io::Result<impl Future<Output = ()>> {
    Ok(async {
        let _ = tokio::signal::ctrl_c().await;
    })
}

/// Like [`shutdown_signal`], and also every other signal that would end the process without its having crashed. It is
/// for a command that has a terminal to restore, or processes to kill.
#[cfg(unix)]
pub(crate) fn exit_signal() -> io::Result<impl Future<Output = ()>> {
    use std::io::IsTerminal;

    use rustix::process::Signal;
    use tokio::signal::unix::{SignalKind, signal};

    let shutdown = shutdown_signal()?;
    let ignored = ignored_signals();
    let is_ignored = |number: i32| ignored.is_some_and(|mask| mask >> (number - 1) & 1 == 1);
    // Catching a hang-up would undo `nohup`, which ignores it and takes stdout off the terminal.
    let minds_hangup = io::stdout().is_terminal() || ignored.is_some() && !is_ignored(Signal::HUP.as_raw());
    let mut signals = vec![signal(SignalKind::quit())?];
    if minds_hangup {
        signals.push(signal(SignalKind::hangup())?);
    }
    let rare = [Signal::USR1, Signal::USR2, Signal::ALARM, Signal::VTALARM, Signal::PROF, Signal::XCPU, Signal::ABORT];
    let rare = rare.into_iter().map(Signal::as_raw);
    // The C library refuses those of the real-time signals that it keeps for itself.
    #[cfg(target_os = "linux")]
    let rare = rare.chain([Signal::IO.as_raw(), Signal::POWER.as_raw()]).chain(34..=64);
    let rare = rare.filter(|&number| !is_ignored(number));
    signals.extend(rare.filter_map(|number| signal(SignalKind::from_raw(number)).ok()));
    Ok(async move {
        tokio::select! {
            () = shutdown => {}
            _ = futures_util::future::select_all(signals.iter_mut().map(|signal| Box::pin(signal.recv()))) => {}
        }
    })
}

/// A bit for each, from signal 1 up. `None` where the system does not say.
#[cfg(unix)]
fn ignored_signals() -> Option<u128> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    u128::from_str_radix(status.lines().find_map(|line| line.strip_prefix("SigIgn:"))?.trim(), 16).ok()
}

#[cfg(not(unix))]
pub(crate) fn exit_signal() -> io::Result<impl Future<Output = ()>> {
    shutdown_signal()
}
