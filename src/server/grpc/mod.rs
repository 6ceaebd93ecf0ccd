//! The gRPC face of the service. A handler parses its request, calls the service and renders the answer, so the service
//! and the store see no protobuf.

mod access;
mod admin;
mod analysis_service;
mod batch;
mod calls;
mod deadline;
mod encoded;
mod engine_service;
mod event_stream;
mod game_service;
pub mod in_process;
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
mod view;
mod web;

pub(crate) use access::{Access, Key, Role};
pub(crate) use limits::Limits;
pub(crate) use listener::Listener;
pub(crate) use serve::serve;
pub(crate) use web::{Origin, Origins, Web};

use crate::api::pb;

type Reply<T> = Result<tonic::Response<T>, tonic::Status>;

fn reply<T>(message: T) -> Reply<T> {
    Ok(tonic::Response::new(message))
}
