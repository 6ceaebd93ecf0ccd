//! The gRPC face of the service. Protobuf types stay in here; a handler parses, calls and converts.

mod access;
mod analysis_service;
mod batch;
mod calls;
mod engine_service;
mod game_service;
mod limits;
mod listener;
mod methods;
mod observe;
mod parse;
mod readiness;
mod render;
mod searching;
mod serve;
mod status;
mod tournaments;
mod web;
pub(crate) mod wire;

pub(crate) use access::{Access, Key, Role};
pub(crate) use limits::Limits;
pub(crate) use listener::Listener;
pub(crate) use serve::serve;
pub(crate) use tournaments::settings;
pub(crate) use web::{Origin, Origins, Web};

#[allow(dead_code, clippy::large_enum_variant, reason = "generated")]
pub(crate) mod pb {
    tonic::include_proto!("chainreaction.v1");
}

type Reply<T> = Result<tonic::Response<T>, tonic::Status>;

fn reply<T>(message: T) -> Reply<T> {
    Ok(tonic::Response::new(message))
}
