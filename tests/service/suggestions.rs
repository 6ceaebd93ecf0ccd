//! SuggestMove, and the pool that it runs on.

use std::time::Duration;

use tokio::task::JoinSet;
use tonic::{Code, Status};

use crate::harness::*;

/// Outlasts [`PATIENCE`], so a test that has to wait for it fails.
fn endless() -> SuggestMoveRequest {
    suggest("20x20", 60_000)
}

/// Takes the one thread and every place in the queue, for as long as the calls are kept.
async fn busy_server(queue: usize) -> (Server, JoinSet<Result<SuggestMoveResponse, Status>>) {
    let server = Launch::in_memory().flag("--search-queue", queue.to_string()).start().await;
    let mut calls = JoinSet::new();
    for _ in 0..queue + 2 {
        let client = server.clone();
        calls.spawn(async move { client.call(endless()).await });
    }
    // One call too many is refused only once the others have their places.
    assert_refused(calls.join_next().await.unwrap().unwrap(), SEARCH_QUEUE_FULL);
    (server, calls)
}

/// A loaded machine may miss a deadline now and then. A search that ignores deadlines misses every one.
async fn answer_before_deadline(server: &Server) -> SuggestMoveResponse {
    eventually(async || {
        let mut request = tonic::Request::new(endless());
        request.set_timeout(Duration::from_millis(200));
        let missed = |status: &Status| {
            matches!(status.code(), Code::Cancelled | Code::DeadlineExceeded | Code::ResourceExhausted)
        };
        server.call(request).await.inspect_err(|status| assert!(missed(status), "{status:?}")).ok()
    })
    .await
}

#[tokio::test]
async fn it_suggests_a_legal_move_on_any_board_for_any_number_of_players() {
    let server = Server::in_memory().await;
    let positions =
        ["2x2", "9x6", "5x5 hex players=3", "3x3 1A1B./.#./..1C players=3 turn=C", "4x4 players=16", "64x64 players=7"];

    for position in positions {
        let suggestion = server.ok(suggest(position, 5)).await;

        assert_eq!(suggestion.ply, None);
        server.ok(apply(position, suggestion.cell.unwrap().pair())).await;
    }
}

#[tokio::test]
async fn it_finds_a_win_in_one_in_either_form() {
    let server = Server::in_memory().await;
    let cases = [("3x3 1A../.1A./.1B1A", (2, 2)), ("3x3 .1A./1B3C./... players=3 turn=C", (1, 1))];

    for (position, winning) in cases {
        let subject = server.ok(describe(position)).await.position.map(suggest_move_request::Subject::Position);

        assert_eq!(server.ok(suggest(position, 0)).await.cell, cell(winning));
        assert_eq!(server.ok(SuggestMoveRequest { subject, ..default() }).await.cell, cell(winning));
    }
}

#[tokio::test]
async fn for_a_game_it_gives_the_ply_that_it_answers_and_plays_nothing() {
    let server = Server::in_memory().await;
    let table = server.create(game("9x6")).await;
    let game = server.play(&table, &[(0, 0)]).await;

    let SuggestMoveResponse { cell, ply, .. } = server.ok(table.suggest(5)).await;

    assert_eq!((ply, server.get(&table).await), (Some(1), game));
    server.ok(MoveRequest { cell, ply, ..table.host_move((0, 0)) }).await;
}

#[tokio::test]
async fn it_answers_before_the_callers_deadline() {
    let server = Server::in_memory().await;

    assert!(answer_before_deadline(&server).await.cell.is_some());
}

#[tokio::test]
async fn it_answers_before_the_deadline_even_if_no_thread_comes_free() {
    let server = Server::in_memory().await;
    let client = server.clone();
    let _hog = tokio::spawn(async move { client.call(endless()).await });
    // A round trip on the same connection lets that call get ahead.
    server.ok(describe("2x2")).await;

    assert!(answer_before_deadline(&server).await.cell.is_some());
}

#[tokio::test]
async fn a_full_queue_refuses_suggestions_and_delays_no_move() {
    let (server, mut calls) = busy_server(2).await;

    server.refuses(suggest("3x3", 1), SEARCH_QUEUE_FULL).await;
    let table = server.create(seated("20x20", [host_seat(""), engine_seat(1)])).await;
    server.play(&table, &[(0, 0)]).await;

    assert_eq!(server.ok(watch(&table)).await.take(3).await[2].as_move().unwrap().player, 2);
    assert!(calls.try_join_next().is_none());
}

#[tokio::test]
async fn searches_stop_when_their_callers_leave() {
    let (server, calls) = busy_server(2).await;

    drop(calls);

    eventually(async || server.call(suggest("3x3", 1)).await.ok()).await;
}

#[tokio::test]
async fn a_level_and_a_seed_always_give_the_same_answer() {
    let server = Server::in_memory().await;
    let request = SuggestMoveRequest { level: 3, seed: Some(7), ..suggest("9x6", 0) };

    assert_eq!(server.ok(request.clone()).await.lines, server.ok(request).await.lines);
}
