//! The server alone keeps time.

use std::time::Duration;

use rusqlite::Connection;

use crate::harness::*;

const HOUR: u32 = 3_600_000;

fn timed(request: NewGameRequest, initial_ms: u32, increment_ms: u32) -> NewGameRequest {
    NewGameRequest { clock: Some(Clock { initial_ms, increment_ms, ..default() }), ..request }
}

#[tokio::test]
async fn players_are_flagged_in_turn_without_anybody_calling() {
    let server = Server::in_memory().await;
    let table = server.create(timed(game("3x3 players=3"), 30, 0)).await;

    let events = server.events(&table).await;

    assert_eq!(outline(&events), ["started", "1 timeout, place 3", "2 timeout, place 2", "3 wins"]);
    let times: Vec<_> = events.iter().map(|event| event.time_left_ms.clone()).collect();
    assert_eq!(times, [[30, 30, 30], [0, 30, 30], [0, 0, 30], [0, 0, 30]]);
    assert_refused(server.call(table.host_move((0, 0))).await, GAME_OVER);
}

#[tokio::test]
async fn only_the_clock_of_the_player_to_move_runs_and_a_move_earns_the_increment() {
    let server = Server::on_disk().await;
    let table = server.create(timed(game("3x3"), HOUR, HOUR)).await;
    eventually(async || (server.get(&table).await.time_left_ms[0] < HOUR - 20).then_some(())).await;

    let moved = server.ok(table.host_move((0, 0)).at_ply(0)).await.game.unwrap();

    assert!((HOUR..2 * HOUR - 20).contains(&moved.time_left_ms[0]) && moved.time_left_ms[1] == HOUR, "{moved:?}");
    let server = server.kill_and_restart().await;
    assert_eq!(server.ok(table.host_move((0, 0)).at_ply(0)).await.game.unwrap(), moved);
    assert_eq!(server.ok(watch(&table)).await.take(2).await[1].time_left_ms, moved.time_left_ms);
    let later = eventually(async || Some(server.get(&table).await).filter(|game| game.time_left_ms[1] < HOUR)).await;
    assert_eq!(later.time_left_ms[0], moved.time_left_ms[0]);
}

#[tokio::test]
async fn the_clock_starts_when_the_last_seat_is_taken() {
    let server = Server::in_memory().await;
    let waiting = server.create(timed(seated("3x3", [host_seat(""), open_seat()]), 1, 0)).await;
    // Once a later game has been flagged, this one would have been.
    server.events(&server.create(timed(game("3x3"), 50, 0)).await).await;
    assert_eq!(server.get(&waiting).await, waiting.created);

    server.ok(waiting.join(2, "Bo")).await;

    assert_eq!(outline(&server.events(&waiting).await)[1..], ["2 taken by Bo", "1 timeout, place 2", "2 wins"]);
}

#[tokio::test]
async fn a_move_that_races_its_flag_has_one_outcome() {
    let server = Server::in_memory().await;
    let race = async |wait_ms| {
        let clock = Some(Clock { move_ms: 20, lag_ms: Some(0), ..default() });
        let table = server.create(NewGameRequest { clock, ..game("3x3") }).await;
        tokio::time::sleep(Duration::from_millis(wait_ms)).await;
        let answer = server.call(table.host_move((0, 0)).at_ply(0)).await;
        let events = outline(&server.events(&table).await);
        if answer.is_ok() {
            assert_eq!(events[1..], ["1 plays (0, 0)", "2 timeout, place 2", "1 wins"]);
        } else {
            assert_refused(answer, GAME_OVER);
            assert_eq!(events[1..], ["1 timeout, place 2", "2 wins"]);
        }
    };
    futures_util::future::join_all((0..40).map(race)).await;
}

#[tokio::test]
async fn time_without_a_server_is_charged_to_nobody() {
    let server = Server::on_disk().await;
    let table = server.create(timed(game("3x3"), HOUR, 0)).await;
    let launch = server.kill();
    // As if the server had been away for a day.
    let a_day_earlier = "UPDATE play_clock SET beat_ms = beat_ms - 86400000";
    Connection::open(launch.database()).unwrap().execute_batch(a_day_earlier).unwrap();

    let server = launch.start().await;

    assert!(server.play(&table, &[(0, 0)]).await.time_left_ms[0] > HOUR / 2);
}

#[tokio::test]
async fn after_a_restart_clocks_wait_for_the_players_to_reconnect() {
    let launch = Launch::on_disk().flag("--outage-grace", "1h");
    let server = launch.start().await;
    // No clock ran before this game, so the server's start was no outage.
    let table = server.create(timed(game("3x3"), HOUR, 0)).await;
    eventually(async || (server.get(&table).await.time_left_ms[0] < HOUR).then_some(())).await;

    let server = server.kill_and_restart().await;

    let paused = server.get(&table).await;
    let is_later = |game: &Game| game.clock_pause_ms + 500 < paused.clock_pause_ms;
    let later = eventually(async || Some(server.get(&table).await).filter(is_later)).await;
    assert!(paused.clock_pause_ms > HOUR / 2 && later.time_left_ms == paused.time_left_ms, "{paused:?} {later:?}");
    assert!(server.play(&table, &[(0, 0)]).await.time_left_ms[0] >= paused.time_left_ms[0]);
}

#[tokio::test]
async fn nobody_is_flagged_while_the_store_takes_no_writes() {
    let server = Server::on_disk().await;
    let table = server.create(timed(game("3x3"), HOUR, 0)).await;
    let db = Connection::open(server.launch.database()).unwrap();
    db.execute_batch("ALTER TABLE play_clock RENAME TO mislaid; UPDATE mislaid SET beat_ms = beat_ms - 86400000")
        .unwrap();
    eventually(async || server.launch.log().contains("play_clock").then_some(())).await;
    db.execute_batch("ALTER TABLE mislaid RENAME TO play_clock").unwrap();
    let beat = || db.query_one("SELECT beat_ms FROM play_clock", [], |row| row.get::<_, i64>(0)).unwrap();
    let before = beat();
    eventually(async || (beat() != before).then_some(())).await;

    assert!(server.play(&table, &[(0, 0)]).await.time_left_ms[0] > HOUR / 2);
}

#[tokio::test]
async fn timeouts_and_forfeits_survive_a_record() {
    let server = Server::in_memory().await;
    let record = "chain-reaction record 1\nstart 4x4 players=5 turn=A\n1. 0,0\nforfeit B timeout\nforfeit A absent\n";
    let table = Table::from(server.ok(import(record)).await);
    let crashed = ResignRequest { reason: OutReason::Crashed.into(), ..table.resign(3) };
    assert_eq!(server.ok(crashed.clone()).await, server.ok(crashed).await);
    server.ok(ResignRequest { reason: OutReason::IllegalMove.into(), ..table.resign(4) }).await;

    let exported = server.export(&table).await;

    assert_eq!(exported, format!("{record}forfeit C crashed\nforfeit D illegal-move\nwinner E\n"));
    let copy = Table::from(server.ok(import(&exported)).await);
    assert_eq!(copy.created.seats, server.get(&table).await.seats);
    server.refuses_naming(import(&format!("{record}forfeit C bored")), INVALID_RECORD, "line 6").await;
}

#[tokio::test]
async fn bad_clocks_and_reasons_are_refused() {
    let server = Server::in_memory().await;
    for (clock, culprit) in [
        (Clock { increment_ms: 5, ..default() }, "initial_ms"),
        (Clock { initial_ms: 5, move_ms: 5, ..default() }, "move_ms"),
        (Clock { initial_ms: u32::MAX, ..default() }, "initial_ms"),
        (Clock { move_ms: 5, lag_ms: Some(10_001), ..default() }, "lag_ms"),
    ] {
        server.refuses_naming(NewGameRequest { clock: Some(clock), ..default() }, INVALID_FIELD, culprit).await;
    }
    let resign = ResignRequest { reason: OutReason::Timeout.into(), ..server.create(game("3x3")).await.resign(1) };
    server.refuses_naming(resign, INVALID_FIELD, "reason").await;
}
