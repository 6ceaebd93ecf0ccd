use std::io::{IsTerminal, Write, stderr, stdout};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Context;
use clap::{Args, FromArgMatches};
use tokio::net::TcpListener;
use tracing_subscriber::EnvFilter;

use crate::service::{Config, Service};
use crate::store::{SqliteStore, Store};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The address to listen on; port 0 takes any free one
    #[arg(long, env = "CHAIN_REACTION_LISTEN", value_name = "HOST:PORT", default_value = "127.0.0.1:50051")]
    listen: String,
    /// A SQLite file, or "memory" to keep nothing [default: chain-reaction/games.db in your data folder]
    #[arg(long, env = "CHAIN_REACTION_DB", value_name = "PATH|memory")]
    db: Option<PathBuf>,
    /// How long an event stream stays silent before a heartbeat
    #[arg(long, env = "CHAIN_REACTION_HEARTBEAT_MS", value_name = "MS", default_value_t = 15_000)]
    #[arg(value_parser = clap::value_parser!(u32).range(10..))]
    heartbeat_ms: u32,
    /// How many suggestions are searched at once; engine seats get as many threads again [default: one a core]
    #[arg(long, env = "CHAIN_REACTION_SEARCH_THREADS", value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=1024))]
    search_threads: Option<u16>,
    /// How many suggestions may wait for a thread
    #[arg(long, env = "CHAIN_REACTION_SEARCH_QUEUE", value_name = "N", default_value_t = 64)]
    search_queue: u16,
}

pub(super) fn start_logging(level: tracing::Level) {
    tracing_subscriber::fmt()
        .with_env_filter(EnvFilter::builder().with_default_directive(level.into()).from_env_lossy())
        .with_writer(stderr)
        .with_ansi(stderr().is_terminal())
        // A full disk may take the log with it, and that must not take the server too.
        .log_internal_errors(false)
        .init();
}

pub(super) fn run(arguments: Arguments) -> anyhow::Result<()> {
    start_logging(tracing::Level::INFO);
    let runtime = tokio::runtime::Runtime::new()?;
    let result = runtime.block_on(serve(arguments));
    runtime.shutdown_background();
    result
}

async fn serve(arguments: Arguments) -> anyhow::Result<()> {
    let shutdown = shutdown_signal()?;
    // The port comes first, so that a taken one leaves no new database behind.
    let listener = TcpListener::bind(&arguments.listen).await;
    let listener = listener.with_context(|| format!("cannot listen on {}", arguments.listen))?;
    let (store, whereabouts) = open_store(arguments.db.clone())?;
    let service = Service::start(store, config(&arguments))?;
    let _ = writeln!(stdout(), "listening on {}\nkeeping games in {whereabouts}", listener.local_addr()?);
    crate::grpc::serve(listener, service, shutdown).await
}

/// For a server inside another command: as if `serve` had been given no flags.
pub(super) fn default_config() -> anyhow::Result<Config> {
    let matches = Arguments::augment_args(clap::Command::new("serve")).try_get_matches_from(["serve"])?;
    Ok(config(&Arguments::from_arg_matches(&matches)?))
}

fn config(arguments: &Arguments) -> Config {
    let cores = || std::thread::available_parallelism().map_or(1, usize::from);
    Config {
        heartbeat: Duration::from_millis(arguments.heartbeat_ms.into()),
        search_threads: arguments.search_threads.map_or_else(cores, usize::from),
        search_queue: arguments.search_queue.into(),
    }
}

pub(super) fn open_store(db: Option<PathBuf>) -> anyhow::Result<(Box<dyn Store>, String)> {
    let path = match db {
        Some(name) if name.as_os_str() == "memory" => {
            return Ok((Box::new(SqliteStore::in_memory()?), "memory: they are lost when the server stops".into()));
        }
        Some(url) if url.to_string_lossy().contains("://") => {
            anyhow::bail!("--db takes a file or \"memory\", not a URL")
        }
        Some(path) => std::path::absolute(path)?,
        None => dirs::data_local_dir().context("you have no data folder: give --db")?.join("chain-reaction/games.db"),
    };
    let store = SqliteStore::open(&path).with_context(|| format!("cannot use {}", path.display()))?;
    Ok((Box::new(store), path.display().to_string()))
}

/// Starts listening at once, and completes on SIGTERM or Ctrl-C.
#[cfg(unix)]
pub(super) fn shutdown_signal() -> std::io::Result<impl Future<Output = ()>> {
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
pub(super) fn shutdown_signal() -> std::io::Result<impl Future<Output = ()>> {
    Ok(async {
        let _ = tokio::signal::ctrl_c().await;
    })
}
