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
    let coloured = analyze(rows.as_bytes()).unwrap();
    assert!(coloured.contains(" 2R  1B") && coloured.contains("R (player 1) to move"), "{coloured}");
    assert_eq!(coloured.lines().next(), expected.lines().next());
    assert_eq!(coloured.split_once("row,col").unwrap().1, expected.split_once("row,col").unwrap().1);
    assert_eq!(analyze(b"00 12 21\n00 00 00\n00 00 21\n1\n").unwrap(), expected);
    assert_eq!(analyze(&utf16).unwrap(), coloured);
    assert_eq!(analyze(b"chain-reaction record 1\nstart 3x3\n0,1 0,2 0,1 2,2").unwrap(), expected);
    assert_eq!(run(&["analyze", "--nodes", "2000", file.path().to_str().unwrap()], b"").unwrap(), coloured);
}

#[test]
fn analyze_reads_a_board_that_blue_opened() {
    let expected = analyze(b"2x3 ..1A/... turn=B").unwrap();
    for flags in [&[][..], &["--turn", "r"]] {
        let report = run(&[&["analyze", "--nodes", "2000"], flags].concat(), b"0 0 1B\n0 0 0").unwrap();
        assert!(report.contains(" 1B") && report.contains("R (player 2) to move"), "{report}");
        assert_eq!(report.split_once("row,col").unwrap().1, expected.split_once("row,col").unwrap().1);
    }
    assert!(run(&["analyze", "--turn", "b"], b"0 0 1B\n0 0 0").unwrap_err().contains("the other's turn"));
}

#[test]
fn analyze_says_when_it_has_guessed_the_turn() {
    let notes = |arguments: &[&str]| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_chain-reaction"));
        String::from_utf8(command.args(["analyze", "--nodes", "10"]).args(arguments).output().unwrap().stderr).unwrap()
    };
    assert!(notes(&["1R 1B\n1B 0"]).contains("a guess: B to move, if R opened. If B did, give --turn r"));
    for told in [&["1R 1B\n1B 0", "--turn", "r"][..], &["11 21\n21 00\n1"], &["1R 0\n0 0"]] {
        let notes = notes(told);
        assert!(!notes.contains("guess") && !notes.contains("error"), "{notes}");
    }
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
    assert!(review.contains(&format!("\nA resigned\n\nturning points\n{first_move}\n")), "{review}");

    let dealt =
        run(&["analyze"], b"chain-reaction record 1\nstart 2x5\nlabel opening_moves 1\n0,1 0,0\nresign A").unwrap();
    assert!(dealt.contains("dealt as an opening") && !dealt.contains("turning points"), "{dealt}");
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
fn train_writes_the_weights_that_it_has_learned_and_can_go_on_from_them() {
    use chain_reaction_search::NetworkKind;
    use chain_reaction_search::train::{Recipe, Trainer};

    let folder = tempfile::tempdir().unwrap();
    let [first, second] = ["first", "second"].map(|name| folder.path().join(name).to_str().unwrap().to_owned());
    let train =
        |flags: &[&str]| run(&[&["train", "--rounds", "2", "--nodes", "5", "--seed", "7"], flags].concat(), b"");
    // Two rounds, because the learning rate falls to almost nothing in the last.
    let recipe = Recipe { kind: NetworkKind::Duel, rounds: 2, nodes: 5, seed: 7 };
    // The search's own tests show that a trainer's weights get better.
    let learned_by = |mut trainer: Trainer| {
        let before = trainer.weights();
        while trainer.round(1).is_some() {}
        assert!(trainer.weights() != before);
        trainer.weights()
    };

    train(&["duel", "--out", &first]).unwrap();
    train(&["duel", "--from", &first, "--out", &second]).unwrap();

    let written = std::fs::read(&first).unwrap();
    assert!(written == learned_by(Trainer::new(recipe)));
    assert!(std::fs::read(&second).unwrap() == learned_by(Trainer::resume(recipe, &written).unwrap()));
    assert!(train(&["hex", "--from", &first, "--out", &second]).unwrap_err().contains("not a weights file of this"));
}
