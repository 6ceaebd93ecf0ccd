//! The gRPC contract as Rust sees it: the generated messages, the error reasons, and a client that retries.

mod connection;
pub(crate) mod convert;
pub(crate) mod enum_names;
pub(crate) mod link;
mod reason;
mod retries;
pub(crate) mod settings;
pub(crate) mod wire;

pub(crate) use connection::{API_KEY_VARIABLE, DEFAULT_SERVER, SERVER_VARIABLE};
pub(crate) use connection::{
    Connection, Credentials, MAX_STREAMS_PER_CONNECTION, Target, WINDOW_FOR_ALL_STREAMS, certificates,
};
pub(crate) use reason::{REASON_TRAILER, Reason, invalid_field, name_item};
pub(crate) use retries::{Backoff, Refused, call, in_time, retry, retry_if};

#[allow(dead_code, clippy::large_enum_variant, reason = "generated")]
pub(crate) mod pb {
    tonic::include_proto!("chainreaction.v1");
}
