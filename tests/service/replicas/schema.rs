//! Creating and migrating the tables, in databases as administrators set them up.

use crate::harness::*;

/// A `pg_dump` of what the release with format 1 wrote. Never make it again: add another beside it.
const FORMAT_1: &str = include_str!("../../data/postgres-v1.sql");
const PUBLISH: &str = "CREATE PUBLICATION everything FOR ALL TABLES";

#[tokio::test]
#[ignore = "needs PostgreSQL: use tests/run"]
async fn format_1_opens_whole() {
    let database = Database::new().await;
    database.run(FORMAT_1).await;

    let [server] = database.replicas().await;

    let games = server.ok(ListGamesRequest::default()).await.games;
    assert_eq!(games.len(), 7);
    let request_id = |number| format!("00000000-0000-4000-8000-00000000000{number}");
    let record = import(include_str!("../../data/record-v1.txt"));
    let finished = Table::from(server.ok(ImportGameRequest { request_id: request_id(1), ..record }).await);
    assert_eq!(finished.id, games[6].id);
    assert_eq!(outline(&server.events(&finished).await).last().unwrap(), "1 wins");
    let by_end = ListGamesRequest { order: GameOrder::Ended.into(), ..default() };
    assert_eq!(server.ok(by_end.clone()).await.games.len(), games.iter().filter(|game| game.winner > 0).count());
    assert_eq!(server.ok(ListGamesRequest { player: "ada".into(), ..by_end }).await.games.len(), 2);
    for listed in games {
        assert_eq!(server.ok(GetGameRequest { game_id: listed.id, ..default() }).await.game.unwrap().ply, listed.ply);
    }
    let tournaments = server.ok(ListTournamentsRequest::default()).await.tournaments;
    let [over, running] = [0, 1].map(|at| Cup { id: tournaments[at].id.clone(), token: String::new() });
    assert_eq!(server.finished_games(&over).await.len(), 2);
    let token = server.ok(RegisterBotRequest { name: "ada".into(), request_id: request_id(4) }).await.token;
    server.dial(&token).await.play_until_games_over(&server, 2).await;
    assert_eq!(server.finished_games(&running).await.len(), 4);
}

#[tokio::test]
#[ignore = "needs PostgreSQL: use tests/run"]
async fn clocks_run_whenever_all_tables_were_published() {
    for (before, after) in [(PUBLISH.into(), ""), (format!("{FORMAT_1}{PUBLISH}"), ""), (String::new(), PUBLISH)] {
        let database = Database::new().await;
        database.run(&before).await;
        let [server] = database.replicas().await;
        database.run(after).await;

        let clock = Some(Clock { initial_ms: 300, ..default() });
        let table = server.create(NewGameRequest { clock, ..game("3x3") }).await;
        let _ = server.call(table.host_move((0, 0))).await;

        assert!(outline(&server.ok(watch(&table)).await.rest().await).last().unwrap().ends_with("wins"));
        let without_identity = "
            SELECT relname FROM pg_class WHERE relnamespace = 'chain_reaction'::regnamespace AND relkind = 'r'
            AND relreplident = 'd' AND NOT EXISTS (SELECT FROM pg_index WHERE indrelid = pg_class.oid AND indisprimary)";
        assert_eq!(database.column(without_identity).await, [""; 0]);
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL: use tests/run"]
async fn a_role_is_told_which_right_it_lacks_and_works_once_it_has_it() {
    let role = format!("role_{}", uuid::Uuid::new_v4().simple());
    let (empty, with_schema, old) = tokio::join!(Database::new(), Database::new(), Database::new());
    empty.run(&format!("CREATE ROLE {role} LOGIN PASSWORD '{}'", empty.password())).await;
    with_schema.run("CREATE SCHEMA chain_reaction").await;
    old.run(FORMAT_1).await;
    let launch = |database: &Database| Launch::on_postgres(&format!("{}?user={role}", database.url));
    let follow_advice = async |database: &Database| {
        let line = launch(database).fails().await;
        let advice = line.split_once(": run ").unwrap_or_else(|| panic!("{line}")).1;
        database.run(advice.split(", or ").next().unwrap()).await;
    };

    follow_advice(&empty).await;
    launch(&empty).connects_unless(None).await;

    with_schema.run(&format!("GRANT USAGE ON SCHEMA chain_reaction TO {role}")).await;
    follow_advice(&with_schema).await;
    launch(&with_schema).connects_unless(None).await;

    follow_advice(&old).await;
    old.run(&format!("GRANT SELECT ON ALL TABLES IN SCHEMA chain_reaction TO {role}")).await;
    launch(&old).connects_unless(Some("once as their owner, tests")).await;
    old.launch().connects_unless(None).await;
    follow_advice(&old).await;
    launch(&old).connects_unless(None).await;
}
