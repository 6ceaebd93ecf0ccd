//! The lists in `host`, `hostaddr` and `port`.

use std::fmt;
use std::net::IpAddr;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::Parameters;

/// Where builds of PostgreSQL put their socket.
const SOCKET_FOLDERS: [&str; 3] = ["/var/run/postgresql", "/run/postgresql", "/tmp"];

#[derive(Clone)]
pub(in crate::server::store::postgres) struct Host {
    /// Or the folder of a socket.
    pub name: String,
    /// Where to connect, instead of looking the name up.
    pub address: Option<IpAddr>,
    pub port: u16,
}

impl Host {
    pub fn is_socket(&self) -> bool {
        self.name.starts_with('/')
    }

    /// What the password file may call it.
    pub(super) fn aliases(&self) -> Vec<&str> {
        let is_local = SOCKET_FOLDERS.contains(&self.name.as_str());
        [self.name.as_str()].into_iter().chain(is_local.then_some("localhost")).collect()
    }
}

impl fmt::Display for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, port, .. } = self;
        if name.contains(':') { write!(f, "[{name}]:{port}") } else { write!(f, "{}:{port}", name.replace('/', "%2F")) }
    }
}

pub(super) fn read(parameters: &Parameters) -> Result<Vec<Host>> {
    let list = |name| parameters.text(name).map_or(Vec::new(), |text| text.split(',').map(str::trim).collect());
    let origin = |name: &'static str| parameters.get(name).map_or(name, |setting| &setting.origin);
    let (names, addresses, ports) = (list("host"), list("hostaddr"), list("port"));
    let count = names.len().max(addresses.len()).max(1);
    let are_paired = names.is_empty() || addresses.is_empty() || names.len() == addresses.len();
    ensure!(are_paired, "{} must have one address for each host", origin("hostaddr"));
    ensure!(ports.len() <= 1 || ports.len() == count, "{} must have one port, or one for each host", origin("port"));

    let host = |at: usize| {
        let port = entry(&ports, at % ports.len().max(1)).map_or(Ok(5432), str::parse).ok();
        let port = port.with_context(|| format!("{} must be a number up to 65535", origin("port")))?;
        let address = entry(&addresses, at).map(str::parse::<IpAddr>).transpose().ok();
        let address = address.with_context(|| format!("{} must be an IP address", origin("hostaddr")))?;
        let name = match (entry(&names, at), address) {
            (Some(name), _) if address.is_none() || !name.starts_with('/') => name.into(),
            (_, Some(address)) => address.to_string(),
            _ => default_socket(port)?.into(),
        };
        ensure!(!name.starts_with('@'), "abstract sockets are not supported: give the folder of a socket file as host");
        Ok(Host { name, address, port })
    };
    (0..count).map(host).collect()
}

fn entry<'a>(list: &[&'a str], at: usize) -> Option<&'a str> {
    list.get(at).copied().filter(|entry| !entry.is_empty())
}

fn default_socket(port: u16) -> Result<&'static str> {
    let has_socket = |folder: &&str| Path::new(folder).join(format!(".s.PGSQL.{port}")).exists();
    SOCKET_FOLDERS.into_iter().find(has_socket).context(
        "it names no host, as in postgres://USER:PASSWORD@HOST/DATABASE, and no server has a socket in the usual folders",
    )
}
