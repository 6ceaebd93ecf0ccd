//! What `sslmode` and the other TLS parameters ask for. They mean what they do to PostgreSQL's own clients.

mod attempt;
mod chain;
mod files;
mod names;
mod verifier;

use std::error::Error;
use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use rustls::crypto::ring;
use rustls::sign::SingleCertAndKey;
use rustls::version::{TLS12, TLS13};
use rustls::{AlertDescription, CertificateError, ClientConfig, SupportedProtocolVersion};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::url::{Parameters, home_file};
use attempt::Attempt;
use files::Roots;
use verifier::{Distrust, Verifier};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    Allow,
    Prefer,
    Require,
}

#[derive(Clone)]
pub(super) struct Tls {
    pub mode: Mode,
    /// Whether the handshake comes first, without asking the server.
    pub is_direct: bool,
    connector: MakeRustlsConnect,
}

impl Tls {
    /// Gives none if no connection will be encrypted.
    pub fn new(parameters: &Parameters, has_tcp_hosts: bool) -> Result<Option<Self>> {
        let system = parameters.get("sslrootcert").filter(|roots| roots.text == "system");
        let modes = ["disable", "allow", "prefer", "require", "verify-ca", "verify-full"];
        let name = parameters.choice("sslmode", &modes)?;
        let name = name.unwrap_or(if system.is_some() { "verify-full" } else { "prefer" });
        let is_direct = parameters.choice("sslnegotiation", &["postgres", "direct"])? == Some("direct");
        let mode = match name {
            _ if name == "disable" || !has_tcp_hosts => return Ok(None),
            "allow" => Mode::Allow,
            "prefer" => Mode::Prefer,
            _ => Mode::Require,
        };
        ensure!(mode == Mode::Require || !is_direct, "sslnegotiation=direct needs sslmode=require or verify-full");
        if let Some(system) = system {
            // Anybody can get a public authority to sign for some name.
            ensure!(name == "verify-full", "{}=system needs sslmode=verify-full", system.origin);
        }

        #[allow(deprecated, reason = "ring has no post-quantum key exchange, but it keeps the build small")]
        let provider = Arc::new(ring::default_provider());
        let verifier = Verifier {
            roots: roots(parameters, name, mode)?,
            checks_name: name == "verify-full",
            algorithms: provider.signature_verification_algorithms,
        };
        let identity = files::client_identity(parameters, &provider)?;
        let builder = ClientConfig::builder_with_provider(provider).with_protocol_versions(&versions(parameters)?)?;
        let builder = builder.dangerous().with_custom_certificate_verifier(Arc::new(verifier));
        let mut config = match identity {
            Some(identity) => builder.with_client_cert_resolver(Arc::new(SingleCertAndKey::from(identity))),
            None => builder.with_no_client_auth(),
        };
        config.alpn_protocols = vec![b"postgresql".into()];
        config.enable_sni = parameters.number("sslsni")? != Some(0);
        Ok(Some(Self { mode, is_direct, connector: MakeRustlsConnect::new(config) }))
    }

    pub fn attempt(&self) -> Attempt<MakeRustlsConnect> {
        Attempt::new(self.connector.clone())
    }
}

/// The authorities that the server's certificate must come from, if any.
fn roots(parameters: &Parameters, mode_name: &str, mode: Mode) -> Result<Option<Roots>> {
    // Below `require`, libpq answers a failed check against this file by dropping TLS, which is worse than no check.
    let default_file = home_file(".postgresql/root.crt").filter(|_| mode == Mode::Require);
    let roots = match (parameters.get("sslrootcert"), default_file, mode_name) {
        (Some(given), _, _) if given.text == "system" => Roots::system()?,
        (Some(given), _, _) => Roots::read(given.text.as_ref(), format!("{}={}", given.origin, given.text))?,
        (None, Some(file), _) => Roots::read(&file, file.display().to_string())?,
        (None, None, "verify-full") => Roots::system()?,
        (None, None, "verify-ca") => bail!("sslmode=verify-ca needs sslrootcert=FILE, or ~/.postgresql/root.crt"),
        (None, None, _) => return Ok(None),
    };
    for list in ["sslcrl", "sslcrldir"] {
        parameters.refuse(list, &[], "revocation lists are not read, so remove it")?;
    }
    if let Some(list) = home_file(".postgresql/root.crl") {
        tracing::warn!(file = %list.display(), "revocation lists are not read");
    }
    Ok(Some(roots))
}

fn versions(parameters: &Parameters) -> Result<Vec<&'static SupportedProtocolVersion>> {
    let names = ["TLSv1", "TLSv1.1", "TLSv1.2", "TLSv1.3"];
    let lowest = parameters.choice("ssl_min_protocol_version", &names)?.unwrap_or("TLSv1");
    let highest = parameters.choice("ssl_max_protocol_version", &names)?.unwrap_or("TLSv1.3");
    let known = [("TLSv1.3", &TLS13), ("TLSv1.2", &TLS12)].into_iter();
    let versions: Vec<_> = known.filter(|(name, _)| (lowest..=highest).contains(name)).map(|(_, it)| it).collect();
    ensure!(!versions.is_empty(), "ssl_max_protocol_version must be at least TLSv1.2 and ssl_min_protocol_version");
    Ok(versions)
}

/// Whether the server's certificate failed a check that the user asked for.
pub(super) fn is_distrust(error: &tokio_postgres::Error) -> bool {
    cause(error).and_then(distrust).is_some()
}

/// What to change, if TLS is what failed.
pub(super) fn advice(error: &tokio_postgres::Error) -> Option<String> {
    let cause = cause(error)?;
    if let Some(distrust) = distrust(cause) {
        return Some(distrust.to_string());
    }
    let advice = match cause {
        rustls::Error::AlertReceived(AlertDescription::ProtocolVersion) => {
            "let the server's ssl_min_protocol_version and ssl_max_protocol_version overlap ours, at TLSv1.2 or later"
        }
        rustls::Error::AlertReceived(AlertDescription::HandshakeFailure) | rustls::Error::InvalidCertificate(_) => {
            "give the server a P-256, P-384, Ed25519 or RSA key (2048 bits or more), ECDHE with AES-GCM in ssl_ciphers, \
             and ssl_ecdh_curve = prime256v1"
        }
        rustls::Error::AlertReceived(_) => "check that sslcert is signed by an authority in the server's ssl_ca_file",
        _ => return None,
    };
    Some(format!("the TLS handshake failed ({cause}): {advice}"))
}

fn cause(error: &tokio_postgres::Error) -> Option<&rustls::Error> {
    error.source()?.downcast_ref::<std::io::Error>()?.get_ref()?.downcast_ref()
}

fn distrust(error: &rustls::Error) -> Option<&Distrust> {
    let rustls::Error::InvalidCertificate(CertificateError::Other(other)) = error else { return None };
    other.0.downcast_ref()
}
