//! Finding, among a URL's hosts, the one that takes writes.

use std::net::IpAddr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use tokio::time::timeout;

use super::session::{self, Session};
use super::url::{Host, Password};
use super::{PostgresUrl, pooler};

/// For logging in at one address, unless `connect_timeout` is given.
const TIMEOUT: Duration = Duration::from_secs(10);
const TIMEOUT_IN_A_LIST: Duration = Duration::from_secs(5);

/// Its clones share what they learn, so that a host that is down does not delay every connection.
#[derive(Clone)]
pub(super) struct Connector {
    url: Arc<PostgresUrl>,
    history: Arc<Mutex<History>>,
    needs_writes: bool,
}

struct History {
    /// The order in which to try the hosts. One that fails goes to the back.
    order: Vec<usize>,
    /// The host and address that passed every check last.
    checked: Option<(usize, Option<IpAddr>)>,
}

impl History {
    fn put_last(&mut self, host: usize) {
        self.order.sort_by_key(|&other| other == host);
    }
}

impl Connector {
    pub fn new(url: &PostgresUrl) -> Self {
        let mut order: Vec<_> = (0..url.hosts.len()).collect();
        if url.shuffles_hosts {
            fastrand::shuffle(&mut order);
        }
        Self {
            url: Arc::new(url.clone()),
            history: Arc::new(Mutex::new(History { order, checked: None })),
            needs_writes: true,
        }
    }

    /// This one takes a standby or a read-only database too.
    pub fn for_reading(url: &PostgresUrl) -> Self {
        Self { needs_writes: false, ..Self::new(url) }
    }

    pub fn host_timeout(&self) -> Duration {
        self.url.connect_timeout.unwrap_or(if self.url.hosts.len() > 1 { TIMEOUT_IN_A_LIST } else { TIMEOUT })
    }

    /// After an outage anything may be behind the same address, so it is checked again.
    pub fn start_over(&self, was_silent: bool) {
        let mut history = self.history();
        if let Some((host, _)) = history.checked.take()
            && was_silent
        {
            history.put_last(host);
        }
    }

    /// Gives a session of our own, which takes writes and has no settings yet.
    pub async fn open(&self) -> Result<Session> {
        let (order, mut failures) = (self.history().order.clone(), Vec::new());
        for at in order {
            match self.try_host(at).await {
                Ok(session) => return Ok(session),
                Err(error) if self.url.hosts.len() == 1 => return Err(error),
                Err(error) => failures.push(format!("{}: {error:#}", self.url.hosts[at])),
            }
            self.history().put_last(at);
        }
        bail!(failures.join("; "))
    }

    async fn try_host(&self, at: usize) -> Result<Session> {
        let mut addresses = self.resolve(&self.url.hosts[at]).await?;
        let checked = self.history().checked;
        addresses.sort_by_key(|&address| Some((at, address)) != checked);
        let mut failures = Vec::new();
        for address in addresses {
            match self.try_address(&self.url.hosts[at], address, checked == Some((at, address))).await {
                Ok(session) => {
                    self.history().checked = Some((at, address));
                    return Ok(session);
                }
                Err(error) => failures.push(format!("{error:#}")),
            }
        }
        failures.dedup();
        bail!(failures.join("; "))
    }

    /// A socket has no address.
    async fn resolve(&self, host: &Host) -> Result<Vec<Option<IpAddr>>> {
        if host.address.is_some() || host.is_socket() {
            return Ok(vec![host.address]);
        }
        let found = timeout(self.host_timeout(), tokio::net::lookup_host((host.name.as_str(), host.port))).await;
        let found = found.map_err(|_| anyhow!("looking up its name takes too long"))??;
        let mut addresses: Vec<_> = found.map(|found| Some(found.ip())).collect();
        if self.url.shuffles_hosts {
            fastrand::shuffle(&mut addresses);
        }
        Ok(addresses)
    }

    async fn try_address(&self, host: &Host, address: Option<IpAddr>, is_checked: bool) -> Result<Session> {
        let session = self.log_in(host, address).await?;
        if !is_checked {
            let other = self.log_in(host, address).await.context("it takes one connection, but not a second")?;
            // Its many round trips are slow to a distant host, so `connect_timeout` may be too short for it.
            let check = timeout(TIMEOUT, pooler::check_session_mode(&session.client, &other.client)).await;
            check.map_err(|_| anyhow!("it has stopped answering"))??;
            let _ = timeout(TIMEOUT, other.close()).await;
        }
        Ok(session)
    }

    async fn log_in(&self, host: &Host, address: Option<IpAddr>) -> Result<Session> {
        let (config, password) = self.url.config_for(host, address);
        // PostgreSQL has no TLS on a socket, so its own clients ignore `sslmode` there.
        let tls = self.url.tls.as_ref().filter(|_| !host.is_socket());
        let log_in = async {
            let session = Session::open(&config, tls).await.map_err(|error| match password {
                Password::Missing(advice) if error.to_string().contains("password missing") => anyhow!(advice),
                Password::InFile(path) if error.to_string().contains("password") => {
                    anyhow!("{error:#} (the password is from {})", path.display())
                }
                _ => error,
            })?;
            if self.needs_writes {
                session::check_writable(&session.client).await?;
            }
            Ok(session)
        };
        let limit = self.host_timeout();
        timeout(limit, log_in).await.map_err(|_| anyhow!("it does not answer within {limit:?} (connect_timeout)"))?
    }

    fn history(&self) -> MutexGuard<'_, History> {
        self.history.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
