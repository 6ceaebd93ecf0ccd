//! Metrics and logs.

use std::collections::HashMap;

use serde_json::Value;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::harness::*;

fn with_metrics() -> Launch {
    Launch::in_memory().flag("--metrics-listen", "127.0.0.1:0")
}

async fn page(server: &Server) -> String {
    let line = server.logs("metrics are at http://").await;
    let address = line.rsplit("http://").next().unwrap().split_once("/metrics").unwrap().0;
    let (mut socket, mut answer) = (tokio::net::TcpStream::connect(address).await.unwrap(), String::new());
    socket.write_all(b"GET /metrics HTTP/1.0\r\n\r\n").await.unwrap();
    patiently(socket.read_to_string(&mut answer)).await.unwrap();
    let (head, page) = answer.split_once("\r\n\r\n").unwrap();
    assert!(head.contains(" 200 ") && head.contains("application/openmetrics-text") && page.ends_with("# EOF\n"));
    page.into()
}

/// Waits for these values. The names leave out what all have in common.
async fn expect(server: &Server, expected: &[(&str, u32)]) {
    eventually(async || {
        let page = page(server).await.replace("chain_reaction_", "").replace("chainreaction.v1.", "").replace('"', "");
        let found: HashMap<_, _> = page.lines().filter_map(|line| line.split_once(' ')).collect();
        expected.iter().all(|(name, value)| found.get(name) == Some(&&*value.to_string())).then_some(())
    })
    .await;
}

#[tokio::test]
async fn calls_games_and_streams_are_counted() {
    let server = with_metrics().flag("--max-streams", "1").start().await;
    let table = server.create(game("2x2")).await;
    let stream = server.ok(watch(&table)).await;
    assert_refused(server.call(watch(&table)).await, TOO_MANY_STREAMS);
    let streams = "streams{method=GameService/StreamEvents}";
    expect(&server, &[(streams, 1), ("connections", 1), ("games_in_memory", 1), ("games_live", 1)]).await;

    server.play(&table, &SHORTEST_GAME).await;
    assert_refused(server.call(table.host_move((0, 0))).await, GAME_OVER);
    stream.rest().await;

    let expected = [
        ("calls_total{method=GameService/Move,code=OK}", 4),
        ("calls_total{method=GameService/Move,code=FAILED_PRECONDITION}", 1),
        ("call_seconds_count{method=GameService/Move}", 5),
        ("limit_refusals_total{limit=max-streams}", 1),
        ("commit_seconds_count", 4),
        ("games_created_total", 1),
        ("games_finished_total", 1),
        ("games_live", 0),
        ("games_in_memory", 0),
        (streams, 0),
    ];
    expect(&server, &expected).await;
}

#[tokio::test]
async fn live_games_are_counted_from_the_store_after_a_restart() {
    let server = Launch::on_disk().flag("--max-live-games", "1").start().await;
    server.create(default()).await;

    let server = server.kill().flag("--metrics-listen", "127.0.0.1:0").start().await;

    expect(&server, &[("games_live", 1), ("games_created_total", 0)]).await;
    server.refuses_naming(game("2x2"), TOO_MANY_GAMES, "--max-live-games").await;
    expect(&server, &[("limit_refusals_total{limit=max-live-games}", 1)]).await;
}

#[tokio::test]
async fn a_tournaments_games_are_counted_too() {
    let server = with_metrics().start().await;
    let created = server.ok(create(settings([built_in("a"), built_in("b")], 2))).await;

    server.ok(Cup { id: created.tournament.unwrap().id, token: created.organiser_token }.start()).await;

    expect(&server, &[("games_created_total", 2), ("games_finished_total", 2)]).await;
}

#[tokio::test]
async fn the_search_queue_shows_and_so_do_callers_who_leave() {
    let server = with_metrics().start().await;
    let mut calls = tokio::task::JoinSet::new();
    for client in std::iter::repeat_n(server.clone(), 3) {
        calls.spawn(async move { client.call(suggest("20x20", 60_000)).await });
    }
    expect(&server, &[("searches_running", 1), ("searches_waiting", 2), ("search_wait_seconds_count", 1)]).await;

    drop(calls);

    let cancelled = "calls_total{method=GameService/SuggestMove,code=CANCELLED}";
    expect(&server, &[("searches_running", 0), ("searches_waiting", 0), (cancelled, 3)]).await;
}

#[tokio::test]
async fn a_keys_file_that_cannot_be_used_shows_until_it_is_mended() {
    let server = with_metrics().with_keys(["play"]).0.start().await;

    for (text, stale) in [("nonsense", 1), ("", 0)] {
        std::fs::write(server.launch.folder().join("keys.txt"), text).unwrap();

        expect(&server, &[("stale_files", stale)]).await;
    }
}

#[tokio::test]
async fn a_callers_text_is_no_label_and_stays_text_in_a_json_log() {
    let launch =
        with_metrics().variable("CHAIN_REACTION_LOG_FORMAT", "json").variable("RUST_LOG", "chain_reaction=debug");
    let server = launch.start().await;
    let (mut grpc, path) = (tonic::client::Grpc::new(server.channel()), r#"/made.Up/"},{\"#);
    grpc.ready().await.unwrap();

    let codec = tonic_prost::ProstCodec::<(), ()>::default();
    assert_refused(patiently(grpc.unary(tonic::Request::new(()), path.parse().unwrap(), codec)).await, NOT_SUPPORTED);

    expect(&server, &[("calls_total{method=other,code=UNIMPLEMENTED}", 1)]).await;
    server.logs("answered").await;
    let lines: Vec<Value> = server.launch.log().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let answered = lines.iter().find(|line| line["message"] == "answered").unwrap();
    assert_eq!([&answered["span"]["method"], &answered["code"], &answered["level"]], [path, "UNIMPLEMENTED", "DEBUG"]);
}

#[tokio::test]
async fn the_manual_lists_every_metric() {
    let server = with_metrics().flag("--max-streams", "1").start().await;
    let table = server.create(default()).await;
    let _open_and_refused = (server.call(watch(&table)).await, server.call(watch(&table)).await);
    let (page, manual) = (page(&server).await, include_str!("../../docs/operating.md"));

    let metrics: Vec<_> =
        page.lines().filter_map(|line| line.strip_prefix("# TYPE chain_reaction_")?.split_once(' ')).collect();

    assert!(metrics.len() > 10);
    for (name, kind) in metrics {
        assert!(manual.contains(&format!("`{name}{}`", if kind == "counter" { "_total" } else { "" })), "{name}");
    }
}
