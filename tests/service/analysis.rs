//! SuggestMove's limits and lines, the stream of depths, and reviews.

use tonic::{Status, Streaming};

use crate::harness::*;

const MIDDLEGAME: &str = "4x4 1A2B../.3A1B./2B..1A/..1B1A";
/// On a 2x5 board, player 1 wins with any first move but these columns: 1 and 3.
const THROWN_AWAY: &str = "chain-reaction record 1\nstart 2x5\n0,1 0,0\nresign A";

async fn read_all<T>(mut stream: Streaming<T>) -> Result<Vec<T>, Status> {
    let mut messages = Vec::new();
    while let Some(message) = patiently(stream.message()).await? {
        messages.push(message);
    }
    Ok(messages)
}

fn seeded(notation: &str) -> SuggestMoveRequest {
    SuggestMoveRequest { seed: Some(1), ..suggest(notation, 0) }
}

fn timeless(answer: SuggestMoveResponse) -> SuggestMoveResponse {
    SuggestMoveResponse { time_ms: 0, ..answer }
}

fn review(record: &str) -> ReviewGameRequest {
    let subject = Some(review_game_request::Subject::Record(record.into()));
    ReviewGameRequest { subject, nodes: 200_000, ..default() }
}

#[tokio::test]
async fn depth_and_nodes_bound_a_search_that_any_server_repeats() {
    let (fresh, used) = (Server::in_memory().await, Server::in_memory().await);
    used.ok(suggest(MIDDLEGAME, 20)).await;
    let by_depth = SuggestMoveRequest { depth: 4, lines: 3, ..seeded(MIDDLEGAME) };
    let by_nodes = SuggestMoveRequest { nodes: 777, ..seeded(MIDDLEGAME) };

    let (deep, counted) = (fresh.ok(by_depth.clone()).await, fresh.ok(by_nodes.clone()).await);

    assert_eq!((deep.depth, deep.lines.len(), deep.player, deep.interrupted), (4, 3, 1, false));
    assert_eq!((counted.nodes, counted.lines[0].cell), (777, counted.cell));
    assert_eq!(timeless(used.ok(by_depth).await), timeless(deep));
    assert_eq!(timeless(used.ok(by_nodes).await), timeless(counted));
}

#[tokio::test]
async fn only_a_proof_is_certain() {
    let server = Server::in_memory().await;
    let best = async |notation| server.ok(SuggestMoveRequest { nodes: 5000, ..seeded(notation) }).await.lines.remove(0);
    let (lost, won, open) = (best("2x2").await, best("2x2 1A./.. turn=B").await, best("9x6").await);

    assert_eq!((lost.wins_in, lost.loses_in, lost.win_probability), (0, 4, Some(0.0)));
    assert_eq!((won.wins_in, won.loses_in, won.win_probability, won.moves.len()), (3, 0, Some(1.0), 3));
    assert_eq!((open.wins_in, open.loses_in), (0, 0));
    assert!((0.2..0.8).contains(&open.win_probability.unwrap()));
}

#[tokio::test]
async fn a_clock_and_more_threads_than_the_server_has_give_legal_moves() {
    let server = Server::in_memory().await;
    let on_clock = |left_ms| SuggestMoveRequest { clock: Some(TimeLeft { left_ms, increment_ms: 0 }), ..seeded("9x6") };

    for request in [on_clock(0), on_clock(500), SuggestMoveRequest { threads: 64, ..suggest("9x6", 10) }] {
        server.ok(apply("9x6", server.ok(request).await.cell.unwrap().pair())).await;
    }
}

#[tokio::test]
async fn limits_past_their_caps_or_at_odds_are_named() {
    let server = Server::in_memory().await;
    let (plain, clock) = (|| seeded("9x6"), Some(TimeLeft::default()));

    for (request, field) in [
        (SuggestMoveRequest { depth: 101, ..plain() }, "depth is at most 100"),
        (SuggestMoveRequest { nodes: u64::MAX, ..plain() }, "nodes is at most 50000000"),
        (SuggestMoveRequest { lines: 65, ..plain() }, "lines is at most 64"),
        (SuggestMoveRequest { threads: 65, ..plain() }, "threads is at most 64"),
        (SuggestMoveRequest { level: 11, ..plain() }, "level must be 1 to 10"),
        (SuggestMoveRequest { level: 2, depth: 2, ..plain() }, "depth cannot be given together with level"),
        (SuggestMoveRequest { time_ms: 2, clock, ..plain() }, "clock cannot be given together with time_ms"),
    ] {
        server.refuses_naming(request, INVALID_FIELD, field).await;
    }
    server.refuses_naming(ReviewGameRequest { nodes: 2_000_001, ..review(THROWN_AWAY) }, INVALID_FIELD, "nodes").await;
    server.refuses_naming(review("0,0"), INVALID_RECORD, "line 1").await;
    server.refuses_naming(StreamAnalysisRequest::default(), INVALID_FIELD, "subject").await;
}

#[tokio::test]
async fn the_stream_shows_each_depth_and_ends_with_the_answer() {
    let server = Server::in_memory().await;
    let search = SuggestMoveRequest { depth: 3, ..seeded(MIDDLEGAME) };

    let mut messages =
        read_all(server.ok(StreamAnalysisRequest { search: Some(search.clone()), ..default() }).await).await.unwrap();

    let progress: Vec<_> =
        messages.iter().map(|message| (message.result.as_ref().unwrap().depth, message.done)).collect();
    assert_eq!(progress, [(1, false), (2, false), (3, false), (3, true)]);
    assert_eq!(timeless(messages.pop().unwrap().result.unwrap()), timeless(server.ok(search).await));
}

#[tokio::test]
async fn a_stream_stops_its_search_when_the_reader_leaves() {
    let server = Launch::in_memory().flag("--search-queue", "0").start().await;
    let mut stream = server.ok(StreamAnalysisRequest { search: Some(suggest("20x20", 60_000)), ..default() }).await;
    patiently(stream.message()).await.unwrap();
    server.refuses(review(THROWN_AWAY), SEARCH_QUEUE_FULL).await;

    drop(stream);

    eventually(async || server.call(suggest("3x3", 1)).await.ok()).await;
}

#[tokio::test]
async fn a_review_marks_the_move_that_threw_the_game_away() {
    let server = Server::in_memory().await;
    let imported = server.ok(ImportGameRequest { record: THROWN_AWAY.into(), ..default() }).await;
    let subject = imported.game.map(|game| review_game_request::Subject::GameId(game.id));

    let moves = read_all(server.ok(review(THROWN_AWAY)).await).await.unwrap();

    assert_eq!(moves.iter().map(|judged| (judged.ply, judged.player)).collect::<Vec<_>>(), [(1, 1), (2, 2)]);
    let (played, better) = (moves[0].played.as_ref().unwrap(), moves[0].better.as_ref().unwrap());
    assert!(moves[0].blunder && played.loses_in > 0 && better.wins_in > 0);
    assert_eq!((played.cell, better.cell.unwrap().pair().1 % 2), (cell((0, 1)), 0));
    assert_eq!(read_all(server.ok(ReviewGameRequest { subject, ..review("") }).await).await.unwrap(), moves);
    assert_eq!((moves[0].grade(), moves[0].loss, &moves[1].turning_points[..]), (Grade::Blunder, 1.0, &[1][..]));
    let second = [ReviewGameResponse { turning_points: Vec::new(), ..moves[1].clone() }];
    for (after_ply, rest) in [(1, &second[..]), (u32::MAX, &[])] {
        let resumed = server.ok(ReviewGameRequest { after_ply, ..review(THROWN_AWAY) }).await;
        assert_eq!(read_all(resumed).await.unwrap(), rest);
    }
}

#[tokio::test]
async fn every_lost_game_has_its_turning_points() {
    let server = Server::in_memory().await;
    for (board, players) in [("5x5", 2), ("6x4", 2), ("5x5 players=3", 3)] {
        let table = server.create(seated(board, vec![engine_seat(2); players])).await;
        server.events(&table).await;
        let (record, winner) = (server.export(&table).await, server.get(&table).await.position().winner);

        let moves = read_all(server.ok(ReviewGameRequest { nodes: 2000, ..review(&record) }).await).await.unwrap();

        let (last, earlier) = moves.split_last().unwrap();
        let resumed =
            ReviewGameRequest { nodes: 2000, after_ply: last.ply - 1, earlier: earlier.into(), ..review(&record) };
        assert_eq!(&read_all(server.ok(resumed).await).await.unwrap()[0], last);
        assert!(earlier.iter().all(|judged| judged.turning_points.is_empty()));
        for player in 1..=players as u32 {
            let named = last.turning_points.iter().filter(|&&ply| moves[ply as usize - 1].player == player).count();
            assert!(if player == winner { named == 0 } else { (1..=3).contains(&named) }, "{record}");
        }
    }
}

#[tokio::test]
async fn nobody_is_blamed_for_a_move_that_was_dealt() {
    let server = Server::in_memory().await;
    let record = THROWN_AWAY.replace("start 2x5\n", "start 2x5\nlabel opening_moves 1\n");
    let table = Table::from(server.ok(import(&record)).await);

    let moves = read_all(server.ok(review(&server.export(&table).await)).await).await.unwrap();

    assert_eq!((table.created.opening_moves, moves[0].opening, moves[1].opening), (1, true, false));
    assert_eq!((&moves[0].better, moves[0].grade(), &moves[1].turning_points), (&None, Grade::Unspecified, &vec![]));
}
