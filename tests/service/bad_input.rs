//! Malformed requests: nothing changes, and the message names what to mend.

use crate::harness::*;

#[tokio::test]
async fn bad_boards() {
    let server = Server::in_memory().await;
    let cases = [
        (board(0, 0, &[]), "rows"),
        (board(1, 6, &[]), "rows"),
        (board(9, 65, &[]), "65"),
        (board(256 + 9, 6, &[]), "265"),
        (board(1 << 16, 1 << 16, &[]), "65536"),
        (board(21, 20, &[(5, 5)]), "20"),
        (board(3, 3, &[(3, 0)]), "(3,0)"),
        (board(3, 3, &[(257, 1)]), "holes[0]"),
        (board(3, 3, &[(0, 1)]), "(0,0)"),
        (board(2, 5, &[(0, 2), (1, 2)]), "(0,3)"),
        (Some(Board { topology: 9, ..board(3, 3, &[]).unwrap() }), "topology"),
    ];

    for (board, culprit) in cases {
        server.refuses_naming(NewGameRequest { board, ..default() }, INVALID_BOARD, culprit).await;
    }
    server.refuses_naming(NewGameRequest { preset: "chess".into(), ..default() }, INVALID_BOARD, "gazette").await;
}

#[tokio::test]
async fn bad_player_counts() {
    let server = Server::in_memory().await;

    for players in [1, 17, 256 + 2, u32::MAX] {
        server.refuses_naming(NewGameRequest { players, ..default() }, INVALID_PLAYERS, &players.to_string()).await;
    }
    let crowded = NewGameRequest { board: board(2, 2, &[]), players: 5, ..default() };
    server.refuses_naming(crowded, INVALID_PLAYERS, "5 players").await;
    server.refuses_naming(NewGameRequest { players: 3, ..game("3x3") }, INVALID_PLAYERS, "players is 3").await;
}

#[tokio::test]
async fn bad_positions_are_refused_by_every_call_that_takes_one() {
    let server = Server::in_memory().await;
    let good = server.ok(describe("2x2 1A./.1B")).await.position.unwrap();
    let cases = [
        (Position { board: None, ..good.clone() }, "board"),
        (Position { orbs: vec![1, 0, 0], ..good.clone() }, "orbs"),
        (Position { orbs: vec![1, 1, 0, 1], ..good.clone() }, "(0,1)"),
        (Position { orbs: vec![2, 0, 0, 1], ..good.clone() }, "(0,0)"),
        (Position { orbs: vec![256 + 1, 0, 0, 1], ..good.clone() }, "(0,0)"),
        (Position { owners: vec![1, 0, 0, 256 + 2], ..good.clone() }, "(1,1)"),
        (Position { owners: vec![2, 0, 0, 2], ..good.clone() }, "player 2"),
        (Position { to_move: 0, ..good.clone() }, "to_move"),
        (Position { to_move: 256 + 1, ..good.clone() }, "to_move"),
        (Position { out: vec![2, 2], ..good.clone() }, "out"),
        (Position { winner: 1, ..good.clone() }, "winner"),
        (Position { places: vec![1, 2], ..good.clone() }, "places"),
    ];

    for (bad, culprit) in cases {
        let start = NewGameRequest { start: Some(bad.clone()), ..default() };
        server.refuses_naming(start, INVALID_POSITION, culprit).await;
        let subject = Some(apply_move_request::Subject::Position(bad.clone()));
        server.refuses_naming(ApplyMoveRequest { subject, ..apply("", (0, 1)) }, INVALID_POSITION, culprit).await;
        let subject = Some(describe_position_request::Subject::Position(bad.clone()));
        server.refuses_naming(DescribePositionRequest { subject }, INVALID_POSITION, culprit).await;
        let subject = Some(suggest_move_request::Subject::Position(bad));
        server.refuses_naming(SuggestMoveRequest { subject, time_ms: 1, ..default() }, INVALID_POSITION, culprit).await;
    }
}

#[tokio::test]
async fn bad_notation_is_refused_by_every_call_that_takes_it() {
    let server = Server::in_memory().await;
    // Repeating all of this would overflow a client's limit on headers.
    let huge = "é".repeat(30_000);
    let cases =
        [("big", "big"), ("2x2 1A./.?", "(1,1)"), ("2x2 2A./.1B", "(0,0)"), ("3x3 turn=Z", "turn"), (&huge, "é")];

    for (bad, culprit) in cases {
        server.refuses_naming(game(bad), INVALID_NOTATION, culprit).await;
        server.refuses_naming(apply(bad, (0, 1)), INVALID_NOTATION, culprit).await;
        server.refuses_naming(describe(bad), INVALID_NOTATION, culprit).await;
        server.refuses_naming(suggest(bad, 1), INVALID_NOTATION, culprit).await;
    }
}

#[tokio::test]
async fn a_game_cannot_start_finished() {
    let server = Server::in_memory().await;

    server.refuses_naming(game("2x2 .1B/2B1B winner=B out=A"), INVALID_POSITION, "finished").await;
}

#[tokio::test]
async fn a_forgotten_or_wrapping_coordinate_is_not_a_corner() {
    let server = Server::in_memory().await;
    let table = server.create(game("3x3")).await;
    let cases = [
        (None, "missing"),
        (Some(Cell { row: None, col: Some(0) }), "no row"),
        (Some(Cell { row: Some(0), col: None }), "no col"),
        (cell((256, 0)), "(256,0)"),
        (cell((0, u32::MAX)), "(0,4294967295)"),
    ];

    for (cell, culprit) in cases {
        server.refuses_naming(MoveRequest { cell, ..table.host_move((0, 0)) }, INVALID_CELL, culprit).await;
        server.refuses_naming(ApplyMoveRequest { cell, ..apply("3x3", (0, 0)) }, INVALID_CELL, culprit).await;
    }
}

#[tokio::test]
async fn bad_fields_of_a_new_game() {
    let server = Server::in_memory().await;
    let second = |seat| seated("3x3", [host_seat(""), seat]);
    let labelled = |labels| NewGameRequest { labels, ..default() };
    let cases = [
        (NewGameRequest { preset: "classic".into(), ..game("3x3") }, "together with preset"),
        (seated("3x3", [host_seat("alone")]), "seats"),
        (second(host_seat(&"x".repeat(65))), "seats[1].name"),
        (second(host_seat("two\nlines")), "seats[1].name"),
        (second(engine_seat(11)), "seats[1].level"),
        (second(engine_seat(256 + 1)), "seats[1].level"),
        (second(Seat { level: 3, ..open_seat() }), "seats[1].level"),
        (second(Seat { kind: 99, ..default() }), "seats[1].kind"),
        (seated("3x3 players=3 out=C", [open_seat(), open_seat(), open_seat()]), "seats[2].kind"),
        (labelled(labels(&[("", "no key")])), "labels"),
        (labelled(labels(&[("essay", &"x".repeat(257))])), "essay"),
        (labelled((0..17).map(|key| (key.to_string(), String::new())).collect()), "labels"),
    ];

    for (request, culprit) in cases {
        server.refuses_naming(request, INVALID_FIELD, culprit).await;
    }
}

#[tokio::test]
async fn a_request_id_must_be_a_random_uuid() {
    let server = Server::in_memory().await;
    let table = server.create(seated("3x3", [host_seat(""), open_seat()])).await;
    let record = server.export(&table).await;

    for id in ["1", "00000000-0000-0000-0000-000000000000", "c232ab00-9414-11ec-b3c8-9f6bdeced846"] {
        server.refuses(NewGameRequest { request_id: id.into(), ..default() }, INVALID_FIELD).await;
        server.refuses(ImportGameRequest { request_id: id.into(), ..import(&record) }, INVALID_FIELD).await;
        server.refuses(JoinGameRequest { request_id: id.into(), ..table.join(2, "") }, INVALID_FIELD).await;
    }
}

#[tokio::test]
async fn bad_fields_of_other_calls() {
    let server = Server::in_memory().await;
    let table = server.create(seated("3x3", [host_seat(""), open_seat()])).await;

    for player in [Some(0), Some(256 + 1)] {
        server.refuses_naming(MoveRequest { player, ..table.host_move((0, 0)) }, INVALID_FIELD, "player").await;
    }
    server.refuses_naming(table.join(2, "bell\u{7}"), INVALID_FIELD, "name").await;
    server.refuses_naming(suggest("3x3", 60_001), INVALID_FIELD, "time_ms").await;
    server.refuses_naming(SuggestMoveRequest::default(), INVALID_FIELD, "game_id").await;
    server.refuses_naming(ApplyMoveRequest::default(), INVALID_FIELD, "notation").await;
    server.refuses_naming(DescribePositionRequest::default(), INVALID_FIELD, "notation").await;
    server.refuses_naming(ListGamesRequest { status: 99, ..default() }, INVALID_FIELD, "status").await;
    server.refuses_naming(ListGamesRequest { page_token: "2".into(), ..default() }, INVALID_FIELD, "page_token").await;
}
