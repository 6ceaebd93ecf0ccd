//! A machine that runs out of something costs no bot a game.

use super::*;

const LINES: &str = "command = ['sh', 'lines.sh']";

fn crowded() -> Folder {
    Folder::with(file("games = 16\nconcurrency = 24\nclock = '1h'", &[("a", LINES), ("b", LINES)]))
}

#[tokio::test]
async fn a_low_limit_on_open_files_is_raised() {
    let folder = crowded();

    let results = folder.start_after("ulimit -Sn 48", &RUN).results().await;

    assert_eq!([tally(&results, "a"), tally(&results, "b")], [(32, 0); 2]);
}

#[tokio::test]
async fn a_limit_that_cannot_be_raised_stops_the_run_and_says_what_is_enough() {
    let folder = crowded();
    for limit in [24, 64] {
        folder.start_after(&format!("ulimit -n {limit}"), &RUN).fails_with("limit on open files is too low").await;
        assert!(!folder.path("t.db").exists());
    }
    let told = folder.start_after("ulimit -n 64", &RUN).fails_with("ulimit -Hn").await;
    let enough = told.split_once("raise it to ").unwrap().1.split(' ').next().unwrap();

    let results = folder.start_after(&format!("ulimit -n {enough}"), &RUN).results().await;

    assert_eq!([tally(&results, "a"), tally(&results, "b")], [(32, 0); 2]);
}

#[tokio::test]
async fn a_process_for_each_move_waits_its_turn_for_files() {
    let contest = "command = ['sh', 'contest.sh']\nprotocol = 'contest'";
    let folder = Folder::with(file("games = 12\nconcurrency = 12\nclock = '1h'", &[("a", contest)]));

    let results = folder.start_after("ulimit -n 64", &RUN).results().await;

    assert_eq!(tally(&results, "a"), (12, 0));
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn running_out_of_files_in_mid_game_stops_the_run_and_the_next_one_carries_on() {
    use rustix::process::{Resource, Rlimit, prlimit};

    let script = "echo >> moves; while [ -e hold ]; do sleep 0.01; done; exec sh contest.sh";
    let contest = format!("command = ['sh', '-c', '{script}']\nprotocol = 'contest'");
    let folder = Folder::with(file("concurrency = 1\nclock = '1h'", &[("a", &contest)]));
    folder.write("hold", "");
    let running = folder.start_tournament(&[]);
    folder.is_written("moves").await;

    let none = Rlimit { current: Some(3), maximum: Some(3) };
    prlimit(Some(Pid::from_child(&running.child)), Resource::Nofile, none).unwrap();
    fs::remove_file(folder.path("hold")).unwrap();

    running.fails_with("Too many open files").await;
    assert_eq!(tally(&folder.results(&[]).await, "a"), (2, 0));
}

#[tokio::test]
async fn a_run_that_a_shortage_stops_writes_its_reports() {
    let stalls = "command = ['sleep', '600']\nprotocol = 'contest'";
    let folder = Folder::with(file("games = 24\nconcurrency = 24\nclock = '1h'", &[("a", stalls)]));
    for (db, next) in [("t.db", "then carries on"), ("memory", "starts again")] {
        let csv = format!("{db}.csv");
        let flags = [&RUN[..], &["--db", db, "--csv", &csv, "--records", "records"]].concat();

        let ended = folder.start_after("ulimit -n 64", &flags).end().await;

        assert!(ended.stderr.contains("open files is too low") && ended.stderr.contains(next), "{ended:?}");
        assert_eq!(tally(&serde_json::from_str(&ended.stdout).unwrap(), "a"), (0, 0));
        assert!(folder.read(&csv).contains("\"a\",0,"), "{ended:?}");
    }
}

#[tokio::test]
async fn a_bot_that_dials_in_shares_the_processes_that_fit() {
    let folder = Folder::with(file("games = 24\nconcurrency = 16\nclock = '1h'", &[("guest", "remote = true")]));
    let organiser = folder.start_tournament(&["--listen", "127.0.0.1:0"]);
    let [address, token] = organiser.invitation("guest").await;

    let bot = ["bot", "--server", &address, "--token", &token, "--", "sh", "lines.sh", "sleep 0.01"];
    let _guest = folder.start_after("ulimit -n 40", &bot);

    assert_eq!(tally(&organiser.results().await, "guest"), (24, 0));
}
