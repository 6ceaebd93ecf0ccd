//! The layer that lets a call in or refuses it, before any of its body is read.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use futures_util::future::{BoxFuture, FutureExt};
use http::{Request, Response};
use http_body::Frame;
use tokio::sync::OwnedSemaphorePermit;
use tonic::Status;
use tonic::body::Body;
use tower::{Layer, Service};

use super::account::ConcurrencyLimit;
use super::{Access, Account, Role};
use crate::server::grpc::encoded::trailers;
use crate::server::grpc::methods::Method;
use crate::server::grpc::status::Reason;
use crate::server::metrics::{Counted, METRICS};

/// Health checks take no place, so only this keeps those whose request never arrives from piling up.
const HEALTH_CHECK_TIME: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub(in crate::server::grpc) struct AdmissionLayer(Arc<Rules>);

struct Rules {
    access: Arc<Access>,
    streams: ConcurrencyLimit,
    /// Apart from the others, because anybody may open these.
    health_streams: ConcurrencyLimit,
}

enum Permit {
    HealthCheck,
    /// What a call holds until it is answered, and what a stream holds until it ends.
    ConcurrencyLimit(Option<OwnedSemaphorePermit>, Option<StreamPermit>),
}

struct StreamPermit {
    holder: Option<(Arc<Account>, Role)>,
    _places: (Option<OwnedSemaphorePermit>, OwnedSemaphorePermit),
    _counted: Counted,
}

impl AdmissionLayer {
    pub fn new(access: Arc<Access>) -> Self {
        let streams = ConcurrencyLimit::for_streams("max-streams", access.limits.max_streams);
        let health_streams = ConcurrencyLimit::for_streams("max-connections", access.limits.max_connections);
        Self(Arc::new(Rules { access, streams, health_streams }))
    }
}

impl Rules {
    fn admit(&self, request: &mut Request<Body>) -> Result<Permit, Status> {
        let method = Method::of(request).ok_or_else(|| Reason::NOT_SUPPORTED.status("there is no such method"))?;
        let stream = |holder, _places| {
            let _counted = Counted::new(&METRICS.streams.get_or_create(&[("method", method.name)]));
            Some(StreamPermit { holder, _places, _counted })
        };
        let role = match method.role {
            Some(role) => role,
            None if method.is_stream => {
                return Ok(Permit::ConcurrencyLimit(None, stream(None, (None, self.health_streams.take()?))));
            }
            // A flood from a load balancer's address must not fail its health checks.
            None => return Ok(Permit::HealthCheck),
        };
        // The listener has given each connection the account of its address.
        let account = self.access.key_holder(request.headers())?.or_else(|| request.extensions_mut().remove());
        let account = account.ok_or_else(|| Reason::INTERNAL_ERROR.status("the connection has no account"))?;
        if let Some(name) = &account.key_name {
            tracing::Span::current().record("key", name);
        }
        account.check_role(role)?;
        account.check_rate()?;
        request.extensions_mut().insert(account.caller.clone());
        if account.is_admin() {
            request.extensions_mut().insert(Role::Admin);
        }

        let call = match (method.is_bulk, method.is_stream) {
            (true, _) => Some(account.bulk_calls.take()?),
            (false, false) => Some(account.calls.take()?),
            (false, true) => None,
        };
        if !method.is_stream {
            return Ok(Permit::ConcurrencyLimit(call, None));
        }
        let places = (Some(account.streams.take()?), self.streams.take()?);
        Ok(Permit::ConcurrencyLimit(call, stream(Some((account, role)), places)))
    }
}

impl<S> Layer<S> for AdmissionLayer {
    type Service = Admission<S>;

    fn layer(&self, inner: S) -> Admission<S> {
        Admission { rules: self.0.clone(), inner }
    }
}

#[derive(Clone)]
pub(in crate::server::grpc) struct Admission<S> {
    rules: Arc<Rules>,
    inner: S,
}

impl<S> Service<Request<Body>> for Admission<S>
where
    S: Service<Request<Body>, Response = Response<Body>, Error: Send + 'static, Future: Send + 'static>,
{
    type Response = Response<Body>;
    type Error = S::Error;
    type Future = BoxFuture<'static, Result<Response<Body>, S::Error>>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), S::Error>> {
        self.inner.poll_ready(context)
    }

    fn call(&mut self, mut request: Request<Body>) -> Self::Future {
        let (call, stream) = match self.rules.admit(&mut request) {
            Ok(Permit::ConcurrencyLimit(call, stream)) => (call, stream),
            Ok(Permit::HealthCheck) => {
                let late = |_| Ok(Reason::MALFORMED_REQUEST.status("the request did not arrive in time").into_http());
                let answer = tokio::time::timeout(HEALTH_CHECK_TIME, self.inner.call(request));
                return answer.map(move |answer| answer.unwrap_or_else(late)).boxed();
            }
            Err(refusal) => return std::future::ready(Ok(refusal.into_http())).boxed(),
        };
        let hold = move |body| match stream {
            Some(pass) => Body::new(OpenStream { body, pass }),
            None => body,
        };
        let answered = move |response: Result<Response<Body>, _>| {
            drop(call);
            Ok(response?.map(hold))
        };
        self.inner.call(request).map(answered).boxed()
    }
}

/// Ends at its next message or heartbeat once its key is revoked.
struct OpenStream {
    body: Body,
    pass: StreamPermit,
}

impl http_body::Body for OpenStream {
    type Data = <Body as http_body::Body>::Data;
    type Error = Status;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Self::Data>, Status>>> {
        let frame = ready!(Pin::new(&mut self.body).poll_frame(context));
        if let (Some(_), Some((account, role))) = (&frame, &self.pass.holder)
            && let Err(refusal) = account.check_role(*role)
        {
            self.body = Body::empty();
            return Poll::Ready(Some(trailers(&refusal)));
        }
        Poll::Ready(frame)
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }
}
