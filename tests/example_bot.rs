//! Plays the example bot through `bot check`.
//!
//! Cargo does not build examples for every choice of tests, so this program is also the bot, and has no harness.

use std::process::Command;

#[path = "../clients/rust/bot.rs"]
mod bot;

const AS_BOT: &str = "--be-the-bot";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    if std::env::args().any(|argument| argument == AS_BOT) {
        return bot::main();
    }
    // The first player wins 2x5 with best play, and the search proves it long before its time is up.
    let output = Command::new(env!("CARGO_BIN_EXE_chain-reaction"))
        .args(["bot", "check", "--board", "2x5", "--move-ms", "60000", "--"])
        .arg(std::env::current_exe()?)
        .arg(AS_BOT)
        .output()?;

    let report = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && report.contains("the bot is fit to play"), "{output:?}");
    assert!(report.contains("as player 1: every move was legal, and it won"), "{report}");
    assert!(!report.contains("was killed"), "{report}");
    Ok(())
}
