//! Trying a call again while the server is away.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Context;
use tonic::{Code, Response, Status};
use tonic_types::StatusExt;

use crate::system::{printable, say};

/// How long a call is tried in silence, and then how long until the next warning of any call.
const QUIET_RETRIES: Duration = Duration::from_secs(2);
const WARNING_INTERVAL: Duration = Duration::from_secs(30);
const ONE_OFF_TIMEOUT: Duration = Duration::from_secs(30);

/// A refusal, which prints as the server's message.
#[derive(Debug, thiserror::Error)]
#[error("{}{}", printable(.0.message()), self.advice())]
pub(crate) struct Refused(pub Status);

impl Refused {
    pub fn reason(&self) -> String {
        self.0.get_details_error_info().map(|info| info.reason).unwrap_or_default()
    }

    fn advice(&self) -> &'static str {
        if self.reason() == "API_KEY_MISSING" { "; give it as --api-key or CHAIN_REACTION_API_KEY" } else { "" }
    }

    /// The server is away or asks for patience, or the connection broke under the call.
    pub fn is_transient(&self) -> bool {
        // The last is how a GOAWAY from a flood guard arrives.
        let is_broken =
            matches!(self.0.code(), Code::Unknown | Code::Cancelled | Code::Internal | Code::ResourceExhausted);
        let is_too_soon = matches!(&*self.reason(), "RATE_LIMITED" | "TOO_MANY_CALLS");
        self.0.code() == Code::Unavailable || is_too_soon || is_broken && self.reason().is_empty()
    }
}

/// The pauses between attempts. They double up to a limit, and each is cut by a random part, so that callers who failed
/// together do not come back together.
pub(crate) struct Backoff {
    next: Duration,
    longest: Duration,
}

impl Default for Backoff {
    /// For a client. It stays short, because the clocks run again as soon as the server is back.
    fn default() -> Self {
        Self::new(Duration::from_millis(25), Duration::from_millis(200))
    }
}

impl Backoff {
    pub fn new(first: Duration, longest: Duration) -> Self {
        Self { next: first, longest }
    }

    fn next_pause(&mut self) -> Duration {
        let pause = self.next.mul_f64(1.0 - fastrand::f64() / 2.0);
        self.next = (self.next * 2).min(self.longest);
        pause
    }

    pub async fn wait(&mut self) {
        tokio::time::sleep(self.next_pause()).await;
    }
}

/// Repeats `attempt` for as long as it fails in a way that `should_retry` accepts.
pub(crate) async fn retry_if<T, F>(
    mut should_retry: impl FnMut(&Refused) -> bool,
    mut attempt: impl FnMut() -> F,
) -> Result<T, Refused>
where
    F: Future<Output = Result<Response<T>, Status>>,
{
    let mut backoff = Backoff::default();
    loop {
        match attempt().await.map_err(Refused) {
            Err(refused) if should_retry(&refused) => backoff.wait().await,
            answer => return answer.map(Response::into_inner),
        }
    }
}

/// Makes a call that is safe to repeat, for as long as the server is away.
pub(crate) async fn retry<T, F>(attempt: impl FnMut() -> F) -> Result<T, Refused>
where
    F: Future<Output = Result<Response<T>, Status>>,
{
    let began = Instant::now();
    let should_retry = |refused: &Refused| {
        if refused.is_transient() && began.elapsed() >= QUIET_RETRIES {
            warn_of_waiting(refused);
        }
        refused.is_transient()
    };
    retry_if(should_retry, attempt).await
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
pub(crate) async fn in_time<T>(call: impl Future<Output = Result<T, Refused>>) -> anyhow::Result<T> {
    let answer = tokio::time::timeout(ONE_OFF_TIMEOUT, call).await;
    Ok(answer.ok().with_context(|| format!("gave up on the server after {} s", ONE_OFF_TIMEOUT.as_secs()))??)
}

/// `call!(connection.games().resign(request))` is [`retry`] with a fresh client and request for each attempt.
macro_rules! call {
    ($connection:ident.$service:ident().$method:ident($request:expr)) => {
        $crate::api::retry(|| {
            let (mut client, request) = ($connection.$service(), $request.clone());
            async move { client.$method(request).await }
        })
    };
}
pub(crate) use call;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pauses_double_up_to_the_limit_and_differ_between_callers() {
        let pauses = || {
            let mut backoff = Backoff::new(Duration::from_millis(10), Duration::from_millis(50));
            [(); 5].map(|()| backoff.next_pause())
        };
        for (pause, most) in pauses().into_iter().zip([10, 20, 40, 50, 50].map(Duration::from_millis)) {
            assert!(most / 2 <= pause && pause <= most, "{pause:?} of {most:?}");
        }
        assert_ne!(pauses(), pauses());
    }
}
