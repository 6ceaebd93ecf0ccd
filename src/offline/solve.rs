//! Proving the value of every move in a position.

use std::io::{Write, stderr, stdout};
use std::time::{Duration, Instant};

use crate::engine::Position;
use crate::search::Solver;

const REPORT_EVERY: Duration = Duration::from_secs(5);

pub(crate) fn run(start: &Position, max_mebibytes: usize) -> anyhow::Result<()> {
    let mut solver = Solver::new(start, max_mebibytes)?;
    let (mover, moves) = (start.running()?, start.legal_moves().collect::<Vec<_>>());
    let (began, mut next_report, mut winning) = (Instant::now(), REPORT_EVERY, 0);
    for (number, &cell) in (1..).zip(&moves) {
        let mut report = |nodes| {
            if began.elapsed() >= next_report {
                next_report += REPORT_EVERY;
                let seconds = began.elapsed().as_secs();
                let _ = writeln!(
                    stderr(),
                    "solving {cell}, move {number} of {}: {nodes} nodes in {seconds} s",
                    moves.len()
                );
            }
        };
        let child = start.after(cell)?;
        let wins = child.winner().is_some() || !solver.mover_wins(&child, &mut report);
        winning += usize::from(wins);
        writeln!(stdout(), "{cell} {}", if wins { "wins" } else { "loses" })?;
    }
    match winning {
        0 => writeln!(stdout(), "player {} wins, whatever {mover} plays", 3 - mover.number())?,
        _ => writeln!(stdout(), "{mover} wins, with {winning} of {} moves", moves.len())?,
    }
    Ok(writeln!(stderr(), "{} nodes in {:.2} s", solver.nodes, began.elapsed().as_secs_f64())?)
}
