//! What the commands that call a server share.

use std::net::IpAddr;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Context, anyhow, bail, ensure};
use tonic::metadata::AsciiMetadataValue;
use tonic::service::Interceptor;
use tonic::service::interceptor::InterceptedService;
use tonic::transport::{Certificate, ClientTlsConfig, Endpoint};
use tonic::{Code, Request, Response, Status};
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_client::HealthClient;
use tonic_types::StatusExt;

use super::input::read_file;
use super::printable::printable;
use crate::grpc::pb::engine_service_client::EngineServiceClient;
use crate::grpc::pb::game_service_client::GameServiceClient;
use crate::grpc::pb::tournament_service_client::TournamentServiceClient;

pub(super) const API_KEY_VARIABLE: &str = "CHAIN_REACTION_API_KEY";
pub(super) const SERVER_VARIABLE: &str = "CHAIN_REACTION_SERVER";
pub(super) const DEFAULT_SERVER: &str = "127.0.0.1:50051";
pub(super) const RETRY_PAUSE: Duration = Duration::from_millis(100);
/// How long a call is tried in silence, and then how long until the next warning of any call.
const QUIET_RETRIES: Duration = Duration::from_secs(2);
const WARNING_INTERVAL: Duration = Duration::from_secs(30);
const ONE_OFF_TIMEOUT: Duration = Duration::from_secs(30);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// A stream has no deadline, so only pings can tell a quiet one from a dead connection.
const KEEPALIVE: Duration = Duration::from_secs(20);

/// Tells the person at the terminal. Results go to stdout instead.
macro_rules! say {
    ($($text:tt)+) => {{
        use std::io::Write;
        let _ = writeln!(std::io::stderr(), $($text)+);
    }};
}
pub(super) use say;

/// The flags of a command that needs a server.
#[derive(clap::Args)]
pub(super) struct Server {
    /// The server's address; https://HOST:PORT for TLS
    #[arg(long, env = SERVER_VARIABLE, value_name = "HOST:PORT", default_value = DEFAULT_SERVER)]
    pub server: String,
    #[command(flatten)]
    credentials: Credentials,
}

impl Server {
    pub async fn connect(&self) -> anyhow::Result<Connection> {
        Connection::open(&self.server, &self.credentials).await
    }
}

#[derive(Default, clap::Args)]
pub(super) struct Credentials {
    /// The API key, if the server asks for one. Other users cannot see the variable, as they can a flag
    #[arg(long, env = API_KEY_VARIABLE, value_name = "KEY", hide_env_values = true)]
    pub api_key: Option<String>,
    /// For an https:// address: trust the certificates in this PEM file, instead of the system's
    #[arg(long, env = "CHAIN_REACTION_TLS_CA", value_name = "FILE")]
    pub tls_ca: Option<PathBuf>,
}

/// Sends the API key with every call.
#[derive(Clone)]
pub(super) struct Bearer(Option<AsciiMetadataValue>);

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

pub(super) type Channel = InterceptedService<tonic::transport::Channel, Bearer>;

/// A connection that mends itself.
#[derive(Clone)]
pub(super) struct Connection(Channel);

impl Connection {
    pub async fn open(address: &str, credentials: &Credentials) -> anyhow::Result<Self> {
        let bearer = Bearer::new(credentials.api_key.as_deref())?;
        let mut endpoint = endpoint(address, bearer.0.is_some())?;
        let is_tls = endpoint.uri().scheme_str() == Some("https");
        if is_tls {
            endpoint = endpoint.tls_config(trust(credentials.tls_ca.as_deref())?).context("cannot set up TLS")?;
        }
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
    super::serve::certificates(&pem).with_context(|| format!("{} holds no PEM certificate", path.display()))?;
    Ok(config.ca_certificate(Certificate::from_pem(pem)))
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

/// A refusal, which prints as the server's message.
#[derive(Debug, thiserror::Error)]
#[error("{}{}", printable(.0.message()), self.advice())]
pub(super) struct Refused(pub Status);

impl Refused {
    pub fn reason(&self) -> String {
        self.0.get_details_error_info().map(|info| info.reason).unwrap_or_default()
    }

    fn advice(&self) -> &'static str {
        if self.reason() == "API_KEY_MISSING" { "; give it as --api-key or CHAIN_REACTION_API_KEY" } else { "" }
    }

    /// The server is away or asks for patience, or the connection broke under the call.
    pub fn is_transient(&self) -> bool {
        let is_broken = matches!(self.0.code(), Code::Unknown | Code::Cancelled | Code::Internal);
        let is_too_soon = matches!(&*self.reason(), "RATE_LIMITED" | "TOO_MANY_CALLS");
        self.0.code() == Code::Unavailable || is_too_soon || is_broken && self.reason().is_empty()
    }
}

/// Makes a call that is safe to repeat, for as long as the server is away.
pub(super) async fn persist<T, F>(mut call: impl FnMut() -> F) -> Result<T, Refused>
where
    F: Future<Output = Result<Response<T>, Status>>,
{
    let began = Instant::now();
    loop {
        match call().await.map_err(Refused) {
            Err(refused) if refused.is_transient() => {
                if began.elapsed() >= QUIET_RETRIES {
                    warn_of_waiting(&refused);
                }
                tokio::time::sleep(RETRY_PAUSE).await;
            }
            answer => return answer.map(Response::into_inner),
        }
    }
}

fn warn_of_waiting(refused: &Refused) {
    static WARNED: Mutex<Option<Instant>> = Mutex::new(None);
    let mut warned = WARNED.lock().unwrap_or_else(PoisonError::into_inner);
    if warned.is_none_or(|at| at.elapsed() >= WARNING_INTERVAL) {
        *warned = Some(Instant::now());
        say!("warning: still trying the server: {refused}");
    }
}

/// For a command that a script waits on, and that should not outwait an outage.
pub(super) async fn in_time<T>(call: impl Future<Output = Result<T, Refused>>) -> anyhow::Result<T> {
    let answer = tokio::time::timeout(ONE_OFF_TIMEOUT, call).await;
    Ok(answer.ok().with_context(|| format!("gave up on the server after {} s", ONE_OFF_TIMEOUT.as_secs()))??)
}

/// `call!(connection.games().resign(request))` is [`persist`] with a fresh client and request for each attempt.
macro_rules! call {
    ($connection:ident.$service:ident().$method:ident($request:expr)) => {
        $crate::cli::client::persist(|| {
            let (mut client, request) = ($connection.$service(), $request.clone());
            async move { client.$method(request).await }
        })
    };
}
pub(super) use call;

/// Runs a command to its end, and then drops every task, which is what kills the bots that they own.
pub(super) fn block_on<T>(command: impl Future<Output = anyhow::Result<T>>) -> anyhow::Result<T> {
    let runtime = tokio::runtime::Runtime::new()?;
    let result = runtime.block_on(command);
    runtime.shutdown_timeout(Duration::from_secs(5));
    result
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
