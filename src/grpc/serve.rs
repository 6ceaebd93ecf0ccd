//! Putting the services on a socket, and taking them off it.

use std::sync::Arc;
use std::time::Duration;

use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;
use tonic::transport::Server;
use tonic::transport::server::TcpIncoming;
use tonic_health::ServingStatus;
use tower::ServiceBuilder;
use tower_http::trace::TraceLayer;

use super::analysis_service::AnalysisApi;
use super::calls::{self, MAX_REQUEST_BYTES};
use super::engine_service::EngineApi;
use super::game_service::GameApi;
use super::pb::analysis_service_server::{self, AnalysisServiceServer};
use super::pb::engine_service_server::{self, EngineServiceServer};
use super::pb::game_service_server::{self, GameServiceServer};
use super::pb::tournament_service_server::{self, TournamentServiceServer};
use super::tournaments::TournamentApi;
use crate::service::Service;

const DESCRIPTORS: &[u8] = tonic::include_file_descriptor_set!("descriptors");
/// The empty name is the server as a whole.
const HEALTH_NAMES: &[&str] = &[
    "",
    analysis_service_server::SERVICE_NAME,
    game_service_server::SERVICE_NAME,
    engine_service_server::SERVICE_NAME,
    tournament_service_server::SERVICE_NAME,
];
const MAX_STREAMS_PER_CONNECTION: u32 = 10_000;
const KEEPALIVE: Duration = Duration::from_secs(60);
/// How long calls get to finish. A client that reads nothing, or watches health, would be waited on for ever.
const DRAIN: Duration = Duration::from_secs(2);

/// Serves until `shutdown` completes, and then stops within a few seconds.
pub(crate) async fn serve(
    listener: TcpListener,
    service: Arc<Service>,
    shutdown: impl Future<Output = ()>,
) -> anyhow::Result<()> {
    let (health, health_service) = tonic_health::server::health_reporter();
    let report = async |status| {
        for name in HEALTH_NAMES {
            health.set_service_status(name, status).await;
        }
    };
    report(ServingStatus::Serving).await;

    let reflection = || {
        tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(DESCRIPTORS)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
            // Without these, grpcurl prints error details as base64.
            .register_encoded_file_descriptor_set(tonic_types::pb::FILE_DESCRIPTOR_SET)
    };
    let trace = TraceLayer::new_for_grpc().make_span_with(calls::span).on_response(calls::log_answer);
    let layers = ServiceBuilder::new()
        .layer(trace.on_request(()).on_eos(()).on_failure(()))
        .map_response(calls::explain_rejection);
    let draining = CancellationToken::new();
    let server = Server::builder()
        .max_concurrent_streams(MAX_STREAMS_PER_CONNECTION)
        .http2_keepalive_interval(Some(KEEPALIVE))
        .layer(layers)
        .add_service(GameServiceServer::new(GameApi(service.clone())).max_decoding_message_size(MAX_REQUEST_BYTES))
        .add_service(EngineServiceServer::new(EngineApi).max_decoding_message_size(MAX_REQUEST_BYTES))
        .add_service(
            TournamentServiceServer::new(TournamentApi(service.clone())).max_decoding_message_size(MAX_REQUEST_BYTES),
        )
        .add_service(
            AnalysisServiceServer::new(AnalysisApi(service.clone())).max_decoding_message_size(MAX_REQUEST_BYTES),
        )
        .add_service(health_service)
        .add_service(reflection().build_v1()?)
        .add_service(reflection().build_v1alpha()?)
        // The builder's own `tcp_nodelay` does not reach a listener that it is handed.
        .serve_with_incoming_shutdown(TcpIncoming::from(listener).with_nodelay(Some(true)), draining.cancelled());

    let stop = async {
        shutdown.await;
        report(ServingStatus::NotServing).await;
        service.begin_shutdown();
        draining.cancel();
        tokio::time::sleep(DRAIN).await;
    };
    let served = tokio::select! {
        served = server => served,
        () = stop => Ok(()),
    };
    service.close().await;
    Ok(served?)
}
