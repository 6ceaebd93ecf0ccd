//! One caller's load costs no other caller a game or a turn. How long things take is for `bench neighbours`.

use std::time::Duration;

use futures_util::future::join_all;
use rusqlite::Connection;

use crate::harness::*;

const SPARK: (u32, u32) = (5, 10);

/// A full hall, and a winding corridor to the other player: the spark's events are megabytes.
fn corridor() -> String {
    let hall = ["1A", "2A", "1A"]
        .into_iter()
        .chain(["2A", "3A", "2A"].repeat(9))
        .chain(["1A", "2A", "2A"])
        .collect::<Vec<_>>();
    let hall: String = hall.chunks(3).map(|row| format!("{}{}{}/", row[0], row[1].repeat(18), row[2])).collect();
    let (wall, open) = ("#".repeat(19), ".".repeat(20));
    format!("20x20 {hall}{}{}.1B", format!("{wall}./{open}/.{wall}/{open}/").repeat(2), &wall[1..])
}

fn timed(request: NewGameRequest, move_ms: u32) -> NewGameRequest {
    NewGameRequest { clock: Some(Clock { move_ms, lag_ms: Some(0), ..default() }), ..request }
}

async fn two_callers(launch: Launch) -> (Server, Client, Client) {
    let (launch, [greedy, modest]) = launch.with_keys(["organise"; 2]);
    let server = launch.start().await;
    let (greedy, modest) = (server.with_key(&greedy), Client::new(&server.address).with_key(&modest));
    (server, greedy, modest)
}

#[tokio::test]
async fn time_that_the_server_takes_over_a_move_is_charged_to_neither_player() {
    let server = Server::on_disk().await;
    let table = server
        .create(NewGameRequest { clock: Some(Clock { initial_ms: 3_600_000, ..default() }), ..game("3x3") })
        .await;
    let db = Connection::open(server.launch.database()).unwrap();

    // The move waits for the disk while the play clock runs.
    db.execute_batch("BEGIN IMMEDIATE").unwrap();
    let stall = async {
        tokio::time::sleep(Duration::from_secs(3)).await;
        db.execute_batch("UPDATE play_clock SET clock_ms = clock_ms + 2000; COMMIT").unwrap();
    };
    let (moved, ()) = tokio::join!(server.ok(table.host_move((0, 0))), stall);
    let answered = server.ok(table.host_move((2, 2))).await.game.unwrap();

    assert_eq!((moved.game.unwrap().ply, answered.ply), (Some(1), Some(2)));
    let began = "SELECT max(clock_ms) - (SELECT json_extract(setup, '$.clock_ms') FROM games) FROM log";
    let elapsed_ms: u32 = db.query_one(began, [], |row| row.get(0)).unwrap();
    let charged_ms: u32 = answered.time_left_ms.iter().map(|left_ms| 3_600_000 - left_ms).sum();
    assert!(charged_ms + 1500 <= elapsed_ms, "{charged_ms} of {elapsed_ms}");
    let events = server.ok(watch(&table)).await.take(3).await;
    assert_eq!(server.kill_and_restart().await.ok(watch(&table)).await.take(3).await, events);
}

#[tokio::test]
async fn engine_seats_that_wait_for_a_thread_do_not_lose_on_time() {
    let server = Server::in_memory().await;
    let request = timed(seated("3x3", [engine_seat(10), engine_seat(10)]), 4);

    // Each may think for 2 ms, so together they wait far longer than any of them has.
    let tables = join_all((0..30).map(|_| server.create(request.clone()))).await;

    for table in tables {
        let events = outline(&server.events(&table).await);
        assert!(events[events.len() - 2].contains("eliminated"), "{events:?}");
    }
}

#[tokio::test]
async fn engine_games_that_could_not_be_served_are_refused_and_only_to_their_caller() {
    let (_server, greedy, modest) = two_callers(Launch::in_memory().flag("--max-engine-wait-ms", "1000")).await;
    let heavy = timed(seated("20x20", [engine_seat(10), engine_seat(10)]), 3_600_000);

    let answers = join_all((0..20).map(|_| greedy.call(heavy.clone()))).await;

    let refusals: Vec<_> = answers.into_iter().filter(Result::is_err).collect();
    assert!((15..20).contains(&refusals.len()), "{}", refusals.len());
    for refusal in refusals {
        assert!(assert_refused(refusal, ENGINE_BUSY).contains("--max-engine-wait-ms"));
    }
    greedy.create(NewGameRequest { clock: None, ..heavy }).await;
    let table = modest.create(timed(seated("3x3", [engine_seat(5), host_seat("")]), 3_600_000)).await;
    assert_eq!(modest.ok(watch(&table)).await.take(2).await[1].as_move().unwrap().player, 1);
}

#[tokio::test]
async fn batches_whose_caller_has_left_end_and_make_room() {
    let server = Server::in_memory().await;
    let described = server.ok(describe(&corridor())).await.position.unwrap();
    let squares =
        described.orbs.iter().zip(&described.owners).map(|(orbs, owner)| (orbs + 16 * owner.saturating_sub(1)) as u8);
    let squares: Vec<_> = squares.collect();
    let batch = |count| ApplyMovesRequest {
        board: described.board.clone(),
        positions: Some(PackedPositions { squares: squares.repeat(count), to_move: vec![1; count], out: Vec::new() }),
        moves: 110u16.to_le_bytes().repeat(count),
        ..default()
    };

    // To their end, these would take several times the harness's patience.
    for _ in 0..3 {
        let abandoned = (0..16).map(|_| tokio::time::timeout(Duration::from_millis(700), server.call(batch(5000))));
        assert!(join_all(abandoned).await.iter().all(Result::is_err));
    }

    assert_eq!(server.ok(batch(1)).await.winners.len(), 1);
}

#[tokio::test]
async fn streams_that_nobody_reads_delay_no_other_and_can_still_be_read_whole() {
    let server = Server::in_memory().await;
    // More of their events than the server keeps encoded.
    let tables = join_all((0..12).map(|_| server.create(game(&corridor())))).await;
    let effects = |table| StreamEventsRequest { wave_effects: true, ..watch(table) };
    let mut stalled = Vec::new();
    for table in &tables {
        server.play(table, &[SPARK]).await;
        let mut watcher = Client::with_small_window(&server.address).ok(effects(table)).await;
        watcher.take(1).await;
        stalled.push(watcher);
    }

    let read = server.ok(effects(&tables[11])).await.take(2).await.remove(1);

    let applied = server.ok(ApplyMoveRequest { wave_effects: true, ..apply(&corridor(), SPARK) }).await;
    assert!(prost::Message::encoded_len(&read) > 3_000_000 && read.as_move().unwrap().waves == applied.waves);
    assert!(stalled[0].take(1).await[0].kind == read.kind);
}

#[tokio::test]
async fn standings_that_many_ask_for_follow_every_change() {
    let server = Server::in_memory().await;
    let cup = server.launch(settings(["a", "b", "c", "d"].map(built_in), 20)).await;
    let ask_until_the_end = async |_| loop {
        let counted = server.progress(&cup).await.games_finished();
        let standings = server.standings(&cup).await;
        let wins: u32 = standings.standings.iter().map(Standing::wins).sum();
        assert!(wins >= counted && wins == standings.progress.unwrap().games_finished(), "{wins} after {counted}");
        if wins == 120 {
            break;
        }
    };
    join_all((0..8).map(ask_until_the_end)).await;
}

async fn lists_by_any_mix_of_common_and_rare(server: &Server) {
    let labels_of = |number: usize| {
        let parity = if number.is_multiple_of(2) { "even" } else { "odd" };
        let rare = number.is_multiple_of(101).then_some(("rare", "x"));
        labels(&[("all", "x"), (parity, "x")].into_iter().chain(rare).collect::<Vec<_>>())
    };
    let mut ids = Vec::new();
    for number in 0..330 {
        ids.push(
            server
                .create(NewGameRequest { labels: labels_of(number), unlisted: number == 202, ..game("2x2") })
                .await
                .id,
        );
    }
    for (names, status) in
        [("all rare", 0), ("even rare", 0), ("even odd", 0), ("all odd", 2), ("rare", 2), ("all rare", 3)]
    {
        let wanted = labels(&names.split(' ').map(|name| (name, "x")).collect::<Vec<_>>());
        let passes = |&number: &usize| {
            number != 202 && status != 3 && wanted.keys().all(|name| labels_of(number).contains_key(name))
        };
        let expected: Vec<_> = (0..ids.len()).rev().filter(passes).map(|number| ids[number].clone()).collect();
        let (mut request, mut found) =
            (ListGamesRequest { labels: wanted.clone(), status, page_size: 2, ..default() }, Vec::new());
        loop {
            let page = server.ok(request.clone()).await;
            assert!(page.games.len() == 2 || page.next_page_token.is_empty());
            found.extend(page.games.into_iter().map(|game| game.id));
            request.page_token = page.next_page_token;
            if request.page_token.is_empty() {
                break;
            }
        }
        assert_eq!(found, expected, "{names}, status {status}");
    }
}

#[tokio::test]
async fn sqlite_lists_by_any_mix_of_common_and_rare_labels() {
    lists_by_any_mix_of_common_and_rare(&Server::in_memory().await).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL: use tests/run"]
async fn postgres_lists_by_any_mix_of_common_and_rare_labels() {
    let database = Database::new().await;
    let [server] = database.replicas().await;
    lists_by_any_mix_of_common_and_rare(&server).await;
}

#[tokio::test]
async fn no_caller_can_use_up_the_live_games_even_across_a_restart() {
    let (launch, [greedy, modest]) = Launch::on_disk().flag("--max-live-games", "8").with_keys(["play"; 2]);
    let server = launch.start().await;
    let answers = join_all((0..8).map(async |_| server.with_key(&greedy).call(game("2x2")).await)).await;
    let tables: Vec<_> = answers.into_iter().flatten().map(Table::from).collect();
    assert_eq!(tables.len(), 4);

    let server = server.kill_and_restart().await;

    let (greedy, modest) = (server.with_key(&greedy), server.with_key(&modest));
    assert!(assert_refused(greedy.call(game("2x2")).await, TOO_MANY_GAMES).contains("your share"));
    greedy.ok(tables[0].resign(1)).await;
    greedy.ok(tables[1].delete()).await;
    for client in [&greedy, &greedy, &modest] {
        client.create(game("2x2")).await;
    }
}

#[tokio::test]
async fn no_caller_can_use_up_the_bots_or_the_tournaments() {
    let (_server, greedy, modest) =
        two_callers(Launch::in_memory().flag("--max-bots", "6").flag("--max-tournaments", "4")).await;
    let register = |name: &str| RegisterBotRequest { name: name.into(), ..default() };

    let answers = join_all(["a", "b", "c", "d", "e", "f"].map(|name| greedy.call(register(name)))).await;

    assert_eq!(answers.iter().flatten().count(), 3);
    assert_refused(greedy.call(register("g")).await, TOO_MANY_BOTS);
    modest.register("h").await;
    let waiting = || settings([registered("h"), built_in("one")], 2);
    let cups = join_all((0..20).map(|_| greedy.organise(waiting()))).await;
    assert_eq!(join_all(cups.iter().map(|cup| greedy.call(cup.start()))).await.iter().flatten().count(), 2);
    let refusal = assert_refused(greedy.call(greedy.organise(waiting()).await.start()).await, TOO_MANY_TOURNAMENTS);
    assert!(refusal.contains("--max-tournaments"), "{refusal}");
    modest.launch(waiting()).await;
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn the_benchmark_applies_every_load_and_plays_beside_it() {
    let launch = Launch::bare();
    let flags = ["bench", "neighbours", "--percent", "1", "--seconds", "1", "--json", "--load"];
    let with_calls = ["engine-games", "standings", "listing", "quotas", "suggestions"];
    for load in with_calls.into_iter().chain(["alone", "batches", "unread-streams", "idle-streams", "long-labels"]) {
        let printed = launch.run(&[&flags[..], &[load]].concat()).await.unwrap();

        let report: serde_json::Value = serde_json::from_str(&printed).unwrap();
        let number = |key: &str| report[key].as_f64().unwrap();
        assert!(
            report["load"] == load && number("moves") > 0.0 && report["tournament_games_per_second"].is_f64(),
            "{report}"
        );
        assert!(
            number("neighbour_answered") + number("neighbour_failed") > 0.0 || !with_calls.contains(&load),
            "{report}"
        );
    }
}
