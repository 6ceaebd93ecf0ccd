//! What a tournament is written out as.

use super::*;

#[tokio::test]
async fn names_stay_text_in_every_report() {
    let names = ["=1+1", "<script>alert(\"x\")</script>", "猫;@a,b"];
    let folder = Folder::with(file("name = '</title>&'", &names.map(|name| (name, "level = 2"))));

    let table = folder.succeeds(&["tournament", "run", "t.toml", "--csv", "t.csv", "--html", "t.html"]).await;

    assert!(
        table.starts_with("</title>&: 12 games\n") && names.iter().all(|name| table.matches(name).count() == 2),
        "{table}"
    );
    let csv = folder.read("t.csv");
    assert!(csv.starts_with("\u{feff}\"rank\",\"name\",\"games\",\"wins\",") && csv.lines().count() == 5, "{csv}");
    assert!(csv.contains(",\"'=1+1\",6,") && csv.contains(",\"猫;@a,b\",6,") && csv.contains("(\"\"x\"\")"), "{csv}");
    let html = folder.read("t.html");
    assert!(html.contains("<title>&lt;/title&gt;&amp;</title>") && html.contains("&lt;script&gt;alert(&quot;x&quot;)"));
    assert_eq!((html.matches("class=\"track\"").count(), html.matches("<table").count()), (4, 4));
    assert!(!html.contains("<script") && !html.contains("://"));
    assert_eq!(tally(&folder.results(&[]).await, "=1+1"), (6, 0));
}

#[tokio::test]
async fn a_tournament_that_was_cancelled_before_any_game_still_prints() {
    let folder = Folder::with(file("games = 10\nsprt = { elo0 = 0, elo1 = 5 }", &[("guest", "remote = true")]));
    let waiting = folder.start_tournament(&["--listen", "127.0.0.1:0"]);
    waiting.says("waiting for guest").await;
    drop(waiting);
    folder.succeeds(&["tournament", "cancel", "t.toml"]).await;

    let table = folder.succeeds(&["tournament", "run", "t.toml", "--listen", "127.0.0.1:0", "--html", "t.html"]).await;

    assert!(table.starts_with("t: 0 games, and then cancelled\n") && table.contains("no verdict"), "{table}");
    assert!(!(table + &folder.read("t.html")).contains("NaN"));
    let results = folder.results(&["--listen", "127.0.0.1:0"]).await;
    assert_eq!((&results["status"], &results["standings"][0]["elo"]), (&"cancelled".into(), &Value::Null));
}

#[tokio::test]
async fn reports_of_a_finished_tournament_start_no_bot_and_need_none_of_its_files() {
    let server = Server::in_memory().await;
    for place in [&[][..], &["--server", &server.address]] {
        let folder = Folder::with(file("clock = '1h'", &[("mine", "command = ['sh', 'mine.sh']")]));
        folder.write("mine.sh", "echo >> starts; exec sh lines.sh");
        let (results, starts) = (folder.results(place).await, folder.read("starts"));
        assert_eq!((folder.results(place).await, folder.read("starts")), (results.clone(), starts));
        fs::remove_file(folder.path("mine.sh")).unwrap();
        fs::remove_dir_all(folder.path("t.logs")).unwrap();

        assert_eq!(folder.results(&[place, &["--records", "records"]].concat()).await, results);

        assert!(folder.path("records/game-2.txt").exists() && !folder.path("t.logs").exists());
        folder.start(&["tournament", "check", "t.toml"]).fails_with("there is no file").await;
        folder.write("t.toml", folder.read("t.toml").replace("clock", "name = 'next'\nclock"));
        folder.start_tournament(place).fails_with("there is no file").await;
    }
}

#[tokio::test]
async fn a_tournament_that_was_cancelled_in_mid_game_is_reported_as_it_stands() {
    let server = Server::in_memory().await;
    for place in [&[][..], &["--server", &server.address]] {
        let folder = Folder::with(file("clock = '1h'\nabsence = '10m'", &[("mine", "command = ['sh', 'mine.sh']")]));
        folder.write("mine.sh", "exec sh lines.sh 'echo >> moves; read -r never'");
        let running = folder.start_tournament(place);
        folder.is_written("moves").await;
        drop(running);
        folder.succeeds(&[&["tournament", "cancel", "t.toml"], place].concat()).await;
        if place.is_empty() {
            folder.write("mine.sh", "echo >> starts; exec sh lines.sh");
            folder.results(place).await;
            assert_eq!(folder.read("starts"), "");
        }
        fs::remove_file(folder.path("mine.sh")).unwrap();

        let results = folder.results(place).await;

        assert_eq!((&results["status"], tally(&results, "mine")), (&"cancelled".into(), (0, 0)));
    }
}

#[tokio::test]
async fn time_odds_and_a_disqualification_show_beside_the_bot() {
    let folder = Folder::with(file("format = 'knockout'", &[("odd", "level = 1\nclock = '7m'")]));
    let results = folder.results(&[]).await;
    folder.tournament("disqualify t.toml odd", &[]).succeeds().await;

    let text = folder.tournament("report t.toml --html t.html", &[]).succeeds().await;

    assert_eq!([&row(&results, "odd")["clock"], &row(&results, "house")["clock"]], [&json!("7m+0s"), &Value::Null]);
    let html = folder.read("t.html");
    assert!(text.contains("own clock") && html.contains(">7m+0s<"), "{text}");
    assert!(
        html.contains("</td><td class=\"text\">disqualified</td><td>")
            && html.contains("odd</bdi> <small>disqualified")
    );
}

#[tokio::test]
async fn the_ladder_spans_the_tournaments_of_a_database() {
    let folder = Folder::with("");
    for name in ["one", "two"] {
        folder.write("t.toml", file(&format!("name = '{name}'"), &[("mine", "command = ['sh', 'lines.sh']")]));
        folder.results(&[]).await;
    }

    let ladder = folder.succeeds(&["tournament", "ladder", "--db", "t.db"]).await;

    assert!(ladder.contains("mine         4") && ladder.contains("level 1      4"), "{ladder}");
}

#[tokio::test]
async fn a_report_never_overwrites_what_the_tournament_needs() {
    let folder = Folder::with(file("", &[("other", "level = 1")]));
    for needed in ["t.db", "./t.toml", "t.db-key"] {
        folder.start_tournament(&["--csv", needed]).fails_with("would overwrite").await;
    }
}
