//! Resuming after the file, or an admin, has changed something.

use super::*;

const MINE: (&str, &str) = ("mine", "command = ['sh', 'lines.sh']");

/// A tournament with its first two games played, and the rest waiting.
async fn half_played(settings: &str, bots: &[(&str, &str)], place: &[&str]) -> Folder {
    let folder = Folder::with(file(settings, bots));
    let games = folder.results(place).await["games"].clone();
    folder.tournament(&format!("replay t.toml 3-{games}"), place).succeeds().await;
    folder
}

#[tokio::test]
async fn a_resumed_file_may_change_its_concurrency_and_replace_a_bot() {
    let folder = half_played("games = 4", &[("mine", "command = ['sh', 'lines.sh']\nversion = 'old'")], &[]).await;
    let changed = |script| {
        file("games = 4\nconcurrency = 1", &[("mine", &format!("command = ['sh', './{script}']\nversion = 'new'"))])
    };
    folder.write("t.toml", changed("mistyped.sh"));
    folder.start_tournament(&[]).fails_with("there is no file").await;
    folder.write("t.toml", changed("lines.sh"));

    let running = folder.start_tournament(&["--reason", "a fix"]);

    running.says("concurrency is now 1").await;
    running.says("mine is replaced: its version was old, and is now new").await;
    let results = running.results().await;
    let versions = [0, 4].map(|game| column(&results["game_list"][game]["seats"], "version"));
    assert_eq!(versions, [json!([null, "old"]), json!([null, "new"])]);
    assert_eq!(column(&results["corrections"], "reason"), json!([null, "a fix"]));
}

#[tokio::test]
async fn a_removed_bot_is_offered_its_withdrawal_and_then_needs_no_program() {
    let gone = ("-long gone", "command = ['sh', 'contest.sh']\nprotocol = 'contest'");
    let folder = half_played("", &[gone, MINE], &[]).await;
    fs::remove_file(folder.path("contest.sh")).unwrap();
    folder.write("t.toml", file("", &[MINE]));

    let offer = folder.start_tournament(&[]).fails_with("is no longer in the file").await;

    let command = offer.split('`').nth(1).unwrap().replace("chain-reaction", "\"$0\"");
    folder.start_after(&format!("exec {command}"), &[]).succeeds().await;
    folder.write("t.toml", file("", &[gone, MINE]));
    let results = folder.results(&[]).await;
    assert_eq!((&results["status"], &row(&results, gone.0)["withdrawn"]), (&json!("finished"), &json!(true)));
    folder.write("t.toml", file("", &[MINE]));
    assert_eq!(folder.results(&[]).await, results);
}

#[tokio::test]
async fn a_renamed_a_banned_and_a_reset_bot_each_have_a_way_on() {
    let server = Server::in_memory().await;
    for (place, admin) in [(&[][..], ["--db", "t.db"]), (&["--server", &server.address], ["--server", &server.address])]
    {
        let loud = ("rude", "command = ['sh', 'lines.sh', 'echo thinking >&2']");
        let folder = half_played("", &[loud, MINE], place).await;
        let admin = async |words: &[&str]| folder.succeeds(&[&["admin"], words, &admin].concat()).await;
        admin(&["rename", "rude", "polite"]).await;
        admin(&["ban", "polite"]).await;
        folder.start_tournament(place).fails_with("rude is banned on this server").await;
        admin(&["unban", "polite"]).await;
        admin(&["reset-token", "mine"]).await;
        folder.start_tournament(place).fails_with("take it back with `chain-reaction tournament reset-token").await;
        assert_eq!(folder.tournament("reset-token t.toml mine", place).succeeds().await, "");
        folder.tournament("reset-token t.toml polite", place).succeeds().await;

        let results = folder.results(&[place, &["--handouts", "out"]].concat()).await;

        assert_eq!(["polite", "mine"].map(|name| tally(&results, name)), [(4, 0); 2]);
        let with_stderr = folder.list("out/2-polite").iter().filter(|name| name.ends_with(".stderr.txt")).count();
        assert_eq!(with_stderr, folder.read("out/2-polite/games.csv").lines().count() - 1);
        folder.write("t.toml", file("name = 'next'", &[loud]));
        assert_eq!(tally(&folder.results(place).await, "polite"), (2, 0));
    }
}

#[tokio::test]
async fn a_ban_leaves_a_run_going_and_a_reset_stops_it_without_a_loss() {
    let folder = Folder::with(file("clock = '1h'\nabsence = '1h'", &[("mine", COUNTED), ("cheat", COUNTED)]));
    folder.write("hold", "");
    let running = folder.start_tournament(&[]);
    folder.is_written("moves").await;

    folder.succeeds(&["admin", "ban", "cheat", "--db", "t.db"]).await;
    running.says("cheat is banned").await;
    folder.tournament("withdraw t.toml cheat", &[]).succeeds().await;
    folder.tournament("reset-token t.toml mine", &[]).succeeds().await;

    running.fails_with("the token of mine has been reset").await;
    fs::remove_file(folder.path("hold")).unwrap();
    assert_eq!(tally(&folder.results(&[]).await, "mine"), (2, 0));
}

#[tokio::test]
async fn a_remote_bots_token_is_rotated_and_no_stale_one_is_printed() {
    let folder = Folder::with(file("", &[("guest", "remote = true")]));
    let run = || folder.start_tournament(&["--listen", "127.0.0.1:0"]);
    let running = run();
    let [address, old] = running.invitation("guest").await;
    running.says("waiting for guest").await;

    let new = folder.tournament("reset-token t.toml guest", &[]).succeeds().await;

    let with = |token: &str| StreamTurnsRequest { token: token.trim().into(), ..default() };
    let client = Client::new(&address);
    assert!(client.call(with(&old)).await.is_err());
    drop(running);
    let running = run();
    assert_eq!(running.invitation("guest").await[1], new.trim());
    folder.succeeds(&["admin", "reset-token", "guest", "--db", "t.db"]).await;
    drop(running);
    assert!(!run().says("guest").await.contains("bot_"));
}
