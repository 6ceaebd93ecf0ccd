//! Where a server listens, and whom it lets in.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use tokio::net::{TcpListener, lookup_host};

use super::keys::KeysFile;
use super::{reload, tls};
use crate::server::grpc::Access;
use crate::server::grpc::Key;
use crate::server::grpc::Limits;
use crate::server::grpc::Listener;
use crate::server::grpc::Origin;
use crate::server::grpc::Origins;
use crate::server::grpc::Role;
use crate::server::grpc::Web;

#[derive(Default)]
pub(crate) struct ListenOptions {
    pub keys: Option<PathBuf>,
    pub anonymous_role: Option<Role>,
    pub tls_cert: Option<PathBuf>,
    pub tls_key: Option<PathBuf>,
    pub no_web: bool,
    pub allow_origin: Vec<Origin>,
}

pub(crate) struct Listening {
    pub listener: Listener,
    pub access: Arc<Access>,
    pub web: Web,
}

impl Listening {
    /// Where a browser on this machine finds the page, if there is one.
    pub fn page(&self) -> Option<String> {
        let address = self.listener.socket.local_addr().ok().filter(|_| self.web.shows_page)?;
        let scheme = if self.listener.tls.is_some() { "https" } else { "http" };
        Some(match address.ip().is_unspecified() {
            true => format!("{scheme}://localhost:{}/", address.port()),
            false => format!("{scheme}://{address}/"),
        })
    }
}

impl ListenOptions {
    /// Otherwise it serves this machine alone, and trusts whoever is there.
    pub fn is_shared(&self) -> bool {
        self.keys.is_some() || self.anonymous_role.is_some()
    }

    /// `own_key` is let in beside those of the file.
    pub async fn open(&self, listen: &str, limits: Limits, own_key: Option<Key>) -> Result<Listening> {
        let cannot_listen = || format!("cannot listen on {listen}");
        let addresses: Vec<_> = lookup_host(listen).await.with_context(cannot_listen)?.collect();
        // A command's own server is reached by its contestants.
        let on_loopback = if own_key.is_some() { Role::Organise } else { Role::Admin };
        let access = Arc::new(Access::new(limits, self.anonymous_role(&addresses, on_loopback)?, self.keys.is_some()));
        access.set_keys(own_key.clone());
        if let Some(path) = self.keys.clone() {
            let access = access.clone();
            reload::follow(vec![path.clone()], move |texts| {
                access.set_keys(KeysFile::parse(texts[0].clone(), &path)?.keys().cloned().chain(own_key.clone()));
                Ok(())
            })?;
        }
        let tls = self.tls_cert.as_ref().zip(self.tls_key.as_ref()).map(|(cert, key)| tls::acceptor(cert, key));
        let tls = tls.transpose()?;
        let socket = TcpListener::bind(&addresses[..]).await.with_context(cannot_listen)?;
        if tls.is_none() && !is_loopback(&addresses) {
            tracing::warn!(
                "without --tls-cert or a proxy that speaks TLS, keys and tokens cross the network as they are"
            );
        }
        let trusts_loopback = !self.is_shared();
        let web =
            Web { shows_page: !self.no_web, origins: Origins { listed: self.allow_origin.clone(), trusts_loopback } };
        Ok(Listening { listener: Listener { socket, tls }, access, web })
    }

    fn anonymous_role(&self, addresses: &[SocketAddr], on_loopback: Role) -> Result<Option<Role>> {
        if self.is_shared() {
            Ok(self.anonymous_role)
        } else if is_loopback(addresses) {
            Ok(Some(on_loopback))
        } else {
            bail!(
                "other machines could reach this address: give --keys FILE, or let everybody in with \
                 --anonymous-role watch, play or organise"
            )
        }
    }
}

fn is_loopback(addresses: &[SocketAddr]) -> bool {
    addresses.iter().all(|address| address.ip().to_canonical().is_loopback())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_loopback_is_open_unless_a_flag_says_so() {
        let role = |options: &ListenOptions, addresses: &[&str]| {
            options
                .anonymous_role(
                    &addresses.iter().map(|address| address.parse().unwrap()).collect::<Vec<_>>(),
                    Role::Admin,
                )
                .ok()
        };
        let with_keys = ListenOptions { keys: Some("keys.txt".into()), ..ListenOptions::default() };
        let open = ListenOptions { anonymous_role: Some(Role::Play), ..ListenOptions::default() };

        assert_eq!(role(&ListenOptions::default(), &["127.0.0.9:1", "[::1]:1"]), Some(Some(Role::Admin)));
        assert_eq!(role(&with_keys, &["127.0.0.1:1"]), Some(None));
        for elsewhere in [&["0.0.0.0:1"][..], &["[::]:1"], &["127.0.0.1:1", "192.0.2.1:1"]] {
            let roles = [&ListenOptions::default(), &with_keys, &open].map(|options| role(options, elsewhere));
            assert_eq!(roles, [None, Some(None), Some(Some(Role::Play))]);
        }
    }
}
