//! What every call has in common: its span, its deadline, and a reason on the errors that tonic makes itself.

use std::time::{Duration, Instant};

use tonic::{Code, Status};
use tracing::Span;

use super::status::Reason;

pub(super) const MAX_REQUEST_BYTES: usize = 4 << 20;

/// Holds the method and nothing else, because headers and bodies carry secrets.
pub(super) fn span<B>(request: &http::Request<B>) -> Span {
    tracing::info_span!("call", method = request.uri().path())
}

pub(super) fn log_answer<B>(response: &http::Response<B>, latency: Duration, _: &Span) {
    let code =
        || response.headers().get(Status::GRPC_STATUS).map_or(Code::Ok, |code| Code::from_bytes(code.as_bytes()));
    tracing::debug!(code = ?code(), ?latency, "answered");
}

/// Gives a reason to the errors that tonic answers with before any handler runs.
pub(super) fn explain_rejection(response: http::Response<tonic::body::Body>) -> http::Response<tonic::body::Body> {
    let Some(status) = Status::from_header_map(response.headers()).filter(|status| status.details().is_empty()) else {
        return response;
    };
    let explained = match status.code() {
        Code::OutOfRange => Reason::MESSAGE_TOO_LARGE.status(format!("a request is at most {MAX_REQUEST_BYTES} bytes")),
        Code::Internal => Reason::MALFORMED_REQUEST.status(status.message()),
        Code::Unimplemented if status.message().is_empty() => Reason::NOT_SUPPORTED.status("there is no such method"),
        Code::Unimplemented if !response.headers().contains_key("grpc-accept-encoding") => {
            Reason::NOT_SUPPORTED.status(status.message())
        }
        _ => return response,
    };
    explained.into_http()
}

/// When a search has to stop, for its answer to reach the caller before their deadline.
pub(super) fn answer_by<T>(request: &tonic::Request<T>) -> Option<Instant> {
    let timeout = parse_timeout(request.metadata().get("grpc-timeout")?.to_str().ok()?)?;
    let margin = (timeout / 10).clamp(Duration::from_millis(25), Duration::from_millis(250)).min(timeout / 2);
    Instant::now().checked_add(timeout - margin)
}

/// Tonic enforces this header, but does not share what it read.
fn parse_timeout(text: &str) -> Option<Duration> {
    let (count, unit) = text.split_at_checked(text.len().checked_sub(1)?)?;
    let unit = match unit {
        "H" => Duration::from_secs(3600),
        "M" => Duration::from_secs(60),
        "S" => Duration::from_secs(1),
        "m" => Duration::from_millis(1),
        "u" => Duration::from_micros(1),
        "n" => Duration::from_nanos(1),
        _ => return None,
    };
    unit.checked_mul(count.parse().ok()?)
}
