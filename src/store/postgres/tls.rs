//! What `sslmode` and `sslrootcert` ask for. They mean what they do to PostgreSQL's own clients.

use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::verify_server_cert_signed_by_trust_anchor;
use rustls::crypto::{WebPkiSupportedAlgorithms, ring, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};
use tokio_postgres::config::SslMode;
use tokio_postgres_rustls::MakeRustlsConnect;

const SYSTEM: &str = "system";

pub(super) fn configure(mode: Option<&str>, roots: Option<&str>) -> Result<(SslMode, MakeRustlsConnect)> {
    let mode = mode.unwrap_or(if roots == Some(SYSTEM) { "verify-full" } else { "prefer" });
    let (negotiation, roots) = match (mode, roots) {
        ("verify-full", _) => (SslMode::Require, roots.or(Some(SYSTEM))),
        // Anybody can get a public authority to sign for some name.
        (_, Some(SYSTEM)) => bail!("sslrootcert=system needs sslmode=verify-full"),
        ("verify-ca", None) => bail!("sslmode=verify-ca needs sslrootcert=FILE"),
        ("verify-ca" | "require", _) => (SslMode::Require, roots),
        ("prefer", _) => (SslMode::Prefer, roots),
        ("disable", _) => (SslMode::Disable, None),
        _ => bail!("sslmode must be disable, prefer, require, verify-ca or verify-full"),
    };
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but it keeps the build small")]
    let provider = Arc::new(ring::default_provider());
    let algorithms = provider.signature_verification_algorithms;
    let builder = ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions()?;
    let builder = match roots.map(read_roots).transpose()? {
        Some(roots) if mode == "verify-full" => builder.with_root_certificates(roots),
        roots => builder.dangerous().with_custom_certificate_verifier(Arc::new(AnyName { roots, algorithms })),
    };
    let mut config = builder.with_no_client_auth();
    config.alpn_protocols = vec![b"postgresql".into()];
    Ok((negotiation, MakeRustlsConnect::new(config)))
}

fn read_roots(source: &str) -> Result<RootCertStore> {
    let certificates = match source {
        SYSTEM => rustls_native_certs::load_native_certs().certs,
        path => CertificateDer::pem_file_iter(path)
            .and_then(Iterator::collect)
            .with_context(|| format!("cannot read sslrootcert={path}"))?,
    };
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(certificates);
    ensure!(!roots.is_empty(), "sslrootcert={source} holds no certificate");
    Ok(roots)
}

/// For the modes below `verify-full`: takes a certificate for any name, and without roots from any issuer.
#[derive(Debug)]
struct AnyName {
    roots: Option<RootCertStore>,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for AnyName {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        _: &ServerName<'_>,
        _: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        if let Some(roots) = &self.roots {
            let certificate = ParsedCertificate::try_from(certificate)?;
            verify_server_cert_signed_by_trust_anchor(&certificate, roots, intermediates, now, self.algorithms.all)?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
