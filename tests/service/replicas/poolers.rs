//! Behind PgBouncer.

use crate::harness::*;

/// Everything that a server leaves on its connections.
const TRACES: &str = "
    SELECT name FROM pg_settings WHERE source = 'session'
        AND name NOT IN ('application_name', 'client_encoding', 'DateStyle', 'standard_conforming_strings', 'TimeZone')
    UNION ALL SELECT name FROM pg_prepared_statements
    UNION ALL SELECT pg_listening_channels()
    UNION ALL SELECT locktype FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()";

#[tokio::test]
#[ignore = "needs PostgreSQL: use tests/run"]
async fn a_pooler_that_shares_backends_is_refused_and_left_untouched() {
    let database = Database::new().await;
    for (backends, settings) in [
        (1, &["pool_mode = transaction"][..]),
        (1, &["pool_mode = statement"]),
        (3, &["pool_mode = transaction"]),
        (2, &["pool_mode = transaction", "server_round_robin = 1"]),
        (3, &["pool_mode = transaction", "server_round_robin = 1"]),
    ] {
        let pooler = database.pooler(settings).await;
        let on_each_backend = async |sql: &str| {
            let sql = format!("SELECT NULL FROM pg_sleep(0.2); {sql}");
            futures_util::future::join_all((0..backends).map(|_| pooler.database.column(&sql))).await.concat()
        };
        on_each_backend("").await;

        pooler.database.launch().connects_unless(Some("set pool_mode = session")).await;

        assert_eq!(on_each_backend(TRACES).await, [""; 0], "{settings:?}");
    }
    assert_eq!(database.column("SELECT to_regnamespace('chain_reaction')").await, [""; 0]);
}

#[tokio::test]
#[ignore = "needs PostgreSQL: use tests/run"]
async fn replicas_work_through_a_pooler_in_session_mode() {
    let pooler = Database::new().await.pooler(&["pool_mode = session", "default_pool_size = 30"]).await;
    let [one, other] = pooler.database.replicas().await;
    let table = one.create(game("3x3")).await;
    let mut watcher = other.ok(watch(&table)).await;

    one.play(&table, &[(0, 0)]).await;

    assert_eq!(outline(&watcher.take(2).await)[1], "1 plays (0, 0)");
}

#[tokio::test]
#[ignore = "needs PostgreSQL: use tests/run"]
async fn a_failover_does_not_lead_into_a_pooler_in_transaction_mode() {
    let database = Database::new().await;
    let good = database.pooler(&["pool_mode = session"]).await;
    let bad = database.pooler(&["pool_mode = transaction"]).await;
    let hosts = format!("{},{}", good.database.host(), bad.database.host());
    let server = Launch::on_postgres(&database.url.replace(database.host(), &hosts)).start().await;
    server.create(game("3x3")).await;

    drop(good);

    server.logs("set pool_mode = session").await;
    assert_refused(server.call(game("3x3")).await, STORE_UNAVAILABLE);
    assert_eq!(bad.database.column(TRACES).await, [""; 0]);
}

#[tokio::test]
#[ignore = "needs PostgreSQL: use tests/run"]
async fn a_pooler_that_leaves_session_mode_counts_as_away() {
    let pooler = Database::new().await.pooler(&["pool_mode = session"]).await;
    let [server] = pooler.database.replicas().await;
    server.create(game("3x3")).await;

    pooler.change("= session", "= transaction");

    // Another client keeps one of the backends busy, so that the server is handed a different one.
    eventually(async || {
        pooler.database.column("SELECT 1 FROM pg_sleep(1)").await;
        server.launch.log().contains("set pool_mode = session").then_some(())
    })
    .await;
    assert_refused(server.call(game("3x3")).await, STORE_UNAVAILABLE);
}
