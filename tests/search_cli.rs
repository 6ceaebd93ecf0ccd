//! The subcommands that search.

#![cfg(feature = "server")]

use std::io::Write;
use std::process::{Command, Stdio};

/// Standard output, or the error line.
fn run(arguments: &[&str], input: &[u8]) -> Result<String, String> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_chain-reaction"));
    let mut child =
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // A command that refuses its flags reads nothing.
    let _ = child.stdin.take().unwrap().write_all(input);
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
}

fn analyze(input: &[u8]) -> Result<String, String> {
    run(&["analyze", "--nodes", "1000"], input)
}

#[test]
fn analyze_gives_one_answer_for_every_form_of_a_position() {
    let expected = run(&["analyze", "--nodes", "1000", "3x3 .2A1B/.../..1B"], b"").unwrap();
    let rows = "\u{feff}AI Move:\r\n0\t2r\t1b\r\n\r\n0 0 0\r\n0 0 1B";
    let utf16: Vec<_> = rows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(rows.as_bytes()).unwrap();

    assert!(expected.contains("for player 1") && expected.contains(", 1000 nodes"), "{expected}");
    let coloured = analyze(rows.as_bytes()).unwrap();
    assert!(coloured.contains(" 2R  1B") && coloured.contains("R (player 1) to move"), "{coloured}");
    assert_eq!(coloured.lines().next(), expected.lines().next());
    assert_eq!(coloured.split_once("row,col").unwrap().1, expected.split_once("row,col").unwrap().1);
    assert_eq!(analyze(b"00 12 21\n00 00 00\n00 00 21\n1\n").unwrap(), expected);
    assert_eq!(analyze(&utf16).unwrap(), coloured);
    assert_eq!(analyze(b"chain-reaction record 1\nstart 3x3\n0,1 0,2 0,1 2,2").unwrap(), expected);
    assert_eq!(run(&["analyze", "--nodes", "1000", file.path().to_str().unwrap()], b"").unwrap(), coloured);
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
fn threads_do_not_change_what_is_solved() {
    let solve = |threads| run(&["solve", "--board", "2x6", "--memory-mib", "1", "--threads", threads], b"").unwrap();
    assert_eq!(solve("5"), solve("1"));
}

#[test]
#[ignore = "slow"]
fn the_second_player_wins_4x4() {
    let report = run(&["solve", "--board", "4x4"], b"").unwrap();
    assert_eq!(report.lines().filter(|line| line.ends_with(") loses")).count(), 16, "{report}");
    assert!(report.ends_with("player 2 wins, whatever player 1 plays\n"), "{report}");
}

/// The signature of the search. A change that is meant only to tidy or to speed up must leave it alone.
const BENCH_NODES: &str = "214354";

#[test]
fn the_search_bench_visits_the_nodes_that_it_is_known_to_on_every_instruction_set() {
    let report = run(&["bench", "search", "--expect", BENCH_NODES], b"").unwrap();
    assert!(report.contains(&format!("\n{BENCH_NODES} nodes\n")), "{report}");
    let error = run(&["bench", "search", "--instructions", "portable", "--expect", "7"], b"").unwrap_err();
    assert!(error.contains(&format!("took {BENCH_NODES} nodes, not 7")), "{error}");
}

fn weights(name: &str) -> String {
    format!("{}/src/search/net/{name}.weights", env!("CARGO_MANIFEST_DIR"))
}

#[test]
fn engine_answers_each_turn_as_analyze_does() {
    let position = "4x4 1A2B../.3A1B./1B..1A/....";
    let turn = |position| format!("game g\r\nposition {position}\r\nsomething new\r\n\r\nclock 60000 0\r\ngo\r\n");
    let input = format!("\u{feff}chainreaction 1\r\n{}{}", turn("3x3 1A1B./.../..."), turn(position));
    let limits = chain_reaction::Limits::nodes(2000);
    let best = chain_reaction::Searcher::new().search(&position.parse().unwrap(), &limits).unwrap().best_move();

    let answers = run(&["engine", "--nodes", "2000", "--weights", &weights("duel")], input.as_bytes()).unwrap();

    assert_eq!(answers, format!("ready\nmove 0 0\nmove {} {}\n", best.row, best.col));
}

#[test]
fn engine_and_bench_match_name_what_is_wrong() {
    let folder = tempfile::tempdir().unwrap();
    let save = |name: &str, bytes: &[u8]| {
        std::fs::write(folder.path().join(name), bytes).unwrap();
        folder.path().join(name).to_str().unwrap().to_owned()
    };
    let (cut, text) = (save("cut", &std::fs::read(weights("duel")).unwrap()[..9000]), save("text", b"hello"));
    let (duel, hex) = (weights("duel"), format!("nodes=9,weights={}", weights("hex")));
    let cases: [(&[&str], &str, &str); 12] = [
        (&["engine"], "go", "line 1 of standard input: go needs a position"),
        (&["engine"], "\nposition 9x99", "line 2"),
        (&["engine"], "clock soon", "whole milliseconds"),
        (&["engine"], "position 2x2 .1B/2B1B winner=B out=A\ngo", "over"),
        (&["engine", "--weights", &cut], "", "it has 9000 bytes"),
        (&["engine", "--weights", &text], "", "not a weights file"),
        (&["engine", "--weights", &duel, "--weights", &duel], "", "a second duel network"),
        (&["engine", "--tuning", "luck=1"], "", "killer_bonus="),
        (&["engine", "--tuning", "table_trust=101"], "", "from 0 to 100"),
        (&["engine", "--level", "3", "--tuning", "reduction=1"], "", "a level has its own"),
        (&["bench", "match", &hex, "orbs"], "", "the weights are for hex"),
        (&["bench", "match", "reduction=50", "orbs"], "", "needs ms, nodes or depth"),
    ];
    for (arguments, input, cause) in cases {
        let error = run(arguments, input.as_bytes()).unwrap_err();
        assert!(error.contains(cause), "{arguments:?}: {error}");
    }
}

#[test]
fn a_match_tells_weights_and_tuning_values_apart_and_counts_pairs() {
    let wins = |player: &str, rival: &str| {
        let report = run(&["bench", "match", player, rival, "--board", "7x7", "--games", "60"], b"").unwrap();
        let pairs: Vec<u32> = report.lines().last().unwrap().split(' ').filter_map(|word| word.parse().ok()).collect();
        let wins: u32 = report.split(' ').nth(1).unwrap().parse().unwrap();
        assert_eq!((pairs[0] + pairs[1] + pairs[2], 2 * pairs[0] + pairs[1]), (30, wins), "{report}");
        wins
    };
    // The levels' weights are in the first format, as `train` wrote it in the first release.
    let released = format!("nodes=200,weights={}", weights("anchors/duel"));

    assert!(wins("nodes=200", &released) >= 38);
    assert!(wins(&released, "orbs") >= 45);
    assert!(
        wins("nodes=200", "nodes=200,quiescence_depth=0,root_breadth=1,pruning_margin=0,pruning_margin_per_depth=0")
            >= 38
    );
}

#[test]
fn a_match_deals_again_when_an_opening_ends_the_game() {
    let play = |board| run(&["bench", "match", "nodes=50", "orbs", "--games", "40", "--board", board], b"");

    assert!(play("3x3 1A2A./1B../...").unwrap().contains(" of 40: "));
    assert!(play("2x2 1A1B/1B1A").unwrap_err().contains("start from an earlier position"));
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
    train_and_go_on(2);
}

#[test]
fn a_single_round_of_training_learns() {
    train_and_go_on(1);
}

fn train_and_go_on(rounds: u32) {
    use chain_reaction_search::train::{Recipe, Trainer};
    use chain_reaction_search::{Network, NetworkKind};

    let folder = tempfile::tempdir().unwrap();
    let [first, second, third] =
        ["first", "second", "third"].map(|name| folder.path().join(name).to_str().unwrap().to_owned());
    let train = |flags: &[&str]| {
        run(&[&["train", "--rounds", &rounds.to_string(), "--nodes", "5", "--seed", "7"], flags].concat(), b"")
    };
    let recipe = Recipe { kind: NetworkKind::Duel, rounds, nodes: 5, seed: 7 };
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
    let resumed = Trainer::resume(recipe, &Network::decode(&written, NetworkKind::Duel).unwrap()).unwrap();
    assert!(std::fs::read(&second).unwrap() == learned_by(resumed));
    assert!(train(&["hex", "--from", &first, "--out", &third]).unwrap_err().contains("not a weights file of this"));
    assert!(!std::fs::exists(third).unwrap());
}
