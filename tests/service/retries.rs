//! Every write is safe to repeat, across restarts too.

use futures_util::future::join_all;

use crate::harness::*;

#[tokio::test]
async fn every_move_sent_again_gets_its_first_answer_the_winning_one_too() {
    let mut server = Server::on_disk().await;
    let table = server.create(game("2x2")).await;
    let mut answered = Vec::new();
    for (ply, cell) in (0..).zip(SHORTEST_GAME) {
        let request = table.host_move(cell).at_ply(ply);
        answered.push((request.clone(), server.ok(request).await));
    }

    for _ in ["before a restart", "after it"] {
        for (request, first) in &answered {
            assert_eq!(server.ok(request.clone()).await, *first);
        }
        assert_eq!(server.get(&table).await.ply, Some(4));
        server = server.kill_and_restart().await;
    }
}

#[tokio::test]
async fn a_retry_is_found_among_joins_and_resignations_and_with_either_token() {
    let server = Server::in_memory().await;
    let table =
        server.create(seated("4x4 players=4", [host_seat(""), host_seat(""), host_seat(""), open_seat()])).await;
    server.ok(table.join(4, "Dee")).await;
    server.ok(table.resign(1)).await;
    let first = server.ok(table.host_move((1, 1)).at_ply(0)).await;
    server.ok(table.resign(3)).await;

    assert_eq!(server.ok(table.seat_move(2, (1, 1)).at_ply(0)).await, first);
}

#[tokio::test]
async fn racing_copies_of_a_move_play_it_once() {
    let server = Server::on_disk().await;
    let table = server.create(game("3x3")).await;

    let answers = join_all((0..16).map(|_| server.ok(table.host_move((1, 1)).at_ply(0)))).await;

    let game = Some(server.get(&table).await);
    assert_eq!(answers, vec![MoveResponse { game }; 16]);
}

#[tokio::test]
async fn a_new_game_sent_again_gets_its_first_answer() {
    let mut server = Server::on_disk().await;
    let request = NewGameRequest {
        board: board(6, 6, &[(3, 3), (2, 2)]),
        seats: vec![host_seat("Ada"), open_seat()],
        labels: labels(&[("round", "1")]),
        request_id: request_id(),
        ..default()
    };
    let table = server.create(request.clone()).await;
    server.ok(table.join(2, "Bob")).await;
    server.play(&table, &[(0, 0)]).await;

    assert_eq!(server.create(request.clone()).await, table);
    server = server.kill_and_restart().await;
    assert_eq!(server.create(request).await, table);
    assert_eq!(server.get(&table).await.ply, Some(1));
}

#[tokio::test]
async fn racing_copies_of_a_new_game_create_it_once() {
    let server = Server::on_disk().await;
    let request = NewGameRequest { request_id: request_id(), ..default() };

    let tables = join_all((0..16).map(|_| server.create(request.clone()))).await;

    assert!(tables.iter().all(|table| *table == tables[0]));
    assert_eq!(server.ok(ListGamesRequest::default()).await.games.len(), 1);
}

#[tokio::test]
async fn a_request_id_cannot_be_used_for_a_different_request() {
    let server = Server::on_disk().await;
    let request = NewGameRequest { request_id: request_id(), ..game("3x3") };
    server.ok(request.clone()).await;
    let server = server.kill_and_restart().await;

    server.refuses(NewGameRequest { notation: "4x4".into(), ..request.clone() }, REQUEST_ID_REUSED).await;
    server.refuses(NewGameRequest { labels: labels(&[("a", "b")]), ..request.clone() }, REQUEST_ID_REUSED).await;
    let record = "chain-reaction record 1\nstart 3x3\n0,0".into();
    server.refuses(ImportGameRequest { record, request_id: request.request_id, ..default() }, REQUEST_ID_REUSED).await;
}

#[tokio::test]
async fn an_import_sent_again_gets_its_first_answer() {
    let server = Server::on_disk().await;
    let request = ImportGameRequest { request_id: request_id(), ..import("chain-reaction record 1\nstart 3x3\n0,0") };
    let first = server.ok(request.clone()).await;
    server.play(&first.clone().into(), &[(2, 2)]).await;
    let server = server.kill_and_restart().await;

    assert_eq!(server.ok(request).await, first);
}

#[tokio::test]
async fn a_join_sent_again_gets_the_same_token() {
    let server = Server::on_disk().await;
    let table = server.create(seated("3x3", [open_seat(), host_seat("")])).await;
    let request = JoinGameRequest { request_id: request_id(), ..table.join(1, "Ada") };
    let first = server.ok(request.clone()).await;
    let server = server.kill_and_restart().await;

    assert_eq!(server.ok(request).await, first);
    server.ok(table.move_with(&first.seat_token, (0, 0))).await;
}

#[tokio::test]
async fn resigning_again_is_ok_even_when_it_ended_the_game() {
    let server = Server::on_disk().await;
    let table = server.create(game("3x3")).await;
    let first = server.ok(table.resign(2)).await;
    let server = server.kill_and_restart().await;

    assert_eq!(server.ok(table.resign(2)).await, first);
}
