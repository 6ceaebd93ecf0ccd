//! What the commands that call a server share.

use std::time::Duration;

use anyhow::{Context, anyhow};
use tonic::transport::{Channel, Endpoint};
use tonic::{Code, Response, Status};
use tonic_health::pb::health_client::HealthClient;
use tonic_types::StatusExt;

use crate::grpc::pb::game_service_client::GameServiceClient;
use crate::grpc::pb::tournament_service_client::TournamentServiceClient;

pub(super) const RETRY_PAUSE: Duration = Duration::from_millis(100);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// A stream has no deadline, so only pings can tell a quiet one from a dead connection.
const KEEPALIVE: Duration = Duration::from_secs(20);

/// A connection that mends itself.
#[derive(Clone)]
pub(super) struct Connection(Channel);

impl Connection {
    pub async fn open(address: &str) -> anyhow::Result<Self> {
        let url = if address.contains("://") { address.into() } else { format!("http://{address}") };
        let endpoint =
            Endpoint::from_shared(url).map_err(|_| anyhow!("{address:?} is not an address such as 127.0.0.1:50051"))?;
        let channel = endpoint.connect_timeout(CONNECT_TIMEOUT).http2_keep_alive_interval(KEEPALIVE).connect().await;
        channel
            .map(Self)
            .ok()
            .with_context(|| format!("no server answers at {address}: start one with `chain-reaction serve`"))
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

/// A refusal, which prints as the server's message.
#[derive(Debug, thiserror::Error)]
#[error("{}", .0.message())]
pub(super) struct Refused(pub Status);

impl Refused {
    pub fn reason(&self) -> String {
        self.0.get_details_error_info().map(|info| info.reason).unwrap_or_default()
    }

    /// The server is away, or the connection broke under the call.
    pub fn is_transient(&self) -> bool {
        let is_broken = matches!(self.0.code(), Code::Unknown | Code::Cancelled | Code::Internal);
        self.0.code() == Code::Unavailable || is_broken && self.reason().is_empty()
    }
}

/// Makes a call that is safe to repeat, for as long as the server is away.
pub(super) async fn persist<T, F>(mut call: impl FnMut() -> F) -> Result<T, Refused>
where
    F: Future<Output = Result<Response<T>, Status>>,
{
    loop {
        match call().await.map_err(Refused) {
            Err(refused) if refused.is_transient() => tokio::time::sleep(RETRY_PAUSE).await,
            answer => return answer.map(Response::into_inner),
        }
    }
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

/// Tells the person at the terminal. Results go to stdout instead.
macro_rules! say {
    ($($text:tt)+) => {{
        use std::io::Write;
        let _ = writeln!(std::io::stderr(), $($text)+);
    }};
}
pub(super) use say;
