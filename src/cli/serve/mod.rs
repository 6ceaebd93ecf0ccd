//! Running the server.

mod door;
mod logging;
mod metrics;
mod open_files;
mod reload;
mod tls;

use std::io::{Write, stdout};
use std::time::Duration;

use clap::{Args, FromArgMatches};

use crate::grpc::Limits;
use crate::service::{Config, Service};
pub(super) use door::{Door, Opened};
pub(super) use logging::{LogFormat, start_logging};
pub(super) use tls::certificates;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The address to listen on; port 0 takes any free one
    #[arg(long, env = "CHAIN_REACTION_LISTEN", value_name = "HOST:PORT", default_value = "127.0.0.1:50051")]
    listen: String,
    #[command(flatten)]
    storage: super::storage::Arguments,
    #[command(flatten)]
    door: Door,
    /// Offer Prometheus metrics at /metrics on this address, without TLS or a key
    #[arg(long, env = "CHAIN_REACTION_METRICS_LISTEN", value_name = "HOST:PORT")]
    metrics_listen: Option<String>,
    /// How the log on stderr is written
    #[arg(long, env = "CHAIN_REACTION_LOG_FORMAT", value_name = "FORMAT", default_value_t)]
    #[arg(value_enum, ignore_case = true)]
    log_format: LogFormat,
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
    /// How long a search may keep its threads while another caller has none
    #[arg(long, env = "CHAIN_REACTION_SEARCH_SLICE_MS", value_name = "MS", default_value_t = 2000)]
    #[arg(value_parser = clap::value_parser!(u32).range(10..))]
    search_slice_ms: u32,
    #[command(flatten)]
    limits: Limits,
    /// The time of one search
    #[arg(long, env = "CHAIN_REACTION_MAX_SEARCH_MS", value_name = "MS", default_value_t = 60_000)]
    #[arg(help_heading = "Limits", value_parser = clap::value_parser!(u32).range(10..))]
    max_search_ms: u32,
    /// Registered bots
    #[arg(long, env = "CHAIN_REACTION_MAX_BOTS", value_name = "N", default_value_t = 10_000)]
    #[arg(help_heading = "Limits", value_parser = clap::value_parser!(u32).range(1..))]
    max_bots: u32,
    /// StreamTurns calls open for one bot. It needs one; the rest is room for connections that have died unnoticed
    #[arg(long, env = "CHAIN_REACTION_MAX_STREAMS_PER_BOT", value_name = "N", default_value_t = 16)]
    #[arg(help_heading = "Limits", value_parser = clap::value_parser!(u16).range(1..))]
    max_streams_per_bot: u16,
}

pub(super) fn run(arguments: Arguments) -> anyhow::Result<()> {
    start_logging(tracing::Level::INFO, arguments.log_format);
    let runtime = tokio::runtime::Runtime::new()?;
    let result = runtime.block_on(serve(arguments));
    runtime.shutdown_background();
    result
}

async fn serve(arguments: Arguments) -> anyhow::Result<()> {
    let shutdown = shutdown_signal()?;
    let max_connections = open_files::make_room_for(arguments.limits.max_connections);
    // The ports come first, so that a taken one leaves no new database behind.
    let opened = arguments.door.open(&arguments.listen, Limits { max_connections, ..arguments.limits }, None).await?;
    let metrics = match &arguments.metrics_listen {
        Some(listen) => Some(metrics::bind(listen).await?),
        None => None,
    };
    let (store, whereabouts) = arguments.storage.open().await?;
    let service = Service::start(store, config(&arguments))?;
    if max_connections < arguments.limits.max_connections {
        tracing::warn!("the limit on open files leaves room for {max_connections} connections: raise it (ulimit -Hn)");
    }
    if let Some(listener) = metrics {
        tokio::spawn(metrics::serve(listener, service.clone()));
    }
    let page = opened.page().map(|page| format!("play at {page}\n")).unwrap_or_default();
    let Opened { listener, access, web } = opened;
    let banner = format!("listening on {}\nkeeping games in {whereabouts}\n{page}", listener.socket.local_addr()?);
    let _ = stdout().write_all(banner.as_bytes());
    crate::grpc::serve(vec![listener], access, web, service, shutdown).await
}

/// For a server inside another command: as if `serve` had been given no flags.
pub(super) fn default_config() -> anyhow::Result<(Config, Limits)> {
    // Variables that are set for `serve` are not meant for it, and some would delete games.
    let matches = Arguments::augment_args(clap::Command::new("serve"))
        .mut_args(|flag| flag.env(None))
        .try_get_matches_from(["serve"])?;
    let arguments = Arguments::from_arg_matches(&matches)?;
    Ok((config(&arguments), arguments.limits))
}

fn config(arguments: &Arguments) -> Config {
    let cores = || std::thread::available_parallelism().map_or(1, usize::from);
    Config {
        games: arguments.storage.game_limits(),
        heartbeat: Duration::from_millis(arguments.heartbeat_ms.into()),
        search_threads: arguments.search_threads.map_or_else(cores, usize::from),
        search_queue: arguments.search_queue.into(),
        search_slice: Duration::from_millis(arguments.search_slice_ms.into()),
        max_search_time: Duration::from_millis(arguments.max_search_ms.into()),
        max_bots: arguments.max_bots,
        max_streams_per_bot: arguments.max_streams_per_bot.into(),
    }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_flag_is_also_a_variable_and_is_in_the_manual() {
        let manual = [include_str!("../../../docs/operating.md"), include_str!("../../../docs/storage.md")].concat();
        for flag in Arguments::augment_args(clap::Command::new("serve")).get_arguments() {
            let name = flag.get_long().unwrap();
            let variable = format!("CHAIN_REACTION_{}", name.to_uppercase().replace('-', "_"));
            assert_eq!(flag.get_env(), Some(variable.as_ref()), "--{name}");
            assert!(manual.contains(&format!("`--{name}`")), "--{name} is missing from the manual");
        }
    }
}
