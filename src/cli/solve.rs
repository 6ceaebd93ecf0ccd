use std::io::{Write, stderr, stdout};
use std::time::{Duration, Instant};

use crate::search::Solver;

const REPORT_EVERY: Duration = Duration::from_secs(5);

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Rows x columns, or a position in notation: two players on a grid of up to 20 squares
    #[arg(long)]
    board: String,
    /// The most memory to use. Less makes it slower, never wrong
    #[arg(long, value_name = "MIB", default_value_t = 1024, value_parser = clap::value_parser!(u32).range(1..))]
    memory_mib: u32,
}

pub(super) fn run(arguments: &Arguments) -> anyhow::Result<()> {
    let start: crate::Position = arguments.board.parse()?;
    let mut solver = Solver::new(&start, arguments.memory_mib as usize)?;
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
        let mut child = start.clone();
        child.play(cell)?;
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
