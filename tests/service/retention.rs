//! How many games a server keeps, and for how long.

use futures_util::future::join_all;

use crate::harness::*;

async fn exists(server: &Server, table: &Table) -> bool {
    server.call(GetGameRequest { game_id: table.id.clone(), ..default() }).await.is_ok()
}

async fn wait_until_gone(server: &Server, table: &Table) {
    eventually(async || (!exists(server, table).await).then_some(())).await;
}

async fn finished_games_go(launch: Launch) {
    let server = launch.flag("--keep-finished", "1s").start().await;
    let cup = server.launch(settings([built_in("one"), built_in("two")], 2)).await;
    server.finished_games(&cup).await;
    server.create(game("3x3")).await;
    let finished = server.create(game("3x3")).await;

    server.ok(finished.resign(1)).await;

    wait_until_gone(&server, &finished).await;
    assert_eq!(server.count_listed().await, 3);
}

async fn abandoned_games_go(launch: Launch) {
    let server = launch.flag("--keep-abandoned", "1s").start().await;
    let finished = Table::from(server.ok(import(include_str!("../data/record-v1.txt"))).await);
    let clock = Some(Clock { initial_ms: 3_600_000, ..default() });
    let timed = server.create(NewGameRequest { clock, ..game("3x3") }).await;
    let waiting = server.create(NewGameRequest { clock, ..seated("3x3", [host_seat(""), open_seat()]) }).await;
    let running = server.create(game("3x3")).await;

    let watched =
        async { server.call(StreamEventsRequest { after_sequence: 1, ..watch(&running) }).await?.next().await };

    assert_refused(watched.await, GAME_NOT_FOUND);
    wait_until_gone(&server, &waiting).await;
    assert!(exists(&server, &finished).await && exists(&server, &timed).await);
}

#[tokio::test]
async fn retention_spares_tournaments_running_clocks_and_what_it_was_not_asked_to_delete() {
    tokio::join!(finished_games_go(Launch::on_disk()), abandoned_games_go(Launch::on_disk()));
}

#[tokio::test]
#[ignore = "needs PostgreSQL: use tests/run"]
async fn retention_does_the_same_on_postgres() {
    let (one, other) = tokio::join!(Database::new(), Database::new());
    tokio::join!(finished_games_go(one.launch()), abandoned_games_go(other.launch()));
}

#[tokio::test]
async fn a_retention_that_may_not_be_meant_is_refused() {
    for period in ["0", "0s", "soon"] {
        let said = Launch::bare().run(&["serve", "--keep-finished", period]).await.unwrap_err();
        assert!(said.contains("leave the flag out"), "{said}");
    }
    let said = Launch::bare().run(&["serve", "--keep-finished", "6m"]).await.unwrap_err();
    assert!(said.contains("minutes or months"), "{said}");
}

#[tokio::test]
async fn only_so_many_games_may_be_unfinished() {
    let server = Launch::on_disk().flag("--max-live-games", "3").start().await;
    let first = NewGameRequest { request_id: request_id(), ..game("3x3") };
    let table = server.create(first.clone()).await;
    let raced = join_all((0..8).map(|_| server.call(game("3x3")))).await;
    assert_eq!(raced.iter().flatten().count(), 2);

    let server = server.kill_and_restart().await;

    server.refuses_naming(game("3x3"), TOO_MANY_GAMES, "--max-live-games").await;
    server.refuses(import("chain-reaction record 1\nstart 3x3\n0,0"), TOO_MANY_GAMES).await;
    server.ok(import(include_str!("../data/record-v1.txt"))).await;
    assert_eq!(server.create(first).await, table);
    server.ok(table.resign(1)).await;
    server.ok(table.delete()).await;
    server.ok(server.create(game("3x3")).await.delete()).await;
    server.create(game("3x3")).await;
    server.refuses(game("3x3"), TOO_MANY_GAMES).await;
}
