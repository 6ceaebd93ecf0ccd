//! Nothing that was acknowledged is lost, and nothing that failed is kept.

use futures_util::future::join_all;
use rusqlite::Connection;

use crate::harness::*;

fn meddle(server: &Server, sql: &str) {
    // So that renaming a table breaks the view over it, too.
    let sql = format!("PRAGMA legacy_alter_table = ON; {sql}");
    Connection::open(server.launch.database()).unwrap().execute_batch(&sql).unwrap();
}

#[tokio::test]
async fn games_and_their_events_read_the_same_after_a_kill() {
    let server = Server::on_disk().await;
    let (finished, running) = (server.create(game("3x3 hex players=3")).await, server.create(game("3x3")).await);
    let games = [server.play_out(&finished, 1).await, server.play(&running, &[(0, 0)]).await];
    let (events, listing) = (server.events(&finished).await, server.ok(ListGamesRequest::default()).await);

    let server = server.kill_and_restart().await;

    assert_eq!([server.get(&finished).await, server.get(&running).await], games);
    assert_eq!(server.events(&finished).await, events);
    assert_eq!(server.ok(ListGamesRequest::default()).await, listing);
    server.ok(running.seat_move(2, (2, 2))).await;
}

#[tokio::test]
async fn writes_that_share_a_commit_all_survive_a_kill() {
    let server = Server::on_disk().await;
    let tables = join_all((0..32).map(|_| server.create(game("2x3")))).await;
    let games = join_all(tables.iter().zip(0..).map(|(table, seed)| server.play_out(table, seed))).await;

    let server = server.kill_and_restart().await;

    assert_eq!(join_all(tables.iter().map(|table| server.get(table))).await, games);
}

#[tokio::test]
async fn a_failing_store_is_unavailable_keeps_nothing_and_recovers() {
    let server = Server::on_disk().await;
    let table = server.create(game("3x3")).await;
    let (mut watcher, before) = (server.ok(watch(&table)).await, server.play(&table, &[(2, 2)]).await);

    meddle(&server, "ALTER TABLE entries RENAME TO mislaid; ALTER TABLE tail RENAME TO lost");
    assert_refused(server.call(table.host_move((0, 0))).await, STORE_UNAVAILABLE);
    assert_refused(server.call(import("chain-reaction record 1\nstart 3x3\n0,0")).await, STORE_UNAVAILABLE);
    assert_eq!(server.get(&table).await, before);
    meddle(&server, "ALTER TABLE mislaid RENAME TO entries; ALTER TABLE lost RENAME TO tail");

    server.ok(table.host_move((1, 1)).at_ply(1)).await;
    assert_eq!(outline(&watcher.take(3).await), ["started", "1 plays (2, 2)", "2 plays (1, 1)"]);
    assert_eq!(server.ok(ListGamesRequest::default()).await.games.len(), 1);
}

#[tokio::test]
async fn a_damaged_log_spoils_only_its_own_game() {
    let server = Server::on_disk().await;
    let (damaged, sound) = (server.create(game("3x3")).await, server.create(game("3x3")).await);
    server.play(&damaged, &[(0, 0), (2, 2)]).await;
    meddle(&server, "DELETE FROM tail WHERE ply = 1");

    let server = server.kill_and_restart().await;

    assert_refused(server.call(damaged.host_move((1, 1))).await, INTERNAL_ERROR);
    server.ok(sound.host_move((1, 1))).await;
}

#[tokio::test]
async fn a_write_that_failed_and_landed_all_the_same_reaches_watchers() {
    let server = Server::on_disk().await;
    let table = server.create(game("3x3")).await;
    let mut watcher = server.ok(watch(&table)).await;
    meddle(&server, "ALTER TABLE entries RENAME TO mislaid");
    assert_refused(server.call(table.host_move((0, 0))).await, STORE_UNAVAILABLE);

    let landed = r#"INSERT INTO mislaid VALUES (1, 2, 1, 0, NULL, '{"move":[1,[0,0]]}')"#;
    meddle(&server, &format!("{landed}; ALTER TABLE mislaid RENAME TO entries"));

    assert_eq!(outline(&watcher.take(2).await), ["started", "1 plays (0, 0)"]);
    assert_eq!(server.get(&table).await.ply, Some(1));
}
