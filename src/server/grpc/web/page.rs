//! The browser client's files. Their build is committed, so that installing the server needs no npm.

use std::sync::LazyLock;

use http::header::{CACHE_CONTROL, CONTENT_LENGTH, CONTENT_SECURITY_POLICY, CONTENT_TYPE, ETAG, IF_NONE_MATCH};
use http::header::{REFERRER_POLICY, X_CONTENT_TYPE_OPTIONS};
use http::{HeaderValue, Method, StatusCode};
use tonic::body::Body;

use super::{Request, Response};
use crate::game::Digest;

/// Even if a name were ever to become markup, it could run no script and send nothing away.
const POLICY: &str = "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

struct File {
    path: &'static str,
    kind: &'static str,
    text: &'static str,
}

const FILES: [File; 4] = [
    File { path: "/", kind: "text/html; charset=utf-8", text: include_str!("../../../../clients/web/dist/index.html") },
    File {
        path: "/app.js",
        kind: "text/javascript; charset=utf-8",
        text: include_str!("../../../../clients/web/dist/app.js"),
    },
    File {
        path: "/app.css",
        kind: "text/css; charset=utf-8",
        text: include_str!("../../../../clients/web/dist/app.css"),
    },
    File { path: "/icon.svg", kind: "image/svg+xml", text: include_str!("../../../../clients/web/dist/icon.svg") },
];

static VERSION: LazyLock<HeaderValue> = LazyLock::new(|| {
    let digest = Digest::of(&FILES.map(|file| file.text).concat());
    format!("\"{}\"", data_encoding::HEXLOWER.encode(&digest.0[..12])).try_into().expect("hex is a valid header")
});

pub(super) fn answer(request: &Request) -> Response {
    let Some(file) = FILES.iter().find(|file| file.path == request.uri().path()) else { return not_found(request) };
    let mut response = Response::default();
    // A proxy that compresses marks the tag as weak.
    let known = request.headers().get(IF_NONE_MATCH).and_then(|tags| tags.to_str().ok()).unwrap_or_default();
    if known.split(',').any(|tag| *VERSION == tag.trim().trim_start_matches("W/")) {
        *response.status_mut() = StatusCode::NOT_MODIFIED;
    } else {
        response = holding(file.text, request);
    }
    let headers = [
        (CONTENT_TYPE, file.kind),
        // Asked about on every load, so that an upgrade shows at once.
        (CACHE_CONTROL, "no-cache"),
        (CONTENT_SECURITY_POLICY, POLICY),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (REFERRER_POLICY, "same-origin"),
    ];
    response.headers_mut().extend(headers.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response.headers_mut().insert(ETAG, VERSION.clone());
    response
}

/// HTTP/2 does not drop the body of an answer to HEAD by itself.
fn holding(text: &'static str, request: &Request) -> Response {
    let body = if request.method() == Method::HEAD { Body::empty() } else { Body::new(axum::body::Body::from(text)) };
    let mut response = Response::new(body);
    response.headers_mut().insert(CONTENT_LENGTH, text.len().into());
    response
}

pub(super) fn not_found(request: &Request) -> Response {
    plain_text(StatusCode::NOT_FOUND, "There is no such page on this chain-reaction server.\n", request)
}

pub(super) fn plain_text(status: StatusCode, text: &'static str, request: &Request) -> Response {
    let mut response = holding(text, request);
    *response.status_mut() = status;
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("text/plain"));
    response
}
