//! Any replica serves any call about a game.

use futures_util::future::join_all;

use crate::harness::*;

#[tokio::test]
#[ignore = "needs PostgreSQL: use tests/run"]
async fn a_game_goes_from_replica_to_replica_and_no_read_misses_a_move() {
    let replicas: [_; 3] = Database::new().await.replicas().await;
    let table = replicas[0].create(seated("3x3", [host_seat("Ada"), open_seat()])).await;
    let watchers = join_all(replicas.iter().map(|replica| replica.ok(watch(&table)))).await;
    let joined = replicas[1].ok(table.join(2, "Bo")).await;
    let (mut game, tokens) = (joined.game.unwrap(), [table.token(1), &joined.seat_token]);
    let mut random = fastrand::Rng::with_seed(1);

    while let Some(&index) = random.choice(&game.legal_moves) {
        let request = table.move_with(tokens[game.ply() as usize % 2], game.cell_at(index)).at_ply(game.ply());
        game = replicas[random.usize(..3)].ok(request.clone()).await.game.unwrap();
        assert_eq!(replicas[random.usize(..3)].get(&table).await, game);
        assert_eq!(replicas[random.usize(..3)].ok(request).await.game.unwrap(), game);
    }

    let events = replicas[2].events(&table).await;
    for watcher in watchers {
        assert_eq!(watcher.rest().await, events);
    }
}

/// Nobody watches, so nothing but the call itself can tell the second replica that it is behind.
#[tokio::test]
#[ignore = "needs PostgreSQL: use tests/run"]
async fn a_replica_that_is_behind_answers_as_if_it_were_not() {
    let [one, other] = Database::new().await.replicas().await;
    let request = NewGameRequest { request_id: request_id(), ..game("4x4") };
    let table = other.create(request.clone()).await;

    let game = one.play(&table, &[(0, 0)]).await;
    assert_eq!(other.get(&table).await, game);
    one.play(&table, &[(3, 3)]).await;
    other.ok(table.seat_move(1, (1, 1)).at_ply(2)).await;
    one.play(&table, &[(2, 2)]).await;
    assert_refused(other.call(table.seat_move(2, (0, 3))).await, NOT_YOUR_TURN);
    let game = one.play(&table, &[(0, 0)]).await;
    other.ok(StreamEventsRequest { after_sequence: game.last_sequence, ..watch(&table) }).await;

    one.ok(table.delete()).await;
    let again = other.create(request.clone()).await;
    assert_ne!(again.host_token, table.host_token);
    assert_eq!(one.create(request.clone()).await, again);
    other.ok(again.delete()).await;
    let third = other.create(request).await;
    assert_eq!(one.ok(third.host_move((1, 2))).await.game.unwrap().ply, Some(1));
}

#[tokio::test]
#[ignore = "needs PostgreSQL: use tests/run"]
async fn a_join_that_races_a_calling_off_is_never_lost() {
    let [one, other] = Database::new().await.replicas().await;
    for _ in 0..20 {
        let table = one.create(seated("3x3", [host_seat(""), open_seat()])).await;
        let call_off = DeleteGameRequest { last_sequence: Some(1), ..table.delete() };

        let (deleted, joined) = tokio::join!(one.call(call_off), other.call(table.join(2, "Bo")));

        assert_ne!(deleted.is_ok(), joined.is_ok(), "{deleted:?} {joined:?}");
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL: use tests/run"]
async fn a_replicas_start_holds_the_clocks_for_those_who_are_reconnecting() {
    let database = Database::new().await;
    let [one] = database.replicas().await;
    let table =
        one.create(NewGameRequest { clock: Some(Clock { move_ms: 3_600_000, ..default() }), ..game("3x3") }).await;

    let _other = database.launch().flag("--outage-grace", "1h").start().await;

    eventually(async || (one.get(&table).await.clock_pause_ms > 1_800_000).then_some(())).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL: use tests/run"]
async fn a_seat_is_left_and_a_rematch_agreed_across_replicas() {
    let [one, other] = Database::new().await.replicas().await;
    let table = one.create(seated("3x3", [open_seat(), open_seat()])).await;
    one.ok(table.leave(&other.ok(table.join(1, "Al")).await.seat_token)).await;
    assert_eq!(other.ok(ListGamesRequest { player: "Al".into(), ..default() }).await.games, []);
    let (ada, bo) = (other.ok(table.join(1, "Ada")).await.seat_token, one.ok(table.join(2, "Bo")).await.seat_token);
    other.ok(table.resign_with(&ada)).await;
    one.ok(table.offer_rematch(&ada)).await;
    other.ok(table.decline_rematch(&bo)).await;

    tokio::join!(one.ok(table.offer_rematch(&ada)), other.ok(table.offer_rematch(&bo)));

    assert_eq!(one.ok(table.rematch()).await.game.unwrap().status(), GameStatus::Running);
    assert_eq!(other.count_listed().await, 2);
}

#[tokio::test]
#[ignore = "needs PostgreSQL: use tests/run"]
async fn races_between_replicas_have_one_winner() {
    let replicas: [_; 3] = Database::new().await.replicas().await;
    for _ in 0..10 {
        let request = NewGameRequest { request_id: request_id(), ..seated("3x3", [host_seat(""), open_seat()]) };
        let tables = join_all(replicas.iter().map(|replica| replica.create(request.clone()))).await;
        let table = &tables[0];
        assert!(tables.iter().all(|other| other == table));

        assert_one_wins(join_all(replicas.iter().map(|replica| replica.call(table.join(2, "")))).await, SEAT_TAKEN);
        let moves = replicas.iter().zip(0..).map(|(replica, col)| replica.call(table.host_move((0, col)).at_ply(0)));
        let won = assert_one_wins(join_all(moves).await, PLY_PASSED).game.unwrap();

        assert_eq!(join_all(replicas.iter().map(|replica| replica.get(table))).await, vec![won; 3]);
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL: use tests/run"]
async fn a_watcher_sees_a_move_that_nobody_announced_and_then_a_deletion() {
    let database = Database::new().await;
    let [one, other] = database.replicas().await;
    let table = one.create(game("3x3")).await;
    let mut watcher = other.ok(watch(&table)).await;

    database.run(r#"INSERT INTO entries VALUES (1, 2, 1, 0, NULL, '{"move":[1,[0,0]]}')"#).await;
    assert_eq!(outline(&watcher.take(2).await), ["started", "1 plays (0, 0)"]);

    one.ok(table.delete()).await;
    assert_refused(watcher.next().await, GAME_NOT_FOUND);
}

#[tokio::test]
#[ignore = "needs PostgreSQL: use tests/run"]
async fn clocks_and_engine_seats_carry_on_when_their_replica_dies() {
    let database = Database::new().await;
    let [doomed] = database.replicas().await;
    let clock = |move_ms| Some(Clock { move_ms, ..default() });
    // The constraint keeps the doomed replica from playing either game to its end.
    let against_engine = seated("3x3", [host_seat(""), engine_seat(1)]);
    database.run("ALTER TABLE entries ADD CONSTRAINT held_up CHECK (ply < 2)").await;
    let untimed = doomed.create(against_engine).await;
    doomed.play(&untimed, &[(0, 0)]).await;
    let engines = doomed.create(NewGameRequest { clock: clock(50), ..seated("3x3", vec![engine_seat(1); 2]) }).await;
    let timed = doomed.create(NewGameRequest { clock: clock(1500), ..game("3x3") }).await;
    doomed.kill();
    database.run("ALTER TABLE entries DROP CONSTRAINT held_up").await;

    let [one, other] = database.replicas().await;

    assert_eq!(outline(&one.events(&timed).await), ["started", "1 timeout, place 2", "2 wins"]);
    assert_eq!(other.ok(watch(&untimed)).await.take(3).await[2].as_move().unwrap().player, 2);
    assert!(outline(&other.events(&engines).await).iter().any(|event| event.contains("eliminated")));
}

#[tokio::test]
#[ignore = "needs PostgreSQL: use tests/run"]
async fn the_limit_on_live_games_counts_those_of_other_replicas() {
    let database = Database::new().await;
    let [one] = database.replicas().await;
    let table = one.create(game("3x3")).await;
    let other = database.launch().flag("--max-live-games", "1").start().await;
    other.refuses(game("3x3"), TOO_MANY_GAMES).await;

    one.ok(table.resign(1)).await;

    eventually(async || other.call(game("3x3")).await.ok()).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL: use tests/run"]
async fn the_relay_benchmark_times_moves_over_several_games() {
    let [one, other] = Database::new().await.replicas().await;

    let arguments = [
        "bench",
        "relay",
        "--server",
        &one.address,
        "--watch-server",
        &other.address,
        "--board=2x2",
        "--moves=12",
        "--json",
    ];
    let report: serde_json::Value = serde_json::from_str(&one.launch.run(&arguments).await.unwrap()).unwrap();

    assert!(report["moves"] == 12 && report["seen_ms"]["p50"].as_f64() > Some(0.0), "{report}");
}
