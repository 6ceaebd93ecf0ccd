//! Playing in plain text.

use crate::harness::*;

#[test]
fn with_no_flags_the_engine_answers_and_nothing_is_kept() {
    let user = User::new().with("CHAIN_REACTION_DB", "games.db").with("CHAIN_REACTION_SERVER", "not an address");

    let Ended { stdout, stderr, .. } = user.runs(&["play"], "4,3\n");

    assert_in_order(&stdout, &["9x6", "* Player 1: 4,3\n# Engine level 3: ", "(1#", "* Player 1 to move> \n"]);
    assert!(!stdout.contains('\x1b'));
    assert_eq!((stderr.as_str(), user.files()), ("", vec![]));
}

#[test]
fn a_game_is_played_to_its_end() {
    let stdout = User::new().runs(&hot_seat(&["--board", "2x2"]), "0,0\n1,1\n0,0\n1,1\n").stdout;

    assert_in_order(&stdout, &["* Ada to move> 0,0", "* Ada: 0,0 (1 wave)", "* Ada: eliminated"]);
    assert!(stdout.ends_with("\n# Bob wins\n"), "{stdout}");
}

#[test]
fn the_board_shows_offsets_holes_full_cells_and_the_last_move() {
    let board = "3x4 hex 1A.../.#.1B/....";

    let stdout = User::new().runs(&hot_seat(&["--board", board]), "0,2\n").stdout;

    let diagram = [
        "     0     1     2     3",
        " 0  1*!    .   (1* )   .",
        " 1      .           .    1#",
        " 2   .     .     .     .",
        "   * Ada: 2 orbs",
        "   # Bob: 1 orb",
    ];
    assert_in_order(&stdout, &[&diagram.join("\n")]);
}

#[test]
fn a_bad_move_says_why_and_asks_again() {
    let input = b"0,3\n9,9\n1,1\n#N/A\n\x1b[2J\xff\n2,2\n";

    let stdout = User::new().runs(&hot_seat(&["--board", "4x4 1A..1B/.#../..../...."]), input).stdout;

    let reasons = ["0,3 belongs to # Bob", "off the board", "is a hole", "\"#N/A\" is not a move", "is not a move"];
    assert_in_order(
        &stdout,
        &[reasons.map(|reason| [reason, "* Ada to move>"]).as_flattened(), &["Ada: 2,2"]].concat(),
    );
    assert!(!stdout.contains('\x1b'));
}

#[test]
fn moves_are_read_as_people_save_them() {
    let input = "\u{feff}0 0\r\n\r\n# a comment\r\n  ( 1, 2 )\r3. 2;0";

    let stdout = User::new().runs(&HOT_SEAT, input).stdout;

    assert_in_order(&stdout, &["Ada: 0,0", "Bob: 1,2", "Ada: 2,0"]);
    assert!(!stdout.contains("not a move"), "{stdout}");
}

#[test]
fn input_that_is_not_lines_of_text_is_an_error() {
    User::new().fails(&HOT_SEAT, b"\xff\xfe0\0,\x000\0\n\0", "not UTF-8");
    User::new().fails(&HOT_SEAT, "0".repeat(5000), "longer than");
}

#[test]
fn a_hint_names_the_winning_move() {
    let stdout = User::new().runs(&hot_seat(&["--board", NEARLY_WON]), "HINT\nquit\n0,0\n").stdout;

    assert!(stdout.ends_with("Hint: 0,0, which wins within 1 move\n* Ada to move> quit\n"), "{stdout}");
}

#[test]
fn resigning_needs_a_yes() {
    let stdout = User::new().runs(&HOT_SEAT, "resign\nno\n0,0\nresign\nyes\n").stdout;

    assert_in_order(&stdout, &["Resign for * Ada?", "Not resigned", "Resign for # Bob?", "Bob: resigned", "Ada wins"]);
}

#[test]
fn a_clock_runs_out_while_nothing_is_typed() {
    let running = User::new().start(&hot_seat(&["--clock", "50ms/move"]));

    assert_in_order(&running.prints("# Bob wins"), &["* Ada: out of time"]);
    running.succeeds();
}

#[test]
fn the_engine_takes_the_seats_that_are_left_and_each_has_its_own_symbol() {
    let arguments = ["play", "--players", "16", "--level", "1", "--seat", "human", "--seat", "engine:2:Hal"];

    let stdout = User::new().runs(&[&arguments[..], &["--name", "Zoë"]].concat(), "").stdout;

    let players: Vec<_> = stdout.lines().next().unwrap().split_once(": ").unwrap().1.split(", ").collect();
    assert_eq!(players[..3], ["* Zoë", "# Hal", "$ Engine level 1"]);
    assert_eq!(players.iter().map(|player| &player[..1]).collect::<std::collections::HashSet<_>>().len(), 16);
}

#[test]
fn engines_alone_play_to_the_end() {
    let seats = ["--seat", "engine"].repeat(3);

    let stdout = User::new().runs(&[&["play", "--board", "3x3", "--level", "1"], &seats[..]].concat(), "").stdout;

    assert!(stdout.contains("$ Engine level 1: ") && stdout.ends_with(" wins\n"), "{stdout}");
}

#[test]
fn bad_flags_name_their_fault() {
    let cases: [(&[&str], _); 8] = [
        (&["--board", "chess"], "gnucleon"),
        (&["--players", "17"], "17"),
        (&["--seat", "Ada"], "human[:NAME]"),
        (&["--seat", "open"], "--server"),
        (&["--players", "2", "--seat", "human", "--seat", "human", "--seat", "human"], "3 times"),
        (&["--clock", "5"], "unit"),
        (&["--join", "CODE", "--board", "5x5"], "--board"),
        (&["--resume"], "no unfinished game"),
    ];

    for (flags, culprit) in cases {
        User::new().fails(&[&["play"], flags].concat(), "", culprit);
    }
}

#[test]
fn a_reader_that_has_left_is_no_error() {
    let server = Server::new();
    let (user, id) = (server.user(), server.import("start 3x3"));

    for arguments in
        [&["play"][..], &["watch", &id], &["games", "list"], &["games", "export", &id], &["completions", "zsh"]]
    {
        assert_eq!(user.start_unread(arguments).succeeds().stderr, "");
    }
}
