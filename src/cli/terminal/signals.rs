//! The signals that end a command, caught so that it can restore the terminal and save the game first.

use std::io;

/// Starts listening at once.
#[cfg(unix)]
pub(super) fn first() -> io::Result<impl Future<Output = ()>> {
    use std::io::IsTerminal;

    use tokio::signal::unix::{SignalKind, signal};

    // Catching a hang-up would undo `nohup`.
    let hangup = io::stdout().is_terminal().then(SignalKind::hangup);
    let kinds = [SignalKind::interrupt(), SignalKind::terminate(), SignalKind::quit()].into_iter().chain(hangup);
    let mut signals = kinds.map(signal).collect::<io::Result<Vec<_>>>()?;
    Ok(async move {
        futures_util::future::select_all(signals.iter_mut().map(|signal| Box::pin(signal.recv()))).await;
    })
}

#[cfg(not(unix))]
pub(super) fn first() -> io::Result<impl Future<Output = ()>> {
    crate::cli::serve::shutdown_signal()
}
