//! libpq's parameters. Each comes from the URL, or else from the service that it names, or else from the environment.

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};

use super::service_file;
use super::syntax::Pair;

/// Each parameter that has a variable, and that variable.
const WITH_VARIABLES: &[(&str, &str)] = &[
    ("application_name", "PGAPPNAME"),
    ("channel_binding", "PGCHANNELBINDING"),
    ("connect_timeout", "PGCONNECT_TIMEOUT"),
    ("dbname", "PGDATABASE"),
    ("gssencmode", "PGGSSENCMODE"),
    ("host", "PGHOST"),
    ("hostaddr", "PGHOSTADDR"),
    ("load_balance_hosts", "PGLOADBALANCEHOSTS"),
    ("min_protocol_version", "PGMINPROTOCOLVERSION"),
    ("options", "PGOPTIONS"),
    ("passfile", "PGPASSFILE"),
    ("password", "PGPASSWORD"),
    ("port", "PGPORT"),
    ("require_auth", "PGREQUIREAUTH"),
    ("requirepeer", "PGREQUIREPEER"),
    ("service", "PGSERVICE"),
    ("servicefile", "PGSERVICEFILE"),
    ("ssl_max_protocol_version", "PGSSLMAXPROTOCOLVERSION"),
    ("ssl_min_protocol_version", "PGSSLMINPROTOCOLVERSION"),
    ("sslcert", "PGSSLCERT"),
    ("sslcertmode", "PGSSLCERTMODE"),
    ("sslcrl", "PGSSLCRL"),
    ("sslcrldir", "PGSSLCRLDIR"),
    ("sslkey", "PGSSLKEY"),
    ("sslmode", "PGSSLMODE"),
    ("sslnegotiation", "PGSSLNEGOTIATION"),
    ("sslrootcert", "PGSSLROOTCERT"),
    ("sslsni", "PGSSLSNI"),
    ("target_session_attrs", "PGTARGETSESSIONATTRS"),
    ("user", "PGUSER"),
];

const WITHOUT_VARIABLES: &[&str] = &[
    "fallback_application_name",
    "keepalives",
    "keepalives_count",
    "keepalives_idle",
    "keepalives_interval",
    "keepalives_retries",
    "replication",
    "scram_client_key",
    "scram_server_key",
    "tcp_user_timeout",
];

/// They tune something that is never used here, so leaving them out weakens nothing.
const IGNORED: &[&str] = &[
    "client_encoding",
    "gssdelegation",
    "gsslib",
    "krbsrvname",
    "max_protocol_version",
    "oauth_client_id",
    "oauth_client_secret",
    "oauth_issuer",
    "oauth_scope",
    "sslcompression",
    "sslkeylogfile",
    "sslpassword",
];

pub(in crate::server::store::postgres) struct Setting {
    pub text: String,
    pub bytes: Vec<u8>,
    /// What the user calls it, such as `sslmode` or `PGSSLMODE`.
    pub origin: String,
}

impl Setting {
    fn new(bytes: Vec<u8>, origin: String) -> Self {
        Self { text: String::from_utf8_lossy(&bytes).into(), bytes, origin }
    }
}

pub(in crate::server::store::postgres) struct Parameters(HashMap<String, Setting>);

impl Parameters {
    pub(super) fn gather(url: Vec<Pair>) -> Result<Self> {
        let mut parameters = Self(HashMap::new());
        for (name, variable) in WITH_VARIABLES {
            if let Some(value) = std::env::var_os(variable).filter(|value| !value.is_empty()) {
                parameters.0.insert(name.to_string(), Setting::new(value.into_encoded_bytes(), variable.to_string()));
            }
        }
        if std::env::var("PGREQUIRESSL").is_ok_and(|value| value.starts_with('1')) {
            parameters.0.entry("sslmode".into()).or_insert(Setting::new("require".into(), "PGREQUIRESSL".into()));
        }
        let url = Self::read(url, "")?;
        let either = |name| if url.0.contains_key(name) { url.get(name) } else { parameters.get(name) };
        if let Some(service) = either("service") {
            let pairs = service_file::read(service, either("servicefile"))?;
            let service = Self::read(pairs, &format!(" in the service {}", service.text))?;
            parameters.0.extend(service.0);
        }
        parameters.0.extend(url.0);
        Ok(parameters)
    }

    fn read(pairs: Vec<Pair>, place: &str) -> Result<Self> {
        let (mut settings, mut follows_password) = (HashMap::<_, Setting>::new(), false);
        for (name, value) in pairs {
            let origin = format!("{name}{place}");
            match (name.as_str(), value.as_slice()) {
                // Older ways to write `sslmode=require`, which must not undo a stricter mode.
                ("ssl", b"true") | ("requiressl", [b'1', ..]) => {
                    if !settings.get("sslmode").is_some_and(|mode| mode.text.starts_with("verify")) {
                        settings.insert("sslmode".into(), Setting::new("require".into(), origin));
                    }
                }
                ("ssl", _) => bail!("{origin} can only be true: use sslmode instead"),
                ("requiressl", _) => {}
                (known, _) if is_known(known) => drop(settings.insert(name.clone(), Setting::new(value, origin))),
                _ if follows_password => bail!("the parameter after the password is unknown: write & in it as %26"),
                _ => bail!("{origin} is not a PostgreSQL connection parameter: remove it"),
            }
            follows_password = name.ends_with("password") || name.ends_with("secret");
        }
        Ok(Self(settings))
    }

    /// An empty value in the URL hides the environment's, and asks for the default.
    pub fn get(&self, name: &str) -> Option<&Setting> {
        self.0.get(name).filter(|setting| !setting.text.is_empty())
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.get(name).map(|setting| setting.text.as_str())
    }

    pub fn number(&self, name: &str) -> Result<Option<i64>> {
        let parse =
            |it: &Setting| it.text.trim().parse().ok().with_context(|| format!("{} must be a number", it.origin));
        self.get(name).map(parse).transpose()
    }

    pub fn choice(&self, name: &str, choices: &[&'static str]) -> Result<Option<&'static str>> {
        let Some(setting) = self.0.get(name) else { return Ok(None) };
        let choice = choices.iter().find(|choice| choice.eq_ignore_ascii_case(&setting.text));
        choice
            .map(|&choice| Some(choice))
            .with_context(|| format!("{} must be one of {}", setting.origin, choices.join(", ")))
    }

    /// Fails if the parameter is given with any value but the `harmless` ones.
    pub fn refuse(&self, name: &str, harmless: &[&str], advice: &str) -> Result<()> {
        let Some(setting) = self.get(name) else { return Ok(()) };
        let is_harmless = harmless.iter().any(|value| value.eq_ignore_ascii_case(&setting.text));
        ensure!(is_harmless, "{} is not supported: {advice}", setting.origin);
        Ok(())
    }
}

pub(super) fn is_known(name: &str) -> bool {
    WITH_VARIABLES.iter().any(|(known, _)| *known == name)
        || WITHOUT_VARIABLES.contains(&name)
        || IGNORED.contains(&name)
        || ["ssl", "requiressl"].contains(&name)
}

/// One of the files that libpq looks for in the home folder, if it is there.
pub(in crate::server::store::postgres) fn home_file(name: &str) -> Option<PathBuf> {
    Some(dirs::home_dir()?.join(name)).filter(|path| path.exists())
}
