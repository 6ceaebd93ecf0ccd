//! Reading a `postgres://` URL, without ever repeating its password.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use anyhow::{Context, ensure};
use percent_encoding::percent_decode_str;
use tokio_postgres::Config;
use tokio_postgres::config::{Host, TargetSessionAttrs};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::tls;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(3);

/// It prints as its hosts and database only.
#[derive(Clone)]
pub(crate) struct PostgresUrl {
    pub(super) config: Config,
    pub(super) tls: MakeRustlsConnect,
}

impl FromStr for PostgresUrl {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Self> {
        let rest = ["postgres://", "postgresql://"].iter().find_map(|scheme| text.strip_prefix(scheme));
        let rest = rest.context("it must begin with postgres://")?;
        // Otherwise a part of the password would be taken for a host or an option, and be printed as one.
        let credentials = rest.rsplit_once('@').map_or("", |(credentials, _)| credentials);
        ensure!(!credentials.contains(['@', '/', '?']), "write @, / and ? in a name or password as %40, %2F and %3F");

        // The driver knows neither root certificates nor the modes that check one.
        let (start, query) = text.split_once('?').unwrap_or((text, ""));
        let (mut mode, mut roots, mut others) = (None, None, Vec::new());
        for option in query.split('&').filter(|option| !option.is_empty()) {
            match option.split_once('=') {
                Some(("sslmode", value)) => mode = Some(value),
                Some(("sslrootcert", value)) => roots = Some(percent_decode_str(value).decode_utf8()?),
                _ => others.push(option),
            }
        }
        let mut config: Config = format!("{start}?{}", others.join("&")).parse()?;
        ensure!(!config.get_hosts().is_empty(), "it names no host, as in postgres://USER:PASSWORD@HOST/DATABASE");
        let (mode, tls) = tls::configure(mode, roots.as_deref())?;
        // A standby could miss an acknowledged move.
        config.ssl_mode(mode).target_session_attrs(TargetSessionAttrs::ReadWrite);
        if config.get_connect_timeout().is_none() {
            config.connect_timeout(CONNECT_TIMEOUT);
        }
        if config.get_application_name().is_none() {
            config.application_name("chain-reaction");
        }
        Ok(Self { config, tls })
    }
}

impl fmt::Display for PostgresUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ports = self.config.get_ports();
        let hosts = self.config.get_hosts().iter().enumerate().map(|(at, host)| {
            let port = ports.get(at).or(ports.first()).unwrap_or(&5432);
            match host {
                Host::Tcp(name) if name.contains(':') => format!("[{name}]:{port}"),
                Host::Tcp(name) => format!("{name}:{port}"),
                #[cfg(unix)]
                Host::Unix(folder) => format!("{}:{port}", folder.to_string_lossy().replace('/', "%2F")),
            }
        });
        write!(f, "postgres://{}/{}", hosts.collect::<Vec<_>>().join(","), self.config.get_dbname().unwrap_or_default())
    }
}
