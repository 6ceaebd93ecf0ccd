//! The subcommands that need no server.

#![cfg(feature = "server")]

use std::process::{Command, Output};

fn run(arguments: &[&str]) -> Output {
    Command::new(env!("CARGO_BIN_EXE_chain-reaction")).args(arguments).output().unwrap()
}

fn lines(arguments: &[&str]) -> Vec<String> {
    let output = run(arguments);
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap().lines().map(String::from).collect()
}

fn number_before(unit: &str, line: &str) -> u64 {
    line.strip_suffix(unit).and_then(|number| number.parse().ok()).unwrap_or_else(|| panic!("{line:?}"))
}

#[test]
fn perft_prints_the_count_alone() {
    assert_eq!(lines(&["perft", "--depth", "3"]), ["151686"]);
    assert_eq!(lines(&["perft", "--board", "2x2", "--depth", "6"]), ["0"]);
    assert_eq!(lines(&["perft", "--board", "gazette", "--depth", "3"]), ["25230"]);
    assert_eq!(lines(&["perft", "--board", "3x3 hex", "--depth", "5"]), ["28808"]);
    assert_eq!(lines(&["perft", "--board", "3x3", "--players", "3", "--depth", "5"]), ["21496"]);
}

#[test]
fn playouts_print_the_total_moves_and_then_the_rate() {
    let lines = lines(&["bench", "playouts", "--board", "7x5", "--games", "100", "--seed", "3"]);

    assert_eq!(lines.len(), 2);
    assert_eq!(number_before(" moves", &lines[0]), chain_reaction::playouts(&"7x5".parse().unwrap(), 100, 3).moves());
    assert!(number_before(" moves/s", &lines[1]) > 0);
}

#[test]
fn playouts_can_say_who_won_and_the_portable_code_agrees() {
    let wins = |flags: &[&str]| {
        lines(&[&["bench", "playouts", "--board", "5x5 players=3", "--games", "900", "--wins"], flags].concat())
            .split_off(2)
    };
    let played = chain_reaction::playouts(&"5x5 players=3".parse().unwrap(), 900, 1);
    let won = |number| format!("player {number} won {}", played.wins(chain_reaction::Player::new(number).unwrap()));

    assert_eq!(wins(&[]), [1, 2, 3].map(won));
    assert_eq!(wins(&["--instructions", "portable"]), wins(&[]));
}

#[test]
fn the_seed_decides_the_playouts() {
    let total = |seed| lines(&["bench", "playouts", "--games", "100", "--seed", seed]).remove(0);

    assert_eq!(total("1"), total("1"));
    assert_ne!(total("1"), total("2"));
}

#[test]
fn playouts_from_a_finished_position_make_no_moves() {
    assert_eq!(lines(&["bench", "playouts", "--board", "2x2 .1B/2B1B winner=B out=A"])[0], "0 moves");
}

#[test]
fn playouts_can_be_compared_with_the_baseline() {
    let lines = lines(&["bench", "playouts", "--board", "10x12", "--games", "10", "--baseline"]);

    assert!(lines[2].starts_with("baseline: "), "{lines:?}");
}

#[test]
fn a_bad_board_gets_one_line_that_names_the_fault() {
    let cases: [(&[&str], _); 3] = [
        (&["perft", "--depth", "1", "--board", "9x65"], "65"),
        (&["perft", "--depth", "1", "--players", "17"], "17"),
        (&["bench", "playouts", "--board", "chess"], "chess"),
    ];

    for (arguments, culprit) in cases {
        let output = run(arguments);

        let error = String::from_utf8(output.stderr).unwrap();
        assert_eq!((output.status.code(), output.stdout.len(), error.lines().count()), (Some(1), 0, 1), "{error}");
        assert!(error.starts_with("error: ") && error.contains(culprit), "{error}");
    }
}

#[test]
fn the_server_listens_on_loopback_by_default() {
    assert!(lines(&["serve", "--help"]).concat().contains("[default: 127.0.0.1:50051]"));
}
