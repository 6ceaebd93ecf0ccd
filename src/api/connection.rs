//! Connecting to a server.

use std::net::IpAddr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, anyhow, bail, ensure};
use tokio_rustls::rustls::pki_types::CertificateDer;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tonic::metadata::AsciiMetadataValue;
use tonic::service::Interceptor;
use tonic::service::interceptor::InterceptedService;
use tonic::transport::{Certificate, ClientTlsConfig, Endpoint};
use tonic::{Request, Status};
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_client::HealthClient;

use crate::api::pb::engine_service_client::EngineServiceClient;
use crate::api::pb::game_service_client::GameServiceClient;
use crate::api::pb::tournament_service_client::TournamentServiceClient;
use crate::system::input::read_file;

pub(crate) const API_KEY_VARIABLE: &str = "CHAIN_REACTION_API_KEY";
pub(crate) const SERVER_VARIABLE: &str = "CHAIN_REACTION_SERVER";
pub(crate) const DEFAULT_SERVER: &str = "127.0.0.1:50051";
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// A stream has no deadline, so only pings can tell a quiet one from a dead connection.
const KEEPALIVE: Duration = Duration::from_secs(20);
pub(crate) const MAX_STREAMS_PER_CONNECTION: u32 = 10_000;
/// h2 charges each small frame that is not read yet 256 bytes, and closes the connection once they come to half its
/// window. This allows every stream two.
pub(crate) const WINDOW_FOR_ALL_STREAMS: u32 = MAX_STREAMS_PER_CONNECTION * 2 * 256 * 2;

/// A server, and how to be let in.
#[derive(Clone)]
pub(crate) struct Target {
    pub address: String,
    pub credentials: Credentials,
}

impl Target {
    pub async fn connect(&self) -> anyhow::Result<Connection> {
        Connection::open(&self.address, &self.credentials).await
    }
}

#[derive(Clone, Default)]
pub(crate) struct Credentials {
    pub api_key: Option<String>,
    /// A PEM file of certificates to trust instead of the system's.
    pub tls_ca: Option<PathBuf>,
}

/// Sends the API key with every call.
#[derive(Clone)]
pub(crate) struct Bearer(Option<AsciiMetadataValue>);

impl Bearer {
    fn new(key: Option<&str>) -> anyhow::Result<Self> {
        let Some(key) = key.map(str::trim).filter(|key| !key.is_empty()) else { return Ok(Self(None)) };
        ensure!(key.bytes().all(|byte| byte.is_ascii_graphic()), "the API key has a character that no key has");
        let mut header = AsciiMetadataValue::try_from(format!("Bearer {key}"))?;
        header.set_sensitive(true);
        Ok(Self(Some(header)))
    }
}

impl Interceptor for Bearer {
    fn call(&mut self, mut request: Request<()>) -> Result<Request<()>, Status> {
        if let Some(header) = &self.0 {
            request.metadata_mut().insert("authorization", header.clone());
        }
        Ok(request)
    }
}

pub(crate) type Channel = InterceptedService<tonic::transport::Channel, Bearer>;

/// A connection that mends itself.
#[derive(Clone)]
pub(crate) struct Connection(Channel);

impl Connection {
    pub async fn open(address: &str, credentials: &Credentials) -> anyhow::Result<Self> {
        let bearer = Bearer::new(credentials.api_key.as_deref())?;
        let mut endpoint = endpoint(address, bearer.0.is_some())?;
        let is_tls = endpoint.uri().scheme_str() == Some("https");
        if is_tls {
            endpoint = endpoint.tls_config(trust(credentials.tls_ca.as_deref())?).context("cannot set up TLS")?;
        }
        // Frames that cross with a cancellation are no attack, however many calls are cancelled.
        let endpoint = endpoint
            .initial_connection_window_size(4 * WINDOW_FOR_ALL_STREAMS)
            .http2_max_concurrent_reset_streams(MAX_STREAMS_PER_CONNECTION as usize)
            .http2_max_local_error_reset_streams(None);
        let channel = endpoint.connect_timeout(CONNECT_TIMEOUT).http2_keep_alive_interval(KEEPALIVE).connect().await;
        let connection = Self(InterceptedService::new(channel.map_err(|error| explain(address, error))?, bearer));
        // Connecting waits for no answer, and a server that hangs up on every call would be waited on for ever.
        let mut health = connection.health();
        match tokio::time::timeout(CONNECT_TIMEOUT, health.check(HealthCheckRequest::default())).await {
            Ok(Err(status)) if std::error::Error::source(&status).is_some() => {
                let tls = if is_tls { "" } else { "it wants an https:// address, " };
                bail!("the server at {address} hung up: {tls}it has too many connections, or it does not speak gRPC")
            }
            _ => Ok(connection),
        }
    }

    pub fn channel(&self) -> Channel {
        self.0.clone()
    }

    pub fn engine(&self) -> EngineServiceClient<Channel> {
        EngineServiceClient::new(self.0.clone())
    }

    pub fn games(&self) -> GameServiceClient<Channel> {
        GameServiceClient::new(self.0.clone())
    }

    pub fn health(&self) -> HealthClient<Channel> {
        HealthClient::new(self.0.clone())
    }

    pub fn tournaments(&self) -> TournamentServiceClient<Channel> {
        TournamentServiceClient::new(self.0.clone())
    }
}

fn endpoint(address: &str, has_key: bool) -> anyhow::Result<Endpoint> {
    let has_scheme = address.contains("://");
    let endpoint = Endpoint::from_shared(if has_scheme { address.into() } else { format!("http://{address}") }).ok();
    let endpoint = endpoint.filter(|endpoint| matches!(endpoint.uri().scheme_str(), Some("http" | "https")));
    let endpoint = endpoint.with_context(|| format!("{address:?} is not an address such as 127.0.0.1:50051"))?;
    let host = endpoint.uri().host().unwrap_or_default().trim_matches(['[', ']']);
    let is_loopback = host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback());
    ensure!(
        !has_key || has_scheme || is_loopback,
        "the API key would cross the network unencrypted: write https://{address}, or http://{address} if you mean that"
    );
    Ok(endpoint)
}

fn trust(ca: Option<&Path>) -> anyhow::Result<ClientTlsConfig> {
    let config = ClientTlsConfig::new().timeout(CONNECT_TIMEOUT);
    let Some(path) = ca else { return Ok(config.with_native_roots()) };
    let pem = read_file(path)?;
    certificates(&pem).with_context(|| format!("{} holds no PEM certificate", path.display()))?;
    Ok(config.ca_certificate(Certificate::from_pem(pem)))
}

/// `None` if there is none, or a broken one.
pub(crate) fn certificates(pem: &str) -> Option<Vec<CertificateDer<'static>>> {
    CertificateDer::pem_slice_iter(pem.as_bytes()).collect::<Result<Vec<_>, _>>().ok().filter(|chain| !chain.is_empty())
}

fn explain(address: &str, error: tonic::transport::Error) -> anyhow::Error {
    let error = anyhow::Error::from(error);
    let mut io_errors = error.chain().filter_map(|cause| cause.downcast_ref::<std::io::Error>()?.get_ref());
    match io_errors.find_map(|cause| cause.downcast_ref::<tokio_rustls::rustls::Error>()) {
        Some(cause @ tokio_rustls::rustls::Error::InvalidCertificate(_)) => {
            anyhow!("cannot trust {address} ({cause}): check its name, or give its authority's certificate as --tls-ca")
        }
        Some(cause) => anyhow!("the server at {address} does not seem to speak TLS ({cause})"),
        None => anyhow!("no server answers at {address}: start one with `chain-reaction serve`"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_leaves_the_machine_unencrypted_only_on_request() {
        for address in ["127.0.0.1:1", "localhost:1", "[::1]:1", "https://example.com", "http://example.com:1"] {
            assert!(endpoint(address, true).is_ok(), "{address}");
        }
        for address in ["example.com:1", "127.example.com:1", "192.0.2.1:1"] {
            assert!(endpoint(address, false).is_ok() && endpoint(address, true).is_err(), "{address}");
        }
    }
}
