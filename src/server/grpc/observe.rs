//! The layer that gives each call a span, a line in the debug log and its place in the metrics.

use std::task::{Context, Poll};
use std::time::Instant;

use futures_util::future::BoxFuture;
use http::{Request, Response};
use tonic::{Code, Status};
use tower::Service;
use tracing::Instrument;

use super::methods::Method;
use crate::server::metrics::METRICS;

/// By number.
const CODE_NAMES: [&str; 17] = [
    "OK",
    "CANCELLED",
    "UNKNOWN",
    "INVALID_ARGUMENT",
    "DEADLINE_EXCEEDED",
    "NOT_FOUND",
    "ALREADY_EXISTS",
    "PERMISSION_DENIED",
    "RESOURCE_EXHAUSTED",
    "FAILED_PRECONDITION",
    "ABORTED",
    "OUT_OF_RANGE",
    "UNIMPLEMENTED",
    "INTERNAL",
    "UNAVAILABLE",
    "DATA_LOSS",
    "UNAUTHENTICATED",
];

#[derive(Clone)]
pub(super) struct Observed<S>(pub S);

impl<S, In, Out> Service<Request<In>> for Observed<S>
where
    S: Service<Request<In>, Response = Response<Out>, Future: Send + 'static>,
{
    type Response = S::Response;
    type Error = S::Error;
    type Future = BoxFuture<'static, Result<S::Response, S::Error>>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), S::Error>> {
        self.0.poll_ready(context)
    }

    fn call(&mut self, request: Request<In>) -> Self::Future {
        let method = Method::of(&request).map_or("other", |method| method.name);
        let outcome = Outcome { method, began: Instant::now(), code: Code::Cancelled };
        // `key` is for a key's name. Headers and bodies stay out, because they carry secrets.
        let span = tracing::info_span!("call", method = request.uri().path(), key = tracing::field::Empty);
        let response = span.in_scope(|| self.0.call(request));
        let observed = async move {
            let mut outcome = outcome;
            let response = response.await?;
            let code = response.headers().get(Status::GRPC_STATUS);
            outcome.code = code.map_or(Code::Ok, |code| Code::from_bytes(code.as_bytes()));
            Ok(response)
        };
        Box::pin(observed.instrument(span))
    }
}

/// Recorded on drop, so that a call whose caller leaves or runs out of time counts too.
struct Outcome {
    method: &'static str,
    began: Instant,
    code: Code,
}

impl Drop for Outcome {
    fn drop(&mut self) {
        let (method, code, latency) = (("method", self.method), CODE_NAMES[self.code as usize], self.began.elapsed());
        METRICS.calls.get_or_create(&[method, ("code", code)]).inc();
        METRICS.call_seconds.get_or_create(&[method]).observe(latency.as_secs_f64());
        tracing::debug!(code, latency_us = latency.as_micros() as u64, "answered");
    }
}
