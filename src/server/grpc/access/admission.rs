//! The layer that lets a call in or refuses it, before any of its body is read.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use futures_util::future::{BoxFuture, FutureExt};
use http::{Request, Response};
use http_body::Frame;
use tokio::sync::OwnedSemaphorePermit;
use tokio::time::{Sleep, sleep_until, timeout, timeout_at};
use tonic::Status;
use tonic::body::Body;
use tower::{Layer, Service};

use super::account::ConcurrencyLimit;
use super::{Access, Account, Role};
use crate::game::Caller;
use crate::server::grpc::calls::drain;
use crate::server::grpc::deadline::Deadline;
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

/// A handler may put one in the extensions of its response, to hold it for as long as the body lasts.
#[derive(Clone)]
pub(in crate::server::grpc) struct StreamPermit(Arc<StreamPlace>);

struct StreamPlace {
    holder: Option<(Arc<Account>, Role)>,
    _places: (Option<OwnedSemaphorePermit>, OwnedSemaphorePermit),
    _counted: Counted,
}

impl StreamPermit {
    fn new(
        method: &Method,
        holder: Option<(Arc<Account>, Role)>,
        _places: (Option<OwnedSemaphorePermit>, OwnedSemaphorePermit),
    ) -> Self {
        let _counted = Counted::new(&METRICS.streams.get_or_create(&[("method", method.name)]));
        Self(Arc::new(StreamPlace { holder, _places, _counted }))
    }
}

/// What a handler finds in the extensions of its request.
#[derive(Clone)]
pub(in crate::server::grpc) struct Admitted {
    rules: Arc<Rules>,
    account: Arc<Account>,
    method: &'static Method,
    pub deadline: Option<Deadline>,
}

impl Admitted {
    pub fn caller(&self) -> Caller {
        self.account.caller.clone()
    }

    pub fn is_admin(&self) -> bool {
        self.account.is_admin()
    }

    pub fn open_stream(&self) -> Result<StreamPermit, Status> {
        let places = (Some(self.account.streams.take()?), self.rules.streams.take()?);
        Ok(StreamPermit::new(self.method, self.method.role.map(|role| (self.account.clone(), role)), places))
    }
}

impl AdmissionLayer {
    pub fn new(access: Arc<Access>) -> Self {
        let streams = ConcurrencyLimit::for_streams("max-streams", access.limits.max_streams);
        let health_streams = ConcurrencyLimit::for_streams("max-connections", access.limits.max_connections);
        Self(Arc::new(Rules { access, streams, health_streams }))
    }
}

impl Rules {
    fn admit(self: &Arc<Self>, request: &mut Request<Body>, deadline: Option<Deadline>) -> Result<Permit, Status> {
        let method = Method::of(request).ok_or_else(|| Reason::NOT_SUPPORTED.status("there is no such method"))?;
        let role = match method.role {
            Some(role) => role,
            None if method.is_stream => {
                return Ok(Permit::ConcurrencyLimit(
                    None,
                    Some(StreamPermit::new(method, None, (None, self.health_streams.take()?))),
                ));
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

        let call = match (method.is_bulk, method.is_stream) {
            (true, _) => Some(account.bulk_calls.take()?),
            (false, false) => Some(account.calls.take()?),
            (false, true) => None,
        };
        let admitted = Admitted { rules: self.clone(), account, method, deadline };
        let stream = method.is_stream.then(|| admitted.open_stream()).transpose()?;
        request.extensions_mut().insert(admitted);
        Ok(Permit::ConcurrencyLimit(call, stream))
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
        let deadline = Deadline::of(request.headers());
        let (call, stream) = match self.rules.admit(&mut request, deadline) {
            Ok(Permit::ConcurrencyLimit(call, stream)) => (call, stream),
            Ok(Permit::HealthCheck) => {
                let late = |_| Ok(Reason::MALFORMED_REQUEST.status("the request did not arrive in time").into_http());
                let answer = timeout(HEALTH_CHECK_TIME, self.inner.call(request));
                return answer.map(move |answer| answer.unwrap_or_else(late)).boxed();
            }
            Err(refusal) => {
                drain(request.into_body());
                return std::future::ready(Ok(refusal.into_http())).boxed();
            }
        };
        let answered = move |response: Result<Response<Body>, _>| {
            let mut response = response.inspect(|_| drop(call))?;
            let Some(pass) = stream.or_else(|| response.extensions_mut().remove()) else { return Ok(response) };
            let deadline = deadline.map(|deadline| Box::pin(sleep_until(deadline.at.into())));
            Ok(response.map(|body| Body::new(OpenStream { body, pass, deadline })))
        };
        let answer = self.inner.call(request).map(answered);
        match deadline {
            None => answer.boxed(),
            Some(deadline) => {
                let late = |_| Ok(Deadline::exceeded().into_http());
                timeout_at(deadline.at.into(), answer).map(move |answer| answer.unwrap_or_else(late)).boxed()
            }
        }
    }
}

/// Ends at its deadline, or at its next message or heartbeat once its key is revoked.
struct OpenStream {
    body: Body,
    pass: StreamPermit,
    deadline: Option<Pin<Box<Sleep>>>,
}

impl OpenStream {
    fn end_with(&mut self, status: &Status) -> Poll<Option<Result<Frame<<Body as http_body::Body>::Data>, Status>>> {
        (self.body, self.deadline) = (Body::empty(), None);
        Poll::Ready(Some(trailers(status)))
    }
}

impl http_body::Body for OpenStream {
    type Data = <Body as http_body::Body>::Data;
    type Error = Status;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Self::Data>, Status>>> {
        let Poll::Ready(frame) = Pin::new(&mut self.body).poll_frame(context) else {
            let Some(deadline) = &mut self.deadline else { return Poll::Pending };
            ready!(deadline.as_mut().poll(context));
            return self.end_with(&Deadline::exceeded());
        };
        if let (Some(_), Some((account, role))) = (&frame, &self.pass.0.holder)
            && let Err(refusal) = account.check_role(*role)
        {
            return self.end_with(&refusal);
        }
        Poll::Ready(frame)
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }
}
