//! Choosing the server of a game, when a flag, a link or a kept seat may each name it.

use std::env;
use std::path::{self, PathBuf};

use serde::{Deserialize, Serialize};

use crate::api::API_KEY_VARIABLE;
use crate::api::Connection;
use crate::api::Credentials;
use crate::api::DEFAULT_SERVER;
use crate::api::SERVER_VARIABLE;
use crate::api::link::{Reference, origin};
use crate::system::say;

/// How a server was reached. It is stored with a kept seat, so it may only gain optional fields.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Route {
    pub address: String,
    tls_ca: Option<PathBuf>,
    pub has_key: bool,
    /// Whether that key was the one in the environment, which may then be sent to this server again.
    has_usual_key: bool,
}

impl Route {
    pub fn of(reference: &Reference) -> Option<Self> {
        Some(Self { address: reference.server.clone()?, tls_ca: None, has_key: false, has_usual_key: false })
    }
}

/// What the flags say about the server.
pub(crate) struct Remote {
    pub server: Option<String>,
    pub credentials: Credentials,
}

impl Remote {
    /// `--server` wins over `known`, and that over the variable.
    pub(super) async fn connect(&self, known: Option<Route>) -> anyhow::Result<(Connection, Route)> {
        let usual = env::var(SERVER_VARIABLE).ok().filter(|address| !address.is_empty());
        let chosen = self.server.clone().or(usual).unwrap_or_else(|| DEFAULT_SERVER.into());
        let known = known.filter(|_| self.server.is_none());
        let (address, tls_ca, has_usual_key) =
            known.map_or((chosen.clone(), None, true), |known| (known.address, known.tls_ca, known.has_usual_key));

        let mut api_key = self.credentials.api_key.clone().filter(|key| !key.trim().is_empty());
        // Anybody can send a link, and following one must not hand them the key that is always in the environment.
        let is_stranger = !has_usual_key && origin(&address) != origin(&chosen);
        let is_usual_key = api_key.is_some() && api_key == env::var(API_KEY_VARIABLE).ok();
        if is_stranger && is_usual_key {
            say!("{API_KEY_VARIABLE} is not sent to {address} unless you add --server {address}");
            api_key = None;
        }
        let tls_ca = self.credentials.tls_ca.clone().or(tls_ca).map(path::absolute).transpose()?;
        let (has_key, has_usual_key) = (api_key.is_some(), is_usual_key && !is_stranger);
        let route = Route { address, tls_ca: tls_ca.clone(), has_key, has_usual_key };
        Ok((Connection::open(&route.address, &Credentials { api_key, tls_ca }).await?, route))
    }
}
