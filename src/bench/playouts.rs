use std::io::{Write, stdout};
use std::time::Instant;

use super::baseline::Baseline;
use crate::engine::Position;

pub(crate) struct Options {
    pub start: Position,
    pub games: u64,
    pub seed: u64,
    pub baseline: bool,
}

fn timed(play: impl FnOnce() -> u64) -> (u64, f64) {
    let began = Instant::now();
    let moves = play();
    (moves, moves as f64 / began.elapsed().as_secs_f64())
}

pub(crate) fn run(options: &Options) -> anyhow::Result<()> {
    let start = options.start.clone();
    let baseline = options.baseline.then(|| Baseline::new(&start)).transpose()?;
    let (moves, rate) = timed(|| crate::random_playouts(&start, options.games, options.seed));
    writeln!(stdout(), "{moves} moves\n{rate:.0} moves/s")?;
    if let Some(mut baseline) = baseline {
        let (moves, baseline_rate) = timed(|| baseline.playouts(options.games, options.seed));
        let lead = rate / baseline_rate;
        writeln!(stdout(), "baseline: {baseline_rate:.0} moves/s over {moves}; the engine is {lead:.2} times as fast")?;
    }
    Ok(())
}
