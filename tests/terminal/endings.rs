//! Games that end without a winner, challenges, and the stream of results.

use serde_json::{Value, json};

use crate::harness::*;

const FIRST_MOVE: &str = r#"while read -r word row col rest; do
  case $word in chainreaction) echo ready ;; legal) move="move $row $col" ;; go) echo "$move" ;; esac
done"#;

#[test]
fn an_aborted_game_has_a_reason_and_no_winner() {
    let server = Server::new();
    let (user, game) = (server.user(), server.import("start 3x3\n0,0"));
    let (plain, mut screen) = (user.start(&["watch", &game]), Terminal::open(&user, &["watch", &game]));
    plain.prints("to move");
    screen.shows("to move");

    user.runs(&["admin", "abort-game", &game, "--reason", "lunch\u{202e}", "--server", &server.address], "");

    assert!(!screen.shows("The game was aborted: lunch").contains("win"));
    let [later, replay] =
        [&["watch", &game][..], &["watch", &game, "--replay"]].map(|words| user.runs(words, "").stdout);
    for shown in [plain.succeeds().stdout, later, replay] {
        assert!(shown.ends_with("The game was aborted: lunch�\n") && !shown.contains("wins"), "{shown}");
    }
    assert_in_order(&user.runs(&["games", "list"], "").stdout, &[&game, "  aborted ", "; aborted: lunch�\n"]);
}

#[test]
fn a_bot_that_takes_challenges_can_be_seated() {
    let server = Server::new();
    let token = server.user().runs(&["bot", "register", "ada"], "").stdout;
    let user = server.user().with("CHAIN_REACTION_BOT_TOKEN", token.trim()).with("PATH", "/usr/bin:/bin");
    let play = ["play", "--board", "3x3", "--seat", "bot:ada", "--seat", "human", "--server", &server.address];
    user.fails(&play[..7], "", "add --server");
    user.fails(&play, "", "not connected");
    let bot = user.start(&["bot", "--challenges", "--", "sh", "-c", FIRST_MOVE]);
    bot.warns("is connected");

    let shown = user.runs(&play, "2,2\nresign\nyes\n").stdout;

    assert_in_order(&shown, &["ada: 0,0", "Player 2: 2,2", "ada: 0,0", "ada wins"]);
}

#[test]
fn results_come_in_order_of_ending_through_a_restart_and_from_a_cursor() {
    let mut server = Server::new();
    let user = server.user();
    let slow = server.import("start 3x3\nname A Ada");
    let quick = server.import("start 3x3\nname A Ada\nresign A");
    let results = |limit| ["games", "results", "--json", "--cursor", "seen.txt", "--limit", limit];
    let ids = |lines: String| -> Vec<Value> {
        lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()["id"].clone()).collect()
    };
    let following = user.start(&results("2"));
    following.prints(&quick);

    server.kill();
    server.start();
    user.runs(&["admin", "abort-game", &slow, "--server", &server.address], "");
    let last = server.import("start 3x3\nresign A");

    assert_eq!(ids(following.succeeds().stdout), [json!(quick), json!(slow)]);
    assert_eq!(ids(user.runs(&results("1"), "").stdout), [json!(last)]);
    let listed = user.runs(&["games", "list", "--player", "Ada", "--order", "ended"], "").stdout;
    assert_in_order(&listed, &[&slow, &quick]);
    assert!(!listed.contains(&last));
    user.fails(&["games", "results", "--after", "999"], "", "999");
    user.write("seen.txt", "precious");
    user.fails(&results("1"), "", "is not a cursor");
}
