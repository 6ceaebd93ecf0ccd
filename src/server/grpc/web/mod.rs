//! What browsers get on the gRPC port: the page, and the same calls as gRPC-Web.

mod origin;
mod page;

use std::convert::Infallible;
use std::future::ready;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use futures_util::future::{BoxFuture, FutureExt};
use http::header::{self, HeaderName};
use http::{Method, StatusCode, Version};
use tonic::Status;
use tonic::body::Body;
use tonic_web::GrpcWebLayer;
use tower::util::BoxCloneSyncService;
use tower::{Service, ServiceBuilder, ServiceExt};
use tower_http::cors::{AllowHeaders, CorsLayer};

use super::calls::drain;
use super::methods;
use super::status::Reason;
use crate::api::REASON_TRAILER;
use crate::server::{probes, service};
pub(crate) use origin::{Origin, Origins};

type Request = http::Request<Body>;
type Response = http::Response<Body>;
type Answer = BoxFuture<'static, Result<Response, Infallible>>;

const PREFLIGHT_LIFETIME: Duration = Duration::from_secs(600);
const NOT_GRPC: &str = "\
This server speaks gRPC and gRPC-Web, and not JSON over HTTP. To send JSON from a shell, use grpcurl:

    grpcurl -plaintext HOST:PORT list
    grpcurl -plaintext -d '{\"view\": \"GAME_VIEW_BRIEF\"}' HOST:PORT chainreaction.v1.GameService/NewGame

Leave out -plaintext if the server has TLS. A probe can GET /healthz or /readyz.
";

pub(crate) struct Web {
    pub shows_page: bool,
    pub origins: Origins,
}

/// Passes plain gRPC straight on to `api`, which must always be ready.
#[derive(Clone)]
pub(super) struct SharedPort<S> {
    api: S,
    browsers: Arc<Browsers>,
}

struct Browsers {
    web: Web,
    service: Arc<service::Service>,
    calls: BoxCloneSyncService<Request, Response, Infallible>,
}

impl<S> SharedPort<S>
where
    S: Service<Request, Response = Response, Error = Infallible, Future = Answer> + Clone + Send + Sync + 'static,
{
    pub fn new(api: S, web: Web, service: Arc<service::Service>) -> Self {
        let exposed = [
            HeaderName::from_static(REASON_TRAILER),
            Status::GRPC_STATUS,
            Status::GRPC_MESSAGE,
            Status::GRPC_STATUS_DETAILS,
        ];
        let cors = CorsLayer::new()
            .allow_origin(web.origins.listed.iter().map(Origin::header).collect::<Vec<_>>())
            .allow_methods([Method::POST])
            .allow_headers(AllowHeaders::mirror_request())
            .expose_headers(exposed)
            .max_age(PREFLIGHT_LIFETIME);
        let calls = ServiceBuilder::new().layer(cors).layer(GrpcWebLayer::new()).service(api.clone());
        Self { api, browsers: Arc::new(Browsers { web, service, calls: BoxCloneSyncService::new(calls) }) }
    }
}

impl<S: Service<Request, Response = Response, Error = Infallible, Future = Answer>> Service<Request> for SharedPort<S> {
    type Response = Response;
    type Error = Infallible;
    type Future = Answer;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        self.api.poll_ready(context)
    }

    fn call(&mut self, request: Request) -> Answer {
        if is_plain_grpc(&request) { self.api.call(request) } else { self.browsers.answer(request) }
    }
}

/// A browser names its origin on every POST, so none gets past the check of origins this way.
fn is_plain_grpc(request: &Request) -> bool {
    let headers = request.headers();
    request.version() == Version::HTTP_2
        && request.method() == Method::POST
        && !headers.contains_key(header::ORIGIN)
        && (is_of_type(request, "application/grpc") || !headers.contains_key(header::CONTENT_TYPE))
        && !is_of_type(request, "application/grpc-web")
}

fn is_of_type(request: &Request, prefix: &str) -> bool {
    request.headers().get(header::CONTENT_TYPE).is_some_and(|kind| kind.as_bytes().starts_with(prefix.as_bytes()))
}

impl Browsers {
    fn answer(&self, request: Request) -> Answer {
        let is_read = matches!(*request.method(), Method::GET | Method::HEAD);
        let is_call = is_of_type(&request, "application/grpc-web")
            || is_of_type(&request, "application/grpc") && request.version() == Version::HTTP_2
            || request.method() == Method::OPTIONS;
        let response = match probes::answer(request.uri().path(), &self.service).filter(|_| is_read) {
            Some((status, text)) => page::plain_text(status, text, &request),
            None if is_read && methods::Method::of(&request).is_some() => {
                page::plain_text(StatusCode::NOT_FOUND, NOT_GRPC, &request)
            }
            None if is_read && self.web.shows_page => page::answer(&request),
            None if is_read => page::not_found(&request),
            None if !self.web.origins.admit(&request) => refuse_origin(),
            None if is_call => return self.calls.clone().oneshot(request).boxed(),
            None => page::plain_text(StatusCode::UNSUPPORTED_MEDIA_TYPE, NOT_GRPC, &request),
        };
        drain(request.into_body());
        ready(Ok(response)).boxed()
    }
}

fn refuse_origin() -> Response {
    let message = "a page from this origin may not call the server, unless the server's --allow-origin lists it";
    let mut response = Reason::ORIGIN_NOT_ALLOWED.status(message).into_http();
    *response.status_mut() = StatusCode::FORBIDDEN;
    response
}
