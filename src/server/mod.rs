//! The server. A call goes from `grpc` to `service` to `store`; the other files start them, standalone or embedded.

mod embedded;
pub(crate) mod grpc;
pub(crate) mod keys;
mod listen;
mod location;
mod logging;
mod metrics;
mod metrics_page;
mod paging;
mod probes;
mod reload;
pub(crate) mod service;
pub(crate) mod standalone;
pub(crate) mod store;
mod tls;

pub(crate) use embedded::{ANY_PORT, EmbeddedServer};
pub(crate) use listen::ListenOptions;
pub(crate) use location::Location;
pub(crate) use logging::LogFormat;
