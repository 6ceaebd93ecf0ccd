//! URLs, passwords and TLS.

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};

use crate::harness::*;

fn authority(name: &str) -> CertifiedIssuer<'static, KeyPair> {
    let mut params = CertificateParams::default();
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    params.distinguished_name.push(DnType::CommonName, name);
    CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap()
}

#[tokio::test]
#[ignore = "needs PostgreSQL: use tests/run"]
async fn each_sslmode_checks_what_it_promises() {
    let (ours, key) = (authority("ours"), KeyPair::generate().unwrap());
    let certificate = CertificateParams::new(["localhost".into()]).unwrap().signed_by(&key, &ours).unwrap();
    let postgres = Postgres::with_files(&[
        ("ssl_cert_file", &certificate.pem()),
        ("ssl_key_file", &key.serialize_pem()),
        ("hba_file", "hostssl all all 127.0.0.1/32 scram-sha-256"),
    ])
    .await;

    for (host, options, complaint) in [
        ("127.0.0.1", "", None),
        ("127.0.0.1", "sslmode=require&channel_binding=require", None),
        ("127.0.0.1", "sslmode=verify-ca&sslrootcert=our%20root.pem", None),
        ("localhost", "sslmode=verify-full&sslrootcert=our%20root.pem", None),
        ("127.0.0.1", "sslmode=disable", Some("pg_hba.conf")),
        ("127.0.0.1", "sslmode=require&sslrootcert=other.pem", Some("UnknownIssuer")),
        ("127.0.0.1", "sslmode=verify-ca&sslrootcert=other.pem", Some("UnknownIssuer")),
        ("127.0.0.1", "sslmode=verify-full&sslrootcert=our%20root.pem", Some("not valid for name")),
        ("localhost", "sslmode=verify-full", Some("UnknownIssuer")),
    ] {
        // The name is only for the certificate: the connection goes to `hostaddr`.
        let url = format!("{}?hostaddr=127.0.0.1&{options}", postgres.database.url.replace("127.0.0.1", host));
        let launch = Launch::on_postgres(&url).variable("SSL_CERT_FILE", "other.pem");
        std::fs::write(launch.folder().join("our root.pem"), ours.pem()).unwrap();
        std::fs::write(launch.folder().join("other.pem"), authority("other").pem()).unwrap();
        match complaint {
            None => drop(launch.start().await.create(game("3x3")).await),
            Some(complaint) => assert!(launch.fails().await.contains(complaint), "{options}: {}", launch.log()),
        }
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL: use tests/run"]
async fn a_database_that_cannot_be_used_is_named_without_its_password() {
    let (database, latin) = tokio::join!(Database::new(), Database::with("TEMPLATE template0 ENCODING 'LATIN1'"));
    for (url, complaint) in [
        (database.url.replace(database.password(), "hunter2"), "password authentication failed"),
        (format!("{}_missing", database.url), "does not exist"),
        (format!("{}?sslmode=require", database.url), "does not support TLS"),
        (latin.url, "UTF8"),
    ] {
        let line = Launch::on_postgres(&url).fails().await;

        assert!(line.contains(complaint) && !line.contains("hunter2") && !line.contains(database.password()), "{line}");
    }
}

#[tokio::test]
async fn a_bad_url_is_explained_without_its_password() {
    for (url, complaint) in [
        ("mysql://ada:hunter2@127.0.0.1/games", "postgres://"),
        ("postgres:/ada:hunter2@127.0.0.1/games", "postgres://"),
        ("host=127.0.0.1 password=hunter2", "postgres://"),
        ("postgres://ada:x@hunter2@127.0.0.1/games", "%40"),
        ("postgres://ada:hunter2@:1/games", "no host"),
        ("postgres://ada:hunter2/games", "port"),
        ("postgres://ada:hunter2@127.0.0.1/games?colour=red", "colour"),
        ("postgres://ada:hunter2@127.0.0.1/games?sslmode=maybe", "verify-full"),
        ("postgres://ada:hunter2@127.0.0.1/games?sslmode=verify-ca", "sslrootcert"),
        ("postgres://ada:hunter2@127.0.0.1/games?sslmode=require&sslrootcert=system", "verify-full"),
        ("postgres://ada:hunter2@127.0.0.1/games?sslrootcert=missing.pem", "missing.pem"),
        ("postgres://ada@127.0.0.1/games?password=x&hunter2=y", "%26"),
        ("postgres://ada@127.0.0.1/games?password=x&hunter2", "%26"),
        ("postgres://ada:hunter2@[::1/games", "IPv6"),
        ("postgres://ada:hunter2@127.0.0.1/games?port=1,2,3", "one for each host"),
        ("postgres://ada:hunter2@127.0.0.1/games?hostaddr=hunter2", "IP address"),
        ("postgres://ada:hunter2@127.0.0.1/games?connect_timeout=hunter2", "must be a number"),
        ("postgres://ada:hunter2@127.0.0.1/games?ssl=false", "use sslmode"),
        ("postgres://ada:hunter2@127.0.0.1/games?sslnegotiation=direct", "needs sslmode=require"),
        ("postgres://ada:hunter2@127.0.0.1/games?ssl_max_protocol_version=TLSv1.1", "at least TLSv1.2"),
        ("postgres://ada:hunter2@127.0.0.1/games?sslcert=missing.crt", "missing.crt"),
        ("postgres://ada:hunter2@127.0.0.1/games?gssencmode=require", "set it to disable"),
        ("postgres://ada:hunter2@127.0.0.1/games?require_auth=scram-sha-256", "channel_binding=require"),
        ("postgres://ada:hunter2@%2Fnonexistent/games?requirepeer=postgres", "requirepeer is not supported"),
        ("postgres://ada:hunter2@127.0.0.1/games?replication=database", "remove it"),
        ("postgres://ada:hunter2@127.0.0.1/games?service=nowhere", "not defined"),
    ] {
        Launch::on_postgres(url).connects_unless(Some(complaint)).await;
    }
}

#[tokio::test]
async fn no_other_command_repeats_a_password() {
    let url = "postgres://ada:hunter2@127.0.0.1/games";
    let launch = Launch::on_postgres(url).variable("CHAIN_REACTION_DB", url);
    for arguments in [
        &["serve", "--help"][..],
        &["db", "import", "--help"],
        &["db", "backup", "copy.db"],
        &["db", "import", url],
        &["serve", url],
        &["serve", "postgres://ada:hunter2", "and-more@127.0.0.1/games"],
        &["serve", &format!("--db {url}")],
        &[url],
        &["tournament", "ladder", "--db", url],
        &["tournament", "check", url],
        &["tournament", "run", url],
        &["keys", "list", "--keys", url],
        &["perft", "--depth", "1", "--board", url],
    ] {
        let (Ok(said) | Err(said)) = launch.run(arguments).await;

        assert!(!said.is_empty() && !said.contains("hunter2"), "{said}");
    }
}
