//! Health checks for probes that speak only HTTP.

use http::StatusCode;

use crate::server::service::Service;

/// `None` for any other path.
pub(super) fn answer(path: &str, service: &Service) -> Option<(StatusCode, &'static str)> {
    match path {
        "/readyz" if !service.is_ready() => Some((StatusCode::SERVICE_UNAVAILABLE, "not ready\n")),
        "/healthz" | "/readyz" => Some((StatusCode::OK, "ok\n")),
        _ => None,
    }
}
