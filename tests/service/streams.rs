//! StreamEvents: order, resuming, heartbeats and slow watchers.

use crate::harness::event::Kind;
use crate::harness::stream_events_response::Item;
use crate::harness::*;

/// Plays a game that has every kind of event, and entries that give several events each.
async fn eventful_game(server: &Server) -> Table {
    let table =
        server.create(seated("3x3 players=4", [host_seat(""), host_seat(""), host_seat(""), open_seat()])).await;
    let guest = server.ok(table.join(4, "Dee")).await;
    server.ok(table.resign_with(&guest.seat_token)).await;
    server.play_out(&table, 1).await;
    table
}

#[tokio::test]
async fn early_and_late_watchers_see_identical_events() {
    let server = Server::in_memory().await;
    let table = server.create(game("4x4 players=3")).await;
    let early = tokio::spawn(server.ok(watch(&table)).await.rest());
    server.play(&table, &FIRST_KNOCKOUT).await;
    let midway = tokio::spawn(server.ok(watch(&table)).await.rest());
    let game = server.play_out(&table, 1).await;

    let late = server.events(&table).await;

    assert!(late.iter().map(|event| event.sequence).eq(1..=game.last_sequence));
    assert_eq!(early.await.unwrap(), late);
    assert_eq!(midway.await.unwrap(), late);
}

#[tokio::test]
async fn a_stream_resumes_from_every_sequence_without_gap_or_repeat() {
    let server = Server::in_memory().await;
    let table = eventful_game(&server).await;
    let events = server.events(&table).await;

    for seen in 0..=events.len() {
        let resumed = server.ok(StreamEventsRequest { after_sequence: seen as u32, ..watch(&table) }).await;

        assert_eq!(resumed.rest().await, events[seen..], "after {seen}");
    }
}

#[tokio::test]
async fn a_stream_follows_on_from_a_game_that_was_read() {
    let server = Server::in_memory().await;
    let table = server.create(game("4x4 players=3")).await;
    let after_sequence = server.play(&table, &FIRST_KNOCKOUT).await.last_sequence;
    let mut watcher = server.ok(StreamEventsRequest { after_sequence, ..watch(&table) }).await;

    let game = server.play(&table, &[(3, 3)]).await;

    let events = watcher.take(1).await;
    let played = events[0].as_move().unwrap();
    assert_eq!((events[0].sequence, played.ply, &played.position), (game.last_sequence, 5, &game.position));
}

#[tokio::test]
async fn a_sequence_that_the_game_has_not_reached_is_out_of_range() {
    let server = Server::in_memory().await;
    let table = server.create(game("3x3")).await;

    for after_sequence in [2, u32::MAX] {
        server.refuses(StreamEventsRequest { after_sequence, ..watch(&table) }, SEQUENCE_AHEAD).await;
    }
}

#[tokio::test]
async fn a_resignation_brings_the_position_because_no_move_does() {
    let server = Server::in_memory().await;
    let table = server.create(game("3x3 players=3")).await;
    let position = server.ok(table.resign(1)).await.game.unwrap().position;

    let events = server.ok(watch(&table)).await.take(2).await;

    let expected = PlayerOut { player: 1, place: 3, reason: OutReason::Resigned.into(), position };
    assert_eq!(events[1].kind, Some(Kind::PlayerOut(expected)));
}

#[tokio::test]
async fn omit_positions_leaves_out_all_but_the_first_and_nothing_else() {
    let server = Server::in_memory().await;
    let table = eventful_game(&server).await;

    let lean = server.ok(StreamEventsRequest { omit_positions: true, ..watch(&table) }).await.rest().await;

    let mut expected = server.events(&table).await;
    for event in &mut expected {
        if let Some(Kind::MovePlayed(MovePlayed { position, .. }) | Kind::PlayerOut(PlayerOut { position, .. })) =
            &mut event.kind
        {
            *position = None;
        }
    }
    assert_eq!(lean, expected);
}

#[tokio::test]
async fn an_idle_stream_carries_heartbeats_and_then_events_again() {
    let server = Launch::in_memory().flag("--heartbeat-ms", "10").start().await;
    let table = server.create(game("3x3")).await;
    let mut watcher = server.ok(StreamEventsRequest { after_sequence: 1, ..watch(&table) }).await;

    for _ in 0..3 {
        assert_eq!(watcher.item().await.unwrap(), Some(Item::Heartbeat(Heartbeat {})));
    }
    server.ok(table.resign(1)).await;

    assert_eq!(outline(&watcher.rest().await), ["1 resigned, place 2", "2 wins"]);
}

#[tokio::test]
async fn a_watcher_may_ask_for_heartbeats_sooner() {
    let server = Launch::in_memory().flag("--heartbeat-ms", "3600000").start().await;
    let table = server.create(game("3x3")).await;
    let every = |heartbeat_ms| StreamEventsRequest { after_sequence: 1, heartbeat_ms, ..watch(&table) };

    assert_eq!(server.ok(every(1000)).await.item().await.unwrap(), Some(Item::Heartbeat(Heartbeat {})));
    server.refuses_naming(every(999), INVALID_FIELD, "heartbeat_ms").await;
}

#[tokio::test]
async fn a_watcher_that_does_not_read_holds_nobody_up_and_misses_nothing() {
    let server = Server::in_memory().await;
    let table = server.create(game("64x64")).await;
    let slow = Client::with_small_window(&server.address).ok(watch(&table)).await;
    let prompt = tokio::spawn(server.ok(watch(&table)).await.rest());

    // At 8 kB a position, this is several times what the buffers on the way can hold.
    server.play(&table, &Vec::from_iter((0..200).map(|index| table.created.cell_at(index)))).await;
    server.ok(table.resign(1)).await;

    let events = prompt.await.unwrap();
    assert_eq!(events.len(), 203);
    assert!(slow.rest().await == events);
}
