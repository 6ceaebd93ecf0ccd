//! However a command is stopped, it leaves no process, and writes the reports that were asked for.

use super::*;

/// Thinks for ever in a child, and on Linux in another that has left its process group.
const STALLS: &str = r#"
read -r greeting; echo ready; read -r turn
sleep 600 & child=$!
[ "$(uname)" = Linux ] && setsid sleep 600 &
echo $$ $child $! >> pids; wait"#;

const SIGNALS: [Signal; 7] =
    [Signal::INT, Signal::TERM, Signal::HUP, Signal::QUIT, Signal::USR1, Signal::ALARM, Signal::XCPU];

fn stalling(bot: &str) -> Folder {
    // Under `nohup` the commands would inherit an ignored hang-up. One that is handled here is fatal to them again.
    drop(tokio::signal::unix::signal(tokio::signal::unix::SignalKind::hangup()).unwrap());
    let folder = Folder::with(file("concurrency = 1\nclock = '1h'", &[("b", bot)]));
    folder.write("stalls.sh", STALLS);
    folder
}

#[tokio::test]
async fn every_signal_that_stops_a_run_kills_the_bots_and_their_children() {
    for signal in SIGNALS {
        let folder = stalling("command = ['sh', 'stalls.sh']");
        let running = folder.start_tournament(&[]);
        folder.is_written("pids").await;

        running.signal(signal);

        running.fails_with("the same command carries on").await;
        folder.assert_no_process_is_left().await;
        assert!(!folder.read("t.logs/2-b.log").contains("forfeits"), "{signal:?}");
    }
}

#[tokio::test]
async fn a_hang_up_kills_the_processes_of_a_bot_that_dials_in_or_is_checked() {
    for is_checked in [false, true] {
        let folder = stalling("remote = true");
        let organiser = folder.start_tournament(&["--listen", "127.0.0.1:0"]);
        let [address, token] = organiser.invitation("b").await;
        let flags =
            if is_checked { &["check", "--move-ms", "600000"][..] } else { &["--server", &address, "--token", &token] };
        let running = folder.start(&[&["bot"], flags, &["--", "sh", "stalls.sh"]].concat());
        folder.is_written("pids").await;

        running.signal(Signal::HUP);

        assert_eq!(running.end().await.is_success, !is_checked);
        folder.assert_no_process_is_left().await;
    }
}

#[tokio::test]
async fn a_run_under_nohup_plays_on_after_a_hang_up() {
    let folder = Folder::with(file("clock = '1h'", &[("b", COUNTED)]));
    folder.write("hold", "");
    let running = folder.start_after("trap '' HUP", &RUN);
    folder.is_written("moves").await;

    running.signal(Signal::HUP);
    fs::remove_file(folder.path("hold")).unwrap();

    assert_eq!(tally(&running.results().await, "b"), (2, 0));
}

#[tokio::test]
async fn an_error_or_a_closed_output_leaves_no_process() {
    let bot = "command = ['sh', '-c', 'sleep 600 & echo $$ $! >> pids; sh lines.sh; wait']";
    let folder = Folder::with(file("clock = '1h'", &[("b", bot)]));

    folder.start_tournament(&["--listen", "nonsense"]).fails_with("cannot listen").await;
    folder.start_tournament(&["--records", "t.toml"]).fails_with("cannot make t.toml").await;
    let reader_leaves = "mkfifo pipe; (exec < pipe) & exec > pipe; wait";
    folder.start_after(reader_leaves, &[&RUN[..], &["--db", "memory"]].concat()).succeeds().await;

    folder.assert_no_process_is_left().await;
}

#[tokio::test]
async fn an_interrupted_run_reports_the_games_so_far() {
    let server = Server::in_memory().await;
    for (place, next) in [(["--db", "memory"], "starts again"), (["--server", &server.address], "carries on")] {
        let bot = "command = ['sh', 'lines.sh', 'echo >> moves']";
        let folder = Folder::with(file("games = 100000\nclock = '1h'", &[("b", bot)]));
        let outputs = ["--csv", "t.csv", "--html", "t.html", "--records", "records"];
        let running = folder.start_tournament(&[&place[..], &outputs].concat());
        eventually(async || (folder.read("moves").len() > 100).then_some(())).await;

        running.interrupt();

        let ended = running.end().await;
        assert!(!ended.is_success && ended.stderr.contains(next), "{ended:?}");
        let results: Value = serde_json::from_str(&ended.stdout).unwrap();
        let (games, forfeits) = tally(&results, "b");
        assert!(games > 0 && forfeits == 0 && results["status"] == "paused", "{results:#}");
        assert_eq!(fs::read_dir(folder.path("records")).unwrap().count() as u64, games);
        assert!(folder.read("t.csv").contains(&format!("\"b\",{games},")));
        assert!(folder.read("t.html").contains(&format!("{games} games so far")));
    }
}

#[tokio::test]
async fn an_echo_of_the_signal_gives_up_nothing_but_a_later_one_does() {
    for is_echo in [true, false] {
        let server = Server::in_memory().await;
        let folder = Folder::with(file("concurrency = 1\nclock = '1h'", &[("b", COUNTED)]));
        folder.write("hold", "");
        let mut running = folder.start_tournament(&["--server", &server.address]);
        folder.is_written("moves").await;
        running.signal(Signal::TERM);
        running.says("finishing the running games").await;

        if is_echo {
            running.signal(Signal::TERM);
            fs::remove_file(folder.path("hold")).unwrap();
            let results: Value = serde_json::from_str(&running.end().await.stdout).unwrap();
            assert_eq!(tally(&results, "b"), (1, 0));
        } else {
            eventually(async || {
                running.signal(Signal::TERM);
                running.child.try_wait().unwrap()
            })
            .await;
            running.fails_with("interrupted").await;
        }
    }
}
