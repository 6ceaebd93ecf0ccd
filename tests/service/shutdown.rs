//! SIGTERM.

#![cfg(unix)]

use crate::harness::*;

#[tokio::test]
async fn open_streams_are_told_to_try_again_and_resume_after_a_restart() {
    let server = Server::on_disk().await;
    let table = server.create(game("3x3")).await;
    let from_now = StreamEventsRequest { after_sequence: 1, ..watch(&table) };
    let mut watcher = server.ok(from_now.clone()).await;

    let launch = server.terminate().await;

    assert_refused(watcher.next().await, SHUTTING_DOWN);
    let server = launch.start().await;
    server.play(&table, &[(0, 0)]).await;
    assert_eq!(outline(&server.ok(from_now).await.take(1).await), ["1 plays (0, 0)"]);
}

#[tokio::test]
async fn neither_a_stalled_watcher_nor_searches_keep_the_server_alive() {
    let server = Server::in_memory().await;
    let client = server.clone();
    let _suggestion = tokio::spawn(async move { client.call(suggest("20x20", 60_000)).await });
    server.create(seated("64x64", [engine_seat(10), engine_seat(10)])).await;
    let table = server.create(game("64x64")).await;
    let _stalled = Client::with_small_window(&server.address).ok(watch(&table)).await;
    server.play(&table, &Vec::from_iter((0..10).map(|col| (0, col)))).await;

    server.terminate().await;
}

#[tokio::test]
async fn the_database_file_alone_holds_every_game_afterwards() {
    let server = Server::on_disk().await;
    let table = server.create(game("3x3")).await;
    let game = server.play(&table, &[(0, 0)]).await;

    let launch = server.terminate().await;

    let elsewhere = Launch::on_disk();
    std::fs::copy(launch.database(), elsewhere.database()).unwrap();
    assert_eq!(elsewhere.start().await.get(&table).await, game);
}
