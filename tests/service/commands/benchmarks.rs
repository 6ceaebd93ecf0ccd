//! That the benchmarks do the work which they report. How fast they go is not a test's business.

use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};

use super::*;

const DELAY_MS: u32 = 5;

/// An address at which every answer of the server's comes at least `DELAY_MS` late.
async fn delayed(server: &Server) -> String {
    let (listener, upstream) = (TcpListener::bind("127.0.0.1:0").await.unwrap(), server.address.clone());
    let address = listener.local_addr().unwrap().to_string();
    tokio::spawn(async move {
        while let Ok((client, _)) = listener.accept().await {
            let (mut requests, mut to_client) = client.into_split();
            let (mut answers, mut to_server) = TcpStream::connect(&upstream).await.unwrap().into_split();
            tokio::spawn(async move { tokio::io::copy(&mut requests, &mut to_server).await });
            tokio::spawn(async move {
                let mut bytes = vec![0; 1 << 16];
                while let Ok(count @ 1..) = answers.read(&mut bytes).await {
                    tokio::time::sleep(Duration::from_millis(DELAY_MS.into())).await;
                    let _ = to_client.write_all(&bytes[..count]).await;
                }
            });
        }
    });
    address
}

#[tokio::test]
async fn the_tournament_benchmark_plays_what_it_says() {
    let folder = Folder::with("");
    let printed = folder.succeeds(&["bench", "tournament", "--bots", "4", "--games", "2", "--board", "3x3"]).await;
    assert!(printed.starts_with("12 games\n") && printed.contains("\n0 forfeits\n"), "{printed}");
}

#[tokio::test]
async fn the_load_benchmark_counts_real_games_and_leaves_none_unfinished() {
    let (server, folder) = (Server::in_memory().await, Folder::with(""));
    let address = delayed(&server).await;
    let flags = ["--server", &address, "--board", "2x2", "--seconds", "1", "--in-flight", "2", "--searches", "1"];

    let report = folder.succeeds(&[&["bench", "load", "--json"], &flags[..]].concat()).await;

    let (report, mut request, mut games): (Value, _, _) =
        (serde_json::from_str(&report).unwrap(), ListGamesRequest::default(), Vec::new());
    loop {
        let page = server.call(request.clone()).await.unwrap();
        games.extend(page.games);
        request.page_token = page.next_page_token;
        if request.page_token.is_empty() {
            break;
        }
    }
    assert!(games.iter().all(|game| game.status() == GameStatus::Finished && game.labels["source"] == "bench"));
    assert_eq!(report["finished_games"], games.len());
    for latency in ["move_latency_ms", "health_check_latency_ms", "move_latency_while_searching_ms"] {
        assert!(report[latency]["p50"].as_f64().unwrap() >= DELAY_MS.into(), "{report}");
    }
    // By Little's law, rate times mean latency is at most the 2 calls in flight, and a median is at most twice a mean.
    for call in ["move", "health_check"] {
        let rate = report[format!("{call}s_per_second")].as_f64().unwrap();
        let median_seconds = report[format!("{call}_latency_ms")]["p50"].as_f64().unwrap() / 1000.0;
        assert!(rate > 0.0 && rate * median_seconds <= 4.0, "{report}");
    }
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn the_memory_benchmarks_open_their_streams_and_play_their_games() {
    let folder = Folder::with("");
    let streams = folder.succeeds(&["bench", "streams", "--connections", "3", "--streams-each", "4"]).await;
    assert!(streams.starts_with("12 streams over 3 connections\n"), "{streams}");
    let history = folder.succeeds(&["bench", "history", "--board", "2x2", "--games", "200"]).await;
    assert!(history.contains("\n50 games: ") && history.contains("\n200 games: "), "{history}");
    let ladder = folder.succeeds(&["bench", "history", "--ladder", "--board", "2x2", "--games", "200"]).await;
    assert_eq!(ladder.matches(" MB of memory").count(), 4, "{ladder}");
}
