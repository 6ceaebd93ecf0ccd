//! What the tests share. A test module needs only `use crate::harness::*`.

mod access;
mod client;
mod events;
mod messages;
mod postgres;
mod reasons;
mod server;
mod site;
mod table;
mod tournaments;

#[allow(dead_code, clippy::large_enum_variant, reason = "generated")]
mod pb {
    tonic::include_proto!("chainreaction.v1");
}

use std::time::Duration;

pub use access::{add_key, keys_command, make_certificate};
pub use client::{Call, Client};
pub use events::{outline, watch};
pub use messages::*;
pub use pb::*;
pub use postgres::{Database, Postgres};
pub use reasons::*;
pub use server::{Launch, Server};
pub use site::Store;
pub(crate) use site::on_both_stores;
pub use table::Table;
pub use tournaments::{Cup, Line, built_in, create, registered, settings};

/// Only guards against hanging: no test expects anything to be fast.
pub const PATIENCE: Duration = Duration::from_secs(40);

pub async fn patiently<T>(work: impl Future<Output = T>) -> T {
    tokio::time::timeout(PATIENCE, work).await.expect("gave up waiting")
}

/// Tries until there is a result.
pub async fn eventually<T>(mut attempt: impl AsyncFnMut() -> Option<T>) -> T {
    patiently(async {
        loop {
            match attempt().await {
                Some(result) => return result,
                None => tokio::time::sleep(Duration::from_millis(5)).await,
            }
        }
    })
    .await
}
