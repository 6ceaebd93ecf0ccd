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
    assert_refused(one.call(GetGameRequest { game_id: table.id.clone() }).await, STORE_UNAVAILABLE);
    assert_refused(one.call(game("3x3")).await, STORE_UNAVAILABLE);
    wait_until(&one, ServingStatus::NotServing).await;
    assert_eq!(health(&one, "chainreaction.v1.EngineService").await, ServingStatus::Serving);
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
