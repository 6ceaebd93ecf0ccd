//! Saving a game that has no server to keep it, and playing on from the record.

use crate::harness::*;

#[test]
fn a_saved_game_goes_on_against_the_engine_with_the_command_that_was_printed() {
    let user = User::new();
    let stderr = user.runs(&["play", "--level", "1", "--name", "Ada", "--save", "g.txt"], "4,3\n").stderr;
    let (_, command) = stderr.split_once("To play on: chain-reaction ").unwrap();
    let first = user.read("g.txt");

    let arguments: Vec<_> = command.split_whitespace().chain(["--save", "g.txt", "--force"]).collect();
    let stdout = user.runs(&arguments, "4,3\n").stdout;

    assert_in_order(&stdout, &["* Ada: 4,3\n# Engine level 1: "]);
    assert_in_order(&user.read("g.txt"), &[&first, "3. 4,3\n4. "]);
}

#[test]
fn a_file_is_replaced_only_if_this_game_wrote_it() {
    let user = User::new();
    user.write("precious.txt", "precious");

    user.fails(&["play", "--save", "precious.txt"], "", "--force");
    user.fails(&["play", "--save", "nowhere/g.txt"], "", "folder");
    let stdout = user.runs(&HOT_SEAT, "save precious.txt\nsave my game.txt\n0,0\nsave\n").stdout;

    assert_in_order(&stdout, &["precious.txt exists", "Saved as my game.txt", "Saved as my game.txt"]);
    assert_eq!(user.read("precious.txt"), "precious");
    assert!(user.read("my game.txt").ends_with("1. 0,0\n"));
}

#[test]
fn a_game_that_cannot_be_saved_in_the_end_is_printed() {
    let user = User::new();
    user.fails(&["play", "--save", "-"], "", "name a file");
    std::fs::create_dir(user.path("gone")).unwrap();
    let mut running = user.start(&hot_seat(&["--save", "gone/g.txt"]));
    running.send("1,2\n");
    running.prints("Bob to move");

    std::fs::remove_dir(user.path("gone")).unwrap();

    let ended = running.end();
    assert!(!ended.is_success && ended.stdout.ends_with("1. 1,2\n"), "{ended:?}");
}

#[test]
fn a_full_disk_leaves_the_earlier_record() {
    let (user, record) = (User::new(), "chain-reaction record 1\nstart 3x3\n0,0 1,1\n");
    user.write("g.txt", record);
    let script = r#"trap '' XFSZ; ulimit -f 0; "$0" play --load g.txt --save g.txt --force"#;

    let mut shell = std::process::Command::new("sh");
    let output = shell.args(["-c", script, env!("CARGO_BIN_EXE_chain-reaction")]).current_dir(user.path("")).output();

    assert_in_order(&String::from_utf8(output.unwrap().stderr).unwrap(), &["the game was not saved"]);
    assert_eq!((user.read("g.txt"), user.files().len()), (record.into(), 1));
}

#[test]
fn a_signal_still_saves() {
    let user = User::new();
    let mut running = user.start(&hot_seat(&["--save", "g.txt"]));
    running.send("1,2\n");
    running.prints("Bob to move");

    running.process.signal(Signal::TERM);

    eventually(|| running.process.outcome().ok_or_else(String::new));
    running.succeeds();
    assert!(user.read("g.txt").ends_with("1. 1,2\n"));
}

#[test]
fn quitting_the_full_screen_offers_to_save() {
    let user = User::new();
    let mut terminal = Terminal::open(&user, &HOT_SEAT);
    terminal.shows("Your move, * Ada");
    terminal.press("\r").shows("Your move, # Bob");

    terminal.press("q").shows("Quit and lose this game?");
    let file = word_after(&terminal.press("s").ends(true), "--load ");

    assert!(user.read(&file).ends_with("1. 0,0\n"));
}
