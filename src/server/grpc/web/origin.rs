//! Which pages may call the server. Without this, any site that its user visits could play on a loopback server.

use std::net::IpAddr;
use std::str::FromStr;

use http::{HeaderValue, Request, Uri, header};

/// A scheme, host and port, spelled as browsers spell them.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Origin(HeaderValue);

#[derive(Debug, thiserror::Error)]
#[error("an origin is a scheme, a host and perhaps a port, such as https://example.com or http://localhost:5173")]
pub(crate) struct NotAnOrigin;

impl FromStr for Origin {
    type Err = NotAnOrigin;

    fn from_str(text: &str) -> Result<Self, NotAnOrigin> {
        let uri: Uri = text.trim().to_ascii_lowercase().parse().map_err(|_| NotAnOrigin)?;
        let (scheme, authority) = uri.scheme_str().zip(uri.authority()).ok_or(NotAnOrigin)?;
        let has_more = uri.path_and_query().is_some_and(|rest| rest != "/") || text.contains(['@', '*', '#']);
        if has_more || authority.host().is_empty() || (authority.port().is_none() && authority != authority.host()) {
            return Err(NotAnOrigin);
        }
        let authority = match (scheme, authority.port_u16()) {
            ("http", Some(80)) | ("https", Some(443)) => authority.host(),
            _ => authority.as_str(),
        };
        format!("{scheme}://{authority}").try_into().map(Self).map_err(|_| NotAnOrigin)
    }
}

impl Origin {
    pub(super) fn header(&self) -> HeaderValue {
        self.0.clone()
    }
}

pub(crate) struct Origins {
    pub listed: Vec<Origin>,
    /// The server trusts callers for being on its machine. Any site can point a name of its own at 127.0.0.1 and so
    /// pass for the server's own origin, so only the machine's own names count as that.
    pub trusts_loopback: bool,
}

impl Origins {
    /// A request without an origin is not a page's.
    pub(super) fn admit<B>(&self, request: &Request<B>) -> bool {
        let Some(origin) = request.headers().get(header::ORIGIN) else { return true };
        self.listed.iter().any(|listed| listed.0 == origin) || self.is_own(origin, request)
    }

    fn is_own<B>(&self, origin: &HeaderValue, request: &Request<B>) -> bool {
        let uri = Uri::try_from(origin.as_bytes()).ok().filter(|uri| uri.scheme().is_some());
        let Some(page) = uri.as_ref().and_then(Uri::authority) else { return false };
        let text = |name| request.headers().get(name).and_then(|value| value.to_str().ok());
        let is_same = match text("sec-fetch-site") {
            // The browser's own word holds behind a proxy that rewrites the host too. Plain HTTP gets none.
            Some(site) => site == "same-origin",
            None => request.uri().authority().map(|host| host.as_str()).or(text("host")).is_some_and(|to| page == to),
        };
        is_same && (!self.trusts_loopback || names_loopback(page.host()))
    }
}

fn names_loopback(host: &str) -> bool {
    let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
    address.is_ok_and(|address| address.to_canonical().is_loopback()) || host.rsplit('.').next() == Some("localhost")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_origin_is_read_into_the_form_that_browsers_send() {
        for (typed, sent) in [
            (" HTTPS://Example.com:443/", "https://example.com"),
            ("http://localhost:5173", "http://localhost:5173"),
            ("http://[::1]:80", "http://[::1]"),
        ] {
            assert_eq!(typed.parse::<Origin>().unwrap().0, sent);
        }
        for bad in ["", "*", "null", "a.test", "a.test:80", "http://*.test", "http://a.test/b", "http://a.test:x"] {
            assert!(bad.parse::<Origin>().is_err(), "{bad}");
        }
    }
}
