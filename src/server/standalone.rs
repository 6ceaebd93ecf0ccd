//! A server that has its process to itself.

use std::io::{Write, stdout};
use std::path::PathBuf;

use super::grpc::{self, Limits};
use super::listen::Listening;
use super::logging::start_logging;
use super::service::{Config, Service};
use super::{ListenOptions, Location, LogFormat, metrics_page};
use crate::system::{open_files, shutdown_signal};

pub(crate) struct Options {
    pub address: String,
    pub listen: ListenOptions,
    pub metrics_address: Option<String>,
    pub db: Option<PathBuf>,
    pub db_connections: u16,
    pub log_format: LogFormat,
    pub limits: Limits,
    pub config: Config,
}

/// Serves until SIGTERM or Ctrl-C.
pub(crate) fn run(options: Options) -> anyhow::Result<()> {
    start_logging(tracing::Level::INFO, options.log_format);
    let runtime = tokio::runtime::Runtime::new()?;
    let result = runtime.block_on(serve(options));
    runtime.shutdown_background();
    result
}

async fn serve(options: Options) -> anyhow::Result<()> {
    let shutdown = shutdown_signal()?;
    let max_connections = open_files::make_room_for(options.limits.max_connections);
    // The ports come first, so that a taken one leaves no new database behind.
    let listening = options.listen.open(&options.address, Limits { max_connections, ..options.limits }, None).await?;
    let metrics = match &options.metrics_address {
        Some(address) => Some(metrics_page::bind(address).await?),
        None => None,
    };
    let (store, location) = Location::parse(options.db.as_deref())?.open(options.db_connections).await?;
    let service = Service::start(store, options.config)?;
    if max_connections < options.limits.max_connections {
        tracing::warn!("the limit on open files leaves room for {max_connections} connections: raise it (ulimit -Hn)");
    }
    if let Some(listener) = metrics {
        tokio::spawn(metrics_page::serve(listener, service.clone()));
    }
    let page = listening.page().map(|page| format!("play at {page}\n")).unwrap_or_default();
    let Listening { listener, access, web } = listening;
    let banner = format!("listening on {}\nkeeping games in {location}\n{page}", listener.socket.local_addr()?);
    let _ = stdout().write_all(banner.as_bytes());
    grpc::serve(vec![listener], access, web, service, shutdown).await
}
