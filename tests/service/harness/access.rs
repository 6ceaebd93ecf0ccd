//! Keys and certificates, made as the test runs.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use tonic::transport::{Certificate, ClientTlsConfig, Endpoint};

use super::*;

/// Runs `chain-reaction keys` on `keys.txt` in the folder.
pub fn keys_command(folder: &Path, arguments: &[&str]) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_chain-reaction"));
    command.arg("keys").args(arguments).args(["--keys", "keys.txt"]).current_dir(folder).output().unwrap()
}

pub fn add_key(folder: &Path, name: &str, role: &str) -> String {
    let output = keys_command(folder, &["add", name, "--role", role]);
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap().trim().into()
}

/// Writes a new `cert.pem` and `key.pem` for 127.0.0.1, and returns the first.
pub fn make_certificate(folder: &Path) -> String {
    let made = rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap();
    fs::write(folder.join("cert.pem"), made.cert.pem()).unwrap();
    fs::write(folder.join("key.pem"), made.signing_key.serialize_pem()).unwrap();
    made.cert.pem()
}

impl Launch {
    /// A key for each role, in turn. They are named `key-1`, `key-2` and so on.
    pub fn with_keys<const N: usize>(self, roles: [&str; N]) -> (Self, [String; N]) {
        let keys = std::array::from_fn(|at| add_key(self.folder(), &format!("key-{}", at + 1), roles[at]));
        (self.flag("--keys", "keys.txt"), keys)
    }

    pub fn with_tls(self) -> (Self, String) {
        let certificate = make_certificate(self.folder());
        (self.flag("--tls-cert", "cert.pem").flag("--tls-key", "key.pem"), certificate)
    }
}

impl Server {
    /// A new connection, which trusts this certificate alone.
    pub fn trusting(&self, certificate: &str) -> Client {
        let tls = ClientTlsConfig::new().ca_certificate(Certificate::from_pem(certificate));
        Endpoint::from_shared(format!("https://{}", self.address)).unwrap().tls_config(tls).unwrap().into()
    }

    /// Waits for a line with this in it.
    pub async fn logs(&self, text: &str) -> String {
        let find = |log: &str| {
            log.split_inclusive('\n').find(|line| line.contains(text))?.strip_suffix('\n').map(String::from)
        };
        eventually(async || find(&self.launch.log())).await
    }
}
