//! Time odds, the standing ladder, challenges, and games and bots that the server ends.

use super::*;

/// Makes `lines.sh` note each `clock` line.
fn noting_clocks(folder: &Folder) {
    folder.write("lines.sh", LINES_BOT.replace("    legal)", "    clock) echo $row $col >> clocks ;;\n    legal)"));
}

async fn dial_in(server: &Server, flags: &[&str], before_answer: &str) -> (Folder, Running) {
    let (folder, token) = (Folder::with(""), server.register("ada").await);
    noting_clocks(&folder);
    let bot = ["bot", "--server", &server.address, "--token", &token, "--log", "ada.log"];
    let running = folder.start(&[&bot, flags, &["--", "sh", "lines.sh", before_answer]].concat());
    running.says("is connected").await;
    (folder, running)
}

fn challenge(notation: &str) -> NewGameRequest {
    let seats = vec![Seat { kind: SeatKind::Bot.into(), name: "ada".into(), ..default() }, Seat::default()];
    NewGameRequest { notation: notation.into(), seats, ..default() }
}

#[tokio::test]
async fn a_bot_is_told_of_its_own_clock() {
    let folder = Folder::with(file("clock = '1h+1s'", &[("a", "command = ['sh', 'lines.sh']\nclock = '10m+7s'")]));
    noting_clocks(&folder);

    let results = folder.results(&[]).await;

    let clocks = folder.read("clocks");
    let is_own = |line: &str| line.strip_suffix(" 7000").is_some_and(|left| left.parse::<u32>().unwrap() < 1_000_000);
    assert!(!clocks.is_empty() && clocks.lines().all(is_own), "{clocks}");
    assert_eq!(folder.results(&[]).await, results);
}

#[tokio::test]
async fn bots_that_cannot_start_win_nothing_from_each_other() {
    let bots = [("a", "command = ['false']"), ("b", "command = ['false']\nprotocol = 'contest'"), ("c", COUNTED)];
    let folder = Folder::with(file("clock = '1h'", &bots));

    let results = folder.results(&[]).await;

    assert_eq!(["a", "b", "c"].map(|name| tally(&results, name)), [(4, 4), (4, 4), (6, 0)]);
    assert_eq!(folder.read("t.logs/2-a.log").matches("is aborted").count(), 2);
}

#[tokio::test]
async fn a_bot_that_asks_for_the_ladder_is_rated_there() {
    let server = Launch::in_memory().flag("--ladder", "3x3").start().await;
    let _bot = dial_in(&server, &["--ladder"], "").await;

    let games = async || server.ok(GetBotRequest { name: "ada".into() }).await.bot.unwrap().games;
    eventually(async || (games().await > 0).then_some(())).await;
}

#[tokio::test]
async fn a_challenge_without_a_clock_has_a_time_for_each_move() {
    let server = Server::in_memory().await;
    let flags = ["--ladder", "--challenges", "--challenge-board", "3x3", "--move-time", "50ms"];
    let (folder, running) = dial_in(&server, &flags, "sleep 600").await;
    running.says("has no standing ladder").await;
    assert_eq!(server.call(challenge("4x4")).await.unwrap_err().code(), tonic::Code::FailedPrecondition);

    let game_id = server.ok(challenge("3x3")).await.game.unwrap().id;

    let winner = async || {
        server.ok(GetGameRequest { game_id: game_id.clone(), ..default() }).await.game.unwrap().position.unwrap().winner
    };
    eventually(async || (winner().await == 2).then_some(())).await;
    assert!(folder.read("clocks").split(' ').next().unwrap().parse::<u32>().unwrap() <= 50);
    assert!(folder.read("ada.log").contains("did not answer within"));
}

#[tokio::test]
async fn an_abort_stops_a_bots_thinking_and_a_new_token_stops_the_bot() {
    let server = Server::in_memory().await;
    let (folder, running) =
        dial_in(&server, &["--challenges", "--move-time", "1h"], "echo $$ >> pids; sleep 600").await;
    let created = server.ok(challenge("3x3")).await;
    folder.is_written("pids").await;

    server.ok(AbortGameRequest { game_id: created.game.unwrap().id, token: created.host_token, ..default() }).await;

    folder.assert_no_process_is_left().await;
    server.ok(ResetBotTokenRequest { name: "ada".into(), ..default() }).await;
    running.fails_with("ada's token has been reset").await;
    assert_eq!(folder.read("ada.log"), "");
}
