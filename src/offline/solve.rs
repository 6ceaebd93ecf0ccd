//! Proving the value of every move in a position.

use std::io::{Write, stderr, stdout};
use std::time::{Duration, Instant};

use crate::engine::Position;
use crate::search::Solver;

const REPORT_EVERY: Duration = Duration::from_secs(5);
const STEPS_SHOWN: usize = 4;

pub(crate) fn run(start: &Position, max_mebibytes: usize, threads: usize) -> anyhow::Result<()> {
    let solver = Solver::new(start, max_mebibytes)?;
    let (mover, moves) = (start.running()?, start.legal_moves().collect::<Vec<_>>());
    let (began, mut next_report, mut winning) = (Instant::now(), REPORT_EVERY, 0);
    for (number, &cell) in (1..).zip(&moves) {
        let mut report = |steps: &[(usize, usize)]| {
            if began.elapsed() >= next_report {
                next_report += REPORT_EVERY;
                let steps = steps.iter().take(STEPS_SHOWN).map(|(tried, all)| format!(", then {tried} of {all}"));
                let place = format!("move {number} of {}{}", moves.len(), steps.collect::<String>());
                let seconds = began.elapsed().as_secs();
                let _ = writeln!(stderr(), "solving {cell}, {place}: {} nodes in {seconds} s", solver.nodes());
            }
        };
        let child = start.after(cell)?;
        let wins = child.winner().is_some() || !solver.mover_wins(&child, threads, &mut report);
        winning += usize::from(wins);
        writeln!(stdout(), "{cell} {}", if wins { "wins" } else { "loses" })?;
    }
    match winning {
        0 => writeln!(stdout(), "player {} wins, whatever {mover} plays", 3 - mover.number())?,
        _ => writeln!(stdout(), "{mover} wins, with {winning} of {} moves", moves.len())?,
    }
    Ok(writeln!(stderr(), "{} nodes in {:.2} s", solver.nodes(), began.elapsed().as_secs_f64())?)
}
