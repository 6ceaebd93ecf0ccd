//! Well-formed requests that a game turns down, and which error wins when several apply.

use crate::harness::*;

#[tokio::test]
async fn an_unknown_game_is_not_found_whatever_its_id_looks_like() {
    let server = Server::in_memory().await;
    let mut table = server.create(game("3x3")).await;

    for id in ["0".repeat(table.id.len()), String::new(), "no such game".into(), "é".repeat(30_000)] {
        table.id = id;

        server.refuses(GetGameRequest { game_id: table.id.clone(), ..default() }, GAME_NOT_FOUND).await;
        server.refuses(ExportGameRequest { game_id: table.id.clone() }, GAME_NOT_FOUND).await;
        server.refuses(table.host_move((0, 0)), GAME_NOT_FOUND).await;
        server.refuses(table.resign(1), GAME_NOT_FOUND).await;
        server.refuses(table.suggest(1), GAME_NOT_FOUND).await;
        server.refuses(table.delete(), GAME_NOT_FOUND).await;
        server.refuses(watch(&table), GAME_NOT_FOUND).await;
    }
}

#[tokio::test]
async fn a_write_needs_one_of_the_games_own_tokens() {
    let server = Launch::in_memory().flag("--anonymous-role", "organise").start().await;
    let (table, other) = (server.create(game("3x3")).await, server.create(game("3x3")).await);
    let tokens = [
        ("", TOKEN_MISSING),
        ("x", TOKEN_INVALID),
        (&other.host_token, TOKEN_INVALID),
        (other.token(1), TOKEN_INVALID),
    ];

    for (token, reason) in tokens {
        server.refuses(table.move_with(token, (0, 0)), reason).await;
        server.refuses(table.resign_with(token), reason).await;
        server.refuses(DeleteGameRequest { token: token.into(), ..table.delete() }, reason).await;
    }
}

#[tokio::test]
async fn only_a_seat_resigns_and_only_the_host_deletes() {
    let server = Server::in_memory().await;
    let table = server.create(game("3x3")).await;

    server.refuses(table.resign_with(&table.host_token), SEAT_TOKEN_REQUIRED).await;
    server.refuses(DeleteGameRequest { token: table.token(1).into(), ..table.delete() }, HOST_TOKEN_REQUIRED).await;
}

#[tokio::test]
async fn an_illegal_move_says_what_is_wrong() {
    let server = Server::in_memory().await;
    let table = server.create(game("3x3 1A../.#./..1B")).await;

    server.refuses_naming(table.seat_move(2, (0, 1)), NOT_YOUR_TURN, "player 1").await;
    server.refuses_naming(table.host_move((2, 2)), OPPONENTS_CELL, "(2,2) belongs to player 2").await;
    server.refuses_naming(table.host_move((1, 1)), INVALID_CELL, "(1,1) is a hole").await;
    server.refuses_naming(table.host_move((0, 3)), INVALID_CELL, "(0,3) is off the board").await;
    server.refuses_naming(table.host_move((3, 0)), INVALID_CELL, "(3,0) is off the board").await;
}

#[tokio::test]
async fn a_finished_game_takes_nothing_more() {
    let server = Server::in_memory().await;
    let table = server.create(game("2x2")).await;
    server.play(&table, &SHORTEST_GAME).await;

    server.refuses_naming(table.host_move((0, 0)), GAME_OVER, "player 2 won").await;
    server.refuses(table.resign(2), GAME_OVER).await;
    server.refuses(table.suggest(1), GAME_OVER).await;
}

#[tokio::test]
async fn an_eliminated_player_cannot_resign() {
    let server = Server::in_memory().await;
    let table = server.create(game("4x4 players=3")).await;
    server.play(&table, &FIRST_KNOCKOUT).await;

    server.refuses(table.resign(2), ALREADY_OUT).await;
}

#[tokio::test]
async fn a_ply_that_is_ahead_or_was_answered_otherwise_is_aborted() {
    let server = Server::in_memory().await;
    let table = server.create(game("3x3")).await;
    server.play(&table, &[(0, 0)]).await;

    server.refuses(table.host_move((1, 1)).at_ply(2), PLY_AHEAD).await;
    server.refuses(table.host_move((1, 1)).at_ply(u32::MAX), PLY_AHEAD).await;
    server.refuses(table.host_move((1, 1)).at_ply(0), PLY_PASSED).await;
    server.refuses(table.seat_move(2, (0, 0)).at_ply(0), PLY_PASSED).await;
    server.refuses(MoveRequest { player: Some(2), ..table.host_move((0, 0)).at_ply(0) }, PLY_PASSED).await;
}

#[tokio::test]
async fn a_move_meant_for_a_player_who_has_resigned_is_not_played_for_the_next() {
    let server = Server::in_memory().await;
    let table = server.create(game("3x3 players=3")).await;
    let meant_for = |player| MoveRequest { player: Some(player), ..table.host_move((0, 0)).at_ply(0) };
    server.ok(table.resign(1)).await;

    server.refuses(meant_for(1), PLAYER_MISMATCH).await;
    server.ok(meant_for(2)).await;
}

#[tokio::test]
async fn mending_one_fault_at_a_time_shows_the_order_of_errors() {
    let server = Server::in_memory().await;
    let table = server.create(game("3x3 1A../.../..1B")).await;
    let mut request = MoveRequest { game_id: "unknown".into(), ply: Some(7), ..default() };

    server.refuses(request.clone(), INVALID_CELL).await;
    request.cell = cell((2, 2));
    server.refuses(request.clone(), GAME_NOT_FOUND).await;
    request.game_id = table.id.clone();
    server.refuses(request.clone(), TOKEN_MISSING).await;
    request.token = "wrong".into();
    server.refuses(request.clone(), TOKEN_INVALID).await;
    request.token = table.token(2).into();
    server.refuses(request.clone(), PLY_AHEAD).await;
    request.ply = Some(0);
    server.refuses(request.clone(), NOT_YOUR_TURN).await;
    request.token = table.token(1).into();
    server.refuses(request.clone(), OPPONENTS_CELL).await;
    request.cell = cell((0, 0));
    server.ok(request).await;
}

#[tokio::test]
async fn in_a_finished_game_the_order_is_token_retry_ply_game_over() {
    let server = Server::in_memory().await;
    let table = server.create(game("2x2")).await;
    server.play(&table, &SHORTEST_GAME).await;

    server.refuses(table.move_with("wrong", (0, 1)).at_ply(3), TOKEN_INVALID).await;
    server.ok(table.seat_move(2, (0, 1)).at_ply(3)).await;
    server.refuses(table.seat_move(2, (1, 1)).at_ply(3), PLY_PASSED).await;
    server.refuses(table.seat_move(2, (1, 1)).at_ply(5), PLY_AHEAD).await;
    server.refuses(table.seat_move(1, (9, 9)).at_ply(4), GAME_OVER).await;
}
