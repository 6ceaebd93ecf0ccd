//! The examples of docs/terminal.md.

use crate::harness::*;

const MANUAL: &str = include_str!("../../docs/terminal.md");

/// Splits a line at its spaces outside single quotes, and leaves out its comment.
fn words(line: &str) -> Vec<&str> {
    let parts = line.split(" # ").next().unwrap().split('\'').enumerate();
    parts.flat_map(|(at, part)| if at % 2 == 1 { vec![part] } else { part.split_whitespace().collect() }).collect()
}

#[test]
fn every_command_runs() {
    let server = Server::new();
    let (user, game) = (server.user(), server.import("start 3x3\n0,0\nresign B"));
    let commands: Vec<_> = MANUAL.lines().filter_map(|line| line.strip_prefix("chain-reaction ")).collect();
    assert!(commands.len() > 10);

    let mut link = String::new();
    for command in commands {
        let command = command.replace("HOST:PORT", &server.address).replace("GAME", &game).replace("LINK", &link);
        let stdout = user.runs(&words(&command), "").stdout;
        if command.contains("--seat open") {
            link = word_after(&stdout, "and the link ");
        }
    }
}

#[test]
fn the_picture_is_the_real_screen() {
    let user = User::new();
    let mut terminal = Terminal::open(&user, &hot_seat(&["--board", "contest", "--wave-ms", "0"]));
    let moves = ["0,0", "4,4", "0,0", "3,3", "1,1", "3,3", "1,1", "2,4", "1,1", "2,4"];

    for (cell, mover) in moves.iter().zip(["* Ada", "# Bob"].iter().cycle()) {
        terminal.shows(&format!("Your move, {mover}"));
        terminal.press(cell).press("\r");
    }
    terminal.shows("Your move, * Ada");

    let screen = terminal.press("2,2").press("\x1b[D").shows("│     │[   ]│     │     │(# #)│");
    assert!(MANUAL.contains(screen.trim_end()), "{screen}");
}
