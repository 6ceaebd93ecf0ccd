//! What every call has in common: its caller, its deadline, and a reason on the errors that tonic makes itself.

use std::time::{Duration, Instant};

use tonic::{Code, Status};

use super::status::Reason;
use crate::game::Caller;

type Response = http::Response<tonic::body::Body>;

/// The admission layer has put it there.
pub(super) fn caller<T>(request: &tonic::Request<T>) -> Caller {
    request.extensions().get().cloned().unwrap_or_default()
}

/// Gives a reason to the errors that tonic answers with before any handler runs. `flag` has set the request's size limit.
pub(super) fn explain_rejection(response: Response, flag: &'static str, max_bytes: usize) -> Response {
    let Some(status) = Status::from_header_map(response.headers()).filter(|status| status.details().is_empty()) else {
        return response;
    };
    let explained = match status.code() {
        Code::OutOfRange => {
            let message = format!("a request to this method is at most {max_bytes} bytes");
            Reason::MESSAGE_TOO_LARGE.past_limit(flag, max_bytes, message, None)
        }
        Code::Internal => Reason::MALFORMED_REQUEST.status(status.message()),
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
