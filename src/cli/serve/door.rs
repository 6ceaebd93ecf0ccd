//! Where a server listens, and whom it lets in.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use clap::builder::FalseyValueParser;
use tokio::net::{TcpListener, lookup_host};

use super::{reload, tls};
use crate::cli::keys::KeysFile;
use crate::grpc::{Access, Key, Limits, Listener, Origin, Origins, Role, Web};

#[derive(Default, clap::Args)]
pub(in crate::cli) struct Door {
    /// Ask callers for one of the API keys in this file, which `keys add` makes. Changes need no restart
    #[arg(long, env = "CHAIN_REACTION_KEYS", value_name = "FILE")]
    keys: Option<PathBuf>,
    /// What callers without a key may do [default: everything on loopback without --keys, else nothing]
    #[arg(long, env = "CHAIN_REACTION_ANONYMOUS_ROLE", value_name = "ROLE", value_enum, ignore_case = true)]
    anonymous_role: Option<Role>,
    /// Speak TLS, with this PEM certificate and its chain. Changes need no restart
    #[arg(long, env = "CHAIN_REACTION_TLS_CERT", value_name = "FILE", requires = "tls_key")]
    tls_cert: Option<PathBuf>,
    /// The certificate's PEM private key
    #[arg(long, env = "CHAIN_REACTION_TLS_KEY", value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
    /// Do not show the browser client at /
    #[arg(long, env = "CHAIN_REACTION_NO_WEB", value_parser = FalseyValueParser::new())]
    no_web: bool,
    /// Let pages from this origin call over gRPC-Web, such as https://example.com; repeat it, or use commas
    #[arg(long, env = "CHAIN_REACTION_ALLOW_ORIGIN", value_name = "ORIGIN", value_parser = origins)]
    allow_origin: Vec<OriginList>,
}

/// Named, so that clap takes it for one value. It may be empty, as a variable in a compose file often is.
type OriginList = Vec<Origin>;

fn origins(text: &str) -> Result<OriginList> {
    Ok(text.split(',').filter(|origin| !origin.trim().is_empty()).map(str::parse).collect::<Result<_, _>>()?)
}

pub(in crate::cli) struct Opened {
    pub listener: Listener,
    pub access: Arc<Access>,
    pub web: Web,
}

impl Opened {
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

impl Door {
    pub const FLAGS: [&str; 6] = ["keys", "anonymous_role", "tls_cert", "tls_key", "no_web", "allow_origin"];

    /// `own_key` is let in beside those of the file.
    pub async fn open(&self, listen: &str, limits: Limits, own_key: Option<Key>) -> Result<Opened> {
        let cannot_listen = || format!("cannot listen on {listen}");
        let addresses: Vec<_> = lookup_host(listen).await.with_context(cannot_listen)?.collect();
        let access = Arc::new(Access::new(limits, self.anonymous_role(&addresses)?, self.keys.is_some()));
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
        let trusts_loopback = self.keys.is_none() && self.anonymous_role.is_none();
        let web =
            Web { shows_page: !self.no_web, origins: Origins { listed: self.allow_origin.concat(), trusts_loopback } };
        Ok(Opened { listener: Listener { socket, tls }, access, web })
    }

    fn anonymous_role(&self, addresses: &[SocketAddr]) -> Result<Option<Role>> {
        if self.anonymous_role.is_some() || self.keys.is_some() {
            Ok(self.anonymous_role)
        } else if is_loopback(addresses) {
            Ok(Some(Role::Organise))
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
        let role = |door: &Door, addresses: &[&str]| {
            door.anonymous_role(&addresses.iter().map(|address| address.parse().unwrap()).collect::<Vec<_>>()).ok()
        };
        let with_keys = Door { keys: Some("keys.txt".into()), ..Door::default() };
        let open = Door { anonymous_role: Some(Role::Play), ..Door::default() };

        assert_eq!(role(&Door::default(), &["127.0.0.9:1", "[::1]:1"]), Some(Some(Role::Organise)));
        assert_eq!(role(&with_keys, &["127.0.0.1:1"]), Some(None));
        for elsewhere in [&["0.0.0.0:1"][..], &["[::]:1"], &["127.0.0.1:1", "192.0.2.1:1"]] {
            let roles = [&Door::default(), &with_keys, &open].map(|door| role(door, elsewhere));
            assert_eq!(roles, [None, Some(None), Some(Some(Role::Play))]);
        }
    }
}
