//! Seats that the server plays.

use futures_util::future::join_all;

use crate::harness::*;

#[tokio::test]
async fn the_server_answers_a_move() {
    let server = Server::in_memory().await;
    let table = server.create(seated("3x3", [host_seat(""), engine_seat(1)])).await;

    let answer = server.play(&table, &[(0, 0)]).await;

    let events = server.ok(watch(&table)).await.take(3).await;
    assert_eq!((answer.ply, events[2].as_move().unwrap().player), (Some(1), 2));
    assert_eq!(server.get(&table).await.position().to_move, 1);
}

#[tokio::test]
async fn a_level_alone_makes_an_engine_seat_and_5_is_the_default() {
    let server = Server::in_memory().await;

    let table = server.create(seated("2x2", [Seat { level: 2, ..default() }, engine_seat(0)])).await;

    assert_eq!(table.created.seats, [engine_seat(2), engine_seat(5)]);
    assert_eq!(table.seat_tokens, ["", ""]);
}

#[tokio::test]
async fn the_host_cannot_move_for_the_server() {
    let server = Server::in_memory().await;
    // Far too long a game to be over by the next call.
    let table = server.create(seated("64x64", [engine_seat(10), engine_seat(10)])).await;

    assert_refused(server.call(table.host_move((0, 0))).await, NOT_YOUR_TURN);
}

#[tokio::test]
async fn the_server_waits_for_open_seats_and_takes_over_a_resigned_turn() {
    let server = Server::in_memory().await;
    let table = server.create(seated("4x4 players=3", [engine_seat(1), open_seat(), engine_seat(1)])).await;
    let mut watcher = server.ok(watch(&table)).await;

    let guest = server.ok(table.join(2, "Bob")).await;
    let opening = watcher.take(3).await;
    server.ok(table.resign_with(&guest.seat_token)).await;

    assert_eq!(outline(&opening)[..2], ["started", "2 taken by Bob"]);
    assert!(outline(&watcher.rest().await).last().unwrap().ends_with("wins"));
}

#[tokio::test]
async fn the_server_plays_on_after_a_restart_without_being_asked() {
    let server = Server::on_disk().await;
    server.create(seated("gazette", [engine_seat(3), engine_seat(3)])).await;

    let server = server.kill_and_restart().await;

    // Listing loads no game, so only the server's own scan can find this one.
    let finished = ListGamesRequest { status: GameStatus::Finished.into(), ..default() };
    eventually(async || server.ok(finished.clone()).await.games.pop()).await;
}

#[tokio::test]
async fn a_search_for_a_deleted_game_is_not_played_in_a_new_one_with_its_id() {
    let server = Server::in_memory().await;
    let request_id = request_id();
    let request = |first| NewGameRequest { request_id: request_id.clone(), ..seated("9x6", [first, host_seat("")]) };
    let deleted = server.create(request(engine_seat(9))).await;
    server.ok(deleted.delete()).await;

    let table = server.create(request(host_seat(""))).await;
    // There is one thread for engine seats, so this game ends after the stale search does.
    server.events(&server.create(seated("2x2", [engine_seat(1), engine_seat(1)])).await).await;

    assert_eq!(server.get(&table).await.ply, Some(0));
}

#[tokio::test]
async fn a_crowd_of_long_engine_games_does_not_shut_out_another() {
    let server = Server::in_memory().await;
    // More than the server plays at once.
    join_all((0..256).map(|_| server.create(seated("48x48", [engine_seat(1), engine_seat(1)])))).await;

    let table = server.create(seated("3x3", [engine_seat(1), host_seat("")])).await;

    assert_eq!(server.ok(watch(&table)).await.take(2).await[1].as_move().unwrap().player, 1);
}
