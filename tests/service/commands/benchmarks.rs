//! That the benchmarks do the work which they report. How fast they go is not a test's business.

use super::*;

#[tokio::test]
async fn the_tournament_benchmark_plays_what_it_says() {
    let folder = Folder::with("");
    let printed = folder.succeeds(&["bench", "tournament", "--bots", "4", "--games", "2", "--board", "3x3"]).await;
    assert!(printed.starts_with("12 games\n") && printed.contains("\n0 forfeits\n"), "{printed}");
}

#[tokio::test]
async fn the_load_benchmark_counts_real_games_and_leaves_none_unfinished() {
    let (server, folder) = (Server::in_memory().await, Folder::with(""));
    let flags =
        ["--server", &server.address, "--board", "4x4", "--seconds", "1", "--in-flight", "2", "--searches", "1"];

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
    for rate in ["moves_per_second", "health_checks_per_second"] {
        assert!(report[rate].as_f64().unwrap() > 0.0, "{report}");
    }
    for latency in ["move_latency_ms", "health_check_latency_ms", "move_latency_while_searching_ms"] {
        assert!(report[latency]["p50"].as_f64().unwrap() <= report[latency]["p99"].as_f64().unwrap(), "{report}");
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
}
