//! libpq's parameters, from the URL, the environment and the files in the home folder. `psql` must agree with each case.

use crate::harness::*;

type Variables<'a> = &'a [(&'static str, &'a str)];

async fn check(url: &str, variables: Variables<'_>, files: &[(&str, &str)], complaint: Option<&str>) {
    println!("{url} with {variables:?} and {files:?}");
    let launch = variables.iter().fold(Launch::on_postgres(url), |launch, (name, value)| launch.variable(name, value));
    let launch = files.iter().fold(launch, |launch, (name, text)| launch.private_file(name, text));
    assert_eq!(launch.admits_psql(url, variables).await, complaint.is_none());
    launch.connects_unless(complaint).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL: use tests/run"]
async fn what_psql_takes_in_a_url_is_taken() {
    let postgres = Postgres::new().await;
    let Database { url } = &postgres.database;
    let (port, socket) = (postgres.database.port(), postgres.socket_folder());
    let login = url.split_once('@').unwrap().0;
    for url in [
        format!("{url}?gssencmode=disable&client_encoding=LATIN1&sslcompression=0&krbsrvname=postgres&sslsni=0"),
        format!("{url}?keepalives=1&keepalives_count=3&keepalives_idle=30&keepalives_interval=5&tcp_user_timeout=9000"),
        format!("{url}?sslmode=allow&target_session_attrs=primary&fallback_application_name=x&replication=false"),
        format!("{url}?application_name=me@host"),
        format!("{login}@127.0.0.1/postgres?port={port}"),
        format!("{login}@127.0.0.1:1/postgres?port={port}&connect_timeout=0"),
        format!("{login}@/postgres?hostaddr=127.0.0.1&port={port}"),
        format!("{login}@/postgres?host=/nonexistent,127.0.0.1&port=1,{port}"),
        format!("{login}@/postgres?host={socket}&port={port}&sslmode=require"),
        format!("{login}@{}:{port}/postgres?sslmode=verify-full", socket.replace('/', "%2F")),
    ] {
        check(&url, &[], &[], None).await;
    }
    check(&format!("{url}?ssl=true"), &[], &[], Some("does not support TLS")).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL: use tests/run"]
async fn urls_that_only_earlier_releases_took_still_work() {
    let database = Database::new().await;
    for query in ["keepalives_retries=3&target_session_attrs=read-only", "host=/nonexistent&port=1"] {
        Launch::on_postgres(&format!("{}?{query}", database.url)).connects_unless(None).await;
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL: use tests/run"]
async fn variables_fill_in_what_the_url_leaves_out() {
    let database = Database::new().await;
    let url = &database.url;
    let all = [
        ("PGHOST", "127.0.0.1"),
        ("PGPORT", database.port()),
        ("PGUSER", "tests"),
        ("PGPASSWORD", database.password()),
        ("PGDATABASE", database.name()),
    ];
    check("postgres://", &all, &[], None).await;
    assert_eq!(database.column("SELECT count(*) FROM chain_reaction.games").await, ["1"]);

    let wrong = [("PGHOST", "/nonexistent"), ("PGPORT", "1"), ("PGUSER", "x"), ("PGPASSWORD", "hunter2")];
    check(url, &wrong, &[], None).await;
    check(&format!("{url}?sslmode=disable"), &[("PGSSLMODE", "verify-full")], &[], None).await;
    for (variable, complaint) in [
        (("PGSSLMODE", "require"), "does not support TLS"),
        (("PGREQUIRESSL", "1"), "does not support TLS"),
        (("PGSSLMODE", "hunter2"), "PGSSLMODE must be one of"),
        (("PGCHANNELBINDING", "require"), "channel binding"),
        (("PGOPTIONS", "-c colour=red"), "colour"),
    ] {
        check(url, &[variable], &[], Some(complaint)).await;
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL: use tests/run"]
async fn a_password_comes_from_the_password_file_last() {
    let (database, role) = (Database::new().await, format!("role_{}", uuid::Uuid::new_v4().simple()));
    database.run(&format!(r"CREATE ROLE {role} SUPERUSER LOGIN PASSWORD 'a:b\c'")).await;
    let url = format!("postgres://{role}@{}/{}", database.host(), database.name());
    let lines =
        format!("# *:*:*:*:hunter2\n*:1:*:*:hunter2\n{}:*:{role}:a\\:b\\\\c\r\n*:*:*:*:hunter2\n", database.host());

    check(&url, &[], &[(".pgpass", &lines)], None).await;
    check(&url, &[("PGPASSFILE", "secrets")], &[("secrets", &lines), (".pgpass", "*:*:*:*:hunter2")], None).await;
    check(&url, &[("PGPASSWORD", "hunter2")], &[(".pgpass", &lines)], Some("password authentication failed")).await;
    check(&url, &[], &[(".pgpass", "*:*:*:other:hunter2")], Some("has no line for 127.0.0.1")).await;
    check(&url, &[], &[(".pgpass", "*:*:*:*:hunter2")], Some("/.pgpass)")).await;
    check(&url, &[], &[], Some("in PGPASSWORD or in ~/.pgpass")).await;

    let launch = Launch::on_postgres(&url).private_file(".pgpass", &lines);
    let readable = std::os::unix::fs::PermissionsExt::from_mode(0o644);
    std::fs::set_permissions(launch.folder().join(".pgpass"), readable).unwrap();
    launch.connects_unless(Some("chmod 600")).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL: use tests/run"]
async fn a_service_comes_between_the_url_and_the_variables() {
    let database = Database::new().await;
    let (port, password) = (database.port(), database.password());
    let services = format!(
        "[other]\nport=1\n\n[games]\n# Ours\nhost=127.0.0.1\nport={port}\nuser=tests\npassword={password}\n\
         dbname=missing\n[strict]\nsslmode=require\n"
    );
    let (url, files) = (format!("postgres:///{}", database.name()), [(".pg_service.conf", services.as_str())]);

    check(&format!("{url}?service=games"), &[("PGPORT", "1")], &files, None).await;
    check(&url, &[("PGSERVICE", "games"), ("PGSERVICEFILE", "list")], &[("list", &services)], None).await;
    check(&database.url, &[("PGSERVICE", "strict")], &files, Some("does not support TLS")).await;
}
