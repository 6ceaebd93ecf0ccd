//! What spares a script work: views, a move by its index, and waiting for a turn.

use std::time::Duration;

use futures_util::future::{FutureExt, join_all};

use crate::harness::*;

on_both_stores! {
    a_waiting_call_is_answered_on_its_turn_or_at_the_end,
}

fn waiting(request: MoveRequest) -> MoveRequest {
    MoveRequest { wait_for_turn: true, ..request }
}

fn turn_of(table: &Table, token: &str) -> GetGameRequest {
    GetGameRequest { game_id: table.id.clone(), token: token.into(), wait_for_turn: true, ..default() }
}

async fn at_ply(server: &Client, table: &Table, ply: u32) {
    eventually(async || (server.get(table).await.ply() == ply).then_some(())).await;
}

#[tokio::test]
async fn each_view_agrees_with_the_full_one() {
    let server = Server::in_memory().await;
    let clock = Some(Clock { move_ms: 3_600_000, ..default() });
    let request =
        NewGameRequest { clock, view: GameView::Brief.into(), ..seated("2x2", [host_seat("me"), open_seat()]) };
    let table = server.create(request).await;
    assert_eq!((table.seat_tokens.len(), table.join_codes.len(), table.created.to_move), (1, 2, 0));
    let joined = server.ok(JoinGameRequest { view: GameView::Brief.into(), ..table.join(2, "you") }).await;
    assert_eq!(joined.game.unwrap().legal, "0 1 2 3");

    for (at, token) in SHORTEST_GAME.into_iter().zip([table.token(1), &joined.seat_token].into_iter().cycle()) {
        let request = table.move_with(token, at).at_ply(server.get(&table).await.ply());
        let answer =
            async |view: GameView| server.ok(MoveRequest { view: view.into(), ..request.clone() }).await.game.unwrap();
        let full = answer(GameView::Unspecified).await;
        let Position { orbs, owners, to_move, winner, .. } = full.position().clone();
        let Game { id, ply, status, time_left_ms, notation, diagram, legal_moves, .. } = full.clone();
        let both = Game { id, ply, status, time_left_ms, to_move, winner, ..default() };
        let legal = legal_moves.iter().map(ToString::to_string).collect::<Vec<_>>().join(" ");

        assert_eq!((full.to_move, full.winner, &*full.legal, &answer(GameView::Full).await), (0, 0, "", &full));
        assert_eq!(answer(GameView::Brief).await, Game { notation, diagram, legal, ..both.clone() });
        assert_eq!(
            answer(GameView::Minimal).await,
            Game { position: Some(Position { orbs, owners, ..default() }), legal_moves, ..both }
        );
    }
    server.refuses_naming(NewGameRequest { view: 9, ..default() }, INVALID_FIELD, "view").await;
}

#[tokio::test]
async fn a_move_is_a_cell_or_an_index() {
    let server = Server::in_memory().await;
    let table = server.create(game("2x3")).await;
    let by_index = |index| MoveRequest { cell: None, index: Some(index), ..table.host_move((0, 0)) };

    let first = server.ok(by_index(0)).await.game.unwrap();
    let second = server.ok(by_index(4).at_ply(1)).await.game.unwrap();

    assert_eq!((first.last_move, second.last_move), (cell((0, 0)), cell((1, 1))));
    assert_eq!(server.ok(table.host_move((1, 1)).at_ply(1)).await.game.unwrap(), second);
    for index in [6, 768, u32::MAX] {
        server.refuses_naming(by_index(index), INVALID_CELL, "0 to 5").await;
    }
    server.refuses(by_index(4), OPPONENTS_CELL).await;
    server.refuses_naming(MoveRequest { cell: cell((0, 0)), ..by_index(0) }, INVALID_CELL, "not both").await;
    let applied = server.ok(ApplyMoveRequest { cell: None, index: Some(4), ..apply("2x3", (0, 0)) }).await;
    assert_eq!(applied, server.ok(apply("2x3", (1, 1))).await);
}

#[tokio::test]
async fn a_game_against_the_engine_is_one_call_a_move() {
    let server = Server::in_memory().await;
    let table = server.create(seated("3x3 players=3", [engine_seat(1), host_seat("me"), engine_seat(1)])).await;

    let mut game = server.ok(turn_of(&table, &table.host_token)).await.game.unwrap();
    while let Some(&index) = game.legal_moves.first() {
        assert_eq!(game.position().to_move, 2);
        game = server.ok(waiting(table.host_move(game.cell_at(index)))).await.game.unwrap();
    }

    assert_eq!(game.status(), GameStatus::Finished);
}

async fn a_waiting_call_is_answered_on_its_turn_or_at_the_end(store: Store) {
    let site = store.start().await;
    let table = site.create(seated("3x3", [host_seat("me"), open_seat()])).await;
    site.refuses(turn_of(&table, ""), TOKEN_MISSING).await;
    site.refuses(turn_of(&table, "seat_wrong"), TOKEN_INVALID).await;

    let me = async {
        assert_eq!(site.ok(turn_of(&table, &table.host_token)).await.game.unwrap().status(), GameStatus::Running);
        let request = waiting(table.host_move((0, 0)).at_ply(0));
        let answer = site.ok(request.clone()).await;
        assert_eq!((answer.game.as_ref().unwrap().ply(), &site.ok(request).await), (2, &answer));
        site.ok(waiting(table.host_move((1, 1)))).await.game.unwrap()
    };
    let friend = async {
        let token = site.other().ok(table.join(2, "you")).await.seat_token;
        assert_eq!(site.other().ok(turn_of(&table, &token)).await.game.unwrap().ply(), 1);
        assert_eq!(site.other().ok(waiting(table.move_with(&token, (2, 2)))).await.game.unwrap().ply(), 3);
        site.other().ok(table.resign_with(&token)).await;
    };

    assert_eq!(tokio::join!(me, friend).0.position().winner, 1);
}

#[tokio::test]
async fn a_deadline_or_a_shutdown_gives_the_game_as_it_stands_and_a_deletion_is_not_found() {
    let server = Server::in_memory().await;
    let (table, doomed) = (server.create(game("3x3")).await, server.create(game("3x3")).await);
    let mut request = tonic::Request::new(waiting(table.seat_move(1, (0, 0))));
    request.set_timeout(Duration::from_secs(3));

    assert_eq!(server.ok(request).await.game.unwrap().ply(), 1);

    let delete = at_ply(&server, &doomed, 1).then(|()| server.ok(doomed.delete()));
    assert_refused(tokio::join!(server.call(waiting(doomed.seat_move(1, (0, 0)))), delete).0, GAME_NOT_FOUND);

    #[cfg(unix)]
    {
        let (client, request) = (Client::clone(&server), waiting(table.seat_move(2, (1, 1))));
        let stop = at_ply(&client, &table, 2).then(|()| server.terminate());
        assert_eq!(tokio::join!(client.ok(request), stop).0.game.unwrap().ply(), 2);
    }
}

#[tokio::test]
async fn a_waiting_call_takes_a_streams_place_and_not_a_calls() {
    let server =
        Launch::in_memory().flag("--max-streams-per-caller", "4").flag("--max-calls-per-caller", "3").start().await;
    let (mut tables, mut waits) = (Vec::new(), Vec::new());
    for _ in 0..4 {
        let (table, client) = (server.create(game("3x3")).await, Client::clone(&server));
        let request = waiting(table.seat_move(1, (0, 0)));
        waits.push(tokio::spawn(async move { client.ok(request).await.game.unwrap().ply() }));
        at_ply(&server, &table, 1).await;
        tables.push(table);
    }

    server.refuses(waiting(tables[0].seat_move(2, (1, 1))), TOO_MANY_STREAMS).await;

    for table in &tables {
        server.ok(table.seat_move(2, (1, 1))).await;
    }
    assert!(join_all(waits).await.into_iter().all(|ply| ply.unwrap() == 2));
}
