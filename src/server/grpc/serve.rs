//! Putting the services on a socket, and taking them off it.

use std::sync::Arc;
use std::time::Duration;

use tokio_util::sync::CancellationToken;
use tonic::body::Body;
use tonic::codec::CompressionEncoding::{Deflate, Gzip};
use tonic::service::Routes;
use tonic::transport::Server;
use tonic_health::ServingStatus;
use tower::util::MapResponse;
use tower::{ServiceBuilder, ServiceExt};

use super::access::{Access, AdmissionLayer};
use super::analysis_service::AnalysisApi;
use super::calls::explain_rejection;
use super::encoded::send_frames;
use super::engine_service::EngineApi;
use super::game_service::GameApi;
use super::listener::{Listener, connections};
use super::methods::Method;
use super::observe::Observed;
use super::tournaments::TournamentApi;
use super::web::{SharedPort, Web};
use crate::api::pb::analysis_service_server::{self, AnalysisServiceServer};
use crate::api::pb::engine_service_server::{self, EngineServiceServer};
use crate::api::pb::game_service_server::{self, GameServiceServer};
use crate::api::pb::tournament_service_server::{self, TournamentServiceServer};
use crate::api::{MAX_STREAMS_PER_CONNECTION, WINDOW_FOR_ALL_STREAMS};
use crate::server::service::Service;

pub(super) const DESCRIPTORS: &[u8] = tonic::include_file_descriptor_set!("descriptors");
/// The empty name is the server as a whole.
const HEALTH_NAMES: &[&str] = &[
    "",
    analysis_service_server::SERVICE_NAME,
    game_service_server::SERVICE_NAME,
    engine_service_server::SERVICE_NAME,
    tournament_service_server::SERVICE_NAME,
];
/// A connection is pinged whenever it has been silent for a heartbeat, or for this long. That keeps nginx from cutting a
/// stream that has no heartbeats of its own.
const LONGEST_SILENCE: Duration = Duration::from_secs(60);
/// A client that answers nothing for this long is gone.
const DEAD_AFTER: Duration = Duration::from_secs(80);
/// HTTP/2's flood guards close a connection past this many resets. Every stream may time out during one stall.
const MAX_RESETS: usize = 2 * MAX_STREAMS_PER_CONNECTION as usize;
/// How long calls get to finish. A client that reads nothing, or watches health, would be waited on for ever.
const DRAIN: Duration = Duration::from_secs(2);

/// Serves until `shutdown` completes, and then stops within a few seconds.
pub(crate) async fn serve(
    listeners: Vec<Listener>,
    access: Arc<Access>,
    web: Web,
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
    let (reflection_v1, reflection_v1alpha) = (reflection().build_v1()?, reflection().build_v1alpha()?);
    let limits = access.limits;
    let routes = |flag, bytes| {
        // Each generated server has these methods, but no trait has them.
        macro_rules! limited {
            ($server:expr) => {
                $server.max_decoding_message_size(bytes).accept_compressed(Gzip).accept_compressed(Deflate)
            };
        }
        let routes = Routes::new(limited!(GameServiceServer::new(GameApi(service.clone(), limits))))
            .add_service(limited!(EngineServiceServer::new(EngineApi(limits))))
            .add_service(limited!(TournamentServiceServer::new(TournamentApi(service.clone(), limits))))
            .add_service(limited!(AnalysisServiceServer::new(AnalysisApi(service.clone()))))
            .add_service(limited!(health_service.clone()))
            .add_service(limited!(reflection_v1.clone()))
            .add_service(limited!(reflection_v1alpha.clone()))
            .prepare();
        MapResponse::new(routes, move |response| explain_rejection(send_frames(response), flag, bytes))
    };
    // Decoding can multiply a request's size by thirty, and tonic's limit is for a whole service: so there are two of each.
    let plain = routes("max-request-bytes", limits.max_request_bytes);
    let bulk = routes("max-bulk-request-bytes", limits.max_bulk_request_bytes);
    let route = move |request: http::Request<Body>| {
        if Method::of(&request).is_some_and(|method| method.is_bulk) { &bulk } else { &plain }.clone().oneshot(request)
    };
    let api = ServiceBuilder::new().layer_fn(Observed).layer(AdmissionLayer::new(access.clone())).service_fn(route);
    let draining = CancellationToken::new();
    let (port, silence) = (SharedPort::new(api, web, service.clone()), service.heartbeat().min(LONGEST_SILENCE));
    let server = Server::builder()
        .accept_http1(true)
        .max_concurrent_streams(MAX_STREAMS_PER_CONNECTION)
        .initial_connection_window_size(WINDOW_FOR_ALL_STREAMS)
        .http2_max_pending_accept_reset_streams(Some(MAX_RESETS))
        .http2_max_local_error_reset_streams(Some(MAX_RESETS))
        .http2_keepalive_interval(Some(silence))
        .http2_keepalive_timeout(Some(DEAD_AFTER - silence))
        .serve_with_incoming_shutdown(port, connections(listeners, access), draining.cancelled());

    let stop = async {
        tokio::select! {
            () = shutdown => {}
            () = super::readiness::follow_store(&service, &health, HEALTH_NAMES) => {}
        }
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
