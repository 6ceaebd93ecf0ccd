//! However the full screen ends, the terminal is as it was.

use crate::harness::*;

fn open(user: &User, flags: &[&str]) -> Terminal {
    let mut terminal = Terminal::open(user, &hot_seat(flags));
    terminal.shows("Your move");
    assert!(terminal.is_full_screen() && !terminal.is_restored());
    terminal
}

#[test]
fn after_a_key_that_quits() {
    for key in ["q", "\x03", "\x04"] {
        open(&User::new(), &[]).press(key).ends(true);
    }
}

#[test]
fn after_a_signal() {
    for signal in [Signal::TERM, Signal::HUP, Signal::INT, Signal::QUIT] {
        let user = User::new();
        let mut terminal = open(&user, &[]);

        terminal.process.signal(signal);

        terminal.ends(true);
    }
}

#[test]
fn after_an_error_which_can_then_be_read() {
    let (user, operator) = (User::new(), User::new());
    let key = operator.runs(&["keys", "add", "ada", "--role", "play", "--keys", "keys.txt"], "").stdout;
    let keys = operator.path("keys.txt");
    let server = Server::of(operator, &["--keys", "keys.txt", "--heartbeat-ms", "50"]);
    let mut terminal = open(&user, &["--server", &server.address, "--api-key", key.trim()]);

    std::fs::write(keys, "").unwrap();

    assert_in_order(&terminal.ends(false), &["with your API key: chain-reaction play --resume", "error: "]);
}

#[test]
fn a_closed_window_ends_the_command_and_saves() {
    let user = User::new();
    let mut terminal = open(&user, &["--save", "g.txt"]);
    terminal.press("\r").shows("Your move, # Bob");

    let mut process = terminal.hang_up();

    eventually(|| process.outcome().ok_or_else(String::new));
    assert!(user.read("g.txt").ends_with("1. 0,0\n"));
}
