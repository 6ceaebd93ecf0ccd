//! The games, the rounds, the bracket and the hand-outs in the reports.

use super::*;

#[tokio::test]
async fn every_report_says_what_kind_of_event_it_was() {
    let bots = [("b", "level = 1"), ("c", "level = 1")];
    let folder = Folder::with(file("players = 3", &bots).replace("3x3", "4x4 hex"));

    let text = folder.tournament("run t.toml --html t.html --csv t.csv --games-csv g.csv", &[]).succeeds().await;

    for report in [text, folder.read("t.html")] {
        assert!(report.contains("round-robin on 4x4 hex, 3 players at a table"), "{report}");
    }
    let results = folder.results(&[]).await;
    assert_eq!(
        json!([results["format"], results["board"]["topology"], results["players"]]),
        json!(["round-robin", "hex", 3])
    );
    for csv in ["t.csv", "g.csv"].map(|name| folder.read(name)) {
        assert_eq!(csv.matches(",\"round-robin\",\"4x4 hex\",3\n").count(), 3, "{csv}");
    }
    assert!(folder.read("g.csv").contains("\"name_3\",\"version_3\",\"place_3\",\"out_reason_3\""));
}

#[tokio::test]
async fn a_bracket_has_its_byes_in_place_and_each_winner_in_the_next_round() {
    let bots = ["2", "3", "4", "5", "6"].map(|name| (name, "level = 1"));
    let results = Folder::with(file("format = 'knockout'", &bots)).results(&[]).await;

    let sorted = |bots: &Value| {
        let mut bots: Vec<_> = bots.as_array().unwrap().iter().map(|bot| bot.as_str().unwrap().to_owned()).collect();
        bots.sort();
        bots.join(" ")
    };
    let matches = |round: usize| results["bracket"][round]["matches"].as_array().unwrap();
    assert_eq!(column(&results["bracket"], "name"), json!(["quarter-finals", "semi-finals", "final"]));
    assert_eq!(matches(0).iter().map(|it| sorted(&it["bots"])).collect::<Vec<_>>(), ["house", "4 5", "2", "3 6"]);
    for round in 1..3 {
        for (next, two) in matches(round).iter().zip(matches(round - 1).chunks(2)) {
            assert_eq!(sorted(&next["bots"]), sorted(&column(&two.into(), "winner")));
        }
    }
    assert_eq!(matches(2)[0]["winner"], results["standings"][0]["name"]);
    let points = (0..3).flat_map(matches).flat_map(|it| it["points"].as_array().unwrap()).filter_map(Value::as_f64);
    assert_eq!(points.sum::<f64>(), results["games"].as_f64().unwrap());
    assert_eq!(results["rounds"][0]["byes"], json!(["house", "2"]));
}

#[tokio::test]
async fn names_versions_and_reasons_stay_text() {
    let (name, keys) = ("=../<i>\u{202e}", "command = ['sh', 'lines.sh']\nversion = '@<u>'");
    let folder = Folder::with(file("format = 'knockout'", &[(name, keys)]));
    folder.results(&[]).await;
    folder.tournament("disqualify t.toml house --reason +<s>\u{202e}", &[]).succeeds().await;

    let text = folder.tournament("report t.toml --html t.html --games-csv g.csv --handouts out", &[]).succeeds().await;

    let (html, csv) = (folder.read("t.html"), folder.read("g.csv"));
    assert!(html.contains("+&lt;s&gt;") && html.contains("@&lt;u&gt;"), "{html}");
    assert!(["<s>", "<u>", "/<i>", "\u{202e}"].iter().all(|raw| !html.contains(raw)), "{html}");
    assert!(["\"'=../<i>", "\"'@<u>\"", "\"'+<s>"].iter().all(|guarded| csv.contains(guarded)), "{csv}");
    assert!(text.contains("disqualified\n") && !text.contains('\u{202e}'), "{text}");
    assert_eq!(folder.list("out"), ["2-_____i__"]);
}
