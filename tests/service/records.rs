//! ExportGame and ImportGame.

use crate::harness::*;

#[tokio::test]
async fn a_record_reads_as_plain_text() {
    let server = Server::in_memory().await;
    let table = server.create(seated("2x2", [host_seat("Ada"), host_seat("")])).await;
    server.play(&table, &SHORTEST_GAME).await;

    let record = server.export(&table).await;

    let expected = [
        "chain-reaction record 1",
        "start 2x2 players=2 turn=A",
        "name A \"Ada\"",
        "1. 0,0",
        "2. 0,1",
        "3. 1,0",
        "4. 0,1",
        "winner B",
    ];
    assert_eq!(Vec::from_iter(record.lines()), expected);
}

#[tokio::test]
async fn a_game_moves_to_another_server_unchanged() {
    let (here, there) = (Server::in_memory().await, Server::in_memory().await);
    let seats = [host_seat(" \"Ada\" # \\ "), host_seat("winner A"), host_seat("雪")];
    let labels = labels(&[("two words", ""), ("#", "1. 0,0")]);
    let table = here.create(NewGameRequest { labels, ..seated("3x4 hex #.../..../.... players=3", seats) }).await;
    here.play(&table, &[(1, 1), (2, 2)]).await;
    here.ok(table.resign(2)).await;
    let game = here.play_out(&table, 1).await;
    let record = here.export(&table).await;

    let copy: Table = there.ok(import(&record)).await.into();

    assert_eq!(copy.created, Game { id: copy.id.clone(), create_time: copy.created.create_time, ..game });
    assert_eq!(outline(&there.events(&copy).await), outline(&here.events(&table).await));
    assert_eq!(there.export(&copy).await, record);
}

#[tokio::test]
async fn an_unfinished_import_is_played_on_by_its_new_host() {
    let server = Server::in_memory().await;
    let table = server.create(seated("3x3", [host_seat("Ada"), open_seat()])).await;
    server.ok(table.join(2, "Bob")).await;
    let original = server.play(&table, &[(0, 0)]).await;

    let copy: Table = server.ok(import(&server.export(&table).await)).await.into();

    assert_eq!(copy.created.seats, [host_seat("Ada"), host_seat("Bob")]);
    server.ok(copy.seat_move(2, (2, 2)).at_ply(1)).await;
    assert_eq!(server.get(&table).await, original);
}

#[tokio::test]
async fn the_engine_can_take_a_seat_of_an_import_and_a_stranger_cannot() {
    let server = Server::in_memory().await;
    let record = import("chain-reaction record 1\nstart 3x3\nname A Ada\nname B Bob\n0,0");
    let with = |seats: &[Seat]| ImportGameRequest { seats: seats.into(), ..record.clone() };

    let table: Table = server.ok(with(&[host_seat("Zoë"), engine_seat(1)])).await.into();

    assert_eq!(table.created.seats, [host_seat("Zoë"), Seat { name: "Bob".into(), ..engine_seat(1) }]);
    assert_eq!(table.seat_tokens.iter().map(String::is_empty).collect::<Vec<_>>(), [false, true]);
    assert_eq!(server.ok(watch(&table)).await.take(3).await[2].as_move().unwrap().player, 2);
    server.refuses_naming(with(&[host_seat(""), open_seat()]), INVALID_FIELD, "seats[1].kind").await;
    server.refuses_naming(with(&[host_seat("")]), INVALID_FIELD, "seats").await;
}

#[tokio::test]
async fn a_bad_record_is_refused_whole_and_the_place_is_named() {
    let server = Server::in_memory().await;
    let on_2x2 = |rest: &str| format!("chain-reaction record 1\nstart 2x2\n{rest}");
    let cases = [
        (String::new(), "line 1"),
        ("chain-reaction record 2\nstart 2x2".into(), "version"),
        ("chain-reaction record 1\nstart 1x1".into(), "line 2"),
        (on_2x2("0,0 0,0"), "move 2"),
        (on_2x2("0,0 256,1"), "move 2"),
        (on_2x2("0,0 0,1 1,0 0,1 0,0"), "move 5"),
        (on_2x2("0,0\nwinner A"), "line 4"),
        (on_2x2(&format!("name B {}", "x".repeat(65))), "name B"),
        (on_2x2(&"x".repeat(100_000)), "line 3"),
    ];

    for (record, culprit) in cases {
        server.refuses_naming(import(&record), INVALID_RECORD, culprit).await;
    }
}
