//! Reading a `postgres://` URL as libpq does, without ever repeating its password.

mod hosts;
mod parameters;
mod passfile;
mod service_file;
mod syntax;

use std::fmt;
use std::net::IpAddr;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use anyhow::{Context, Result};
use tokio_postgres::Config;
use tokio_postgres::config::{ChannelBinding, SslNegotiation};

use super::tls::Tls;
pub(super) use hosts::Host;
pub(super) use parameters::{Parameters, home_file};

/// For the TCP handshake alone, unless `connect_timeout` is given.
const DIAL_TIMEOUT: Duration = Duration::from_secs(3);

/// It prints as its hosts and database only.
#[derive(Clone)]
pub(crate) struct PostgresUrl {
    pub(super) hosts: Vec<Host>,
    pub(super) shuffles_hosts: bool,
    pub(super) connect_timeout: Option<Duration>,
    pub(super) tls: Option<Tls>,
    /// What all hosts have in common.
    config: Config,
    passfile: Option<PathBuf>,
}

/// Where a connection's password is from.
pub(super) enum Password {
    Given,
    InFile(PathBuf),
    /// With what to say should the server ask for one.
    Missing(String),
}

impl FromStr for PostgresUrl {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let parameters = Parameters::gather(syntax::parse(text)?)?;
        let hosts = hosts::read(&parameters)?;
        refuse_unsupported(&parameters, &hosts)?;
        let connect_timeout = positive(&parameters, "connect_timeout")?.map(Duration::from_secs);
        let mut config = Config::new();
        config.connect_timeout(connect_timeout.unwrap_or(DIAL_TIMEOUT));
        configure_login(&mut config, &parameters)?;
        configure_tcp(&mut config, &parameters)?;
        let tls = Tls::new(&parameters, hosts.iter().any(|host| !host.is_socket()))?;
        if tls.as_ref().is_some_and(|tls| tls.is_direct) {
            config.ssl_negotiation(SslNegotiation::Direct);
        }
        Ok(Self {
            hosts,
            shuffles_hosts: parameters.choice("load_balance_hosts", &["disable", "random"])? == Some("random"),
            connect_timeout,
            tls,
            config,
            passfile: parameters.text("passfile").map(PathBuf::from),
        })
    }
}

impl PostgresUrl {
    pub(super) fn config_for(&self, host: &Host, address: Option<IpAddr>) -> (Config, Password) {
        let mut config = self.config.clone();
        config.host(&host.name).port(host.port);
        if let Some(address) = address {
            config.hostaddr(address);
        }
        if config.get_password().is_some() {
            return (config, Password::Given);
        }
        let advice = "it asks for a password: give one in the URL, in PGPASSWORD or in ~/.pgpass";
        // Read for every connection, so that a password can be changed without a restart.
        let Some(path) = self.passfile.clone().or_else(|| home_file(".pgpass")) else {
            return (config, Password::Missing(advice.into()));
        };
        let user = self.config.get_user().unwrap_or_default();
        let database = self.config.get_dbname().unwrap_or(user);
        match passfile::look_up(&path, [&host.aliases(), &[&host.port.to_string()], &[database], &[user]]) {
            Ok(password) => (config.password(password).clone(), Password::InFile(path)),
            Err(error) => (config, Password::Missing(format!("{advice} ({} is of no use: {error})", path.display()))),
        }
    }
}

/// Ignoring any of these would give less than was asked for.
fn refuse_unsupported(parameters: &Parameters, hosts: &[Host]) -> Result<()> {
    parameters.refuse(
        "gssencmode",
        &["disable", "prefer"],
        "set it to disable, and encrypt with sslmode=verify-full",
    )?;
    parameters.refuse("replication", &["0", "false", "no", "off"], "remove it")?;
    parameters.refuse("min_protocol_version", &["3.0"], "set it to 3.0")?;
    parameters.refuse("sslcertmode", &["disable", "allow"], "set it to allow or disable")?;
    for key in ["scram_client_key", "scram_server_key"] {
        parameters.refuse(key, &[], "give the password instead")?;
    }
    // Channel binding is a part of SCRAM, so requiring it rules out every other method.
    let implied: &[_] = if parameters.text("channel_binding") == Some("require") { &["scram-sha-256"] } else { &[] };
    parameters.refuse("require_auth", implied, "remove it; channel_binding=require insists on SCRAM over TLS")?;
    if hosts.iter().any(Host::is_socket) {
        parameters.refuse(
            "requirepeer",
            &[],
            "remove it, and keep the socket in a folder that only its owner can write",
        )?;
    }
    // Whichever is given, only a host that takes writes is of any use.
    let kinds = ["any", "read-write", "read-only", "primary", "standby", "prefer-standby"];
    parameters.choice("target_session_attrs", &kinds).map(drop)
}

fn configure_login(config: &mut Config, parameters: &Parameters) -> Result<()> {
    match parameters.text("user") {
        Some(user) => config.user(user),
        None => config.user(whoami::username().ok().context("it names no user, as in postgres://USER@HOST/DATABASE")?),
    };
    if let Some(password) = parameters.get("password") {
        config.password(&password.bytes);
    }
    if let Some(database) = parameters.text("dbname") {
        config.dbname(database);
    }
    if let Some(options) = parameters.text("options") {
        config.options(options);
    }
    let name = parameters.text("application_name").or(parameters.text("fallback_application_name"));
    config.application_name(name.unwrap_or("chain-reaction"));
    config.channel_binding(match parameters.choice("channel_binding", &["disable", "prefer", "require"])? {
        Some("disable") => ChannelBinding::Disable,
        Some("require") => ChannelBinding::Require,
        _ => ChannelBinding::Prefer,
    });
    Ok(())
}

fn configure_tcp(config: &mut Config, parameters: &Parameters) -> Result<()> {
    config.keepalives(parameters.number("keepalives")? != Some(0));
    if let Some(seconds) = positive(parameters, "keepalives_idle")? {
        config.keepalives_idle(Duration::from_secs(seconds));
    }
    if let Some(seconds) = positive(parameters, "keepalives_interval")? {
        config.keepalives_interval(Duration::from_secs(seconds));
    }
    if let Some(count) = positive(parameters, "keepalives_count")?.or(positive(parameters, "keepalives_retries")?) {
        config.keepalives_retries(count as u32);
    }
    if let Some(ms) = positive(parameters, "tcp_user_timeout")? {
        config.tcp_user_timeout(Duration::from_millis(ms));
    }
    Ok(())
}

/// Zero or less asks for the default.
fn positive(parameters: &Parameters, name: &str) -> Result<Option<u64>> {
    Ok(parameters.number(name)?.filter(|&number| number > 0).map(|number| number.min(i32::MAX.into()).cast_unsigned()))
}

impl fmt::Display for PostgresUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let hosts: Vec<_> = self.hosts.iter().map(Host::to_string).collect();
        write!(f, "postgres://{}/{}", hosts.join(","), self.config.get_dbname().unwrap_or_default())
    }
}
