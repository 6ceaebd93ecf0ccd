//! Choosing the server of a game, when a flag, a link or a kept seat may each name it.

use std::env;
use std::path::{self, PathBuf};

use serde::{Deserialize, Serialize};

use super::client::{API_KEY_VARIABLE, Connection, Credentials, DEFAULT_SERVER, SERVER_VARIABLE, say};
use super::link::{Reference, origin};

/// How a server was reached. It is stored with a kept seat, so it may only gain optional fields.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Route {
    pub address: String,
    tls_ca: Option<PathBuf>,
    pub has_key: bool,
}

impl Route {
    pub fn of(reference: &Reference) -> Option<Self> {
        Some(Self { address: reference.server.clone()?, tls_ca: None, has_key: false })
    }
}

#[derive(clap::Args)]
pub(super) struct Remote {
    /// The server's address; https://HOST:PORT for TLS [default: the link's, CHAIN_REACTION_SERVER or 127.0.0.1:50051]
    #[arg(long, value_name = "HOST:PORT")]
    pub server: Option<String>,
    #[command(flatten)]
    credentials: Credentials,
}

impl Remote {
    /// `--server` wins over `known`, and that over the variable.
    pub async fn connect(&self, known: Option<Route>) -> anyhow::Result<(Connection, Route)> {
        let usual = env::var(SERVER_VARIABLE).ok().filter(|address| !address.is_empty());
        let chosen = self.server.clone().or(usual).unwrap_or_else(|| DEFAULT_SERVER.into());
        let known = known.filter(|_| self.server.is_none());
        let Route { address, tls_ca, has_key } =
            known.unwrap_or_else(|| Route { address: chosen.clone(), tls_ca: None, has_key: true });

        let mut api_key = self.credentials.api_key.clone().filter(|key| !key.trim().is_empty());
        // Anybody can send a link, and following one must not hand them the key that is always in the environment.
        let is_stranger = !has_key && origin(&address) != origin(&chosen);
        if is_stranger && api_key.is_some() && api_key == env::var(API_KEY_VARIABLE).ok() {
            say!("{API_KEY_VARIABLE} is not sent to {address} unless you add --server {address}");
            api_key = None;
        }
        let tls_ca = self.credentials.tls_ca.clone().or(tls_ca).map(path::absolute).transpose()?;
        let route = Route { address, tls_ca: tls_ca.clone(), has_key: api_key.is_some() };
        Ok((Connection::open(&route.address, &Credentials { api_key, tls_ca }).await?, route))
    }
}
