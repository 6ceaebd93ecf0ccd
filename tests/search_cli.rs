//! The subcommands that search.

#![cfg(feature = "server")]

use std::io::Write;
use std::process::{Command, Stdio};

/// Standard output, or the error line.
fn run(arguments: &[&str], input: &[u8]) -> Result<String, String> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_chain-reaction"));
    let mut child =
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
}

fn analyze(input: &[u8]) -> Result<String, String> {
    run(&["analyze", "--nodes", "2000"], input)
}

#[test]
fn analyze_gives_one_answer_for_every_form_of_a_position() {
    let expected = run(&["analyze", "--nodes", "2000", "3x3 .2A1B/.../..1B"], b"").unwrap();
    let rows = "\u{feff}AI Move:\r\n0\t2r\t1b\r\n\r\n0 0 0\r\n0 0 1B";
    let utf16: Vec<_> = rows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(rows.as_bytes()).unwrap();

    assert!(expected.contains("for player 1") && expected.contains(", 2000 nodes"), "{expected}");
    assert_eq!(analyze(rows.as_bytes()).unwrap(), expected);
    assert_eq!(analyze(&utf16).unwrap(), expected);
    assert_eq!(analyze(b"chain-reaction record 1\nstart 3x3\n0,1 0,2 0,1 2,2").unwrap(), expected);
    assert_eq!(run(&["analyze", "--nodes", "2000", file.path().to_str().unwrap()], b"").unwrap(), expected);
}

#[test]
fn analyze_reviews_a_finished_game() {
    let review =
        run(&["analyze", "--nodes", "200000"], b"chain-reaction record 1\nstart 2x5\n0,1 0,0\nresign A").unwrap();
    let first_move = review.lines().nth(1).unwrap();
    assert!(
        first_move.contains("0,1") && first_move.contains("loses in") && first_move.contains("blunder"),
        "{review}"
    );
}

#[test]
fn analyze_says_what_is_wrong() {
    assert!(analyze(b"AI Move:\n0 2 0\n0 0 0").unwrap_err().contains("line 2, cell 2"));
    assert!(analyze(b"0 0\n\xe9 0").unwrap_err().contains("line 2: this is not UTF-8"));
    assert!(run(&["analyze", "no-such-file.txt"], b"").unwrap_err().contains("cannot read no-such-file.txt"));
    assert!(run(&["analyze", "1x9"], b"").unwrap_err().contains("2 to 64 rows"));
}

#[test]
fn solve_reproduces_the_known_results() {
    let winning_moves = |board| {
        let report = run(&["solve", "--board", board, "--memory-mib", "16"], b"").unwrap();
        report.lines().filter_map(|line| line.strip_suffix(" wins")).map(String::from).collect::<Vec<_>>()
    };
    for (board, count) in [("2x2", 0), ("2x4", 0), ("2x3", 6), ("3x3", 9), ("3x4", 12)] {
        assert_eq!(winning_moves(board).len(), count, "{board}");
    }
    assert_eq!(winning_moves("2x5"), ["(0,0)", "(0,2)", "(0,4)", "(1,0)", "(1,2)", "(1,4)"]);
    assert_eq!(winning_moves("2x6"), ["(0,0)", "(0,5)", "(1,0)", "(1,5)"]);
    assert!(run(&["solve", "--board", "9x6"], b"").unwrap_err().contains("up to 20 squares"));
}

#[test]
fn a_small_search_beats_an_orb_counter_on_every_kind_of_board() {
    let holes = "5x5 ...../.#.#./...../.#.#./.....";
    for (board, least) in [("7x7", 20), ("5x5 hex", 20), (holes, 20), ("5x6 players=4", 10)] {
        let report = run(&["bench", "match", "nodes=1000", "orbs", "--games", "24", "--board", board], b"").unwrap();
        let wins: u32 = report.split(' ').nth(1).unwrap().parse().unwrap();
        assert!(wins >= least, "{board}: {report}");
    }
}

#[test]
fn train_writes_weights_that_replace_the_built_in_ones() {
    let file = tempfile::NamedTempFile::new().unwrap();
    run(&["train", "duel", "--rounds", "1", "--nodes", "5", "--out", file.path().to_str().unwrap()], b"").unwrap();
    assert_eq!(std::fs::read(file.path()).unwrap().len(), include_bytes!("../src/search/net/duel.weights").len());
}
