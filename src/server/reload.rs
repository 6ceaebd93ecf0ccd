//! Keeping up with files that change while the server runs.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;

use crate::server::metrics::{Counted, METRICS};
use crate::system::input::read_file;

/// Reading them again works on network drives and mounted secrets too, where notifications do not.
const INTERVAL: Duration = Duration::from_millis(500);

/// Gives `apply` the files' texts now, and again after each change. A later failure is only logged.
pub(super) fn follow(paths: Vec<PathBuf>, apply: impl Fn(&[String]) -> Result<()> + Send + 'static) -> Result<()> {
    let first = read(&paths);
    let apply = move |texts: &Texts| apply(texts.as_ref().map_err(|error| anyhow::anyhow!("{error}"))?);
    apply(&first)?;
    // A pipe can be read only once.
    if paths.iter().all(|path| path.is_file()) {
        std::thread::Builder::new().name("reload".into()).spawn(move || keep_up(&paths, first, apply))?;
    }
    Ok(())
}

type Texts = Result<Vec<String>, String>;

fn read(paths: &[PathBuf]) -> Texts {
    paths.iter().map(|path| read_file(path).map_err(|error| format!("{error:#}"))).collect()
}

fn keep_up(paths: &[PathBuf], mut handled: Texts, apply: impl Fn(&Texts) -> Result<()>) {
    let (mut seen, mut stale) = (handled.clone(), None);
    loop {
        std::thread::sleep(INTERVAL);
        let before = std::mem::replace(&mut seen, read(paths));
        // Twice the same, so that a file which is being written is not taken for a shorter one.
        if seen == before && seen != handled {
            handled = before;
            drop(stale.take());
            match apply(&handled) {
                Ok(()) => tracing::info!(files = ?paths, "reloaded"),
                Err(error) => {
                    stale = Some(Counted::new(&METRICS.stale_files));
                    tracing::error!(error = format!("{error:#}"), "cannot reload, so the old contents stay in force");
                }
            }
        }
    }
}
