//! Playing on the whole screen.

use crate::harness::*;

/// Longer than any test, so that a wave stays until a key is pressed.
const FROZEN: &str = "60000";

fn open(flags: &[&str]) -> (User, Terminal) {
    let user = User::new();
    let mut terminal = Terminal::open(&user, &hot_seat(flags));
    terminal.shows("Your move, * Ada");
    (user, terminal)
}

#[test]
fn moves_are_made_by_cursor_or_by_typing() {
    let (_user, mut terminal) = open(&["--board", "3x3"]);

    terminal.press(DOWN).press(RIGHT).press("\r").shows("Your move, # Bob");
    terminal.press("\r").shows("1,1 belongs to * Ada");
    terminal.press("7,7\r").shows("off the board");
    terminal.press("2 1\x7f2\r").shows("Your move, * Ada");

    let screen = terminal.press("\x1b[A").shows("[   ]");
    assert_in_order(&screen, &[" 1 │     │  *  │[   ]│", " 2 │     │     │( # )│"]);
    let (ada, bob) = (terminal.look_of("*  │"), terminal.look_of("# )"));
    assert_eq!((ada.inverse(), bob.inverse()), (false, true), "only the corner is about to burst");
    assert!(ada.fgcolor() != bob.fgcolor() && ada.fgcolor() != vt100::Color::Default);
}

#[test]
fn a_cascade_is_shown_until_a_key_skips_it() {
    let (_user, mut terminal) = open(&["--board", NEARLY_WON, "--wave-ms", FROZEN]);

    let screen = terminal.press("\r").shows("* Ada: wave 1 of 1");
    assert_in_order(&screen, &[" 0 │<***>│ # # │"]);
    assert!(!screen.contains("wins"), "{screen}");

    assert_in_order(&terminal.press("x").shows("* Ada wins"), &["winner", "# Bob", "eliminated"]);
    assert_in_order(&terminal.press("q").ends(true), &["# Bob: eliminated", "* Ada wins"]);
}

#[test]
fn waves_follow_each_other_by_themselves() {
    let (_user, mut terminal) = open(&["--board", "3x3 1A2A1B/.../..1B", "--wave-ms", "20"]);

    let screen = terminal.press("\r").shows("Your move, # Bob");

    assert_in_order(&screen, &[" 0 │[ * ]│  *  │     │", "* Ada: 0,0 (3 waves)"]);
}

#[test]
fn a_cascade_across_the_largest_board_ends() {
    let row = |edge: u8, first: &str, last: &str| format!("{first}{}{last}", format!("{edge}A").repeat(62));
    let rows = [vec![row(2, "1A", "1A")], vec![row(3, "2A", "2A"); 62], vec![row(2, "1A", "1B")]].concat();
    let (_user, mut terminal) = open(&["--board", &format!("64x64 {}", rows.join("/")), "--wave-ms", "20"]);

    terminal.press("\r").shows("* Ada wins");
}

#[test]
fn a_hint_moves_the_cursor() {
    let (_user, mut terminal) = open(&["--board", "3x3 .../.../.2B1A", "--wave-ms", "0"]);

    terminal.press("h").shows("Hint: 2,2");

    terminal.press("\r").shows("* Ada wins");
}

#[test]
fn resigning_asks_first() {
    let (_user, mut terminal) = open(&[]);

    terminal.press("r").shows("Resign for * Ada? y/n");
    terminal.press("n\r").shows("Your move, # Bob");

    assert_in_order(&terminal.press("ry").shows("* Ada wins"), &["# Bob", "resigned"]);
}

#[test]
fn a_clock_counts_down_by_itself() {
    let (_user, mut terminal) = open(&["--clock", "50m"]);

    let first = word_after(&terminal.shows("orbs  49:"), "orbs  49:");

    eventually(|| {
        Some(terminal.shows("50:00")).filter(|now| word_after(now, "orbs  49:") != first).ok_or(first.clone())
    });
}

#[test]
fn hex_rows_are_offset_and_holes_are_filled_in() {
    let (_user, mut terminal) = open(&["--board", "3x4 hex ..../.#../...."]);

    assert_in_order(&terminal.shows("3x4 hex"), &[" 0 │[     ]│", "╰───┬───┴───┬", " 1     │       │░░░░░░░│", " 2 │"]);
}

#[test]
fn a_large_board_scrolls_with_the_cursor_and_fits_any_window() {
    let (_user, mut terminal) = open(&["--board", "30x30"]);
    assert!(!terminal.shows("showing 0,0 to").contains("29"));

    terminal.press("29,29\r").shows("Your move, # Bob");
    assert_in_order(&terminal.shows("to 29,29"), &["\n29 ", "[1*]\n"]);

    terminal.resize(2, 5);
    terminal.shows("Chai…");
    terminal.resize(40, 170);
    let screen = terminal.shows("about to burst");
    assert!(screen.contains("\n 0   ·") && screen.contains("\n29   ·") && !screen.contains("showing"), "{screen}");
}

#[test]
fn the_inner_servers_log_stays_off_the_screen() {
    let user = User::new().with("RUST_LOG", "chain_reaction=debug");
    let mut terminal = Terminal::open(&user, &HOT_SEAT);
    terminal.shows("Your move, * Ada");

    terminal.press("\r").shows("Your move, # Bob");

    let written = String::from_utf8_lossy(&terminal.bytes);
    let (before, during) = written.split_once("\x1b[?1049h").unwrap();
    assert!(before.contains("DEBUG") && !during.contains("DEBUG"), "{written}");
}

#[test]
fn a_terminal_gets_plain_text_on_request() {
    for (variable, value, flags) in [("NO_COLOR", "1", &[][..]), ("TERM", "dumb", &[]), ("NO_COLOR", "", &["--plain"])]
    {
        let user = User::new().with(variable, value);
        let mut terminal = Terminal::open(&user, &hot_seat(flags));
        terminal.shows("* Ada to move>");

        terminal.press("1 1\r").shows("# Bob to move>");

        terminal.press("\x04").ends(true);
        assert!(!terminal.bytes.contains(&0x1b));
    }
}

#[test]
fn pausing_in_the_last_cascade_still_shows_the_winner() {
    let server = Server::new();
    let (user, id) = (server.user(), server.import(&format!("start {NEARLY_WON}\n0,0")));
    let mut terminal = Terminal::open(&user, &["watch", &id, "--replay", "--wave-ms", FROZEN]);
    terminal.shows("wave 1 of 1");

    terminal.press(" ").shows("* Player 1 wins");
}

#[test]
fn a_narrow_window_lists_the_players_under_the_board() {
    let (_user, mut terminal) = open(&[]);

    terminal.resize(20, 40);

    assert_in_order(&terminal.shows("\n> * Ada "), &["\n 8   ·", "0 orbs\n  # Bob ", "0 orbs\nYour move"]);
}

#[test]
fn a_replay_can_be_paused_and_stepped() {
    let server = Server::new();
    let (user, id) = (server.user(), server.import("start 3x3\n0,0 1,1 2,2 1,2\nresign A"));
    let mut terminal = Terminal::open(&user, &["watch", &id, "--replay", "--wave-ms", FROZEN]);
    terminal.shows("move 1");

    terminal.press(" ").shows("(paused)");
    assert!(!terminal.press("\r").shows("Player 2: 1,1").contains("2,2"));
    terminal.press("\r").shows("move 3");
}
