//! The server's certificate.

use std::path::Path;
use std::sync::{Arc, RwLock};

use anyhow::{Context, Result, anyhow};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::pki_types::PrivateKeyDer;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::server::{ClientHello, ResolvesServerCert};
use tokio_rustls::rustls::sign::CertifiedKey;
use tokio_rustls::rustls::{ServerConfig, crypto};

use super::reload;
use crate::api::certificates;

/// The newest certificate that could be read.
#[derive(Debug, Default)]
struct Current(RwLock<Option<Arc<CertifiedKey>>>);

impl ResolvesServerCert for Current {
    fn resolve(&self, _: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        self.0.read().ok()?.clone()
    }
}

/// New connections get a renewed certificate without a restart.
pub(super) fn acceptor(cert: &Path, key: &Path) -> Result<TlsAcceptor> {
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but it keeps the build small")]
    let (current, provider) = (Arc::new(Current::default()), Arc::new(crypto::ring::default_provider()));
    let mut config = ServerConfig::builder_with_provider(provider.clone())
        .with_safe_default_protocol_versions()?
        .with_no_client_auth()
        .with_cert_resolver(current.clone());
    config.alpn_protocols = vec![b"h2".into(), b"http/1.1".into()];

    let (cert_name, key_name) = (cert.display().to_string(), key.display().to_string());
    reload::follow(vec![cert.into(), key.into()], move |texts| {
        let chain = certificates(&texts[0]).with_context(|| format!("{cert_name} holds no PEM certificate"))?;
        // The parser's own error may quote a line of the key.
        let key = PrivateKeyDer::from_pem_slice(texts[1].as_bytes())
            .map_err(|_| anyhow!("{key_name} holds no PEM private key, or only one with a passphrase"))?;
        let certified = CertifiedKey::from_der(chain, key, &provider)
            .with_context(|| format!("cannot use {key_name} as the key of the first certificate in {cert_name}"))?;
        if let Ok(mut current) = current.0.write() {
            *current = Some(Arc::new(certified));
        }
        Ok(())
    })?;
    Ok(Arc::new(config).into())
}
