//! Listing, exporting and importing games, and completions.

use serde_json::{Value, json};

use crate::harness::*;

const RECORD: &str = "chain-reaction record 1\nstart 3x3 players=2 turn=A\nname A \"Zoë\"\n1. 0,0\n2. 2,2\n";

fn list(user: &User, flags: &[&str]) -> Value {
    serde_json::from_str(&user.runs(&[&["games", "list", "--json"], flags].concat(), "").stdout).unwrap()
}

fn ids(list: &Value) -> Vec<&str> {
    list["games"].as_array().unwrap().iter().map(|game| game["id"].as_str().unwrap()).collect()
}

#[test]
fn games_are_listed_by_status_and_label() {
    let server = Server::new();
    let user = server.user();
    assert_eq!(user.runs(&["games", "list"], "").stderr, "No games.\n");
    let finished = server.import("start 4x5 hex\nname B Bob\u{202e}\nlabel event a=b\n0,0\nresign A");
    let running = server.import("start 3x3\nlabel event other");
    user.runs(&["games", "import", "--unlisted"], RECORD);

    let table = user.runs(&["games", "list"], "").stdout;
    let labelled = list(&user, &["--label", "event=a=b"]);

    assert_in_order(&table, &["id", &running, "running", &finished, "finished  4x5 hex", "Player 1, Bob� (won)\n"]);
    assert_eq!(ids(&list(&user, &["--status", "RUNNING"])), [running]);
    assert_eq!(ids(&labelled), [finished]);
    let game = &labelled["games"][0];
    assert_eq!([&game["status"], &game["ply"], &game["winner"]], [&json!("finished"), &json!(1), &json!(2)]);
    assert_eq!(game["board"], json!({"rows": 4, "cols": 5, "topology": "hex", "holes": []}));
    let seat = json!({"name": "", "kind": "host", "level": null, "vacant": false, "out_reason": "resigned"});
    assert_eq!(game["seats"][0], seat);
}

#[test]
fn a_list_spans_the_servers_pages_and_says_how_to_go_on() {
    let server = Server::new();
    let mut created: Vec<_> = (0..103).map(|_| server.import("start 2x2\nresign A")).collect();
    created.reverse();
    let user = server.user();

    let first = list(&user, &["--limit", "101"]);
    let token = word_after(&user.runs(&["games", "list", "--limit", "101"], "").stderr, "--page-token ");
    let rest = list(&user, &["--page-token", &token]);

    assert_eq!(
        (ids(&first).len(), &first["next_page_token"], &rest["next_page_token"]),
        (101, &json!(token), &json!(null))
    );
    assert_eq!([ids(&first), ids(&rest)].concat(), created);
}

#[test]
fn a_record_comes_back_as_it_went_in_and_no_file_is_lost() {
    let server = Server::new();
    let user = server.user();
    let windows = format!("\u{feff}{RECORD}").replace('\n', "\r\n");
    user.write("in.txt", windows.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    user.write("out.txt", "precious");

    let stdout = user.runs(&["games", "import", "in.txt"], "").stdout;
    let export = ["games", "export", stdout.trim(), "--out", "out.txt", "--force"];

    assert_eq!(user.runs(&export[..3], "").stdout, RECORD);
    user.fails(&export[..5], "", "--force");
    user.fails(&["games", "export", "0123", "--out", "out.txt", "--force"], "", "game");
    assert_eq!(user.read("out.txt"), "precious");
    user.runs(&export, "");
    assert_eq!(user.read("out.txt"), RECORD);
}

#[test]
fn an_imported_game_can_be_played_on() {
    let server = Server::new();
    let user = server.user();

    let id = word_after(&user.runs(&["games", "import"], RECORD).stderr, "play --resume ");

    user.runs(&["play", "--resume", &id], "0,1\n2,1\n");
    assert_eq!(user.runs(&["games", "export", &id], "").stdout, format!("{RECORD}3. 0,1\n4. 2,1\n"));
}

#[test]
fn a_bad_record_is_refused_with_its_line() {
    let server = Server::new();

    server.user().fails(&["games", "import"], format!("{RECORD}3. 2,2\n"), "line 6");
    server.user().fails(&["games", "import", "missing.txt"], "", "missing.txt");
}

#[test]
fn completions_know_the_commands_and_their_flags() {
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        let script = User::new().runs(&["completions", shell], "").stdout;

        assert!(script.contains("tournament") && script.contains("wave-ms"), "{shell}");
    }
}
