//! `engine` in a tournament, as docs/search.md has it.

use super::*;

fn engine(flags: &str) -> String {
    let words = [env!("CARGO_BIN_EXE_chain-reaction"), "engine"].into_iter().chain(flags.split(' '));
    format!("command = {}", json!(words.collect::<Vec<_>>()))
}

fn versus(settings: &str, [first, second]: [&str; 2]) -> String {
    let bot = |name, flags| format!("[[bot]]\nname = '{name}'\n{}\n", engine(flags));
    format!(
        "board = '5x6'\nopening_moves = 2\nconcurrency = 1\n{settings}\n{}{}",
        bot("new", first),
        bot("old", second)
    )
}

#[tokio::test]
async fn sprt_tells_trained_weights_from_ones_that_have_hardly_begun() {
    let settings = "games = 400\nsprt = { elo0 = 0, elo1 = 100 }";
    let folder = Folder::with(versus(settings, ["--nodes 300 --seed 1", "--nodes 300 --seed 1 --weights early"]));
    folder.succeeds(&["train", "duel", "--rounds", "1", "--nodes", "2", "--out", "early"]).await;

    let results = folder.results(&[]).await;

    assert_eq!(results["sprt"]["verdict"], "h1", "{results}");
    assert!(results["games"].as_u64().unwrap() < 100 && tally(&results, "old").1 == 0, "{results}");
}

#[tokio::test]
async fn a_verdict_against_a_bot_that_cannot_start_says_that_it_forfeited() {
    let settings = "games = 400\nsprt = { elo0 = 0, elo1 = 200 }";
    let folder = Folder::with(versus(settings, ["--nodes 30", "--nodes 30 --weights missing"]));

    let table = folder.succeeds(&["tournament", "run", "t.toml", "--listen", "127.0.0.1:0"]).await;

    let verdict = table.lines().find(|line| line.starts_with("SPRT: H1")).expect(&table);
    assert!(verdict.contains("old forfeited") && !verdict.contains("new forfeited"), "{verdict}");
}

#[tokio::test]
async fn it_keeps_to_the_clock_with_or_without_a_limit_of_its_own() {
    let folder = Folder::with(versus("games = 2\nclock = '1s+20ms'\nlag = '2s'", ["--threads 2", "--time-ms 600000"]));

    let results = folder.results(&[]).await;

    assert_eq!(["new", "old"].map(|name| tally(&results, name)), [(2, 0); 2]);
}

#[tokio::test]
async fn a_server_can_stand_in_for_a_build_without_the_command() {
    let server = Server::in_memory().await;
    let folder = Folder::with(versus("games = 4", ["--level 1", &format!("--nodes 3000 --server {}", server.address)]));
    let ask = |player: String| async move {
        let report =
            Folder::with("").succeeds(&["bench", "match", &player, "level=5", "--board", "4x4", "--games", "12"]).await;
        report.split(';').next().unwrap().to_owned()
    };

    let results = folder.results(&[]).await;

    assert_eq!([&row(&results, "old")["wins"], &row(&results, "old")["forfeits"]], [4, 0]);
    assert_eq!(ask(format!("level=5,server={}", server.address)).await, ask("level=5".into()).await);
}
