//! Reading root certificates, and the client's own certificate and key.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rustls::RootCertStore;
use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::sign::CertifiedKey;

use crate::server::store::postgres::url::{Parameters, home_file};

#[derive(Debug)]
pub(super) struct Roots {
    /// Where they are from, for messages.
    pub source: String,
    pub certificates: Vec<CertificateDer<'static>>,
    pub store: RootCertStore,
}

impl Roots {
    pub fn read(path: &Path, source: String) -> Result<Self> {
        Self::new(read_certificates(path).with_context(|| format!("cannot read {source}"))?, source)
    }

    pub fn system() -> Result<Self> {
        Self::new(rustls_native_certs::load_native_certs().certs, "sslrootcert=system".into())
    }

    fn new(certificates: Vec<CertificateDer<'static>>, source: String) -> Result<Self> {
        let mut store = RootCertStore::empty();
        store.add_parsable_certificates(certificates.iter().cloned());
        ensure!(!store.is_empty(), "{source} holds no certificate");
        Ok(Self { source, certificates, store })
    }
}

fn read_certificates(path: &Path) -> Result<Vec<CertificateDer<'static>>> {
    let certificates: Vec<_> = CertificateDer::pem_file_iter(path).and_then(Iterator::collect)?;
    ensure!(!certificates.is_empty(), "it holds no certificate in PEM form");
    Ok(certificates)
}

/// What to show to a server that asks for a certificate.
pub(super) fn client_identity(parameters: &Parameters, provider: &CryptoProvider) -> Result<Option<CertifiedKey>> {
    let file = |name, default| parameters.text(name).map(PathBuf::from).or_else(|| home_file(default));
    let is_wanted = !parameters.text("sslcertmode").is_some_and(|mode| mode.eq_ignore_ascii_case("disable"));
    let Some(certificate) = file("sslcert", ".postgresql/postgresql.crt").filter(|_| is_wanted) else {
        return Ok(None);
    };
    let read = || {
        let chain = read_certificates(&certificate)?;
        let key = file("sslkey", ".postgresql/postgresql.key").context("give its key as sslkey=FILE")?;
        let signer = read_key(&key).and_then(|key| Ok(provider.key_provider.load_private_key(key)?));
        // Not `from_der`, which refuses an X.509 v1 certificate.
        anyhow::Ok(CertifiedKey::new(chain, signer.with_context(|| format!("cannot use sslkey={}", key.display()))?))
    };
    match read().with_context(|| format!("cannot use sslcert={}", certificate.display())) {
        // Nobody asked for this one, and the server may well not want it.
        Err(error) if parameters.get("sslcert").is_none() => {
            tracing::warn!(error = format!("{error:#}"), "connecting without a client certificate");
            Ok(None)
        }
        result => result.map(Some),
    }
}

fn read_key(path: &Path) -> Result<PrivateKeyDer<'static>> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        let metadata = path.metadata()?;
        // Root may share a key with a group.
        let forbidden = if metadata.uid() == 0 { 0o037 } else { 0o077 };
        ensure!(metadata.mode() & forbidden == 0, "others have access to it, so run chmod 600");
    }
    let bytes = std::fs::read(path)?;
    let is_encrypted = String::from_utf8_lossy(&bytes).contains("ENCRYPTED");
    ensure!(!is_encrypted, "sslpassword is not supported, so decrypt the key with openssl pkey");
    let key = PrivateKeyDer::from_pem_slice(&bytes).ok().or_else(|| PrivateKeyDer::try_from(bytes).ok());
    key.context("it holds no private key")
}
