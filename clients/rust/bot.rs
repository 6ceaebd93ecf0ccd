//! A whole bot on the `lines` protocol of docs/bots.md. To try it:
//!
//!     cargo build --release --no-default-features --example bot
//!     chain-reaction bot check -- target/release/examples/bot

use std::error::Error;
use std::io::stdin;
use std::time::Duration;

use chain_reaction::{Limits, Position, Searcher};

/// Answers each `go` with a move, until the input ends.
pub fn main() -> Result<(), Box<dyn Error>> {
    let (mut searcher, mut position, mut limits) = (Searcher::new(), None::<Position>, Limits::nodes(1000));
    for line in stdin().lines() {
        let line = line?;
        match line.split_once(' ').unwrap_or((&line, "")) {
            ("chainreaction", _) => println!("ready"),
            ("position", notation) => position = Some(notation.parse()?),
            ("clock", times) => {
                let (left, increment) = times.split_once(' ').ok_or("a clock has two numbers")?;
                let (left, increment) =
                    (Duration::from_millis(left.parse()?), Duration::from_millis(increment.parse()?));
                limits = Limits::clock(left, increment);
            }
            ("go", _) => {
                let cell = searcher.search(position.as_ref().ok_or("no position was sent")?, &limits)?.best_move();
                println!("move {} {}", cell.row, cell.col);
            }
            // The other lines say the same for bots that have no library.
            _ => {}
        }
    }
    Ok(())
}
