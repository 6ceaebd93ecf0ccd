//! While the database is away, and afterwards.

use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;

use crate::harness::*;

async fn health(server: &Server, service: &str) -> ServingStatus {
    let request = HealthCheckRequest { service: service.into() };
    patiently(HealthClient::new(server.channel()).check(request)).await.unwrap().get_ref().status()
}

async fn wait_until(server: &Server, status: ServingStatus) {
    eventually(async || (health(server, "").await == status).then_some(())).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL: use tests/run"]
async fn calls_and_readiness_fail_and_then_recover_by_themselves() {
    let postgres = Postgres::new().await;
    let launch = || postgres.database.launch().variable("RUST_LOG", "debug").start();
    let (one, other) = tokio::join!(launch(), launch());
    let table = one.create(game("3x3")).await;
    one.play(&table, &[(0, 0)]).await;
    let mut watcher = other.ok(watch(&table)).await;

    postgres.crash().await;

    assert_refused(one.call(table.host_move((1, 1))).await, STORE_UNAVAILABLE);
    assert_refused(one.call(GetGameRequest { game_id: table.id.clone(), ..default() }).await, STORE_UNAVAILABLE);
    assert_refused(one.call(game("3x3")).await, STORE_UNAVAILABLE);
    wait_until(&one, ServingStatus::NotServing).await;
    assert_eq!(health(&one, "chainreaction.v1.EngineService").await, ServingStatus::Serving);
    assert!(one.http_get("/readyz").await.contains(" 503 ") && one.http_get("/healthz").await.contains(" 200 "));
    one.ok(describe("3x3")).await;
    assert!(postgres.database.launch().fails().await.contains("cannot use postgres://127.0.0.1:"));

    postgres.start().await;

    wait_until(&one, ServingStatus::Serving).await;
    one.ok(table.host_move((2, 2)).at_ply(1)).await;
    assert_eq!(outline(&watcher.take(3).await)[1..], ["1 plays (0, 0)", "2 plays (2, 2)"]);
    let said = one.banner.concat() + &one.terminate().await.log();
    assert!(said.contains("the database is away") && !said.contains(postgres.database.password()), "{said}");
}

#[tokio::test]
#[ignore = "needs PostgreSQL: use tests/run"]
async fn a_database_that_a_newer_release_has_migrated_is_left_alone() {
    let database = Database::new().await;
    let [server] = database.replicas().await;

    database.run("UPDATE format SET version = 1000").await;

    wait_until(&server, ServingStatus::NotServing).await;
    assert_refused(server.call(game("3x3")).await, STORE_UNAVAILABLE);
    assert!(database.launch().fails().await.contains("newer release"));
}

#[tokio::test]
#[ignore = "needs PostgreSQL: use tests/run"]
async fn a_database_that_turns_read_only_is_away_until_it_takes_writes_again() {
    let postgres = Postgres::new().await;
    let database = &postgres.database;
    let [server] = database.replicas().await;
    let table = server.create(game("3x3")).await;
    let is_refused = async || {
        wait_until(&server, ServingStatus::NotServing).await;
        assert_refused(server.call(game("3x3")).await, STORE_UNAVAILABLE);
        database.launch().connects_unless(Some("turn default_transaction_read_only off")).await;
        Launch::bare().run(&["db", "check", "--db", &database.url]).await.unwrap();
    };

    database.alter_system("SET default_transaction_read_only = on").await;
    is_refused().await;
    database.alter_system("RESET default_transaction_read_only").await;
    wait_until(&server, ServingStatus::Serving).await;

    for (owner, cell) in [("DATABASE postgres", (0, 0)), ("ROLE tests", (2, 2))] {
        database.run(&format!("ALTER {owner} SET default_transaction_read_only = true")).await;
        is_refused().await;
        database.column(&format!("BEGIN READ WRITE; ALTER {owner} RESET ALL; COMMIT")).await;
        wait_until(&server, ServingStatus::Serving).await;
        server.play(&table, &[cell]).await;
    }
    server.logs("it is read-only").await;
}

fn with_hosts(database: &Database, hosts: &[&Postgres]) -> String {
    let hosts: Vec<_> = hosts.iter().map(|postgres| postgres.database.host()).collect();
    database.url.replace(database.host(), &hosts.join(","))
}

#[tokio::test]
#[ignore = "needs PostgreSQL: use tests/run"]
async fn a_first_host_that_is_a_standby_frozen_or_dead_is_passed_over() {
    let primary = Postgres::new().await;
    let first = primary.standby().await;
    let url = with_hosts(&primary.database, &[&first, &primary]);
    first.database.launch().connects_unless(Some("read-only standby")).await;
    Launch::on_postgres(&url).connects_unless(None).await;

    let frozen = first.freeze().await;
    // The second is longer than a call waits for a connection.
    let patient = Launch::on_postgres(&format!("{url}?connect_timeout=11"));
    tokio::join!(Launch::on_postgres(&url).connects_unless(None), patient.connects_unless(None));
    drop(frozen);

    first.crash().await;
    Launch::on_postgres(&url).connects_unless(None).await;
    primary.crash().await;
    let line = Launch::on_postgres(&url).fails().await;
    assert!([first, primary].iter().all(|it| line.contains(&format!("{}: error connecting", it.database.host()))));
}

#[tokio::test]
#[ignore = "needs PostgreSQL: use tests/run"]
async fn a_server_follows_a_failover_from_a_frozen_primary() {
    let primary = Postgres::new().await;
    let standby = primary.standby().await;
    let server = Launch::on_postgres(&with_hosts(&primary.database, &[&primary, &standby])).start().await;
    let table = server.create(game("3x3")).await;
    server.play(&table, &[(0, 0)]).await;
    let written = primary.database.column("SELECT pg_current_wal_lsn()").await.concat();
    let caught_up = format!("SELECT 1 WHERE pg_last_wal_replay_lsn() >= '{written}'");
    eventually(async || standby.database.column(&caught_up).await.pop()).await;

    let _frozen = primary.freeze().await;
    wait_until(&server, ServingStatus::NotServing).await;
    standby.database.run("SELECT pg_promote()").await;

    wait_until(&server, ServingStatus::Serving).await;
    server.ok(table.host_move((2, 2)).at_ply(1)).await;
    server.create(game("3x3")).await;
    assert_eq!(standby.database.column("SELECT count(*) FROM chain_reaction.entries").await, ["2"]);
}
