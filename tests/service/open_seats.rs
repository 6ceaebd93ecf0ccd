//! Seats that somebody on another device takes with a join code.

use futures_util::future::join_all;

use crate::harness::*;

fn host_and_guest() -> NewGameRequest {
    seated("3x3", [host_seat("Ada"), Seat { name: "Guest".into(), ..open_seat() }])
}

#[tokio::test]
async fn a_game_waits_until_every_open_seat_is_taken() {
    let server = Server::in_memory().await;
    let table = server.create(seated("3x3 players=3", [host_seat(""), open_seat(), open_seat()])).await;

    let waiting = server.ok(table.join(3, "Cy")).await.game.unwrap();
    server.refuses_naming(table.host_move((0, 0)), GAME_NOT_STARTED, "player 2").await;
    let running = server.ok(table.join(2, "Bob")).await.game.unwrap();

    assert_eq!(
        (waiting.status(), waiting.seats[1].vacant, waiting.seats[2].vacant),
        (GameStatus::Waiting, true, false)
    );
    assert_eq!((running.status(), &*running.seats[1].name), (GameStatus::Running, "Bob"));
    assert_eq!(outline(&server.ok(watch(&table)).await.take(3).await), ["started", "3 taken by Cy", "2 taken by Bob"]);
}

#[tokio::test]
async fn the_guest_moves_and_resigns_for_the_seat_and_the_host_cannot() {
    let server = Server::in_memory().await;
    let table = server.create(host_and_guest()).await;
    let guest = server.ok(table.join(2, "Bob")).await;
    server.play(&table, &[(0, 0)]).await;

    assert_eq!((guest.player, table.token(2), &*table.join_codes[0]), (2, "", ""));
    server.refuses(table.host_move((2, 2)), NOT_YOUR_TURN).await;
    server.refuses(table.move_with(&table.join_codes[1], (2, 2)), TOKEN_INVALID).await;
    server.ok(table.move_with(&guest.seat_token, (2, 2))).await;
    server.refuses(table.host_move((2, 2)).at_ply(1), PLY_PASSED).await;
    assert_eq!(server.ok(table.resign_with(&guest.seat_token)).await.game.unwrap().position().winner, 1);
}

#[tokio::test]
async fn a_code_may_be_typed_loosely_and_no_name_keeps_the_hosts_choice() {
    let server = Server::in_memory().await;
    let table = server.create(host_and_guest()).await;
    let join_code = table.join_codes[1].to_lowercase().replace('-', " ").replace('0', "O").replace('1', "l");

    let game = server.ok(JoinGameRequest { join_code, ..default() }).await.game.unwrap();

    assert_eq!((game.id, &*game.seats[1].name), (table.id, "Guest"));
}

#[tokio::test]
async fn one_of_many_racing_guests_gets_the_seat() {
    let server = Server::on_disk().await;
    let table = server.create(host_and_guest()).await;
    let join = |guest: u32| JoinGameRequest { request_id: request_id(), ..table.join(2, &guest.to_string()) };

    let answers = join_all((0..8).map(|guest| server.call(join(guest)))).await;

    assert_eq!(assert_one_wins(answers, SEAT_TAKEN).game.unwrap(), server.get(&table).await);
}

#[tokio::test]
async fn an_unknown_code_is_not_found() {
    let server = Server::in_memory().await;
    server.create(host_and_guest()).await;

    for code in ["", "short", "0000-0000-0000-0000", "éééééééé"] {
        server.refuses(JoinGameRequest { join_code: code.into(), ..default() }, JOIN_CODE_NOT_FOUND).await;
    }
}

#[tokio::test]
async fn nobody_joins_a_game_that_the_host_gave_up() {
    let server = Server::in_memory().await;
    let table = server.create(host_and_guest()).await;
    server.ok(table.resign(1)).await;

    server.refuses(table.join(2, "Bob"), GAME_OVER).await;
}

#[tokio::test]
async fn a_guest_who_leaves_frees_the_seat_for_its_code() {
    let server = Server::on_disk().await;
    let table = server.create(seated("3x3 players=3", [host_seat("Ada"), open_seat(), open_seat()])).await;
    let bob = server.ok(table.join(2, "Bob")).await.seat_token;
    server.refuses(table.leave(table.token(1)), CANNOT_LEAVE).await;
    server.refuses(table.leave(&table.host_token), CANNOT_LEAVE).await;
    server.refuses(table.leave("seat_nobodys"), TOKEN_INVALID).await;

    let left = server.ok(table.leave(&bob)).await.game.unwrap();

    assert_eq!(left.seats, table.created.seats);
    assert_eq!(server.ok(ListGamesRequest { player: "Bob".into(), ..default() }).await.games, []);
    let server = server.kill_and_restart().await;
    let cy = server.ok(table.join(2, "Cy")).await.seat_token;
    // A repeat must not throw out whoever has come since.
    assert!(!server.ok(table.leave(&bob)).await.game.unwrap().seats[1].vacant);
    server.refuses(table.resign_with(&bob), TOKEN_INVALID).await;
    server.ok(table.join(3, "Di")).await;
    server.refuses(table.leave(&cy), GAME_STARTED).await;
    let events = outline(&server.ok(watch(&table)).await.take(5).await);
    assert_eq!(events[1..], ["2 taken by Bob", "2 freed as \"\"", "2 taken by Cy", "3 taken by Di"]);
}

#[tokio::test]
async fn seats_cannot_be_left_without_end() {
    let server = Server::in_memory().await;
    let table = server.create(seated("3x3", [open_seat(), open_seat()])).await;
    let join = JoinGameRequest { request_id: request_id(), ..table.join(1, "Bob") };
    for _ in 0..64 {
        server.ok(table.leave(&server.ok(join.clone()).await.seat_token)).await;
    }

    server.refuses(table.leave(&server.ok(join).await.seat_token), CANNOT_LEAVE).await;
}

#[tokio::test]
async fn a_code_shows_its_game_without_taking_the_seat() {
    let server = Server::in_memory().await;
    let table = server.create(NewGameRequest { unlisted: true, ..host_and_guest() }).await;
    let read = GetGameRequest { join_code: table.join_codes[1].to_lowercase(), ..default() };

    let found = server.ok(read.clone()).await;

    assert_eq!((found.game.as_ref(), found.player), (Some(&table.created), 2));
    server.refuses(GetGameRequest { game_id: table.id.clone(), ..read.clone() }, INVALID_FIELD).await;
    server.ok(table.delete()).await;
    server.refuses(read, JOIN_CODE_NOT_FOUND).await;
}
