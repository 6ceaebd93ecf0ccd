use std::io::{Write, stdout};
use std::time::Instant;

use super::baseline::Baseline;
use crate::cli::Start;

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    #[command(flatten)]
    start: Start,
    /// How many games to play
    #[arg(long, default_value_t = 100_000, value_parser = clap::value_parser!(u64).range(1..))]
    games: u64,
    /// The same seed plays the same games
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Also time an engine made of arrays and a queue (two players, from an empty board)
    #[arg(long)]
    baseline: bool,
}

fn timed(play: impl FnOnce() -> u64) -> (u64, f64) {
    let began = Instant::now();
    let moves = play();
    (moves, moves as f64 / began.elapsed().as_secs_f64())
}

pub(super) fn run(arguments: &Arguments) -> anyhow::Result<()> {
    let start = arguments.start.position()?;
    let baseline = arguments.baseline.then(|| Baseline::new(&start)).transpose()?;
    let (moves, rate) = timed(|| crate::random_playouts(&start, arguments.games, arguments.seed));
    writeln!(stdout(), "{moves} moves\n{rate:.0} moves/s")?;
    if let Some(mut baseline) = baseline {
        let (moves, baseline_rate) = timed(|| baseline.playouts(arguments.games, arguments.seed));
        let lead = rate / baseline_rate;
        writeln!(stdout(), "baseline: {baseline_rate:.0} moves/s over {moves}; the engine is {lead:.2} times as fast")?;
    }
    Ok(())
}
