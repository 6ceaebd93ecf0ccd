//! Many bots have only a few processes between them.

use super::*;

/// Notes how many are alive as it starts.
const COUNTS: &str = r#"
echo $$ >> pids
for id in $(cat pids); do kill -0 $id 2>/dev/null && echo; done | wc -l >> counts
exec sh lines.sh"#;

/// Each script is a bot.
fn crowd(settings: &str, scripts: &[&str]) -> Folder {
    let bot = |(at, script)| format!("[[bot]]\nname = 'b{at}'\ncommand = ['sh', '-c', '''{script}''']\n");
    Folder::with(format!("board = '3x3'\n{settings}\n{}", String::from_iter(scripts.iter().enumerate().map(bot))))
}

#[tokio::test]
async fn processes_are_ended_to_make_room_for_the_next_games() {
    let folder = crowd("format = 'swiss'\nrounds = 2\nconcurrency = 1\nclock = '1h'", &[COUNTS; 24]);

    assert_eq!(folder.results(&[]).await["games"], 48);

    let counts: Vec<usize> = folder.read("counts").split_whitespace().map(|count| count.parse().unwrap()).collect();
    // The limit is 6. A few more are on their way in or out.
    let most = 12 + std::thread::available_parallelism().unwrap().get();
    assert!(counts.len() > 24 && counts.iter().all(|&count| count <= most), "{counts:?}");
}

#[tokio::test]
async fn a_bot_that_starts_more_slowly_than_its_clock_runs_loses_nothing_by_it() {
    let settings = "format = 'gauntlet'\ngames = 1\nconcurrency = 1\nidle_processes = 2\nclock = '1s/move'";
    let (quick, slow) = ("exec sh lines.sh \"sleep 0.02\"", "echo >> starts; sleep 1.2; exec sh lines.sh");
    let folder = crowd(settings, &[quick, quick, quick, slow, slow, slow]);

    let results = folder.results(&[]).await;

    assert!((0..6).all(|at| tally(&results, &format!("b{at}")).1 == 0), "{results:#}");
    assert!(folder.read("starts").len() > 3, "no slow bot was started again");
}
