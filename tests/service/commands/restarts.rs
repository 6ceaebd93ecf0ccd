//! One crash or late move costs one game, and is noted in the bot's log.

use super::*;

/// The bot takes twice as long to start as it may take for a move.
const CLOCK: &str = "clock = '1s/move'\nlag = '500ms'";
const SLOW_TO_START: &str = r#"sleep 3; exec sh lines.sh "mkdir failed 2>/dev/null && $1""#;
const FAILURES: [(&str, &str); 3] = [("exit 3", "crashed"), ("sleep 600", "timeout"), ("move=move", "illegal-move")];

fn assert_one_forfeit(folder: &Folder, results: &Value, log: &str, reason: &str) {
    assert_eq!((tally(results, "slow"), folder.forfeits("slow")), ((6, 1), vec![reason.into()]));
    let log = folder.read(log);
    assert!(log.matches("forfeits").count() == 1 && log.contains(&format!("forfeits ({reason})")), "{log}");
}

#[tokio::test]
async fn no_game_begins_while_a_local_bot_restarts() {
    let play = async |(failure, reason): (&str, &str), concurrency: u32| {
        let bot = format!("command = ['sh', 'slow.sh', '{failure}']");
        let folder = Folder::with(file(&format!("games = 6\nconcurrency = {concurrency}\n{CLOCK}"), &[("slow", &bot)]));
        folder.write("slow.sh", SLOW_TO_START);

        let results = folder.results(&["--records", "records"]).await;

        assert_one_forfeit(&folder, &results, "t.logs/2-slow.log", reason);
    };
    join_all(FAILURES.map(|failure| play(failure, 1))).await;
    play(FAILURES[0], 3).await;
}

#[tokio::test]
async fn no_game_begins_while_a_local_bot_has_no_process() {
    let bot = "command = ['sh', '-c', 'mkdir failed 2>/dev/null && exit 3; sleep 3; exec sh lines.sh']";
    let folder = Folder::with(file(&format!("games = 6\nconcurrency = 1\n{CLOCK}"), &[("slow", bot)]));

    let results = folder.results(&["--records", "records"]).await;

    assert_one_forfeit(&folder, &results, "t.logs/2-slow.log", "timeout");
}

#[tokio::test]
async fn a_bot_that_is_slow_to_load_is_waited_for() {
    let bot = "command = ['sh', '-c', 'echo >> starts; while [ -e hold ]; do sleep 0.1; done; exec sh lines.sh']";
    let folder = Folder::with(file("concurrency = 1\nclock = '1h'", &[("slow", bot)]));
    folder.write("hold", "");
    let running = folder.start_tournament(&[]);

    running.says("for slow to say \"ready\"").await;
    fs::remove_file(folder.path("hold")).unwrap();

    assert_eq!((tally(&running.results().await, "slow"), folder.read("starts").len()), ((2, 0), 1));
}

#[tokio::test]
async fn no_more_processes_load_at_once_than_there_are_cores() {
    let cores = std::thread::available_parallelism().unwrap().get();
    let script = "mkdir -p loading/$$; ls loading | wc -l >> counts; sleep 0.3; rmdir loading/$$; exec sh lines.sh";
    let settings = format!("concurrency = {}\nclock = '1h'", (cores + 3).min(256));
    let folder = Folder::with(file(&settings, &[("b", &format!("command = ['sh', '-c', '{script}']"))]));

    folder.results(&[]).await;

    let counts: Vec<usize> = folder.read("counts").split_whitespace().map(|count| count.parse().unwrap()).collect();
    assert!(counts.len() > 3 && counts.iter().all(|&count| count <= cores), "{counts:?}");
}

#[tokio::test]
async fn a_bot_that_dials_in_has_a_spare_process_ready() {
    let play = async |(failure, reason): (&str, &str)| {
        let folder = Folder::with(file(&format!("games = 6\nconcurrency = 1\n{CLOCK}"), &[("slow", "remote = true")]));
        folder.write("slow.sh", SLOW_TO_START);
        let organiser = folder.start_tournament(&["--listen", "127.0.0.1:0", "--records", "records"]);
        let [address, token] = organiser.invitation("slow").await;

        let flags = ["bot", "--server", &address, "--token", &token, "--log", "slow.log"];
        let _guest = folder.start(&[&flags[..], &["--", "sh", "slow.sh", failure]].concat());

        assert_one_forfeit(&folder, &organiser.results().await, "slow.log", reason);
    };
    join_all(FAILURES.map(play)).await;
}

#[tokio::test]
async fn a_program_that_cannot_run_twice_plays_without_a_spare() {
    let folder = Folder::with(file("concurrency = 1\nclock = '1h'", &[("guest", "remote = true")]));
    let organiser = folder.start_tournament(&["--listen", "127.0.0.1:0"]);
    let [address, token] = organiser.invitation("guest").await;

    let script = "echo >> starts; mkdir lock && exec sh lines.sh";
    let _guest = folder.start(&["bot", "--server", &address, "--token", &token, "--", "sh", "-c", script]);

    assert_eq!((tally(&organiser.results().await, "guest"), folder.read("starts").len()), ((2, 0), 2));
}

#[tokio::test]
async fn games_that_were_lost_while_the_run_was_away_are_noted_when_it_is_back() {
    let server = Server::in_memory().await;
    let bot = "command = ['sh', 'lines.sh', 'echo >> moves; [ -e awake ] || read -r never']";
    let folder = Folder::with(file("games = 20\nconcurrency = 1\nclock = '1h'\nabsence = '1s'", &[("mine", bot)]));
    let running = folder.start_tournament(&["--server", &server.address]);
    folder.is_written("moves").await;
    drop(running);
    let finished = async || server.ok(ListTournamentsRequest::default()).await.tournaments[0].progress.unwrap();
    eventually(async || (finished().await.games_finished() > 0).then_some(())).await;
    folder.write("awake", "");

    let (_, forfeits) = tally(&folder.results(&["--server", &server.address]).await, "mine");

    let log = folder.read("t.logs/2-mine.log");
    assert!(forfeits > 0 && log.matches("forfeits (absent)").count() as u64 == forfeits, "{forfeits} in {log}");
}
