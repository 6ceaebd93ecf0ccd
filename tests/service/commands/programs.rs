//! Programs as bots, well behaved or not.

use super::*;

fn contest(script: &str) -> String {
    format!("command = ['sh', '-c', '{script}']\nprotocol = 'contest'")
}

fn lines(before_answer: &str) -> String {
    format!("command = ['sh', 'lines.sh', '{before_answer}']")
}

#[tokio::test]
async fn untidy_bots_play_on_and_leave_nothing_behind() {
    let bots = [
        (
            "crlf",
            r"command = ['sh', 'contest.sh', '\r\n %s  %s\r\nand more\r\n']".to_owned() + "\nprotocol = 'contest'",
        ),
        ("unended", "command = ['sh', 'contest.sh', '%s %s']\nprotocol = 'contest'".into()),
        ("chatty", lines(r#"echo thinking; move=$(printf "%s\r\nafterthought" "$move")"#)),
        ("../loud", lines("[ $loud ] || { loud=1; yes | head -c 1000000; echo last words; } >&2")),
        ("clingy", contest("sleep 600 & echo $! >> pids; sh contest.sh; wait")),
        ("deaf", "command = ['sh', '-c', 'sleep 600 & echo $$ $! >> pids; sh lines.sh; wait']".into()),
    ];
    let folder =
        Folder::with(file("format = 'gauntlet'\nclock = '1h'", &bots.each_ref().map(|(name, keys)| (*name, &**keys))));

    let results = folder.results(&[]).await;

    assert!(bots.iter().all(|(name, _)| tally(&results, name) == (2, 0)), "{results:#}");
    let log = folder.read("t.logs/5-___loud.log.old") + &folder.read("t.logs/5-___loud.log");
    assert!(log.contains("last words") && (200_000..=512 << 10).contains(&log.len()), "{}", log.len());
    folder.assert_no_process_is_left().await;
}

#[tokio::test]
async fn a_broken_bot_loses_each_game_with_its_reason_and_the_rest_play_on() {
    let bots = [
        ("quits", "command = ['true']".into(), "crashed"),
        ("dies", lines("echo oh no >&2; sleep 600 & echo $! >> pids; exit 3"), "crashed"),
        ("mute", contest("exit 0"), "crashed"),
        ("floods", lines("echo $$ >> pids; yes"), "illegal-move"),
        ("unbroken", contest("cat /dev/zero"), "illegal-move"),
        ("babbles", contest("yes"), "illegal-move"),
        ("strays", contest("echo 7 7"), "illegal-move"),
    ];
    let folder = Folder::with(file(
        "format = 'gauntlet'\nclock = '1h'",
        &bots.each_ref().map(|(name, keys, _)| (*name, &**keys)),
    ));

    let results = folder.results(&["--records", "records"]).await;

    assert_eq!(tally(&results, "house"), (14, 0));
    for (name, _, reason) in bots {
        assert_eq!(folder.forfeits(name), [reason; 2], "{name}");
    }
    let log = folder.read("t.logs/3-dies.log");
    assert!(log.contains("oh no") && log.contains("exit status: 3"), "{log}");
    folder.assert_no_process_is_left().await;
}

#[tokio::test]
async fn a_bot_that_never_answers_loses_on_time() {
    // Only the first seat ever moves, so no load on the machine can change a result.
    let text = "board = '3x3'\nclock = '50ms'\n[[bot]]\nname = 'a'\ncommand = ['sh', '-c', 'echo $$ >> pids; echo ready; exec sleep 600']\n";
    let folder = Folder::with(format!("{text}[[bot]]\nname = 'b'\n{}", contest("sleep 600")));

    folder.results(&["--records", "records"]).await;

    assert_eq!([folder.forfeits("a"), folder.forfeits("b")], [["timeout"]; 2]);
    assert!(["1-a", "2-b"].iter().all(|log| folder.read(&format!("t.logs/{log}.log")).contains("forfeits (timeout)")));
    folder.assert_no_process_is_left().await;
}

#[tokio::test]
async fn ctrl_c_leaves_no_process_behind_and_costs_no_game() {
    let stalls = lines("[ -e awake ] || { sleep 600 & echo $$ $! >> pids; wait; }");
    let folder = Folder::with(file("clock = '1h'", &[("b", &stalls)]));
    let running = folder.start_tournament(&[]);
    eventually(async || (folder.read("pids").lines().count() == 2).then_some(())).await;

    running.interrupt();

    running.fails_with("the same command carries on").await;
    folder.assert_no_process_is_left().await;
    folder.write("awake", "");
    assert_eq!(tally(&folder.results(&[]).await, "b"), (2, 0));
}

#[tokio::test]
async fn check_passes_good_bots_and_tells_the_authors_of_others_what_is_wrong() {
    let folder = Folder::with("");
    let check = |flags: &[&str], script| {
        folder.start(&[&["bot", "check", "--board", "3x3"], flags, &["--", "sh", "-c", script]].concat())
    };
    assert!(check(&["--players", "3"], "sh lines.sh").succeeds().await.contains("as player 3: every move was legal"));
    assert!(check(&["--protocol", "contest"], "sh contest.sh").succeeds().await.contains("fit to play"));

    let contest_bot = "read -r row; case $row in 00*) echo 0 0 ;; *) exit 1 ;; esac";
    check(&[], contest_bot).fails_with("give --protocol contest").await;
    for broken in [
        "echo oops >&2; exit 1",
        "if then",
        "sh -c 'if then' | cat",
        "sh lines.sh exit",
        "kill -SEGV $$",
        "sh lines.sh 'exit 1'",
    ] {
        let told = check(&[], broken).fails_with("stderr is above").await;
        assert!(!told.contains("--protocol"), "{told}");
    }
    check(&["--protocol", "contest"], "echo 3 3").fails_with("both count from 0").await;
    let takes_any_orb = "at=0; for cell in $(head -n 3); do [ $cell = 00 ] || break; at=$((at + 1)); done; echo $((at / 3 % 3)) $((at % 3))";
    check(&["--protocol", "contest"], takes_any_orb).fails_with("belongs to player").await;
    let told = check(&["--protocol", "contest"], "echo my move").fails_with("answered \"my move\"").await;
    assert!(told.contains("00 00 00\n00 00 00\n00 00 00\n1\n"), "{told}");
    check(&["--move-ms", "20"], "echo ready; sleep 600").fails_with("Flush stdout").await;
}

#[tokio::test]
async fn a_remote_program_dials_in_with_the_token_that_the_organiser_is_shown() {
    let folder = Folder::with(file("clock = '1h'\ngames = 4", &[("guest", "remote = true")]));
    let organiser = folder.start_tournament(&["--listen", "127.0.0.1:0"]);
    let [address, token] = organiser.invitation("guest").await;
    let bot = |token| folder.start(&["bot", "--server", &address, "--token", token, "--", "sh", "lines.sh"]);
    bot("bot_wrong").fails_with("not that of any bot").await;

    let _guest = bot(&token);

    assert_eq!(tally(&organiser.results().await, "guest"), (4, 0));
}

#[tokio::test]
async fn a_bot_inherits_no_secret_of_the_database() {
    let folder = Folder::with("");
    let variables = ["KEPT", "PGPASSWORD", "PGPASSFILE", "PGSERVICEFILE", "PGSSLKEY"].map(|name| (name, "hunter2"));
    let check = ["bot", "check", "--board", "3x3", "--", "sh", "-c", "env | grep hunter2 > seen; exec sh lines.sh"];

    folder.start_with(&check, &variables).succeeds().await;

    assert_eq!(folder.read("seen"), "KEPT=hunter2\n");
}
