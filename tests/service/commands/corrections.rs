//! The commands that correct a tournament.

use super::*;

const MINE: (&str, &str) = ("mine", "command = ['sh', 'lines.sh']");

#[tokio::test]
async fn games_are_replayed_and_aborted_by_number_id_time_and_bot() {
    let server = Server::in_memory().await;
    for place in [&[][..], &["--server", &server.address]] {
        let folder = Folder::with(file("clock = '1h'", &[MINE, ("third", "level = 1")]));
        let first = folder.results(&[place, &["--records", "records"]].concat()).await;
        let id = |number: usize| first["game_list"][number - 1]["id"].as_str().unwrap();

        let told = folder.tournament(&format!("replay t.toml 1-2,{} --reason noise", id(4)), place).end().await;

        assert!(told.stdout.starts_with(&format!("correction 1, 3 games replayed: noise\n  game 1 ({})", id(1))));
        assert!(told.stderr.contains("waits for `chain-reaction tournament run t.toml"), "{told:?}");
        assert_eq!(folder.tournament("replay t.toml 1", place).succeeds().await, "");
        folder.tournament("abort t.toml", &[place, &[&folder.list("records")[2]]].concat()).succeeds().await;
        let waiting = folder.tournament("report t.toml --json", place).results().await;
        assert_eq!((&waiting["status"], &waiting["games"]), (&json!("paused"), &json!(2)));

        let second = folder.results(&[place, &["--records", "records"]].concat()).await;
        assert_eq!(column(&second["game_list"], "replay_of"), json!([null, null, null, null, null, null, 1, 2, 4]));
        assert_eq!((&second["games"], tally(&second, "mine").1), (&json!(5), 0));
        assert_eq!((folder.list("records").len(), folder.list("records/aborted").len()), (5 + 1, 4));
        let record = folder.read("records/aborted/game-2.txt");
        for game in ["2", id(2)] {
            assert_eq!(folder.tournament(&format!("export t.toml {game}"), place).succeeds().await, record);
        }

        assert_eq!(folder.tournament("abort t.toml --until yesterday", place).succeeds().await, "");
        folder.tournament("abort t.toml --bot MINE --since 2001-01-01", place).succeeds().await;
        let rest = folder.results(place).await;
        assert!(tally(&rest, "mine").0 == 0 && rest["games"] != 0, "{rest}");
        folder.tournament("abort t.toml --since", &[&["1h ago"], place].concat()).succeeds().await;
        assert_eq!(folder.results(place).await["games"], 0);
    }
}

#[tokio::test]
async fn a_replay_names_the_games_of_a_withdrawn_bot_that_it_passes_over() {
    let folder = Folder::with(file("", &[("gone", "level = 1"), ("third", "level = 1")]));
    let first = folder.results(&[]).await;
    let is_without = |game: &&Value| !game["seats"].to_string().contains("gone");
    let game = first["game_list"].as_array().unwrap().iter().find(is_without).unwrap();
    folder.tournament(&format!("replay t.toml {}", game["number"]), &[]).succeeds().await;
    folder.tournament("withdraw t.toml gone", &[]).succeeds().await;

    let told = folder.tournament("replay t.toml --since 2001-01-01", &[]).end().await.stderr;

    assert_eq!(told.matches("  game ").count(), 4, "{told}");
    let abort = told.split('`').nth(1).unwrap().strip_prefix("chain-reaction tournament ").unwrap();
    assert!(folder.tournament(abort, &[]).succeeds().await.contains("4 games aborted"));
}

#[tokio::test]
async fn a_mistaken_correction_is_explained_and_changes_nothing() {
    let folder = Folder::with(file("", &[("other", "level = 1")]));
    folder.tournament("withdraw t.toml other", &[]).fails_with("there is no database").await;
    let results = folder.results(&[]).await;
    for (arguments, problem) in [
        ("replay t.toml", "required arguments"),
        ("replay t.toml 1 3", "no game 3 among the 2"),
        ("replay t.toml 0", "a game is a number from 1"),
        ("replay t.toml 1-99999", "over 10000 games"),
        ("abort t.toml 1 --since now", "cannot be used with"),
        ("abort t.toml --since 14", "needs a time such as"),
        ("abort t.toml --since 2999-01-01", "still to come"),
        ("abort t.toml --since today --until yesterday", "has to be after"),
        ("abort t.toml 1 --reason a\u{1b}[2J", "control"),
        ("disqualify t.toml nobody", "no bot named \"nobody\""),
        ("disqualify t.toml other --name else", "no tournament of this name"),
        ("withdraw t.toml other", "`tournament disqualify` strikes"),
        ("resume t.toml", "`tournament run` does"),
        ("reset-token t.toml other", "is built in"),
        ("abort 0123456789abcdefghjkmnpq 1", "needs --server or --db"),
    ] {
        folder.tournament(arguments, &[]).fails_with(problem).await;
    }
    assert_eq!(folder.results(&[]).await, results);
}

#[tokio::test]
async fn a_killed_runs_database_is_corrected_without_starting_a_game() {
    let bots = [("mine", COUNTED), ("third", "level = 1")];
    let folder = Folder::with(file("clock = '1h'\nconcurrency = 1", &bots));
    folder.write("hold", "");
    let running = folder.start_tournament(&[]);
    folder.is_written("moves").await;
    drop(running);
    let before = folder.tournament("games t.toml --json", &[]).results().await;
    let begun = before["games"].as_array().unwrap().len();

    folder.tournament(&format!("replay t.toml {begun}"), &[]).succeeds().await;

    let after = folder.tournament("report t.toml --json", &[]).results().await;
    assert_eq!((&after["status"], after["game_list"].as_array().unwrap().len()), (&json!("running"), begun));
    fs::remove_file(folder.path("hold")).unwrap();
    assert_eq!(tally(&folder.results(&[]).await, "mine"), (4, 0));
    assert!(!folder.path("t.db-address").exists());
}

#[tokio::test]
async fn a_run_takes_corrections_from_elsewhere_whoever_else_it_lets_in() {
    let bots = [("mine", COUNTED), ("third", "level = 1"), ("guest", "remote = true")];
    let folder = Folder::with(file("clock = '1h'\nconcurrency = 12", &bots));
    folder.write("hold", "");
    let running = folder.start_tournament(&["--listen", "127.0.0.1:0", "--anonymous-role", "watch"]);
    running.says("waiting for guest").await;
    folder.start_tournament(&[]).fails_with("another chain-reaction process is using it").await;

    folder.tournament("withdraw t.toml guest", &[]).succeeds().await;
    eventually(async || (folder.tournament("report t.toml --json", &[]).results().await["games"] == 2).then_some(()))
        .await;
    folder.tournament("disqualify t.toml third --reason copied", &[]).succeeds().await;
    running.says("third disqualified, 4 games struck: copied").await;
    folder.tournament("replay t.toml --bot mine", &[]).succeeds().await;
    fs::remove_file(folder.path("hold")).unwrap();

    let results = running.results().await;
    assert_eq!((&results["games"], tally(&results, "mine")), (&json!(2), (2, 0)));
    assert_eq!(results["game_list"].as_array().unwrap().len(), 8);
    assert_eq!(
        [&results["standings"][3]["name"], &results["standings"][3]["disqualified"]],
        [&json!("third"), &json!(true)]
    );
}

#[tokio::test]
async fn a_cancel_can_end_the_running_games_and_with_them_the_run() {
    let folder = Folder::with(file("clock = '1h'", &[("mine", COUNTED)]));
    folder.write("hold", "");
    let running = folder.start_tournament(&[]);
    eventually(async || (folder.read("moves").len() == 2).then_some(())).await;

    let told = folder.tournament("cancel t.toml --abort-games --reason fire", &[]).succeeds().await;

    assert!(told.starts_with("correction 1, 2 games aborted: fire\n"), "{told}");
    let results = running.results().await;
    assert_eq!(
        (&results["status"], column(&results["game_list"], "reason")),
        (&json!("cancelled"), json!(["fire", "fire"]))
    );
}

#[tokio::test]
async fn only_an_admin_corrects_a_tournament_by_its_id() {
    let (launch, [organiser, admin]) = Launch::in_memory().with_keys(["organise", "admin"]);
    let server = launch.start().await;
    let [organiser, admin] = [&organiser, &admin].map(|key| ["--server", &server.address, "--api-key", key]);
    let folder = Folder::with(file("", &[("other", "level = 1")]));
    folder.results(&organiser).await;
    let listed = &folder.tournament("list --json", &admin).results().await["tournaments"][0];
    let id = listed["id"].as_str().unwrap();
    assert_eq!(listed["creator_key"], "key-1");

    folder.tournament(&format!("replay {id} 2"), &organiser).fails_with("only an admin").await;
    folder.tournament(&format!("replay {id} 2"), &admin).succeeds().await;
    folder.tournament(&format!("update {id} --replace other=2 --concurrency 1"), &admin).succeeds().await;
    folder.tournament(&format!("resume {id}"), &admin).succeeds().await;

    let report = async || folder.tournament(&format!("report {id} --json"), &admin).results().await;
    let results = eventually(async || Some(report().await).filter(|results| results["status"] == "finished")).await;
    assert_eq!(column(&results["game_list"][2]["seats"], "version"), json!(["2", null]));
}
