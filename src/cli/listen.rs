//! The flags that say whom a server lets in, which `serve` and `tournament run` share.

use std::path::PathBuf;

use anyhow::Result;
use clap::builder::FalseyValueParser;

use super::flags::Role;
use crate::server::ListenOptions;
use crate::server::grpc::Origin;

#[derive(clap::Args)]
pub(super) struct Listen {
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

impl Listen {
    pub const FLAGS: [&str; 6] = ["keys", "anonymous_role", "tls_cert", "tls_key", "no_web", "allow_origin"];
}

impl From<Listen> for ListenOptions {
    fn from(arguments: Listen) -> Self {
        Self {
            keys: arguments.keys,
            anonymous_role: arguments.anonymous_role.map(Into::into),
            tls_cert: arguments.tls_cert,
            tls_key: arguments.tls_key,
            no_web: arguments.no_web,
            allow_origin: arguments.allow_origin.concat(),
        }
    }
}
