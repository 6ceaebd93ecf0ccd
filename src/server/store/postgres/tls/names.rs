//! Matching a certificate to a host as libpq does, which falls back on the subject's common name.

use std::net::IpAddr;

use anyhow::{Result, ensure};
use rustls::pki_types::ServerName;
use x509_cert::Certificate;
use x509_cert::der::oid::db::rfc4519::COMMON_NAME;
use x509_cert::ext::pkix::SubjectAltName;
use x509_cert::ext::pkix::name::GeneralName;

pub(super) fn verify(certificate: &Certificate, host: &ServerName<'_>) -> Result<()> {
    let (fields, text) = (&certificate.tbs_certificate, host.to_str());
    let (mut names, mut addresses) = (Vec::new(), Vec::new());
    for name in fields.get::<SubjectAltName>()?.into_iter().flat_map(|(_, names)| names.0) {
        match name {
            GeneralName::DnsName(name) => names.push(name.to_string()),
            GeneralName::IpAddress(bytes) => addresses.extend(address(bytes.as_bytes()).map(|it| it.to_string())),
            _ => {}
        }
    }
    // The common name counts only if no alternative name is of the host's kind.
    let of_its_kind = if matches!(host, ServerName::IpAddress(_)) { &addresses } else { &names };
    if of_its_kind.is_empty() {
        let common = fields.subject.0.iter().flat_map(|part| part.0.iter()).find(|part| part.oid == COMMON_NAME);
        names.extend(common.map(|name| String::from_utf8_lossy(name.value.value()).into_owned()));
    }
    names.append(&mut addresses);
    ensure!(
        names.iter().any(|name| fits(name, &text)),
        "it is not valid for name {text}, only for {names:?}: use such a name as the host, or add {text} to its \
         subjectAltName"
    );
    Ok(())
}

fn address(bytes: &[u8]) -> Option<IpAddr> {
    <[u8; 4]>::try_from(bytes).map(IpAddr::from).or(<[u8; 16]>::try_from(bytes).map(IpAddr::from)).ok()
}

/// A leading `*` stands for exactly one label.
fn fits(pattern: &str, host: &str) -> bool {
    match (pattern.strip_prefix("*."), host.split_once('.')) {
        (Some(domain), Some((_, rest))) => !domain.is_empty() && domain.eq_ignore_ascii_case(rest),
        _ => pattern.eq_ignore_ascii_case(host),
    }
}
