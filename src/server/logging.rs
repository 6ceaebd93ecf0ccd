//! The log, which goes to stderr.

use std::io::{IsTerminal, stderr};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use tracing_subscriber::EnvFilter;

#[derive(Clone, Copy)]
pub(crate) enum LogFormat {
    Text,
    Json,
}

/// `level` holds unless RUST_LOG is set.
pub(crate) fn start_logging(level: tracing::Level, format: LogFormat) {
    let log = tracing_subscriber::fmt()
        .with_env_filter(EnvFilter::builder().with_default_directive(level.into()).from_env_lossy())
        .with_writer(stderr)
        // A full disk may take the log with it, and that must not take the server too.
        .log_internal_errors(false);
    match format {
        // A command may start one embedded server after another.
        LogFormat::Text => drop(log.with_ansi(stderr().is_terminal()).try_init()),
        LogFormat::Json => {
            log.json().flatten_event(true).with_span_list(false).init();
            std::panic::set_hook(Box::new(|panic| tracing::error!("{panic}")));
        }
    }
}

/// Lets a line through once in a while, for a failure that every call or retry would otherwise repeat.
pub(super) struct Throttle(Mutex<Option<Instant>>);

impl Throttle {
    const INTERVAL: Duration = Duration::from_secs(5);

    pub const fn new() -> Self {
        Self(Mutex::new(None))
    }

    pub fn is_due(&self) -> bool {
        let mut last = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        last.take_if(|last| last.elapsed() >= Self::INTERVAL);
        last.is_none() && last.replace(Instant::now()).is_none()
    }
}

/// `throttled!(tracing::warn!(...))` writes that line at most once in five seconds.
macro_rules! throttled {
    ($log:expr) => {{
        static THROTTLE: $crate::server::logging::Throttle = $crate::server::logging::Throttle::new();
        if THROTTLE.is_due() {
            $log;
        }
    }};
}
pub(super) use throttled;
