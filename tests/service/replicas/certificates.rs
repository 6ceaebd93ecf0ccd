//! Certificates made with `openssl`, as PostgreSQL's manual makes them. `psql` must agree with each case.

use tempfile::TempDir;

use crate::harness::*;

const TLS_ONLY: &str = "hostssl all all 127.0.0.1/32 scram-sha-256\nlocal all all trust";
const AUTHORITY: &str = "basicConstraints = critical, CA:true\nsubjectKeyIdentifier = hash";
const RSA: &str = "-newkey rsa:2048";
/// Quicker to make.
const P256: &str = "-newkey ec -pkeyopt ec_paramgen_curve:P-256";

/// A folder with `NAME.crt` and `NAME.key` for each certificate.
struct Certificates(TempDir);

impl Certificates {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn openssl(&self, arguments: &str) {
        let mut openssl = std::process::Command::new("openssl");
        let output = openssl.args(arguments.split_whitespace()).current_dir(&self.0).output().unwrap();
        assert!(output.status.success(), "{arguments}: {}", String::from_utf8_lossy(&output.stderr));
    }

    fn self_signed(&self, name: &str, common_name: &str, key: &str) {
        self.openssl(&format!(
            "req -new -x509 {key} -nodes -text -subj /CN={common_name} -keyout {name}.key -out {name}.crt"
        ));
    }

    /// Without extensions, OpenSSL before 3.2 makes X.509 v1.
    fn issue(&self, name: &str, common_name: &str, key: &str, issuer: &str, extensions: &str) {
        self.openssl(&format!(
            "req -new {key} -nodes -text -subj /CN={common_name} -keyout {name}.key -out {name}.csr"
        ));
        std::fs::write(self.0.path().join("extensions"), extensions).unwrap();
        let extensions = if extensions.is_empty() { "" } else { "-extfile extensions" };
        let signer = match issuer == name {
            true => format!("-signkey {name}.key"),
            false => format!("-CA {issuer}.crt -CAkey {issuer}.key -CAcreateserial"),
        };
        self.openssl(&format!("x509 -req -text -days 30 -in {name}.csr {signer} {extensions} -out {name}.crt"));
    }

    fn read(&self, file: &str) -> String {
        std::fs::read_to_string(self.0.path().join(file)).unwrap()
    }

    async fn server(&self, name: &str, rules: &str) -> Postgres {
        let (certificate, key) = (self.read(&format!("{name}.crt")), self.read(&format!("{name}.key")));
        let files = [("ssl_cert_file", &*certificate), ("ssl_key_file", &key), ("ssl_ca_file", &certificate)];
        Postgres::with_files(&[&files[..], &[("hba_file", rules)]].concat()).await
    }

    /// The first is the server's own.
    async fn install(&self, postgres: &Postgres, chain: &[&str]) {
        let certificates: String = chain.iter().map(|name| self.read(&format!("{name}.crt"))).collect();
        let key = self.read(&format!("{}.key", chain[0]));
        postgres.restart_with(&[("ssl_cert_file", &certificates), ("ssl_key_file", &key)]).await;
    }

    /// The name is only for the certificate: the connection goes to `hostaddr`. `$` stands for this folder.
    fn url(&self, postgres: &Postgres, host: &str, query: &str) -> String {
        let url = postgres.database.url.replace("127.0.0.1", host);
        format!("{url}?hostaddr=127.0.0.1&{}", query.replace('$', self.0.path().to_str().unwrap()))
    }

    async fn check(&self, postgres: &Postgres, host: &str, query: &str, complaint: Option<&str>) {
        let url = self.url(postgres, host, query);
        println!("{url}");
        let launch = Launch::on_postgres(&url);
        assert_eq!(launch.admits_psql(&url, &[]).await, complaint.is_none());
        launch.connects_unless(complaint).await;
    }
}

const VERIFY: &str = "sslmode=verify-full&sslrootcert=$/root.crt";

#[tokio::test]
#[ignore = "needs PostgreSQL: use tests/run"]
async fn a_self_signed_certificate_is_its_own_root() {
    let files = Certificates::new();
    files.self_signed("root", "db.test", RSA);
    files.self_signed("impostor", "db.test", RSA);
    let postgres = files.server("root", TLS_ONLY).await;

    files.check(&postgres, "db.test", VERIFY, None).await;
    files.check(&postgres, "other.test", "sslmode=verify-ca&sslrootcert=$/root.crt", None).await;
    files.check(&postgres, "other.test", VERIFY, Some("not valid for name other.test")).await;
    files.check(&postgres, "db.test", "sslmode=require&sslrootcert=$/impostor.crt", Some("UnknownIssuer")).await;

    let url = files.url(&postgres, "db.test", "connect_timeout=20");
    let strict = || Launch::on_postgres(&url).variable("PGSSLMODE", "verify-full");
    let at_home = |launch: Launch, file| launch.private_file(".postgresql/root.crt", &files.read(file));
    let distrusted = Some("UnknownIssuer");
    strict().variable("SSL_CERT_FILE", files.0.path().join("impostor.crt")).connects_unless(distrusted).await;
    strict().variable("PGSSLROOTCERT", files.0.path().join("root.crt")).connects_unless(None).await;
    at_home(strict(), "root.crt").connects_unless(None).await;
    at_home(strict(), "root.crt").variable("PGSSLCRL", "root.crl").connects_unless(Some("PGSSLCRL is not")).await;
    at_home(strict().variable("PGSSLMODE", "require"), "impostor.crt").connects_unless(distrusted).await;
    at_home(Launch::on_postgres(&url), "impostor.crt").connects_unless(None).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL: use tests/run"]
async fn version_1_certificates_work_in_every_mode_for_servers_and_clients() {
    let files = Certificates::new();
    files.issue("root", "root.test", RSA, "root", AUTHORITY);
    files.issue("server", "db.test", RSA, "root", "");
    files.issue("middle", "middle.test", P256, "root", AUTHORITY);
    files.issue("below", "db.test", P256, "middle", "");
    files.issue("client", "tests", RSA, "root", "");
    let postgres = files.server("root", TLS_ONLY).await;

    files.install(&postgres, &["server"]).await;
    let over_tls12 = format!("{VERIFY}&ssl_max_protocol_version=TLSv1.2");
    for query in ["sslmode=prefer", "sslmode=allow", "ssl=true&channel_binding=require", VERIFY, &over_tls12] {
        files.check(&postgres, "db.test", query, None).await;
    }

    files.install(&postgres, &["below"]).await;
    files.check(&postgres, "db.test", VERIFY, Some("put any intermediates")).await;
    files.install(&postgres, &["below", "middle"]).await;
    files.check(&postgres, "db.test", &over_tls12, None).await;

    postgres.restart_with(&[("hba_file", "hostssl all all 127.0.0.1/32 cert")]).await;
    files.check(&postgres, "db.test", VERIFY, Some("valid client certificate")).await;
    files.check(&postgres, "db.test", &format!("{VERIFY}&sslcert=$/client.crt&sslkey=$/client.key"), None).await;
    let launch = Launch::on_postgres(&files.url(&postgres, "db.test", VERIFY));
    let launch = launch.private_file(".postgresql/postgresql.crt", &files.read("client.crt"));
    launch.private_file(".postgresql/postgresql.key", &files.read("client.key")).connects_unless(None).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL: use tests/run"]
async fn a_common_name_counts_only_without_an_alternative_name_of_the_same_kind() {
    let files = Certificates::new();
    files.issue("root", "root.test", P256, "root", AUTHORITY);
    let postgres = files.server("root", TLS_ONLY).await;
    for (common_name, extensions, right, wrong) in [
        ("*.db.test", "basicConstraints = CA:false", "One.DB.test", "a.b.db.test"),
        ("127.0.0.1", "", "127.0.0.1", "localhost"),
        ("db.test", "subjectAltName = DNS:other.test", "other.test", "db.test"),
        ("db.test", "subjectAltName = IP:127.0.0.1", "db.test", "other.test"),
    ] {
        files.issue("server", common_name, P256, "root", extensions);
        files.install(&postgres, &["server"]).await;

        files.check(&postgres, right, VERIFY, None).await;
        files.check(&postgres, wrong, VERIFY, Some("not valid for name")).await;
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL: use tests/run"]
async fn a_chain_that_proves_nothing_is_refused() {
    let files = Certificates::new();
    files.issue("root", "root.test", P256, "root", AUTHORITY);
    let postgres = files.server("root", TLS_ONLY).await;
    let constrained = format!("{AUTHORITY}\nnameConstraints = permitted;DNS:other.test");
    files.issue("last", "last.test", P256, "root", "basicConstraints = CA:true, pathlen:0");

    for (name, issuer, extensions, complaint) in [
        ("root.test", "middle", AUTHORITY, "UnknownIssuer"),
        ("middle.test", "root", "", "may not sign"),
        ("middle.test", "root", "basicConstraints = CA:false", "may not sign"),
        ("middle.test", "root", "basicConstraints = CA:true\nkeyUsage = digitalSignature", "may not sign"),
        ("middle.test", "last", AUTHORITY, "may not sign"),
        ("middle.test", "root", &constrained, "name constraints"),
    ] {
        files.issue("middle", name, P256, issuer, extensions);
        files.issue("server", "db.test", P256, "middle", "");
        files.install(&postgres, &["server", "middle", "last"]).await;
        files.check(&postgres, "db.test", VERIFY, Some(complaint)).await;
    }

    files.issue("server", "db.test", P256, "root", "extendedKeyUsage = clientAuth");
    files.install(&postgres, &["server"]).await;
    files.check(&postgres, "db.test", VERIFY, Some("serverAuth")).await;

    files.openssl("x509 -req -days 0 -in server.csr -CA root.crt -CAkey root.key -out server.crt");
    tokio::time::sleep(std::time::Duration::from_secs(1)).await;
    files.install(&postgres, &["server"]).await;
    files.check(&postgres, "db.test", VERIFY, Some("expired")).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL: use tests/run"]
async fn prefer_goes_without_tls_when_that_is_refused_but_not_when_a_check_fails() {
    let files = Certificates::new();
    files.self_signed("server", "db.test", P256);
    files.self_signed("other", "other.test", P256);
    let postgres = files.server("server", "hostnossl all all 127.0.0.1/32 scram-sha-256").await;

    files.check(&postgres, "db.test", "sslmode=prefer", None).await;
    files.check(&postgres, "db.test", "sslmode=require", Some("pg_hba.conf")).await;
    let launch = |query| Launch::on_postgres(&files.url(&postgres, "db.test", query));
    launch("sslrootcert=$/other.crt").connects_unless(Some("UnknownIssuer")).await;

    postgres.database.alter_system("SET ssl_max_protocol_version = 'TLSv1.2'").await;
    postgres.restart_with(&[]).await;
    launch("ssl_min_protocol_version=TLSv1.3").start().await.logs("used without TLS").await;
    files.check(&postgres, "db.test", "sslmode=require&ssl_min_protocol_version=TLSv1.3", Some("overlap")).await;
}
