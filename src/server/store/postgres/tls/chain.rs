//! Tracing a certificate back to a root, for those that rustls will not look at. What it cannot check, it refuses.

use std::cell::Cell;

use anyhow::{Result, anyhow, bail, ensure};
use rustls::pki_types::{CertificateDer, SignatureVerificationAlgorithm, UnixTime};
use x509_cert::der::oid::db::rfc5280::ID_KP_SERVER_AUTH;
use x509_cert::der::oid::{AssociatedOid, ObjectIdentifier};
use x509_cert::der::{Any, Decode, Encode};
use x509_cert::ext::pkix::{BasicConstraints, ExtendedKeyUsage, KeyUsage, NameConstraints, SubjectAltName};
use x509_cert::spki::{AlgorithmIdentifierOwned, SubjectPublicKeyInfoOwned};
use x509_cert::{Certificate, Version};

use super::files::Roots;

/// The server chooses the intermediates, so it could otherwise make the search endless.
const MOST_SIGNATURES: u32 = 32;
const CHECKED_EXTENSIONS: [ObjectIdentifier; 4] =
    [BasicConstraints::OID, ExtendedKeyUsage::OID, KeyUsage::OID, SubjectAltName::OID];

pub(super) struct Chain<'a> {
    source: &'a str,
    roots: Vec<Certificate>,
    intermediates: Vec<Certificate>,
    now: UnixTime,
    algorithms: &'a [&'a dyn SignatureVerificationAlgorithm],
    signatures: Cell<u32>,
}

impl<'a> Chain<'a> {
    pub fn new(
        roots: &'a Roots,
        intermediates: &[CertificateDer<'_>],
        now: UnixTime,
        algorithms: &'a [&'a dyn SignatureVerificationAlgorithm],
    ) -> Self {
        let parse = |list: &[CertificateDer<'_>]| list.iter().flat_map(|der| Certificate::from_der(der)).collect();
        let (source, signatures) = (&roots.source, Cell::new(0));
        Self {
            source,
            roots: parse(&roots.certificates),
            intermediates: parse(intermediates),
            now,
            algorithms,
            signatures,
        }
    }

    pub fn verify(&self, server: &Certificate) -> Result<()> {
        if let Some((_, usage)) = server.tbs_certificate.get::<KeyUsage>()? {
            let is_for_tls = usage.digital_signature() || usage.key_encipherment() || usage.key_agreement();
            ensure!(is_for_tls, "it is not for a server: issue it with digitalSignature in keyUsage");
        }
        self.trace(server, 0)
    }

    /// `depth` is 0 for the server's own, 1 for its issuer, and so on.
    fn trace(&self, certificate: &Certificate, depth: u8) -> Result<()> {
        self.check_alone(certificate)?;
        let fields = &certificate.tbs_certificate;
        let is_self_issued = fields.issuer == fields.subject;
        // An authority that is not its own issuer can be a root too, as it can for rustls.
        if self.roots.contains(certificate) && (is_self_issued || depth > 0) {
            return Ok(());
        }
        let mut failure = None;
        let issuers = self.roots.iter().chain(&self.intermediates);
        for issuer in issuers.filter(|issuer| issuer.tbs_certificate.subject == fields.issuer && *issuer != certificate)
        {
            if self.has_signed(issuer, certificate)? {
                match self.check_authority(issuer, depth).and_then(|()| self.trace(issuer, depth + 1)) {
                    Ok(()) => return Ok(()),
                    Err(error) => failure = failure.or(Some(error)),
                }
            }
        }
        Err(failure.unwrap_or_else(|| {
            anyhow!(
                "UnknownIssuer: {} does not hold the certificate of {} that signed it. Give that as sslrootcert=FILE, \
                 and put any intermediates in the server's ssl_cert_file",
                self.source,
                fields.issuer
            )
        }))
    }

    fn check_alone(&self, certificate: &Certificate) -> Result<()> {
        let fields = &certificate.tbs_certificate;
        let (subject, from, until) = (&fields.subject, fields.validity.not_before, fields.validity.not_after);
        let now = self.now.as_secs();
        ensure!(from.to_unix_duration().as_secs() <= now, "{subject} is not valid until {from}: check the clock");
        ensure!(now <= until.to_unix_duration().as_secs(), "{subject} expired at {until}: renew it");
        if let Some((_, purposes)) = fields.get::<ExtendedKeyUsage>()? {
            ensure!(purposes.0.contains(&ID_KP_SERVER_AUTH), "{subject} needs serverAuth in its extendedKeyUsage");
        }
        for extension in fields.extensions.iter().flatten() {
            let id = extension.extn_id;
            if id == NameConstraints::OID {
                bail!(
                    "{subject} has name constraints: the server needs a v3 certificate whose subjectAltName fits them"
                );
            }
            ensure!(
                !extension.critical || CHECKED_EXTENSIONS.contains(&id),
                "issue {subject} without the extension {id}"
            );
        }
        Ok(())
    }

    /// `intermediates` is how many stand between it and the server's own.
    fn check_authority(&self, issuer: &Certificate, intermediates: u8) -> Result<()> {
        let fields = &issuer.tbs_certificate;
        let is_authority = match fields.get::<BasicConstraints>()? {
            Some((_, it)) => it.ca && it.path_len_constraint.is_none_or(|most| intermediates <= most),
            // Version 1 has no way to say so. Only a root gets the benefit of that, or any server could issue.
            None => fields.version == Version::V1 && fields.issuer == fields.subject && self.roots.contains(issuer),
        };
        let may_sign = fields.get::<KeyUsage>()?.is_none_or(|(_, usage)| usage.key_cert_sign());
        ensure!(is_authority && may_sign, "{} may not sign it: issue that with -extensions v3_ca", fields.subject);
        Ok(())
    }

    fn has_signed(&self, issuer: &Certificate, certificate: &Certificate) -> Result<bool> {
        ensure!(self.signatures.replace(self.signatures.get() + 1) < MOST_SIGNATURES, "its chain is too long");
        let (fields, key) = (&certificate.tbs_certificate, &issuer.tbs_certificate.subject_public_key_info);
        let usable = self.algorithms.iter().filter(|it| is_same(&fields.signature, &it.signature_alg_id()));
        let usable: Vec<_> = usable.collect();
        ensure!(!usable.is_empty(), "{} is signed in an unsupported way: sign it with -sha256", fields.subject);
        let (message, signature) = (fields.to_der()?, certificate.signature.raw_bytes());
        Ok(usable.into_iter().any(|&algorithm| is_signed(algorithm, key, &message, signature)))
    }
}

pub(super) fn is_signed(
    algorithm: &dyn SignatureVerificationAlgorithm,
    key: &SubjectPublicKeyInfoOwned,
    message: &[u8],
    signature: &[u8],
) -> bool {
    is_same(&key.algorithm, &algorithm.public_key_alg_id())
        && algorithm.verify_signature(key.subject_public_key.raw_bytes(), message, signature).is_ok()
}

/// rustls keeps an identifier as its DER, without the tag and length.
fn is_same(identifier: &AlgorithmIdentifierOwned, contents: &[u8]) -> bool {
    Any::encode_from(identifier).is_ok_and(|encoded| encoded.value() == contents)
}
