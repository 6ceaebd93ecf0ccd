//! What every call has in common: its caller, its deadline, and a reason on the errors that tonic makes itself.

use std::time::{Duration, Instant};

use futures_util::StreamExt;
use tokio::time::timeout;
use tonic::body::Body;
use tonic::{Code, Status};

use super::access::Admitted;
use super::status::Reason;
use crate::game::Caller;

type Response = http::Response<Body>;

const ENCODINGS: http::HeaderName = http::HeaderName::from_static("grpc-accept-encoding");
/// How long, and for how many bytes, a refused call's request is still read.
const DRAIN_TIME: Duration = Duration::from_secs(1);
const DRAIN_BYTES: usize = 64 << 10;

/// The admission layer has put it there.
pub(super) fn caller<T>(request: &tonic::Request<T>) -> Caller {
    request.extensions().get().map(Admitted::caller).unwrap_or_default()
}

/// Gives a reason to the errors that tonic answers with before any handler runs. `flag` has set the request's size limit.
pub(super) fn explain_rejection(response: Response, flag: &'static str, max_bytes: usize) -> Response {
    let Some(status) = Status::from_header_map(response.headers()).filter(|status| status.details().is_empty()) else {
        return response;
    };
    let explained = match status.code() {
        // The second is for one that is too large once it is inflated.
        Code::OutOfRange | Code::ResourceExhausted => {
            let message = format!("a request to this method is at most {max_bytes} bytes");
            Reason::MESSAGE_TOO_LARGE.past_limit(flag, max_bytes, message, None)
        }
        Code::Internal => Reason::MALFORMED_REQUEST.status(status.message()),
        Code::Unimplemented => Reason::NOT_SUPPORTED.status(status.message()),
        _ => return response,
    };
    let mut explained = explained.into_http();
    explained.headers_mut().extend(response.headers().get(ENCODINGS).map(|taken| (ENCODINGS, taken.clone())));
    explained
}

/// h2 takes data for a stream that it has closed as an error, and closes the connection after many of those. So a refused
/// call keeps its stream until its request has arrived.
pub(super) fn drain(request: Body) {
    if !http_body::Body::is_end_stream(&request) {
        let mut chunks = axum::body::Body::new(request).into_data_stream();
        tokio::spawn(timeout(DRAIN_TIME, async move {
            let mut bytes = 0;
            while let Some(Ok(chunk)) = chunks.next().await.filter(|_| bytes < DRAIN_BYTES) {
                bytes += chunk.len();
            }
        }));
    }
}

/// When a search or a wait has to stop, for its answer to reach the caller before their deadline.
pub(super) fn answer_by<T>(request: &tonic::Request<T>) -> Option<Instant> {
    Some(request.extensions().get::<Admitted>()?.deadline?.answer_by())
}
